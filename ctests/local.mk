## A test is one C file, listed in check_PROGRAMS:
##
##   check_PROGRAMS += ctests/unit/names          links libpmud.a
##   check_PROGRAMS += ctests/papi/presets        links libpapi, with one more line:
##   ctests_papi_presets_LDADD = $(PAPI_LDADD)    or $(PAPI_STATIC_LDADD), which allows --wrap
##
## Programs in other folders are built but not run: scripts and guests use them.

check_LIBRARIES += ctests/libharness.a
ctests_libharness_a_SOURCES = ctests/harness.c ctests/harness.h

UNIT_LDADD = ctests/libharness.a $(PMUD_LIBS)
PAPI_LDADD = ctests/libsupport.a ctests/libharness.a $(PAPI_LIBS)
PAPI_STATIC_LDADD = ctests/libsupport.a ctests/libharness.a $(PAPI_STATIC_LIBS)
LDADD = $(UNIT_LDADD)

check_LIBRARIES += ctests/libsupport.a
ctests_libsupport_a_SOURCES = ctests/support.c ctests/support.h ctests/heap.h ctests/known_loop.h

check_PROGRAMS += ctests/unit/encodings ctests/unit/estimate ctests/unit/fit ctests/unit/libpfm_agrees
check_PROGRAMS += ctests/unit/grouping
EXTRA_DIST += ctests/host/documented-events.csv ctests/host/papi-presets.txt
check_PROGRAMS += ctests/unit/quirks ctests/unit/reasons
check_PROGRAMS += ctests/unit/formulas ctests/unit/metrics
ctests_unit_metrics_SOURCES = ctests/unit/metrics.c $(metric_test_sources)
metric_test_sources = utils/pmudirect/common/named_formula.c utils/pmudirect/command.c \
	utils/pmudirect/common/text.c utils/pmudirect/measure/chip_rows.c
check_PROGRAMS += ctests/unit/known_metrics
ctests_unit_known_metrics_SOURCES = ctests/unit/known_metrics.c $(metric_test_sources) \
	utils/pmudirect/selftest/known_metrics.c
ctests_unit_known_metrics_LDADD = $(LDADD) $(JSON_LIBS) -lm
ctests_unit_quirks_LDFLAGS = -Wl,--wrap=pmud_cpuid
check_PROGRAMS += ctests/unit/intel_chips ctests/unit/libpfm_errata
ctests_unit_intel_chips_LDFLAGS = -Wl,--wrap=pmud_cpuid
check_PROGRAMS += ctests/unit/lookups
ctests_unit_lookups_CPPFLAGS = $(AM_CPPFLAGS) $(papi_tables_cppflags)
check_PROGRAMS += ctests/unit/papis_presets
ctests_unit_papis_presets_CPPFLAGS = $(AM_CPPFLAGS) $(papi_tables_cppflags)
ctests_unit_papis_presets_LDFLAGS = -Wl,--wrap=pmud_libpfm_core_pmu,--wrap=pmud_check_startable

check_PROGRAMS += ctests/papi/hardware ctests/papi/names ctests/papi/software
ctests_papi_hardware_LDADD = $(PAPI_LDADD)
ctests_papi_names_LDADD = $(PAPI_LDADD)
ctests_papi_software_LDADD = $(PAPI_LDADD)
check_PROGRAMS += ctests/papi/executable
ctests_papi_executable_LDADD = $(PAPI_LDADD)

check_PROGRAMS += ctests/papi/beside_sde ctests/papi/multiplex ctests/papi/neighbours \
	ctests/papi/overflow ctests/papi/processes ctests/papi/scale ctests/papi/tau_calls
ctests_papi_beside_sde_LDADD = $(PAPI_LDADD) $(papi_prefix)/lib/libsde.so
ctests_papi_multiplex_LDADD = $(PAPI_LDADD)
ctests_papi_neighbours_LDADD = $(PAPI_LDADD)
ctests_papi_overflow_LDADD = $(PAPI_LDADD)
ctests_papi_processes_LDADD = $(PAPI_LDADD)
ctests_papi_scale_LDADD = $(PAPI_LDADD)
ctests_papi_tau_calls_LDADD = $(PAPI_LDADD)

check_PROGRAMS += ctests/papi/any_time ctests/papi/causes ctests/papi/reload ctests/papi/set_states
check_PROGRAMS += ctests/papi/timer
ctests_papi_timer_LDADD = $(PAPI_LDADD)
ctests_papi_any_time_LDADD = $(PAPI_LDADD)
ctests_papi_causes_LDADD = $(PAPI_LDADD)
## AddressSanitizer calls dlopen for the program, and only the old kind of run path reaches it.
ctests_papi_reload_LDADD = ctests/libharness.a -ldl
ctests_papi_reload_LDFLAGS = $(UNINSTALLED_RUNPATH) -Wl,--disable-new-dtags
ctests_papi_set_states_LDADD = $(PAPI_LDADD)
check_PROGRAMS += ctests/papi/together
ctests_papi_together_LDADD = $(PAPI_LDADD)
check_PROGRAMS += ctests/papi/event_files
ctests_papi_event_files_LDADD = $(PAPI_LDADD)

check_PROGRAMS += ctests/papi/descriptors ctests/unit/descriptor
ctests_papi_descriptors_LDADD = $(PAPI_LDADD)
check_PROGRAMS += ctests/papi/interposed
ctests_papi_interposed_LDADD = $(PAPI_LDADD) -ldl

check_PROGRAMS += ctests/papi/in_turn ctests/papi/subtract
ctests_papi_in_turn_LDADD = $(PAPI_LDADD)
ctests_papi_subtract_LDADD = $(PAPI_LDADD)

check_PROGRAMS += ctests/papi/handlers ctests/papi/locks
ctests_papi_handlers_LDADD = $(PAPI_LDADD)
ctests_papi_locks_LDADD = $(PAPI_LDADD)

check_PROGRAMS += ctests/regions/uses
ctests_regions_uses_LDADD = $(PAPI_LIBS) $(papi_prefix)/lib/libsde.so

check_PROGRAMS += ctests/bench/costs ctests/bench/uses
ctests_bench_costs_LDADD = $(PAPI_LIBS)
ctests_bench_uses_LDADD = $(PAPI_LIBS)
EXTRA_DIST += $(addprefix ctests/bench/,accesses.h any_core.c column compare measure.h peer \
	table.awk utilities)

check_PROGRAMS += ctests/bench/functions ctests/bench/runs
ctests_bench_functions_LDADD = $(PAPI_LIBS)
ctests_bench_runs_LDADD = $(PAPI_LIBS)

check_PROGRAMS += ctests/bench/changes ctests/bench/seldom
ctests_bench_changes_LDADD = $(PAPI_LIBS)
ctests_bench_seldom_LDADD = $(PAPI_LIBS)

check_PROGRAMS += ctests/guest/direct
ctests_guest_direct_SOURCES = ctests/guest/direct.c ctests/guest/registers.h
ctests_guest_direct_LDADD = $(PAPI_LDADD)
check_PROGRAMS += ctests/guest/loss ctests/guest/moves ctests/guest/wraps
ctests_guest_loss_LDADD = $(PAPI_LDADD)
ctests_guest_moves_LDADD = $(PAPI_LDADD)
ctests_guest_wraps_LDADD = $(PAPI_LDADD)
check_PROGRAMS += ctests/guest/own_counters
ctests_guest_own_counters_LDADD = $(PAPI_LDADD)
check_PROGRAMS += ctests/guest/departures
ctests_guest_departures_LDADD = $(PAPI_LDADD)
check_PROGRAMS += ctests/guest/listed
ctests_guest_listed_LDADD = $(PAPI_LDADD)
check_PROGRAMS += ctests/guest/rewritten
ctests_guest_rewritten_LDADD = $(PAPI_LDADD)
check_PROGRAMS += ctests/guest/rawio
ctests_guest_rawio_LDADD =
check_PROGRAMS += ctests/guest/known_work
ctests_guest_known_work_LDADD = -lpthread
check_PROGRAMS += ctests/guest/unlocked
ctests_guest_unlocked_LDADD = $(PAPI_LDADD)
if ARCH_AARCH64
check_PROGRAMS += ctests/guest/chain
ctests_guest_chain_LDADD = $(PAPI_STATIC_LDADD)
ctests_guest_chain_LDFLAGS = -Wl,--wrap=pmud_arm_access
check_PROGRAMS += ctests/guest/trapped ctests/guest/landing_pads
ctests_guest_trapped_LDADD = $(PAPI_STATIC_LDADD)
ctests_guest_trapped_LDFLAGS = -Wl,--wrap=pmud_arm_access
## Its own objects of the assembly take the place of the library's.
ctests_guest_landing_pads_SOURCES = src/routes/grant/arm_registers_aarch64.S \
	src/routes/module/read_aarch64.S src/routes/perf/user_read_aarch64.S \
	ctests/guest/landing_pads.c
ctests_guest_landing_pads_CCASFLAGS = $(AM_CCASFLAGS) -mbranch-protection=standard
ctests_guest_landing_pads_LDADD = $(PAPI_STATIC_LDADD)
endif
if ARCH_ARM
check_PROGRAMS += ctests/guest/own_rseq
ctests_guest_own_rseq_LDADD = $(PAPI_LDADD)
endif

EXTRA_DIST += ctests/guest/failover.h ctests/guest/exact.c ctests/guest/suite.bash ctests/guest/inside.bash \
	ctests/host/tap.bash

EXTRA_DIST += ctests/reports
EXTRA_DIST += ctests/host/languages/mpi.c ctests/host/languages/openmp.c
EXTRA_DIST += ctests/host/bindings/extension.c ctests/host/bindings/rates.f90

host_scripts = $(sort $(wildcard $(abs_srcdir)/ctests/host/*.sh))
HOST_TESTS = $(abspath $(filter ctests/unit/% ctests/papi/% ctests/models/test_% \
	ctests/faults/test_%,$(check_PROGRAMS))) $(host_scripts)

EXTRA_DIST += ctests/run ctests/prove/Totals.pm ctests/prove/with-plan ctests/release.sh \
	ctests/component.sh ctests/new-valgrind.sh ctests/newer-papi.sh ctests/old-glibc.sh \
	$(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/ctests/host/*.sh $(srcdir)/ctests/guest/*.sh))

.PHONY: check-programs
check-programs: all
	@$(MAKE) $(AM_MAKEFLAGS) $(check_LIBRARIES) $(check_PROGRAMS)

check-local: $(check_PROGRAMS)
	@PMUDIRECT_BUILD=$(abs_builddir) BUILDDIR=$(abs_builddir) STAGE=$(abs_builddir)/$(papi_prefix) \
		$(srcdir)/ctests/run $(HOST_TESTS)

check_PROGRAMS += ctests/bench/estimates
ctests_bench_estimates_LDADD = $(PAPI_LIBS)
check_PROGRAMS += ctests/papi/inherit ctests/guest/monitored ctests/guest/turns
ctests_papi_inherit_LDADD = $(PAPI_LDADD)
ctests_guest_monitored_SOURCES = ctests/guest/monitored.c ctests/guest/monitor.h
ctests_guest_monitored_LDADD =
ctests_guest_turns_LDADD = $(PAPI_LDADD)
ctests_unit_estimate_LDADD = $(UNIT_LDADD) -lm
include ctests/guest/module_interface.mk
