## Only the source: DKMS builds it for each kernel. interface.h is a link to the library's copy;
## make dist and make install both follow it.
moduledir = $(pkgdatadir)/module
dist_module_DATA = $(addprefix utils/module/,70-pmudirect.rules Kbuild dkms.conf) \
	$(patsubst $(srcdir)/%,%,$(filter-out %.mod.c,$(wildcard $(srcdir)/utils/module/*.[ch])))
EXTRA_DIST += utils/module/.clang-format
