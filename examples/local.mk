noinst_PROGRAMS += examples/matmul
examples_matmul_LDADD = $(PAPI_LIBS)
EXTRA_DIST += examples/faults.f90
