# PMUD_IF_DEFINED(CONDITION, ACTION): runs ACTION if the preprocessor finds CONDITION true.
AC_DEFUN([PMUD_IF_DEFINED], [
AC_PREPROC_IFELSE([AC_LANG_SOURCE([[
#if !($1)
#error
#endif
]])], [$2])])

# Asks the compiler, because a triplet knows nothing of -m32 or -march.
AC_DEFUN([PMUD_ARCHITECTURE], [
AC_MSG_CHECKING([for the architecture])
pmud_arch=other
pmud_saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $CFLAGS"
PMUD_IF_DEFINED([defined __aarch64__], [pmud_arch=aarch64])
PMUD_IF_DEFINED([defined __arm__], [pmud_arch=arm])
PMUD_IF_DEFINED([defined __arm__ && __ARM_ARCH >= 7], [pmud_arch=armv7])
PMUD_IF_DEFINED([defined __i386__], [pmud_arch=i386])
PMUD_IF_DEFINED([defined __x86_64__], [pmud_arch=x86_64])
PMUD_IF_DEFINED([defined __powerpc64__ && defined __LITTLE_ENDIAN__], [pmud_arch=ppc64le])
CPPFLAGS=$pmud_saved_CPPFLAGS
AC_MSG_RESULT([$pmud_arch])
AM_CONDITIONAL([ARCH_AARCH64], [test $pmud_arch = aarch64])
AM_CONDITIONAL([ARCH_ARM32], [test $pmud_arch = arm || test $pmud_arch = armv7])
AM_CONDITIONAL([ARCH_ARM], [test $pmud_arch = aarch64 || test $pmud_arch = arm || test $pmud_arch = armv7])
AM_CONDITIONAL([ARCH_X86], [test $pmud_arch = i386 || test $pmud_arch = x86_64])
])

# Objects must be fat: the static library and the unit tests use their machine code.
AC_DEFUN([PMUD_LTO], [
AC_ARG_ENABLE([lto],
    [AS_HELP_STRING([--disable-lto], [do not optimise across PAPI and pmudirect at link time])],
    [], [enable_lto=auto])
AC_CHECK_TOOL([OBJCOPY], [objcopy])
AS_IF([test -z "$OBJCOPY"], [AC_MSG_ERROR([objcopy is missing: install binutils])])
AS_IF([test "$enable_lto" != no], [
    AC_MSG_CHECKING([for link-time optimisation with fat objects])
    pmud_saved_CFLAGS=$CFLAGS
    for pmud_lto in -flto=auto -flto; do
        pmud_lto="$pmud_lto -ffat-lto-objects -fno-semantic-interposition"
        CFLAGS="$pmud_saved_CFLAGS $pmud_lto -Werror"
        AC_LINK_IFELSE([AC_LANG_SOURCE([[int main(void) { return 0; }]])],
                       [LTO_CFLAGS=$pmud_lto NO_LTO_CFLAGS=-fno-lto; break])
    done
    CFLAGS=$pmud_saved_CFLAGS
    AC_MSG_RESULT([${LTO_CFLAGS:-no}])
    AS_IF([test -n "$LTO_CFLAGS"], [enable_lto=yes],
          [test "$enable_lto" = yes], [AC_MSG_ERROR([$CC cannot do what --enable-lto asks])],
          [enable_lto=no])
])
AC_SUBST([LTO_CFLAGS])
AC_SUBST([NO_LTO_CFLAGS])
])

AC_DEFUN([PMUD_WARNINGS], [
AC_ARG_ENABLE([werror],
    [AS_HELP_STRING([--enable-werror], [turn on strict warnings and make them errors])])
AS_IF([test "$enable_werror" = yes], [
    WARNING_CFLAGS="-Wall -Wextra -Werror"
    STRICT_CFLAGS="-Wconversion -Wsign-conversion -Wshadow -Wstrict-prototypes"
    STRICT_CFLAGS="$STRICT_CFLAGS -Wmissing-prototypes -Wformat=2"
])
# GCC remarks that it once aligned 64-bit atomics otherwise on i386; ours cross no ABI.
AS_IF([test $pmud_arch = i386], [WARNING_CFLAGS="$WARNING_CFLAGS -Wno-psabi"])
AC_SUBST([WARNING_CFLAGS])
AC_SUBST([STRICT_CFLAGS])
])
