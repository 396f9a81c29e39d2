#!/bin/bash
# The release tarball builds, installs under DESTDIR, serves a user's program, and uninstalls.
# shellcheck source=host/tap.bash
source "$(dirname "$0")/host/tap.bash"

unset MAKEFLAGS LD_LIBRARY_PATH
prefix=$scratch/prefix
cd "$scratch" || exit

variable() {
    make -s -C "$BUILDDIR" "print-$1"
}

build_from_tarball() {
    make -s -C "$BUILDDIR" dist && tar -xf "$BUILDDIR/$(variable distdir).tar.gz" &&
        mv "$(variable distdir)" source && mkdir build && cd build &&
        ../source/configure --quiet --prefix="$prefix" --with-papi-src="$(variable PAPI_SRCDIR)" \
            --disable-lto CFLAGS=-O0 &&
        make -s install DESTDIR="$scratch/root" && [[ ! -e $prefix ]] && echo installed
}

run_example() {
    local flags

    ln -s "$scratch/root$prefix" "$prefix"
    read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs pmudirect)
    gcc ../source/examples/matmul.c "${flags[@]}" -o example && ldd example
}

with_module() (
    eval "$(MODULEPATH=$prefix/share/modulefiles modulecmd bash load pmudirect)" && "$@"
)

build_fortran() {
    local flags

    read -ra flags < <(pkg-config --cflags --libs pmudirect)
    gfortran ../source/examples/faults.f90 "${flags[@]}" -o fortran && ldd fortran
}

uninstall() {
    make -s uninstall DESTDIR="$scratch/root" && echo "left: $(find "$scratch/root" ! -type d)."
}

expect "the tarball installs under DESTDIR" '^installed$' build_from_tarball
expect "a program built with pkg-config gets our library" "=> $prefix/lib/libpapi" run_example
expect "the command finds it too" "^$(realpath "$prefix")/lib$" \
    "$prefix/bin/pmudirect" run printenv LD_LIBRARY_PATH
expect "the environment module finds the command" "^$prefix/bin/pmudirect$" with_module type -P pmudirect
expect "and serves a Fortran build" "=> $prefix/lib/libpapi" with_module build_fortran
expect "uninstalling leaves no file" '^left: \.$' uninstall
