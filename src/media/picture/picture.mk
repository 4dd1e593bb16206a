# The picture libraries are optional. configure puts -DHAVE_NAME=1 or =0 for each into PICTURE_FLAGS.

$(if $(WITH_PROGRAMS),$(if $(PICTURE_FLAGS),,$(error config.mk is from an older configure; run configure again)))

unless_picture_library = $(if $(filter -DHAVE_$(1)=1,$(PICTURE_FLAGS)),,src/media/picture/$(2)/%)
LEFT_OUT += $(call unless_picture_library,LIBJPEG,jpeg) $(call unless_picture_library,LIBTIFF,tiff) \
	$(call unless_picture_library,OPENEXR,exr) $(call unless_picture_library,LIBWEBP,webp) \
	$(call unless_picture_library,LIBAVIF,avif) $(call unless_picture_library,LIBHEIF,heif) \
	$(call unless_picture_library,GIFLIB,gif) $(call unless_picture_library,LIBJXL,jxl)
FEATURE_FLAGS += $(PICTURE_FLAGS)

CXX_SOURCES = $(filter-out $(LEFT_OUT),src/media/picture/exr/library.cpp)
PROGRAM_OBJECTS += $(CXX_SOURCES:%.cpp=obj/%.o)
as_cxx = -std=c++17 $(filter-out -std=% -Wstrict-prototypes -Wmissing-prototypes,$(1))

# UBSan's check of virtual calls needs a runtime that a C program is not linked with.
obj/%.o: $(SRCDIR)/%.cpp obj/settings
	@mkdir -p $(@D)
	$(CC) $(call as_cxx,$(ALL_CFLAGS)) $(if $(SANITIZE),-fno-sanitize=vptr) -MMD -MP -c -o $@ $<

# The two checks that are left out object to the C headers that it shares.
obj/%.lint: $(SRCDIR)/%.cpp $(SRCDIR)/.clang-tidy
	@mkdir -p $(@D)
	$(CLANG_FORMAT) --dry-run -Werror $<
	$(CC) $(call as_cxx,$(ALL_CFLAGS)) -Werror -fsyntax-only -MMD -MP -MT $@ -MF $@.d $<
	$(CLANG_TIDY) --quiet --checks=-performance-enum-size,-readability-implicit-bool-conversion $< \
		-- $(call as_cxx,$(BASE_FLAGS)) -fno-caret-diagnostics
	@touch $@

lint: $(CXX_SOURCES:%.cpp=obj/%.lint)
