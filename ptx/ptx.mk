# Compiles the tensor-core kernels to PTX, once for each generation, and embeds them.
# `software` is the mma.sync kernels with that instruction done in software, for tests.

PTX_SOURCES = $(call found,ptx/*.c)
# Without -fconvergent-functions clang copies shuffles and barriers into divergent branches.
PTX_FLAGS = --target=nvptx64-nvidia-cuda -ffreestanding -nostdlibinc -std=gnu11 -O3 -ffp-contract=off \
	-fconvergent-functions -Xclang -target-feature -Xclang +ptx80 -I$(SRCDIR) -I$(SRCDIR)/src/lib $(WARNINGS)
PTX_FLAGS_hopper = -march=sm_90a -DGENERATION_HOPPER
PTX_FLAGS_ada = -march=sm_89
PTX_FLAGS_software = -march=sm_89 -DSOFTWARE_MMA
PTX_VERSION_hopper = 8.0
PTX_VERSION_ada = 8.7
PTX_VERSION_software = 8.7

define ptx_generation
obj/ptx/$(1)/%.ptx: $$(SRCDIR)/ptx/%.c $$(SRCDIR)/ptx/finish.awk $$(SRCDIR)/ptx/ptx.mk obj/settings
	@mkdir -p $$(@D)
	$$(PTX_CC) $$(PTX_FLAGS) $$(PTX_FLAGS_$(1)) -MMD -MP -MT $$@ -MF $$@.d -S -o $$@.s $$<
	awk -v version=$$(PTX_VERSION_$(1)) -f $$(SRCDIR)/ptx/finish.awk $$@.s >$$@

obj/ptx/$(1).modules: $$(PTX_SOURCES:ptx/%.c=obj/ptx/$(1)/%.ptx)
	for module in $$^; do cat $$$$module && printf '\0'; done >$$@

# Hopper cards get this generation's kernels.
obj/ptx/embed-$(1).o: $$(SRCDIR)/ptx/embed.S obj/ptx/$(1).modules obj/ptx/ada.modules
	$$(CC) -DHOPPER_PTX='"obj/ptx/$(1).modules"' -DADA_PTX='"obj/ptx/ada.modules"' -c -o $$@ $$<
endef
$(foreach generation,hopper ada software,$(eval $(call ptx_generation,$(generation))))

LIBRARY_OBJECTS += obj/ptx/embed-hopper.o

# Test builds of nrtool that give a Hopper card the mma.sync kernels.
obj/tests/tools/nrtool-%-mma: obj/src/cli/nrtool.o obj/ptx/embed-%.o obj/libnr.a
	$(LINK) $(DEP_LIBS)

check-long: obj/tests/tools/nrtool-ada-mma obj/tests/tools/nrtool-software-mma

# The Hopper kernels as host code, over emulated instructions.
obj/ptx/host/%.o: $(SRCDIR)/ptx/%.c obj/settings
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -Wno-maybe-uninitialized -DGENERATION_HOPPER -MMD -MP -c -o $@ $<

obj/tests/unit/tensor_emulated: obj/tests/emulator.o

obj/tests/emulator.o: $(PTX_SOURCES:ptx/%.c=obj/ptx/host/%.o) $(patsubst %.c,obj/%.o,$(call found,tests/emulator/*.c))
	$(CC) -r -nostdlib -o $@ $^

obj/ptx/%.lint: $(SRCDIR)/ptx/%.c $(SRCDIR)/.clang-tidy $(wildcard $(SRCDIR)/ptx/*.h)
	@mkdir -p $(@D)
	$(foreach generation,hopper software,\
	$(CLANG_TIDY) --quiet $< -- $(PTX_FLAGS) $(PTX_FLAGS_$(generation)) -Werror -fno-caret-diagnostics &&) touch $@

lint: $(PTX_SOURCES:%.c=obj/%.lint)
