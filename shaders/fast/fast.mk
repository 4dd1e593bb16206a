# The fast kernels. Debian 12's glslang lacks cooperative matrices, so their SPIR-V is kept in spirv/.
# `make matrix-spirv NEW_GLSLANG=PATH` writes it again, and the test cli/fast-matrix holds it to the source.

FAST = $(SRCDIR)/shaders/fast
FAST_SOURCES = $(wildcard $(FAST)/*.glsl) $(SRCDIR)/src/lib/route/vulkan/fast/parameters.h
FAST_FLAGS = --quiet --target-env vulkan1.2 -g0 -I$(SRCDIR)/shaders -I$(SRCDIR)/src/lib
TILED_KERNELS = block product experts heads global
PAIR_SPIRV = $(patsubst %,obj/shaders/fast/%_pairs.spv,$(TILED_KERNELS) resize)
MATRIX_SPIRV = $(TILED_KERNELS:%=%_half_sums.spv) $(TILED_KERNELS:%=%_float_sums.spv) probe_half_sums.spv
SPIRV_FOLDER = $(FAST)/spirv

obj/shaders/fast/%_pairs.spv: $(FAST)/%.comp $(FAST_SOURCES)
	@mkdir -p $(@D)
	$(GLSLANG) $(FAST_FLAGS) -o $@ $<

obj/shaders/fast/codes.inc: $(PAIR_SPIRV) $(MATRIX_SPIRV:%=$(FAST)/spirv/%)
	for file in $^; do \
		echo "static const uint32_t $$(basename $$file .spv)[] = {" && \
		od -An -v -tx4 $$file | sed 's/[0-9a-f]\{8\}/0x&,/g' && echo '};' || exit; \
	done >$@

matrix-spirv:
	for name in $(MATRIX_SPIRV); do \
		case $$name in *_half_sums.spv) type=float16_t ;; *) type=float ;; esac; \
		$(NEW_GLSLANG) $(FAST_FLAGS) -DSUM_TYPE=$$type -o $(SPIRV_FOLDER)/$$name $(FAST)/$${name%%_*}.comp || exit; \
	done

.PHONY: matrix-spirv
