# The VapourSynth plugin, and the Python with which the wheel is tested. pip builds the wheel by
# packaging/wheel_hook.py, which calls these rules.

PLUGIN = nrfilter-vapoursynth.so
PLUGIN_SOURCES = $(call found,src/hosts/vapoursynth/*.c)
HOSTS_PYTHON = obj/hosts/bin/python

# The headers are those of the tests' VapourSynth, unless these flags are given.
ifndef VAPOURSYNTH_CFLAGS
VAPOURSYNTH_CFLAGS = -isystem obj/hosts/lib/python3.12/site-packages/vapoursynth/include
$(PLUGIN) $(PLUGIN_SOURCES:%.c=obj/%.lint): obj/hosts/ready
endif
$(PLUGIN_SOURCES:%.c=obj/%.lint): BASE_FLAGS += $(VAPOURSYNTH_CFLAGS)

# It sees no header of ours but the public one. The wheel has it in vapoursynth/plugins, and the library in nrfilter.
$(PLUGIN): $(addprefix $(SRCDIR)/,$(call found,src/hosts/vapoursynth/*.[ch])) $(SONAME)
	$(CC) -std=c11 -D_GNU_SOURCE -I$(SRCDIR)/src/include $(VAPOURSYNTH_CFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) \
		$(SANITIZE_FLAGS) -fPIC -fvisibility=hidden -shared $(LDFLAGS) -Wl,-rpath,'$$ORIGIN/../../nrfilter' \
		-o $@ $(filter %.c,$^) $(SONAME)

# VapourSynth needs Python 3.12, and Debian 12 has 3.11.
obj/hosts/ready: $(SRCDIR)/tests/hosts/requirements.txt
	$(SRCDIR)/scripts/install-conda obj/hosts python=3.12 libpython pip
	$(HOSTS_PYTHON) -m pip install --quiet --disable-pip-version-check --root-user-action=ignore -r $<
	@touch $@

hosts-python: obj/hosts/ready

clean: clean-hosts
clean-hosts:
	rm -f $(PLUGIN)

.PHONY: hosts-python clean-hosts
