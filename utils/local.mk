allowlistdir = $(pkgdatadir)/msr-safe
dist_allowlist_DATA = utils/msr-safe/intel.allowlist utils/msr-safe/p6.allowlist \
	utils/msr-safe/via_c3.allowlist utils/msr-safe/winchip.allowlist utils/msr-safe/zen.allowlist

bin_PROGRAMS = utils/pmudirect/pmudirect
utils_pmudirect_pmudirect_SOURCES = \
	utils/pmudirect/command.h utils/pmudirect/main.c \
	utils/pmudirect/command.c \
	utils/pmudirect/diagnosis.c utils/pmudirect/diagnosis.h \
	utils/pmudirect/doctor.c \
	utils/pmudirect/json.c utils/pmudirect/json.h \
	utils/pmudirect/reasons.c utils/pmudirect/reasons.h \
	utils/pmudirect/spelling.c utils/pmudirect/spelling.h \
	utils/pmudirect/text.c utils/pmudirect/text.h \
	utils/pmudirect/encode.c \
	utils/pmudirect/events.c \
	utils/pmudirect/output.c utils/pmudirect/output.h \
	utils/pmudirect/target.c utils/pmudirect/target.h
utils_pmudirect_pmudirect_CFLAGS = $(AM_CFLAGS) $(STRICT_CFLAGS)
utils_pmudirect_pmudirect_LDADD = libpmud.a $(papi_prefix)/lib/libpapi.so $(PFM_LIBS)
utils_pmudirect_pmudirect_LDFLAGS = -Wl,--enable-new-dtags -Wl,-rpath,'$$ORIGIN/$(bin_to_lib)'
