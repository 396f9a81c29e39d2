## Programs that ctests/host/simulator.sh runs on the simulator.

if SIMULATOR
check_PROGRAMS += ctests/simulated/api ctests/simulated/kernels ctests/simulated/matrices \
	ctests/simulated/region ctests/simulated/workloads
## Spelt out, since automake would list default sources in builds without a simulator too.
ctests_simulated_api_SOURCES = ctests/simulated/api.c
ctests_simulated_matrices_SOURCES = ctests/simulated/matrices.c
ctests_simulated_region_SOURCES = ctests/simulated/region.c
ctests_simulated_workloads_SOURCES = ctests/simulated/workloads.c
ctests_simulated_api_LDADD = $(PAPI_LDADD)
ctests_simulated_matrices_LDADD = $(PAPI_LDADD)
ctests_simulated_region_LDADD = $(PAPI_LIBS)
ctests_simulated_workloads_LDADD = -lpthread
check_PROGRAMS += ctests/simulated/crash ctests/simulated/memory
ctests_simulated_crash_SOURCES = ctests/simulated/crash.c
ctests_simulated_crash_LDADD =
check_PROGRAMS += ctests/simulated/inherit
ctests_simulated_inherit_SOURCES = ctests/simulated/inherit.c
ctests_simulated_inherit_LDADD = $(PAPI_LDADD)
ctests_simulated_memory_SOURCES = ctests/simulated/memory.c
ctests_simulated_memory_LDADD = $(PAPI_LDADD)
ctests_simulated_kernels_LDADD = $(PAPI_LDADD)
ctests_simulated_kernels_SOURCES = ctests/simulated/kernels.c ctests/simulated/kernels.h
if ARCH_AARCH64
ctests_simulated_kernels_SOURCES += ctests/simulated/kernels_aarch64.c
else
ctests_simulated_kernels_SOURCES += ctests/simulated/kernels_x86_64.c
check_PROGRAMS += ctests/simulated/fused
ctests_simulated_fused_SOURCES = ctests/simulated/fused_x86_64.c
ctests_simulated_fused_LDADD = -lm
check_PROGRAMS += ctests/simulated/registers
ctests_simulated_registers_SOURCES = ctests/simulated/registers_x86_64.c ctests/simulated/host_cpu.h
endif
endif

## ctests/host/profile.sh and callers.sh build these themselves.
EXTRA_DIST += ctests/simulated/preloaded.c ctests/simulated/triad.c \
	ctests/simulated/call_trees.c ctests/simulated/exceptions.cc ctests/simulated/flops.h \
	ctests/simulated/module.f90 ctests/simulated/parts.c ctests/simulated/ranks.c \
	ctests/simulated/external.f90 ctests/simulated/overloads.cc ctests/simulated/reduction.c
