# Installing and packaging. DESTDIR stages an install.

MANUALS = $(if $(PROGRAMS),$(notdir $(call found,man/*.1)))
DOCUMENTS = $(call found,README.md CHANGELOG.md LICENSE NOTICE examples/*.c) $(call below,docs,*.*)
HEADER = nrfilter/nrfilter.h

install: install-library $(if $(PROGRAMS),install-programs)
	for file in $(DOCUMENTS); do install -D -m 644 $(SRCDIR)/$$file "$(DESTDIR)$(DOCDIR)/$$file" || exit; done

install-programs: $(PROGRAMS)
	install -d "$(DESTDIR)$(BINDIR)" "$(DESTDIR)$(MANDIR)/man1" "$(DESTDIR)$(COMPLETIONDIR)"
	install $(PROGRAMS) "$(DESTDIR)$(BINDIR)"
	install -m 644 $(MANUALS:%=$(SRCDIR)/man/%) "$(DESTDIR)$(MANDIR)/man1"
	install -m 644 $(SRCDIR)/packaging/completion.bash "$(DESTDIR)$(COMPLETIONDIR)/nrfilter"
	ln -sf nrfilter "$(DESTDIR)$(COMPLETIONDIR)/nrtool"

# The .pc file names what we link to as flags. As modules, every user would need their development packages.
install-library: $(LIBRARIES)
	install -d "$(DESTDIR)$(PKGCONFIGDIR)" "$(DESTDIR)$(LIBDIR)"
	install -m 644 $(SONAME) libnrfilter.a "$(DESTDIR)$(LIBDIR)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libnrfilter.so"
	install -D -m 644 $(SRCDIR)/src/include/$(HEADER) "$(DESTDIR)$(INCLUDEDIR)/$(HEADER)"
	install -D -m 644 $(SRCDIR)/man/libnrfilter.3 "$(DESTDIR)$(MANDIR)/man3/libnrfilter.3"
	printf '%s\n' "prefix=$(call pc_escape,$(PREFIX))" "libdir=$(call pc_escape,$(LIBDIR))" \
		"includedir=$(call pc_escape,$(INCLUDEDIR))" "version=$(VERSION)" "private_libs=$(LIBRARY_LIBS)" | \
		cat - $(SRCDIR)/packaging/nrfilter.pc.in >"$(DESTDIR)$(PKGCONFIGDIR)/nrfilter.pc"
	chmod 644 "$(DESTDIR)$(PKGCONFIGDIR)/nrfilter.pc"
	-$(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || $(LDCONFIG))

# pkg-config takes a space in a path after a backslash.
pc_escape = $(subst $() ,\ ,$(1))

uninstall:
	rm -f $(PROGRAMS:%="$(DESTDIR)$(BINDIR)/%") $(PROGRAMS:%="$(DESTDIR)$(COMPLETIONDIR)/%") \
		$(MANUALS:%="$(DESTDIR)$(MANDIR)/man1/%") $(DOCUMENTS:%="$(DESTDIR)$(DOCDIR)/%") \
		$(LIBRARIES:%="$(DESTDIR)$(LIBDIR)/%") "$(DESTDIR)$(INCLUDEDIR)/$(HEADER)" \
		"$(DESTDIR)$(PKGCONFIGDIR)/nrfilter.pc" "$(DESTDIR)$(MANDIR)/man3/libnrfilter.3"
	for folder in "$(DESTDIR)$(DOCDIR)" "$(DESTDIR)$(INCLUDEDIR)/nrfilter"; do \
		[ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete || exit; \
	done

dist:
	$(SRCDIR)/packaging/make-tarball nrfilter-$(VERSION)

deb: all
	rm -rf obj/deb
	$(MAKE) install DESTDIR=obj/deb/debian/nrfilter PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture --query DEB_HOST_MULTIARCH)
	$(SRCDIR)/packaging/make-deb obj/deb $(VERSION)

.PHONY: install install-programs install-library uninstall dist deb
