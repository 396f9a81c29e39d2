## These need nothing of Valgrind's, so a test can link them.
x86_64_decoder_sources = utils/simulator/decode_x86_64.c \
	utils/simulator/x86_64/encoding.c utils/simulator/x86_64/encoding.h \
	utils/simulator/x86_64/forms.h utils/simulator/x86_64/forms_0f.c \
	utils/simulator/x86_64/forms_0f38.c utils/simulator/x86_64/forms_0f3a.c \
	utils/simulator/x86_64/forms_fp16.c \
	utils/simulator/x86_64/vector.c utils/simulator/x86_64/vector.h

if SIMULATOR
noinst_PROGRAMS += utils/simulator/tool
utils_simulator_tool_SOURCES = \
	utils/simulator/accesses.c utils/simulator/accesses.h \
	utils/simulator/alarms.c utils/simulator/alarms.h \
	utils/simulator/cache.h \
	utils/simulator/calls.c utils/simulator/calls.h \
	utils/simulator/counters.c utils/simulator/counters.h \
	utils/simulator/cpuid.h \
	utils/simulator/decode.h \
	utils/simulator/emit.h \
	utils/simulator/failure.c utils/simulator/failure.h \
	utils/simulator/families.c utils/simulator/families.h \
	utils/simulator/flushes.h \
	utils/simulator/frames.h \
	utils/simulator/functions.c utils/simulator/functions.h \
	utils/simulator/hierarchy.c \
	utils/simulator/idling.c utils/simulator/idling.h \
	utils/simulator/instrument.c utils/simulator/instrument.h \
	utils/simulator/launch.c utils/simulator/launch.h \
	utils/simulator/main.c \
	utils/simulator/marks.c utils/simulator/marks.h \
	utils/simulator/models.c utils/simulator/models.h \
	utils/simulator/pages.c \
	utils/simulator/profile.c utils/simulator/profile.h \
	utils/simulator/requests.c utils/simulator/requests.h \
	utils/simulator/shares.c utils/simulator/shares.h \
	utils/simulator/sharing.c utils/simulator/sharing.h \
	utils/simulator/stacks.c utils/simulator/stacks.h \
	utils/simulator/stops.c \
	utils/simulator/stubs.h \
	utils/simulator/threads.c utils/simulator/threads.h \
	utils/simulator/totals.c utils/simulator/totals.h \
	utils/simulator/valgrind.h
if ARCH_AARCH64
utils_simulator_tool_SOURCES += utils/simulator/decode_aarch64.c utils/simulator/stubs_aarch64.c \
	utils/simulator/cpuid_aarch64.c utils/simulator/flushes_aarch64.c
else
utils_simulator_tool_SOURCES += $(x86_64_decoder_sources) \
	utils/simulator/cpuid_x86_64.c utils/simulator/flushes_x86_64.c \
	utils/simulator/x86_64/addresses.h \
	utils/simulator/x86_64/batches.c \
	utils/simulator/x86_64/features.c utils/simulator/x86_64/features.h \
	utils/simulator/x86_64/front_end.c utils/simulator/x86_64/front_end.h \
	utils/simulator/x86_64/loops.c utils/simulator/x86_64/loops.h \
	utils/simulator/x86_64/notes.c utils/simulator/x86_64/notes.h \
	utils/simulator/x86_64/state.h \
	utils/simulator/x86_64/stub.c utils/simulator/x86_64/stub.h \
	utils/simulator/x86_64/turn.c utils/simulator/x86_64/turn.h \
	utils/simulator/x86_64/unknown.c \
	utils/simulator/x86_64/xsave.c utils/simulator/x86_64/xsave.h
endif
utils_simulator_tool_CPPFLAGS = -I$(top_srcdir) $(VALGRIND_CPPFLAGS)
utils_simulator_tool_LDADD = $(VALGRIND_LIBS)
utils_simulator_tool_LINK = $(CC) $(VALGRIND_LDFLAGS) -Wl,--wrap=vgPlain_do_syscall,--wrap=disInstr_AMD64 \
	-Wl,--wrap=vgPlain_am_mmap_anon_float_valgrind,--wrap=vgPlain_am_show_nsegments \
	-Wl,--wrap=vgPlain_getenv,--wrap=vgPlain_load_ELF \
	-Wl,--wrap=vgModuleLocal_img_from_local_file,--wrap=vgPlain_gdbserver_report_signal -o $@

## The user's flags may ask for a stack protector or a sanitiser, and there is no C library here.
utils_simulator_tool_CFLAGS = -std=gnu11 $(WARNING_CFLAGS) $(STRICT_CFLAGS)
utils/simulator/tool-%.o: override CFLAGS = -O2 -g $(VALGRIND_CFLAGS)
utils/simulator/x86_64/tool-%.o: override CFLAGS = -O2 -g $(VALGRIND_CFLAGS)

## Valgrind wants its own preloaded library in the tool's folder.
simulator_folder = $(papi_prefix)/lib/pmudirect

papi/simulator: utils/simulator/tool papi/built
	$(AM_V_GEN)install -D $< $(simulator_folder)/pmudirect-sim
	$(AM_V_at)ln -sf $(VALGRIND_PRELOAD) $(simulator_folder)/ && touch $@

prefix_stamps += papi/simulator
endif
