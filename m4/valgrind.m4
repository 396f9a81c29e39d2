# PMUD_FIND_VALGRIND: sets the VALGRIND_ variables, or pmud_no_simulator to what is missing.
AC_DEFUN([PMUD_FIND_VALGRIND], [
pmud_valgrind() { $PKG_CONFIG "$[]@" valgrind 2>/dev/null; }
AS_CASE([$pmud_arch], [x86_64], [pmud_guest=amd64], [aarch64], [pmud_guest=arm64], [pmud_guest=])
VALGRIND_PLATFORM=$pmud_guest-linux
AS_IF([test -z "$pmud_guest"], [pmud_no_simulator="it needs x86-64 or arm64"],
      [test -z "$PKG_CONFIG"], [pmud_no_simulator="pkg-config is missing"],
      [test "$(pmud_valgrind --variable=platform)" != $VALGRIND_PLATFORM],
      [pmud_no_simulator="pkg-config knows no valgrind for $VALGRIND_PLATFORM"], [
    pmud_valgrind_version=$(pmud_valgrind --modversion)
    pmud_prefix=$(pmud_valgrind --variable=prefix)
    pmud_libdir=$(pmud_valgrind --variable=libdir)/valgrind
    pmud_includedir=$(pmud_valgrind --variable=includedir)

    # Debian's valgrind is a script that changes the program's environment; valgrind.bin is not.
    for pmud_file in "$pmud_prefix"/bin/valgrind "$pmud_prefix"/bin/valgrind.bin; do
        test -x "$pmud_file" && VALGRIND=$pmud_file
    done
    for pmud_file in "$pmud_libdir" "$pmud_prefix"/libexec/valgrind; do
        pmud_file=$pmud_file/vgpreload_core-$VALGRIND_PLATFORM.so
        test -f "$pmud_file" && VALGRIND_PRELOAD=$pmud_file
    done
    # Searched last, because Valgrind has a config.h of its own.
    VALGRIND_CPPFLAGS="-idirafter $pmud_includedir -idirafter $pmud_includedir/.."
    VALGRIND_CFLAGS="-fno-stack-protector -fno-builtin -fno-strict-aliasing -fno-pie"
    VALGRIND_LDFLAGS="-static -no-pie -nodefaultlibs -nostartfiles -u _start -Wl,--build-id=none"
    VALGRIND_LDFLAGS="$VALGRIND_LDFLAGS -Wl,-Ttext-segment=$(pmud_valgrind --variable=valt_load_address)"
    VALGRIND_LIBS=$(pmud_valgrind --libs)
    # What libgcc itself needs from a C library, which valgrind.pc forgets.
    test -f "$pmud_libdir/libgcc-sup-$VALGRIND_PLATFORM.a" &&
        VALGRIND_LIBS="$VALGRIND_LIBS -lgcc-sup-$VALGRIND_PLATFORM"

    AS_IF([! pmud_valgrind --atleast-version=3.19],
          [pmud_no_simulator="it needs Valgrind 3.19 or later, not $pmud_valgrind_version"],
          [test -z "$VALGRIND" || test -z "$VALGRIND_PRELOAD"],
          [pmud_no_simulator="valgrind or its vgpreload_core is not in $pmud_prefix"],
          [PMUD_TRY_TOOL])
])])

# PMUD_TRY_TOOL: builds and runs a tool with our headers and flags, or sets pmud_no_simulator.
AC_DEFUN([PMUD_TRY_TOOL], [
mkdir -p conftest.dir
cat >conftest.dir/tool.c <<END
@%:@include "utils/simulator/valgrind.h"
void *needed@<:@@:>@ = {do_iropt_BB, &vex_control, GUEST(spechelper), VG_(tkill),
                  GUEST(state_requires_precise_mem_exns), VG_(discard_translations),
                  VG_(sigaction), VG_(access), VG_(do_syscall), &VG_(clo_smc_check)};
static void begin(void) { fresh_pages("a trial", 1); }
static IRSB *translate(VgCallbackClosure *c, IRSB *in, const VexGuestLayout *l,
                       const VexGuestExtents *e, const VexArchInfo *a, IRType g, IRType h)
{ return in; }
static void end(Int status) { VG_(printf)("the tool ran\n"); }
static void introduce(void)
{
    VG_(details_name)("trial");
    VG_(details_description)("");
    VG_(details_copyright_author)("");
    VG_(details_bug_reports_to)("");
    VG_(basic_tool_funcs)(begin, translate, end);
}
VG_DETERMINE_INTERFACE_VERSION(introduce)
END
pmud_try_tool() {
    ln -s "$VALGRIND_PRELOAD" conftest.dir/ &&
        VALGRIND_LIB=$(pwd)/conftest.dir VALGRIND_LAUNCHER=$VALGRIND conftest.dir/tool --tool=trial \
            --command-line-only=yes --vgdb=no /bin/sh -c : >conftest.dir/log 2>&1
    pmud_status=$?
    cat conftest.dir/log
    test $pmud_status = 0 && grep 'the tool ran' conftest.dir/log
}
AS_IF([! $CC -I"$srcdir" $VALGRIND_CPPFLAGS $VALGRIND_CFLAGS $VALGRIND_LDFLAGS -o conftest.dir/tool \
           conftest.dir/tool.c $VALGRIND_LIBS >&AS_MESSAGE_LOG_FD 2>&1],
      [pmud_no_simulator="no tool links against Valgrind $pmud_valgrind_version: see config.log"],
      [test "$cross_compiling" != yes && ! pmud_try_tool >&AS_MESSAGE_LOG_FD 2>&1],
      [pmud_no_simulator="a tool for Valgrind $pmud_valgrind_version does not run here: see config.log"])
rm -rf conftest.dir])

AC_DEFUN([PMUD_SIMULATOR], [
AC_ARG_ENABLE([simulator],
    [AS_HELP_STRING([--disable-simulator],
                    [do not build the simulated PMU @<:@built if Valgrind is found@:>@])],
    [], [enable_simulator=auto])
AC_ARG_VAR([PKG_CONFIG_PATH], [more folders in which to look for valgrind.pc])
AC_CHECK_PROGS([PKG_CONFIG], [pkg-config pkgconf])
AC_MSG_CHECKING([whether to build the simulator])
pmud_no_simulator=
AS_IF([test "$enable_simulator" = no], [pmud_no_simulator="it was disabled"], [PMUD_FIND_VALGRIND])
AS_IF([test -z "$pmud_no_simulator"], [pmud_simulator="yes, on $VALGRIND ($pmud_valgrind_version)"],
      [pmud_simulator="no, $pmud_no_simulator" VALGRIND= VALGRIND_CPPFLAGS=])
AC_MSG_RESULT([$pmud_simulator])
AS_IF([test "$enable_simulator" = yes && test -n "$pmud_no_simulator"],
      [AC_MSG_ERROR([cannot build the simulator: $pmud_no_simulator])])
AM_CONDITIONAL([SIMULATOR], [test -z "$pmud_no_simulator"])
AC_SUBST([VALGRIND])
AC_SUBST([VALGRIND_PLATFORM])
AC_SUBST([VALGRIND_PRELOAD])
AC_SUBST([VALGRIND_CPPFLAGS])
AC_SUBST([VALGRIND_CFLAGS])
AC_SUBST([VALGRIND_LDFLAGS])
AC_SUBST([VALGRIND_LIBS])
])
