allowlistdir = $(pkgdatadir)/msr-safe
dist_allowlist_DATA = utils/msr-safe/intel.allowlist utils/msr-safe/p6.allowlist \
	utils/msr-safe/via_c3.allowlist utils/msr-safe/winchip.allowlist utils/msr-safe/zen.allowlist

bin_PROGRAMS = utils/pmudirect/pmudirect
utils_pmudirect_pmudirect_SOURCES = \
	utils/pmudirect/answers.c utils/pmudirect/answers.h \
	utils/pmudirect/callgrind.c utils/pmudirect/callgrind.h \
	utils/pmudirect/chains.c utils/pmudirect/chains.h \
	utils/pmudirect/child.c utils/pmudirect/child.h \
	utils/pmudirect/command.c utils/pmudirect/command.h \
	utils/pmudirect/components.c \
	utils/pmudirect/counts.c utils/pmudirect/counts.h \
	utils/pmudirect/cpu_list.c utils/pmudirect/cpu_list.h \
	utils/pmudirect/destination.c utils/pmudirect/destination.h \
	utils/pmudirect/diagnosis.c utils/pmudirect/diagnosis.h \
	utils/pmudirect/doctor.c \
	utils/pmudirect/encode.c \
	utils/pmudirect/events.c \
	utils/pmudirect/geometry.c utils/pmudirect/geometry.h \
	utils/pmudirect/groups.c utils/pmudirect/groups.h \
	utils/pmudirect/history.c utils/pmudirect/history.h \
	utils/pmudirect/import.c utils/pmudirect/import.h utils/pmudirect/import_cpus.c \
	utils/pmudirect/import_files.c utils/pmudirect/import_rows.c \
	utils/pmudirect/import_sources.c utils/pmudirect/import_store.c \
	utils/pmudirect/job.c utils/pmudirect/job.h \
	utils/pmudirect/input.c utils/pmudirect/input.h \
	utils/pmudirect/json.c utils/pmudirect/json.h \
	utils/pmudirect/kernels.h \
	utils/pmudirect/linkage.c utils/pmudirect/linkage.h \
	utils/pmudirect/main.c \
	utils/pmudirect/measure.c utils/pmudirect/measure.h \
	utils/pmudirect/meters.c utils/pmudirect/meters.h \
	utils/pmudirect/metrics.c utils/pmudirect/metrics.h \
	utils/pmudirect/output.c utils/pmudirect/output.h \
	utils/pmudirect/outside.h \
	utils/pmudirect/profile.c utils/pmudirect/profile.h \
	utils/pmudirect/reasons.c utils/pmudirect/reasons.h \
	utils/pmudirect/relay.c utils/pmudirect/relay.h \
	utils/pmudirect/report.c utils/pmudirect/report.h utils/pmudirect/report_text.c \
	utils/pmudirect/restart.c utils/pmudirect/restart.h \
	utils/pmudirect/rings.c utils/pmudirect/rings.h \
	utils/pmudirect/rows.c utils/pmudirect/rows.h \
	utils/pmudirect/run.c \
	utils/pmudirect/selftest.c \
	utils/pmudirect/simulation.c utils/pmudirect/simulation.h \
	utils/pmudirect/stat.c \
	utils/pmudirect/strangers.c utils/pmudirect/strangers.h \
	utils/pmudirect/system_call.h utils/pmudirect/system_call_other.c \
	utils/pmudirect/system_call_x86_64.c \
	utils/pmudirect/tally.c utils/pmudirect/tally.h \
	utils/pmudirect/target.c utils/pmudirect/target.h \
	utils/pmudirect/tasks.c utils/pmudirect/tasks.h \
	utils/pmudirect/text.c utils/pmudirect/text.h \
	utils/pmudirect/uncore.c \
	utils/pmudirect/vectors.h \
	utils/pmudirect/waiting.c utils/pmudirect/waiting.h \
	utils/pmudirect/witness.c utils/pmudirect/witness.h
if ARCH_X86
utils_pmudirect_pmudirect_SOURCES += utils/pmudirect/kernels_x86.S utils/pmudirect/vectors_x86.c
endif
if ARCH_AARCH64
utils_pmudirect_pmudirect_SOURCES += utils/pmudirect/kernels_aarch64.S \
	utils/pmudirect/vectors_aarch64.c
endif
if ARCH_ARM32
utils_pmudirect_pmudirect_SOURCES += utils/pmudirect/kernels_arm32.S
endif
utils_pmudirect_pmudirect_CPPFLAGS = $(AM_CPPFLAGS) $(papi_tables_cppflags)
utils_pmudirect_pmudirect_CFLAGS = $(AM_CFLAGS) $(STRICT_CFLAGS)
utils_pmudirect_pmudirect_LDADD = libpmud.a $(papi_prefix)/lib/libpapi.so $(PFM_LIBS) \
	$(JSON_LIBS) -ldl -lm
## The old kind of run path, which a module for another PAPI cannot outrank.
utils_pmudirect_pmudirect_LDFLAGS = -Wl,--disable-new-dtags -Wl,-rpath,'$$ORIGIN/$(bin_to_lib)'

EXTRA_DIST += ctests/host/stand_in.py
