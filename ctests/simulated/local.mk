## Programs that ctests/host/simulator.sh runs on the simulator.

if SIMULATOR
check_PROGRAMS += ctests/simulated/api ctests/simulated/kernels ctests/simulated/matrices \
	ctests/simulated/region ctests/simulated/workloads
ctests_simulated_api_LDADD = $(PAPI_LDADD)
ctests_simulated_matrices_LDADD = $(PAPI_LDADD)
ctests_simulated_region_LDADD = $(PAPI_LIBS)
ctests_simulated_workloads_LDADD =
ctests_simulated_kernels_LDADD = $(PAPI_LDADD)
ctests_simulated_kernels_SOURCES = ctests/simulated/kernels.c ctests/simulated/kernels.h
if ARCH_AARCH64
ctests_simulated_kernels_SOURCES += ctests/simulated/kernels_aarch64.c
else
ctests_simulated_kernels_SOURCES += ctests/simulated/kernels_x86_64.c
endif
endif
