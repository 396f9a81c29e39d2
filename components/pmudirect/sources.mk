# Sets pmudirect_sources: every source under events/ and src/ in PMUDIRECT_ROOT that suits CC.
# A new file needs a word here only if it is for some machines alone.
# Automake reads this file too, so it has no conditionals.

pmudirect_for_x86 = src/arch/cpuid_x86.c src/routes/perf/user_read_x86.c \
	src/routes/module/read_x86.c $(pmudirect_not_arm)
pmudirect_for_aarch64 = $(pmudirect_arm) src/arch/timer_aarch64.c \
	src/routes/grant/arm_registers_aarch64.S src/routes/module/read_aarch64.S \
	src/routes/perf/user_access_aarch64.c src/routes/perf/user_read_aarch64.S
pmudirect_for_armv7 = $(pmudirect_arm) src/arch/timer_armv7.c \
	src/routes/grant/arm_registers_armv7.S src/routes/module/read_armv7.S \
	src/routes/perf/user_read_none.c
pmudirect_for_other = $(pmudirect_not_arm) src/arch/cpuid_none.c \
	src/routes/module/read_none.c src/routes/perf/user_read_none.c

pmudirect_arm = src/arch/cpuid_none.c src/routes/guard.c src/routes/guard_area.c \
	src/routes/grant/arm_pmu.c src/routes/grant/arm_transport.c
pmudirect_not_arm = src/arch/timer_none.c src/routes/guard_none.c src/routes/grant/arm_pmu_none.c

pmudirect_for_simulator = src/routes/sim/client.c
pmudirect_for_no_simulator = src/routes/sim/client_none.c

# Asks the compiler, because PAPI's ARCH knows nothing of -m32 or -march.
pmudirect_arch := $(shell $(CC) $(CPPFLAGS) $(CFLAGS) -dM -E -x c /dev/null | awk ' \
	{ macro[$$2] = $$3 } \
	END { print (macro["__x86_64__"] || macro["__i386__"] ? "x86" : \
		macro["__aarch64__"] ? "aarch64" : macro["__ARM_ARCH"] >= 7 ? "armv7" : "other") }')

# $(call pmudirect_files,PATTERN)
pmudirect_files = $(sort $(patsubst $(PMUDIRECT_ROOT)/%,%,$(wildcard \
	$(foreach folder,events src/* src/*/*,$(PMUDIRECT_ROOT)/$(folder)/$1))))

pmudirect_sources = $(filter-out \
	$(foreach kind,x86 aarch64 armv7 other simulator no_simulator,$(pmudirect_for_$(kind))), \
	$(call pmudirect_files,*.c)) $(pmudirect_for_$(pmudirect_arch)) \
	$(pmudirect_for_$(if $(PMUDIRECT_SIMULATOR),,no_)simulator)
