EXTRA_DIST += \
	ctests/lab/grant/Kbuild \
	ctests/lab/grant/grant.c \
	ctests/lab/guest \
	ctests/lab/init \
	ctests/lab/initramfs.sh \
	ctests/lab/machine.sh \
	ctests/lab/modules.sh \
	ctests/lab/packages.sh
