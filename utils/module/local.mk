## Only the source: DKMS builds it for each kernel.
moduledir = $(pkgdatadir)/module
dist_module_DATA = $(addprefix utils/module/,70-pmudirect.rules Kbuild dkms.conf arm.c \
	arm_registers.h compat.h hook_armv7.c hook_notifier.c interface.h main.c pmudirect.h \
	session.c x86.c)
EXTRA_DIST += utils/module/.clang-format
