#!/bin/bash
# The component's tarball builds in an unpatched PAPI, by PAPI's own configure and make, and counts.
# COMPONENT_PAPI_SRC names another PAPI than the build's: the folder that holds its src/.
# shellcheck source=host/tap.bash
source "$(dirname "$0")/host/tap.bash"

unset MAKEFLAGS LD_LIBRARY_PATH
source_root=$(realpath "$(dirname "$0")/..")
papi=${COMPONENT_PAPI_SRC:-$(make -s -C "$BUILDDIR" print-PAPI_SRCDIR)/..}
# Optimising would add half to the time.
export MAKEFLAGS=OPTFLAGS=-O0
prefix=$scratch/prefix
tests=components/pmudirect/tests

# quietly COMMAND...: shows the end of its output if it fails.
quietly() {
    "$@" >"$scratch/log" 2>&1 && echo succeeded && return
    tail -n 30 "$scratch/log"
    return 1
}

unpack() {
    cp -R --no-preserve=ownership "$papi/." "$scratch/papi" && chmod -R u+w "$scratch/papi" &&
        cd "$scratch/papi/src" && PMUDIRECT_BUILD=$scratch/build "$source_root/setup" component &&
        tar -xf "$scratch"/build/component/*.tar.gz -C components &&
        diff -r "$scratch/build/component/pmudirect" components/pmudirect &&
        find components/pmudirect -type l | { ! grep .; } && rm -r "$scratch/build" && echo unpacked
}

# with_shared NAME: runs that test on the installed shared library.
with_shared() {
    gcc -I"$prefix/include" -Itestlib "$tests/$1.c" testlib/libtestlib.a -L"$prefix/lib" -lpapi \
        -pthread -Wl,-rpath-link,"$prefix/lib" -o "$scratch/$1" &&
        LD_LIBRARY_PATH=$prefix/lib "$scratch/$1"
}

# on_simulator NAME: that test links libpapi.a, so only the Valgrind tool comes from our prefix.
on_simulator() {
    quietly make static comp_tests PMUDIRECT_SIMULATOR=yes && pmudirect run --sim -- "$tests/$1"
}

rate_from_fortran() {
    gfortran -O1 -I. "$source_root"/ctests/host/bindings/*.f90 libpapi.a -pthread -ldl \
        -o "$scratch/rates" && pmudirect run --sim -- "$scratch/rates" >"$scratch/log" &&
        ! grep -B 1 '^not ok' "$scratch/log" && cat "$scratch/log"
}

count_compilations() {
    make shared static >"$scratch/log" && echo "compiled: $(grep -c -e ' -o ' "$scratch/log")"
}

clean() {
    quietly make clean && [[ ! -e pmudirect ]]
}

# edited FILE SED-SCRIPT COMMAND...: runs the command while that file of PAPI's is changed.
edited() {
    local status=0

    sed -i.original "$2" "$1"
    "${@:3}" || status=$?
    mv "$1.original" "$1"
    return "$status"
}

expect "./setup component writes a folder and its tarball" '^unpacked$' unpack
expect "PAPI configures with it" '^succeeded$' \
    quietly ./configure --prefix="$prefix" --with-components="pmudirect rapl net sde" --with-tests=no \
    F77=gfortran
expect "and builds in parallel" '^succeeded$' quietly make -j"$(nproc)"
expect "and installs" '^succeeded$' quietly make install
expect "and builds our tests" '^succeeded$' quietly make comp_tests

for name in software overrides; do
    expect "pmudirect_$name passes on libpapi.a" '^PASSED' "$tests/pmudirect_$name"
    expect "pmudirect_$name passes on libpapi.so" '^PASSED' with_shared "pmudirect_$name"
done
expect "pmudirect_hardware passes, or says why it cannot" '^PASSED\|^No hardware events: .' \
    "$tests/pmudirect_hardware"
expect "papi_component_avail shows us" 'by pmudirect [0-9]' "$prefix/bin/papi_component_avail"
expect "and rapl" '^Name: *rapl' "$prefix/bin/papi_component_avail"
STAGE=$prefix "$source_root/ctests/host/exports.sh"
STAGE=$prefix "$source_root/ctests/host/regions.sh" layout
expect "a second make compiles nothing" '^compiled: 0$' count_compilations

if [[ -d $STAGE/lib/pmudirect ]]; then
    expect "pmudirect_hardware passes on the simulator" '^PASSED' on_simulator pmudirect_hardware
    expect "and so do Fortran's rate calls" '^ok - PAPIF_flops_rate refuses' rate_from_fortran
else
    echo "ok - hardware events on the simulator # SKIP this build has none"
fi

expect "a newer PAPI gets a warning" 'does not know PAPI 8.0' make -n PAPIVER=8 PAPIREV=0 showconf
expect_status 2 "an older one is refused" 'needs PAPI 7.0 or later' make PAPIVER=6 showconf
expect_status 2 "so is a bad default route" "not 'fast'" make PMUDIRECT_DEFAULT_ROUTE=fast showconf
expect_status 2 "a call that has gone from PAPI stops the build" 'extras.c: _papi_hwi_read is not in' \
    edited extras.c 's/_papi_hwi_read/_papi_hwi_fetch/' make extras.o
expect_status 2 "so does a changed type" 'changed the type of _papi_hwi_start_timer' \
    edited extras.h 's/int ms *)/long ms)/; s/int ns *)/long ns)/' \
    make pmudirect/components-pmudirect-requirements.o
expect "make clean removes our objects" '^succeeded$' clean
