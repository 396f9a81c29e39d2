# Runs in the configured copy of PAPI's src/, around PAPI's own Makefile, and fills ../prefix.
# papi.am passes lto_cflags, user_cflags, OBJCOPY, pfm_origin, bin_to_lib and Rules.pmudirect's
# variables.

out := ../prefix
release = $(PAPIVER).$(PAPIREV).$(PAPIAGE).$(PAPIINC)

# PAPI compiles every source anew for each link of its shared library. Linking the static
# library's objects instead halves the build, and leaves only the link when one of ours changes.
override SOURCES =
SHLIBOBJS = $(filter-out $(pmudirect_shared_objects),$(OBJECTS))

# PAPI unpacks all of libpfm.a once for each member, which races under -j.
override PFM_OBJS =

override CC_SHR = $(CC) -shared -Wl,-soname,$(VLIB) -Wl,--as-needed $(library_runpath)

# PAPI parses all its built-in table at every start, so we leave out what cannot apply.
override PAPI_EVENTS_CSV = own_events.csv
foreign_cpus = $(if $(filter arm aarch64 riscv64,$(ARCH)),^(amd|intel|power),^$$)

include Makefile

# A section is one or more CPU lines, and then their presets.
own_events.csv: papi_events.csv
	awk -F , '/^#/ || !/[A-Z]/ { next } \
		$$1 == "CPU" { wanted = (in_heading && wanted) || tolower($$2) !~ /$(foreign_cpus)/ } \
		{ in_heading = $$1 == "CPU" } wanted' $< >$@

# These would leak into libpfm4's build whenever the environment has them.
unexport CFLAGS CPPFLAGS LDFLAGS

OPTFLAGS += -fPIC -DPIC $(lto_cflags) $(filter -O%,$(user_cflags))

.PHONY: prepared compiled built headers bundled-libpfm

# What our own objects and programs need before they compile.
prepared: ../defines.rsp headers pmudirect/papi/tables.h

compiled: ../../libpmud.a $(pmudirect_objects)

../../libpmud.a: $(pmudirect_library_objects) pmudirect/objects
	rm -f $@
	$(AR) crs $@ $(pmudirect_library_objects)

built: $(out)/lib/libpapi.so $(out)/lib/libpapi.a $(out)/lib/libsde.so $(out)/lib/libsde.a \
	$(out)/lib/pkgconfig/papi.pc $(out)/share/papi/papi_events.csv $(out)/bin/papi_avail \
	$(out)/bin/papi_hl_output_writer.py

../defines.rsp: Makefile
	printf '%s\n' '$(filter -D% -U%,$(LIBCFLAGS))' >$@

headers: $(FHEADERS) papi.h papiStdEventDefs.h $(wildcard papi_*_event_defs.h) \
		sde_lib/sde_lib.h sde_lib/sde_lib.hpp
	install -D -m 644 -t $(out)/include $^

ifeq ($(pfm_origin),bundled)
library_runpath = -Wl,--enable-new-dtags,-rpath,'$$ORIGIN'
prepared: bundled-libpfm
endif

# Later releases of libpfm4 have changed that function.
pfm_detects_once = $(if $(shell grep -s '^pfm_arm_detect.void' libpfm4/lib/pfmlib_arm.c), \
	--eval='pfmlib_arm.o: CFLAGS += -include $(PMUDIRECT_ROOT)/build-aux/pfm_detect_once.h')

# One set of objects serves both libraries. DBG drops a -Werror that newer compilers trip.
bundled-libpfm:
	$(MAKE) -C libpfm4/lib ARCH=$(ARCH) CC='$(CC)' AR='$(AR)' SOBJS='$$(OBJS)' DBG=-w \
		OPTIM='-fPIC -DPIC $(CPPFLAGS) $(user_cflags)' $(pfm_detects_once)
	install -D -m 644 -t $(out)/include/perfmon libpfm4/include/perfmon/*.h
	mkdir -p $(out)/lib
	cp -P libpfm4/lib/libpfm.a libpfm4/lib/libpfm.so* $(out)/lib

$(out)/lib/libpapi.so: $(SHLIB)
	install -D $< $(@D)/$(SHLIB)
	ln -sf $(SHLIB) $(@D)/$(VLIB)
	ln -sf $(SHLIB) $@

# Holds libpfm4, as stock PAPI's does. LTO sections would tie it to this compiler's version.
pfm_archive = $(wildcard $(PFM_LIB_PATH)/libpfm.a)

$(out)/lib/libpapi.a: $(LIBRARY) $(if $(pfm_archive),pfm.a)
	mkdir -p $(@D)
	$(OBJCOPY) -R '.gnu.lto_*' -R '.gnu.debuglto_*' -N __gnu_lto_v1 $< plain.a
	printf '%s\n' 'create $@' $(foreach archive,plain.a $(filter pfm.a,$^),'addlib $(archive)') \
		save end | $(AR) -M

pfm.a: $(pfm_archive) $(PMUDIRECT_ROOT)/build-aux/pfm_streams.c
	$(OBJCOPY) --redefine-sym stdout=pmud_pfm_stdout --redefine-sym stderr=pmud_pfm_stderr $< $@
	$(CC) $(CFLAGS) -fPIC -fno-lto -c $(filter %.c,$^) -o pfm_streams.o
	$(AR) rs $@ pfm_streams.o

# PAPI's rules for libsde ignore the configured flags and archiver.
sde_objects := $(patsubst %.c,%.o,$(wildcard sde_lib/*.c))

$(sde_objects): %.o: %.c
	$(CC) -O2 $(CFLAGS) -fPIC -fvisibility=hidden -I. -Isde_lib -c $< -o $@

$(out)/lib/libsde.so: $(sde_objects)
	mkdir -p $(@D)
	$(CC) $(CFLAGS) -shared -Wl,-soname,libsde.so.1 -Wl,--as-needed $^ $(LDFLAGS) -o $@.1.0
	ln -sf libsde.so.1.0 $@.1
	ln -sf libsde.so.1.0 $@

$(out)/lib/libsde.a: $(sde_objects)
	mkdir -p $(@D)
	$(AR) rcs $@ $^

$(out)/lib/pkgconfig/papi.pc: papi.pc
	install -D -m 644 $< $(@D)/papi-$(release).pc
	ln -sf papi-$(release).pc $(@D)/papi-$(PAPISOVER).pc
	ln -sf papi-$(release).pc $@

$(out)/share/papi/papi_events.csv: papi_events.csv
	install -D -m 644 $< $@

# The dollar signs have two makes and a shell to get through.
utility_ldflags = $(user_cflags) $(LDFLAGS) -Wl,--as-needed,--enable-new-dtags \
	-Wl,-rpath-link,../$(out)/lib $(foreach folder,$(bin_to_lib) $(filter-out $(bin_to_lib),../lib), \
	-Wl,-rpath,\$$$$ORIGIN/$(folder))

# Stands for all the utilities. They link the shared library, so they outlive changes to it.
$(out)/bin/papi_avail: | $(out)/lib/libpapi.so $(out)/lib/libsde.so
	$(MAKE) -C testlib clockcore.o do_loops.o
	$(MAKE) -C utils papi_avail.o CC='$(CC) -Wno-shadow -include $(dir $(firstword $(MAKEFILE_LIST)))papi_avail.h'
	$(MAKE) -C utils PAPILIB=../$(out)/lib/libpapi.so LIBSDEFLAGS='-DSDE ../$(out)/lib/libsde.so' \
		LDFLAGS='$(utility_ldflags)'
	install -D -t $(@D) $$(find utils -maxdepth 1 -name 'papi_*' ! -name '*.*')

# It must know our summed calls. Before 7.2 it names /usr/bin/python, which systems no longer have.
$(out)/bin/papi_hl_output_writer.py: high-level/scripts/papi_hl_output_writer.py \
		$(pmudirect_home)/high_level/summed_calls.py
	{ sed '1s|^#!.*python$$|#!/usr/bin/env python3|; /^if __name__/,$$d' $< && cat $(word 2,$^) && \
		sed -n '/^if __name__/,$$p' $<; } >$(@F)
	install -D $(@F) $@
