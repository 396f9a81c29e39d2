AC_PREREQ([2.69])
AC_INIT([pmudirect], [0.2.0])
AC_CONFIG_SRCDIR([components/pmudirect/Rules.pmudirect])
AC_CONFIG_AUX_DIR([build-aux/autotools])
AC_CONFIG_MACRO_DIR([m4])

# PAPI's own build needs GNU make, so ours may use it too.
AM_INIT_AUTOMAKE([1.14 foreign no-define nostdinc subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AS_CASE([$host_os], [linux*], [], [AC_MSG_ERROR([pmudirect runs on Linux only, not on $host_os])])
AS_CASE(["$(pwd)$srcdir$prefix"], [*[[[:space:]]]*],
        [AC_MSG_ERROR([make cannot handle spaces in the source, build or installation path])])

AC_PROG_CC
AC_PROG_CPP
AM_PROG_AS
AM_PROG_AR
AC_PROG_RANLIB

PMUD_ARCHITECTURE
PMUD_LTO
PMUD_WARNINGS
PMUD_PAPI_SOURCE
PMUD_LIBPFM
PMUD_JSON
PMUD_PAPI_OPTIONS
PMUD_SIMULATOR

AC_ARG_WITH([default-route],
    [AS_HELP_STRING([--with-default-route=auto|direct|perf|off],
                    [the route when PAPI_PMUDIRECT_ROUTE is not set @<:@auto@:>@])],
    [], [with_default_route=auto])
AS_CASE([$with_default_route], [auto|direct|perf|off], [],
        [AC_MSG_ERROR([--with-default-route takes auto, direct, perf or off, not '$with_default_route'])])
AC_SUBST([DEFAULT_ROUTE], [$with_default_route])

# Automake allows linker options in an LDADD only when they come from here.
AC_SUBST([UNINSTALLED_RUNPATH],
         ['-Wl,--enable-new-dtags,-rpath,$(abs_builddir)/$(papi_prefix)/lib,-rpath-link,$(papi_prefix)/lib'])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([pmudirect $PACKAGE_VERSION for $host
    PAPI:           $papi_version, from $PAPI_SRCDIR
    components:     $papi_components
    libpfm4:        $PFM_ORIGIN
    default route:  $DEFAULT_ROUTE
    simulator:      $pmud_simulator
    LTO:            $enable_lto
    prefix:         $prefix])
