EXTRA_DIST += \
	ctests/lab/bochs.sh \
	ctests/lab/cache.sh \
	ctests/lab/download \
	ctests/lab/emulator.sh \
	ctests/lab/grant/Kbuild \
	ctests/lab/grant/grant.c \
	ctests/lab/guest \
	ctests/lab/init \
	ctests/lab/initramfs.sh \
	ctests/lab/kernel.sh \
	ctests/lab/machine.sh \
	ctests/lab/modules.sh \
	ctests/lab/packages.sh \
	ctests/lab/qemu/hooks.patch \
	ctests/lab/qemu/pmu.c \
	ctests/lab/qemu/pmu.h \
	ctests/lab/qemu/pmu_chips.c \
	ctests/lab/qemu/pmu_chips.h \
	ctests/lab/qemu/pmu_translate.h \
	ctests/lab/reset.S
