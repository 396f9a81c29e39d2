AC_DEFUN([PMUD_PAPI_SOURCE], [
AC_ARG_WITH([papi-src],
    [AS_HELP_STRING([--with-papi-src=DIR], [the source of PAPI 7.0 or later; it is only read])])
AC_MSG_CHECKING([for PAPI's source])
AS_CASE([$with_papi_src], [""|yes|no],
        [AC_MSG_ERROR([give --with-papi-src=DIR, or run ./setup build, which fetches PAPI])])
AS_IF([test -f "$with_papi_src/src/papi_internal.h"], [PAPI_SRCDIR=$with_papi_src/src],
      [test -f "$with_papi_src/papi_internal.h"], [PAPI_SRCDIR=$with_papi_src],
      [AC_MSG_ERROR([$with_papi_src is not PAPI's source: it has no src/papi_internal.h])])
PAPI_SRCDIR=$(cd "$PAPI_SRCDIR" && pwd)
AS_CASE([$PAPI_SRCDIR], [*[[[:space:]]]*],
        [AC_MSG_ERROR([make cannot handle the space in '$PAPI_SRCDIR'])])
papi_version=$(sed -n 's/^PAPIVER *= *//p' "$PAPI_SRCDIR/Makefile.in")
papi_version=$papi_version.$(sed -n 's/^PAPIREV *= *//p' "$PAPI_SRCDIR/Makefile.in")
AC_MSG_RESULT([$papi_version in $PAPI_SRCDIR])
pmud_known=$(sed -n 's/^pmudirect_known_papis = //p' "$srcdir/components/pmudirect/Rules.pmudirect")
AS_CASE([" $pmud_known "], [*" $papi_version "*], [],
        [AS_CASE([$papi_version], [[[7-9]].[[0-9]]* | [[1-9]][[0-9]].[[0-9]]*],
                 [AC_MSG_WARN([pmudirect does not know PAPI $papi_version, and will try: run make check afterwards])],
                 [AC_MSG_ERROR([pmudirect needs PAPI 7.0 or later, not $papi_version])])])
AC_SUBST([PAPI_SRCDIR])
])

# Sets PAPI_OPTIONS, the arguments of PAPI's configure.
AC_DEFUN([PMUD_PAPI_OPTIONS], [
AC_REQUIRE([PMUD_ARCHITECTURE])
AC_REQUIRE([PMUD_LIBPFM])
AC_ARG_VAR([PAPI_CONFIGURE_FLAGS],
           [more arguments for PAPI's configure, such as --with-components="rapl net"])

# From 7.1 on, PAPI drops its Fortran bindings unless F77 is set. They are C, so it need not exist.
PAPI_OPTIONS="--with-perf-events --with-tests=no F77=gfortran"
# Any POWER selects the same code, and the search of PAPI's configure fails on a newer one.
AS_CASE([$pmud_arch],
        [aarch64], [PAPI_OPTIONS="$PAPI_OPTIONS --with-arch=aarch64 --with-CPU=arm"],
        [arm*], [PAPI_OPTIONS="$PAPI_OPTIONS --with-arch=arm --with-CPU=arm"],
        [i386|x86_64], [PAPI_OPTIONS="$PAPI_OPTIONS --with-arch=$pmud_arch --with-CPU=x86"],
        [ppc64le], [PAPI_OPTIONS="$PAPI_OPTIONS --with-arch=ppc64le --with-CPU=POWER9"],
        [AS_IF([test "$cross_compiling" = yes],
               [PAPI_OPTIONS="$PAPI_OPTIONS --with-arch=$host_cpu --with-CPU=$host_cpu"])])

# What PAPI would otherwise find out by running test programs.
AS_IF([test "$cross_compiling" = yes], [
    PAPI_OPTIONS="$PAPI_OPTIONS --build=$build --host=${host_alias:-$host} --with-ffsll"
    PAPI_OPTIONS="$PAPI_OPTIONS --with-tls=__thread --with-walltimer=clock_realtime"
    PAPI_OPTIONS="$PAPI_OPTIONS --with-virtualtimer=clock_thread_cputime_id"
])
AS_IF([test $PFM_ORIGIN = system],
      [PAPI_OPTIONS="$PAPI_OPTIONS --with-pfm-incdir=$pfm_incdir --with-pfm-libdir=$pfm_libdir"])

# PAPI heeds only the last --with-components, so the user's lists join ours.
papi_components="sde pmudirect"
pmud_add_papi_options()
{
    for pmud_option; do
        AS_CASE([$pmud_option], [--with-components=*], [
            for pmud_component in ${pmud_option#*=}; do
                AS_CASE([" $papi_components "], [*" $pmud_component "*], [],
                        [papi_components="$papi_components $pmud_component"])
            done
        ], [PAPI_OPTIONS="$PAPI_OPTIONS '$pmud_option'"])
    done
}
eval "pmud_add_papi_options $PAPI_CONFIGURE_FLAGS"

# From 7.2 on, PAPI looks for each component's presets in a way that Autoconf forbids in a cross build.
AS_IF([test "$cross_compiling" = yes && test $papi_version != 7.0 && test $papi_version != 7.1], [
    for pmud_component in perf_event_uncore sysdetect $papi_components; do
        pmud_component=${pmud_component#*/}
        pmud_file=components/$pmud_component/papi_${pmud_component}_presets.h
        AS_IF([test -f "$PAPI_SRCDIR/$pmud_file"], [pmud_exists=yes], [pmud_exists=no])
        PAPI_OPTIONS="$PAPI_OPTIONS AS_TR_SH([ac_cv_file_$pmud_file])=$pmud_exists"
    done
])
AC_SUBST([PAPI_OPTIONS], ["$PAPI_OPTIONS --with-components='$papi_components'"])
])
