# Installing and packaging. DESTDIR stages an install.

MANUALS = $(notdir $(call found,man/*.1))
DOCUMENTS = $(call found,README.md LICENSE NOTICE) $(call below,docs,*.*)

install: all
	install -d "$(DESTDIR)$(BINDIR)" "$(DESTDIR)$(MANDIR)/man1" "$(DESTDIR)$(COMPLETIONDIR)"
	install $(PROGRAMS) "$(DESTDIR)$(BINDIR)"
	install -m 644 $(MANUALS:%=$(SRCDIR)/man/%) "$(DESTDIR)$(MANDIR)/man1"
	install -m 644 $(SRCDIR)/packaging/completion.bash "$(DESTDIR)$(COMPLETIONDIR)/nrfilter"
	ln -sf nrfilter "$(DESTDIR)$(COMPLETIONDIR)/nrtool"
	for file in $(DOCUMENTS); do install -D -m 644 $(SRCDIR)/$$file "$(DESTDIR)$(DOCDIR)/$$file" || exit; done

uninstall:
	rm -f $(PROGRAMS:%="$(DESTDIR)$(BINDIR)/%") $(PROGRAMS:%="$(DESTDIR)$(COMPLETIONDIR)/%") \
		$(MANUALS:%="$(DESTDIR)$(MANDIR)/man1/%") $(DOCUMENTS:%="$(DESTDIR)$(DOCDIR)/%")
	if [ -d "$(DESTDIR)$(DOCDIR)" ]; then find "$(DESTDIR)$(DOCDIR)" -type d -empty -delete; fi

dist:
	$(SRCDIR)/packaging/make-tarball nrfilter-$(VERSION)

deb: all
	rm -rf obj/deb
	$(MAKE) install DESTDIR=obj/deb/debian/nrfilter PREFIX=/usr
	$(SRCDIR)/packaging/make-deb obj/deb $(VERSION)

.PHONY: install uninstall dist deb
