## Zydis is this test's oracle. Without it the test skips.

check_PROGRAMS += ctests/unit/vector_decoder
ctests_unit_vector_decoder_SOURCES = ctests/unit/vector_decoder.c
if ARCH_X86
zydis_library = $(filter /%,$(shell $(CC) -print-file-name=libZydis.so))
ctests_unit_vector_decoder_SOURCES += $(x86_64_decoder_sources)
endif
ctests_unit_vector_decoder_CPPFLAGS = $(AM_CPPFLAGS) $(if $(zydis_library),-DHAS_ZYDIS)
ctests_unit_vector_decoder_LDADD = $(UNIT_LDADD) $(if $(zydis_library),-lZydis)
