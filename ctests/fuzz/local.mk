## make fuzz [FUZZ_SECONDS=600] runs libFuzzer on each parser in turn, with ASan and UBSan.

FUZZ_CC = clang
FUZZ_SECONDS = 600

fuzzers = ctests/fuzz/event_names ctests/fuzz/event_files ctests/fuzz/imported_events \
	ctests/fuzz/reports
link_fuzzer = $(MKDIR_P) $(@D) && $(FUZZ_CC) $(DEFS) $(common_cppflags) -std=gnu11 -g -O1 \
	-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all $(filter %.c,$^) -o $@

ctests/fuzz/event_names: ctests/fuzz/event_names.c papi/prepared $(filter events/% src/catalog/% \
		src/arch/cpuid% src/base/files.% src/base/log.% src/base/spelling.% \
		src/base/status.%,$(pmudirect_sources))
	$(AM_V_CCLD)$(link_fuzzer) $(PFM_LIBS)

ctests/fuzz/event_files: ctests/fuzz/event_files.c libpmud.a \
		$(filter src/resolver/% src/base/status.%,$(pmudirect_sources))
	$(AM_V_CCLD)$(link_fuzzer) $(PMUD_LIBS)

ctests/fuzz/imported_events: ctests/fuzz/imported_events.c libpmud.a \
		$(filter src/catalog/imported% src/catalog/store.% src/catalog/tables.% src/base/status.%, \
		$(pmudirect_sources))
	$(AM_V_CCLD)$(link_fuzzer) $(PMUD_LIBS)

ctests/fuzz/reports: ctests/fuzz/reports.c libpmud.a $(results_sources)
	$(AM_V_CCLD)$(link_fuzzer) $(JSON_CFLAGS) $(PMUD_LIBS) $(JSON_LIBS) -lm

.PHONY: fuzz
fuzz: $(fuzzers)
	for fuzzer in $(fuzzers); do \
		$(srcdir)/ctests/fuzz/run $$fuzzer $$fuzzer.runs -max_total_time=$(FUZZ_SECONDS) || exit; \
	done

EXTRA_DIST += ctests/fuzz/event_names.c ctests/fuzz/event_files.c ctests/fuzz/imported_events.c \
	ctests/fuzz/reports.c ctests/fuzz/run
CLEANFILES += $(fuzzers)
