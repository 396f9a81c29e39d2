## make check-valgrind. Helgrind cannot see PAPI's spin locks, so it gets a libpapi with mutexes.

mutex_folder = papi/with-mutexes
mutex_flags = -DUSE_PTHREAD_MUTEXES
## Only the component sees PAPI's locks.
same_objects = $$(addprefix ../../src/,$$(call pmudirect_objects_of,$$(pmudirect_sources)))

$(mutex_folder)/copied: papi/prepared | papi/built
	$(AM_V_GEN)rm -rf $(@D) && $(MKDIR_P) $(@D) && cp -rs $(abspath $(papi_tree)) $(@D)/src
	$(AM_V_at)rm -f $(@D)/src/*.o $(@D)/src/libpapi.* $(@D)/src/pmudirect/*.[od] && touch $@

$(mutex_folder)/built: $(mutex_folder)/copied papi/compiled
	+$(AM_V_GEN)$(subst -C $(papi_tree),-C $(@D)/src,$(papi_make)) user_cflags=-O0 \
		PMUDIRECT_CFLAGS='$(filter -O%,$(CFLAGS))' pmudirect_library_objects='$(same_objects)' \
		lto_cflags='$(NO_LTO_CFLAGS) -g $(mutex_flags)' ../prefix/lib/libpapi.so $(papi_log)
	$(AM_V_at)touch $@

.PHONY: checker-programs check-valgrind
checker-programs: $(mutex_folder)/built $(fuzzers)

check-valgrind: check-programs
	@$(MAKE) $(AM_MAKEFLAGS) $(mutex_folder)/built
	@BUILDDIR=$(abs_builddir) $(srcdir)/ctests/run \
		$(srcdir)/ctests/checkers/memcheck.sh $(srcdir)/ctests/checkers/helgrind.sh

EXTRA_DIST += ctests/checkers/checkers.bash ctests/checkers/fuzzer.sh \
	ctests/checkers/helgrind.sh ctests/checkers/memcheck.sh ctests/checkers/sanitizers.sh \
	ctests/checkers/lsan.supp
