## The real library on register models and a fake kernel. The linker puts them under it.

check_LIBRARIES += ctests/models/libmodels.a
ctests_models_libmodels_a_SOURCES = \
	ctests/models/checks.c ctests/models/checks.h \
	ctests/models/chip.c ctests/models/chip.h ctests/models/chip_family.h \
	ctests/models/chip_centaur.c ctests/models/chip_intel.c \
	ctests/models/chip_p6.c ctests/models/chip_zen.c \
	ctests/models/clock.c ctests/models/clock.h \
	ctests/models/cpus.c ctests/models/cpus.h \
	ctests/models/descriptors.c ctests/models/descriptors.h \
	ctests/models/machine.c ctests/models/machine.h \
	ctests/models/model.c ctests/models/model.h \
	ctests/models/msr_devices.c ctests/models/msr_devices.h \
	ctests/models/perf.c ctests/models/perf.h \
	ctests/models/perf_drivers.c ctests/models/perf_drivers.h \
	ctests/models/perf_scheduler.c ctests/models/perf_state.h \
	ctests/models/root.c ctests/models/root.h

AM_CPPFLAGS += -DALLOW_LIST_FOLDER=\"$(abs_srcdir)/utils/msr-safe\"

model_seams = pmud_cpuid pmud_rdpmc pmud_rdtsc pmud_ticks pmud_ticks_per_second \
	pmud_stamp pmud_stamps_per_ms pmud_clock_ns \
	open64 fopen fopen64 opendir access close read __read_chk pread64 __pread64_chk pwrite64 \
	fcntl64 ioctl mmap64 munmap syscall prctl sem_clockwait sem_timedwait sem_wait sem_post \
	sched_getcpu sched_getaffinity sched_setaffinity pthread_attr_setaffinity_np
model_link_flags = $(model_seams:%=-Wl,--wrap=%)
model_libraries = ctests/models/libmodels.a $(PAPI_STATIC_LDADD)

check_PROGRAMS += ctests/models/test_centaur
ctests_models_test_centaur_LDADD = $(model_libraries)
ctests_models_test_centaur_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_daemon
ctests_models_test_daemon_LDADD = $(model_libraries)
ctests_models_test_daemon_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_exec
ctests_models_test_exec_LDADD = $(model_libraries)
ctests_models_test_exec_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_intel
ctests_models_test_intel_LDADD = $(model_libraries)
ctests_models_test_intel_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_p6
ctests_models_test_p6_LDADD = $(model_libraries)
ctests_models_test_p6_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_perf_only
ctests_models_test_perf_only_LDADD = $(model_libraries)
ctests_models_test_perf_only_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_refusals
ctests_models_test_refusals_LDADD = $(model_libraries)
ctests_models_test_refusals_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_sharing
ctests_models_test_sharing_LDADD = $(model_libraries)
ctests_models_test_sharing_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_strictness
ctests_models_test_strictness_LDADD = $(model_libraries)
ctests_models_test_strictness_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_turns
ctests_models_test_turns_LDADD = $(model_libraries)
ctests_models_test_turns_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_wraps
ctests_models_test_wraps_LDADD = $(model_libraries)
ctests_models_test_wraps_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_arm_cores
ctests_models_test_arm_cores_LDADD = $(model_libraries)
ctests_models_test_arm_cores_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_zen
ctests_models_test_zen_LDADD = $(model_libraries)
ctests_models_test_zen_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_hybrid
ctests_models_test_hybrid_LDADD = $(model_libraries)
ctests_models_test_hybrid_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_spellings
ctests_models_test_spellings_LDADD = $(model_libraries)
ctests_models_test_spellings_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_imported
ctests_models_test_imported_LDADD = $(model_libraries)
ctests_models_test_imported_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_scarcity
ctests_models_test_scarcity_LDADD = $(model_libraries)
ctests_models_test_scarcity_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_user_reads
ctests_models_test_user_reads_LDADD = $(model_libraries)
ctests_models_test_user_reads_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_doctor
ctests_models_test_doctor_SOURCES = ctests/models/test_doctor.c $(command_base_sources) \
	utils/pmudirect/inspect/diagnosis.c utils/pmudirect/doctor.c utils/pmudirect/common/reasons.c
ctests_models_test_doctor_LDADD = $(model_libraries) $(JSON_LIBS)
ctests_models_test_doctor_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_pool
ctests_models_test_pool_LDADD = $(model_libraries)
ctests_models_test_pool_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_warmth
ctests_models_test_warmth_LDADD = $(model_libraries)
ctests_models_test_warmth_LDFLAGS = $(model_link_flags)

check_PROGRAMS += ctests/models/test_subtract
ctests_models_test_subtract_LDADD = $(model_libraries)
ctests_models_test_subtract_LDFLAGS = $(model_link_flags)
