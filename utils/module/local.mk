## Only the source: DKMS builds it for each kernel.
moduledir = $(pkgdatadir)/module
dist_module_DATA = utils/module/70-pmudirect.rules utils/module/Kbuild utils/module/dkms.conf \
	utils/module/pmudirect.c utils/module/registers.h
