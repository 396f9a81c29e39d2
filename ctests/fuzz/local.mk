## make fuzz [FUZZ_SECONDS=600] runs libFuzzer on the event-name parser, with ASan and UBSan.

FUZZ_CC = clang
FUZZ_SECONDS = 600

fuzzer = ctests/fuzz/event_names
fuzzer_sources = ctests/fuzz/event_names.c $(filter events/% src/catalog/% src/arch/cpuid% \
	src/base/files.% src/base/status.%,$(libpmud_a_SOURCES))

$(fuzzer): $(fuzzer_sources) papi/prepared
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(FUZZ_CC) $(DEFS) $(common_cppflags) -std=gnu11 -g -O1 \
		-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(filter %.c,$^) $(PFM_LIBS) -o $@

.PHONY: fuzz
fuzz: $(fuzzer)
	$(srcdir)/ctests/fuzz/run $(fuzzer) ctests/fuzz -max_total_time=$(FUZZ_SECONDS)

EXTRA_DIST += ctests/fuzz/event_names.c ctests/fuzz/run
CLEANFILES += $(fuzzer)
