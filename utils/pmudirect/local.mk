## What the tests and the fuzzer link too.
command_base_sources = %D%/command.c %D%/common/json.c %D%/common/named_formula.c \
	%D%/common/table.c %D%/common/text.c
results_sources = $(command_base_sources) %D%/common/input.c \
	%D%/results/files.c %D%/results/merge.c %D%/results/origin.c %D%/results/result.c \
	%D%/results/read_regions.c %D%/results/read_stat.c %D%/results/reader.c %D%/results/tables.c \
	%D%/results/values.c %D%/results/write_csv.c %D%/results/write_json.c %D%/results/write_text.c \
	%D%/results/html/charts.c \
	%D%/results/html/flame.c %D%/results/names.c %D%/results/ranking.c %D%/results/html/html.c %D%/results/html/page.c \
	%D%/results/html/roofline.c %D%/results/html/roofs.c %D%/simulate/geometry.c
if ARCH_X86
results_sources += %D%/results/html/peak_x86.c
else
results_sources += %D%/results/html/peak_other.c
endif

bin_PROGRAMS = %D%/pmudirect
utils_pmudirect_pmudirect_SOURCES = $(results_sources) %D%/common/destination.c \
	%D%/common/reasons.c %D%/common/target.c %D%/diff.c %D%/doctor.c %D%/encode.c %D%/events.c \
	%D%/import.c %D%/import/cpus.c %D%/import/files.c %D%/import/rows.c %D%/import/sources.c \
	%D%/import/store.c %D%/inspect/diagnosis.c %D%/launch/child.c %D%/launch/group_signals.c \
	%D%/launch/linkage.c %D%/launch/relay.c %D%/main.c %D%/measure/components.c %D%/measure/counts.c \
	%D%/measure/cpu_list.c %D%/measure/describe.c %D%/measure/event_sets.c %D%/measure/groups.c \
	%D%/measure/history.c %D%/measure/measure.c %D%/measure/other_tasks.c %D%/measure/record.c \
	%D%/measure/chip_rows.c %D%/measure/host_facts.c \
	%D%/measure/region_events.c %D%/results/gate.c \
	%D%/measure/restart.c %D%/measure/rings.c %D%/measure/system_call_other.c \
	%D%/measure/system_call_x86_64.c %D%/measure/tasks.c %D%/measure/thread_totals.c \
	%D%/measure/uncore.c %D%/report.c %D%/run.c %D%/selftest.c %D%/selftest/known_counts.c \
	%D%/selftest/benches.c %D%/selftest/call_costs.c %D%/selftest/known_metrics.c \
	%D%/selftest/streams.c \
	%D%/selftest/pointer_rings.c %D%/simulate/callgrind.c %D%/simulate/profile.c \
	%D%/simulate/selection.c %D%/simulate/simulation.c %D%/simulate/tally.c \
	%D%/simulate/waiting.c %D%/stat.c
if ARCH_X86
utils_pmudirect_pmudirect_SOURCES += %D%/selftest/kernels_x86.S %D%/selftest/vectors_x86.c
endif
if ARCH_AARCH64
utils_pmudirect_pmudirect_SOURCES += %D%/selftest/kernels_aarch64.S \
	%D%/selftest/vectors_aarch64.c
endif
if ARCH_ARM32
utils_pmudirect_pmudirect_SOURCES += %D%/selftest/kernels_arm32.S
endif
utils_pmudirect_pmudirect_CPPFLAGS = $(AM_CPPFLAGS) $(papi_tables_cppflags)
utils_pmudirect_pmudirect_CFLAGS = $(AM_CFLAGS) $(STRICT_CFLAGS)
utils_pmudirect_pmudirect_LDADD = libpmud.a $(papi_prefix)/lib/libpapi.so $(PFM_LIBS) \
	$(JSON_LIBS) -ldl -lm
## The old kind of run path, which a module for another PAPI cannot outrank.
utils_pmudirect_pmudirect_LDFLAGS = -Wl,--disable-new-dtags -Wl,-rpath,'$$ORIGIN/$(bin_to_lib)'

EXTRA_DIST += ctests/host/stand_in.py $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix \
	$(srcdir)/%D%/,*.h */*.h */*/*.h)))
