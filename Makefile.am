ACLOCAL_AMFLAGS = -I m4
AM_DISTCHECK_CONFIGURE_FLAGS = --with-papi-src=$(PAPI_SRCDIR) --with-libpfm=$(PFM_ORIGIN)

# No config.h, and none of Autoconf's PACKAGE_ macros: PAPI's headers bring their own.
DEFS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DPMUD_VERSION=\"$(PACKAGE_VERSION)\" -DPMUD_DEFAULT_ROUTE=\"$(DEFAULT_ROUTE)\" \
	-DPMUD_VALGRIND=\"$(VALGRIND)\" -DPMUD_EVENTS_FOLDER=\"$(pkgdatadir)/events\"
common_cppflags = -I$(top_srcdir) $(PFM_CFLAGS) $(VALGRIND_CPPFLAGS)
common_cflags = -std=gnu11 -fPIC -fvisibility=hidden -pthread $(WARNING_CFLAGS)

# For programs. They link the libraries' machine code, which is quick and lets --wrap work.
AM_CPPFLAGS = $(common_cppflags) -isystem $(papi_prefix)/include $(JSON_CFLAGS)
AM_CFLAGS = $(common_cflags) $(NO_LTO_CFLAGS)
AM_CCASFLAGS = -fPIC -Wa,--noexecstack
PMUD_LIBS = libpmud.a $(PFM_LIBS)
PAPI_LIBS = $(papi_prefix)/lib/libpapi.so $(UNINSTALLED_RUNPATH)
# What libpapi.a needs of a glibc before 2.34.
LIBC_LIBS = -ldl -lrt -lpthread
PAPI_STATIC_LIBS = $(papi_prefix)/lib/libpapi.a $(PFM_LIBS) $(LIBC_LIBS)

ARFLAGS = cr
check_LIBRARIES =
check_PROGRAMS =
noinst_PROGRAMS =
CLEANFILES =
EXTRA_DIST = .clang-format .clang-tidy CHANGELOG.md LICENSE README.md setup \
	build-aux/common.sh build-aux/packages.sh build-aux/papi-source.sh build-aux/build.sh \
	build-aux/check.sh build-aux/component.sh build-aux/lint
EXTRA_DIST += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/docs/*.md $(srcdir)/docs/*.png))
dist_man_MANS = docs/pmudirect.1

include build-aux/papi.am
include ctests/local.mk
include ctests/conformance/local.mk
include ctests/differential/local.mk
include ctests/fuzz/local.mk
include ctests/imported/local.mk
include ctests/lab/local.mk
include ctests/models/local.mk
include ctests/faults/local.mk
include ctests/sequences/local.mk
include ctests/crowd/local.mk
include ctests/checkers/local.mk
include ctests/simulated/local.mk
include ctests/unit/vector_decoder.mk
include utils/local.mk
include utils/pmudirect/local.mk
include utils/module/local.mk
include utils/simulator/local.mk
include examples/local.mk
include packaging/local.mk

# $(call record,TEXT) writes the target only when TEXT is new, so that it can stand for a setting.
record = $(MKDIR_P) $(@D) && printf '%s\n' '$(subst ','\'',$1)' >$@.new && \
	if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

compiler-flags: Makefile
	@$(call record,$(COMPILE) $(STRICT_CFLAGS))
CLEANFILES += compiler-flags

program_objects = $(patsubst %.c,%.o,$(filter %.c,$(SOURCES)))
$(program_objects): compiler-flags papi/prepared
# The flags name the Valgrind, and objects made for another would not fit its libraries.
$(utils_simulator_tool_OBJECTS): compiler-flags

# All that clang-tidy needs of a build.
.PHONY: built-sources
built-sources: $(BUILT_SOURCES)

# Tells the scripts a variable's value, one word a line: make -s print-SOURCES
print-%:
	@printf '%s\n' $($*)
