## The readers and writers of pmudirect report, which the fuzzer links too.
reports_sources = \
	utils/pmudirect/results/document.c utils/pmudirect/results/document.h \
	utils/pmudirect/results/files.c utils/pmudirect/results/files.h \
	utils/pmudirect/results/html/charts.c \
	utils/pmudirect/results/html/html.c utils/pmudirect/results/html/html.h \
	utils/pmudirect/results/html/page.c \
	utils/pmudirect/results/html/peak.h \
	utils/pmudirect/results/html/roofline.c \
	utils/pmudirect/results/html/roofs.c utils/pmudirect/results/html/roofs.h \
	utils/pmudirect/results/merge.c utils/pmudirect/results/merge.h \
	utils/pmudirect/results/merging.h \
	utils/pmudirect/results/read_regions.c \
	utils/pmudirect/results/read_stat.c \
	utils/pmudirect/results/reader.c utils/pmudirect/results/reader.h \
	utils/pmudirect/results/report_forms.c utils/pmudirect/results/report_forms.h \
	utils/pmudirect/results/tables.c utils/pmudirect/results/tables.h
if ARCH_X86
reports_sources += utils/pmudirect/results/html/peak_x86.c
else
reports_sources += utils/pmudirect/results/html/peak_other.c
endif

bin_PROGRAMS = utils/pmudirect/pmudirect
utils_pmudirect_pmudirect_SOURCES = $(reports_sources) \
	utils/pmudirect/command.c utils/pmudirect/command.h \
	utils/pmudirect/common/destination.c utils/pmudirect/common/destination.h \
	utils/pmudirect/common/input.c utils/pmudirect/common/input.h \
	utils/pmudirect/common/job.c utils/pmudirect/common/job.h \
	utils/pmudirect/common/json.c utils/pmudirect/common/json.h \
	utils/pmudirect/common/named_formula.c utils/pmudirect/common/named_formula.h \
	utils/pmudirect/common/reasons.c utils/pmudirect/common/reasons.h \
	utils/pmudirect/common/table.c utils/pmudirect/common/table.h \
	utils/pmudirect/common/target.c utils/pmudirect/common/target.h \
	utils/pmudirect/common/text.c utils/pmudirect/common/text.h \
	utils/pmudirect/diff.c \
	utils/pmudirect/doctor.c \
	utils/pmudirect/encode.c \
	utils/pmudirect/events.c \
	utils/pmudirect/import.c \
	utils/pmudirect/import/cpus.c \
	utils/pmudirect/import/files.c \
	utils/pmudirect/import/import.h \
	utils/pmudirect/import/rows.c \
	utils/pmudirect/import/sources.c \
	utils/pmudirect/import/store.c \
	utils/pmudirect/inspect/diagnosis.c utils/pmudirect/inspect/diagnosis.h \
	utils/pmudirect/launch/child.c utils/pmudirect/launch/child.h \
	utils/pmudirect/launch/group_signals.c utils/pmudirect/launch/group_signals.h \
	utils/pmudirect/launch/linkage.c utils/pmudirect/launch/linkage.h \
	utils/pmudirect/launch/relay.c utils/pmudirect/launch/relay.h \
	utils/pmudirect/main.c \
	utils/pmudirect/measure/components.c \
	utils/pmudirect/measure/counts.c utils/pmudirect/measure/counts.h \
	utils/pmudirect/measure/cpu_list.c utils/pmudirect/measure/cpu_list.h \
	utils/pmudirect/measure/event_sets.c utils/pmudirect/measure/event_sets.h \
	utils/pmudirect/measure/groups.c utils/pmudirect/measure/groups.h \
	utils/pmudirect/measure/history.c utils/pmudirect/measure/history.h \
	utils/pmudirect/measure/machine_events.h \
	utils/pmudirect/measure/measure.c utils/pmudirect/measure/measure.h \
	utils/pmudirect/measure/other_tasks.c utils/pmudirect/measure/other_tasks.h \
	utils/pmudirect/measure/restart.c utils/pmudirect/measure/restart.h \
	utils/pmudirect/measure/rings.c utils/pmudirect/measure/rings.h \
	utils/pmudirect/measure/system_call.h \
	utils/pmudirect/measure/system_call_other.c \
	utils/pmudirect/measure/system_call_x86_64.c \
	utils/pmudirect/measure/tasks.c utils/pmudirect/measure/tasks.h \
	utils/pmudirect/measure/thread_totals.c utils/pmudirect/measure/thread_totals.h \
	utils/pmudirect/measure/uncore.c \
	utils/pmudirect/measure/units.c utils/pmudirect/measure/units.h \
	utils/pmudirect/report.c \
	utils/pmudirect/results/stat_forms.c utils/pmudirect/results/stat_forms.h \
	utils/pmudirect/results/stat_text.c \
	utils/pmudirect/run.c \
	utils/pmudirect/selftest.c \
	utils/pmudirect/selftest/kernels.h \
	utils/pmudirect/selftest/known_counts.c utils/pmudirect/selftest/known_counts.h \
	utils/pmudirect/selftest/pointer_rings.c utils/pmudirect/selftest/pointer_rings.h \
	utils/pmudirect/selftest/vectors.h \
	utils/pmudirect/simulate/callgrind.c utils/pmudirect/simulate/callgrind.h \
	utils/pmudirect/simulate/geometry.c utils/pmudirect/simulate/geometry.h \
	utils/pmudirect/simulate/profile.c utils/pmudirect/simulate/profile.h \
	utils/pmudirect/simulate/simulation.c utils/pmudirect/simulate/simulation.h \
	utils/pmudirect/simulate/tally.c utils/pmudirect/simulate/tally.h \
	utils/pmudirect/simulate/waiting.c utils/pmudirect/simulate/waiting.h \
	utils/pmudirect/stat.c
if ARCH_X86
utils_pmudirect_pmudirect_SOURCES += utils/pmudirect/selftest/kernels_x86.S utils/pmudirect/selftest/vectors_x86.c
endif
if ARCH_AARCH64
utils_pmudirect_pmudirect_SOURCES += utils/pmudirect/selftest/kernels_aarch64.S \
	utils/pmudirect/selftest/vectors_aarch64.c
endif
if ARCH_ARM32
utils_pmudirect_pmudirect_SOURCES += utils/pmudirect/selftest/kernels_arm32.S
endif
utils_pmudirect_pmudirect_CPPFLAGS = $(AM_CPPFLAGS) $(papi_tables_cppflags)
utils_pmudirect_pmudirect_CFLAGS = $(AM_CFLAGS) $(STRICT_CFLAGS)
utils_pmudirect_pmudirect_LDADD = libpmud.a $(papi_prefix)/lib/libpapi.so $(PFM_LIBS) \
	$(JSON_LIBS) -ldl -lm
## The old kind of run path, which a module for another PAPI cannot outrank.
utils_pmudirect_pmudirect_LDFLAGS = -Wl,--disable-new-dtags -Wl,-rpath,'$$ORIGIN/$(bin_to_lib)'

EXTRA_DIST += ctests/host/stand_in.py
