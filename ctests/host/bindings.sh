#!/bin/bash
# What other languages need of the prefix: libpapi.a in a shared object, and Fortran's rate calls.
# shellcheck source=tap.bash
source "$(dirname "$0")/tap.bash"

here=$(realpath "$(dirname "$0")")/bindings
cd "$scratch" || exit

# has PROGRAM NAME: reports a skip if not.
has() {
    command -v "$1" >/dev/null && return
    echo "ok - $2 # SKIP $1 is not installed"
    return 1
}

# With every member, and with -z text, so that none has code that the loader must patch.
link_extension() {
    local libpfm=()

    ar t "$STAGE/lib/libpapi.a" | grep -q '^pfmlib_' || libpfm=(-lpfm)
    gcc -shared -fPIC -I"$STAGE/include" "$here/extension.c" -Wl,-z,text,-z,defs,--whole-archive \
        "$STAGE/lib/libpapi.a" -Wl,--no-whole-archive "${libpfm[@]}" -pthread -ldl -lrt \
        -o extension.so && echo linked
}

count_from_python() {
    python3 - <<END
import ctypes, mmap
size = 200 * mmap.PAGESIZE
memory = (ctypes.c_char * size).from_buffer(mmap.mmap(-1, size))
count = ctypes.CDLL("./extension.so").count_faults
count.restype = ctypes.c_longlong
print("faults:", count(memory, ctypes.c_size_t(size), ctypes.c_size_t(mmap.PAGESIZE)))
END
}

with_libpfm_verbose() {
    LIBPFM_VERBOSE=1 LIBPFM_DEBUG_STDOUT=1 count_from_python 2>/dev/null
}

# rates NAME GFORTRAN ARGUMENT...
rates() {
    gfortran -O1 -I"$STAGE/include" "$here"/rates.f90 "${@:2}" -o rates &&
        pmudirect run --sim -- ./rates >tap 2>&1 && grep -q '^ok' tap || echo "not ok - $1: the program runs"
    sed -E "/^pmudirect: counts are/d; s/^(not )?ok - /&$1: /" tap
}

expect "libpapi.a goes into a shared object" '^linked$' link_extension
if has python3 "Python"; then
    expect "which counts, loaded by Python" '^faults: 20[0-5]$' count_from_python
    expect "and whose libpfm4 can print" '^PERF\[type=1 ' with_libpfm_verbose
fi

if [[ ! -d $STAGE/lib/pmudirect ]]; then
    echo "ok - Fortran's rate calls # SKIP they need the simulator, and this build has none"
elif has gfortran "Fortran's rate calls"; then
    shared=(-L"$STAGE/lib" -lpapi "-Wl,-rpath-link,$STAGE/lib")
    rates "name_" "${shared[@]}"
    rates "name__" -fsecond-underscore "${shared[@]}"
    # Later releases of PAPI have dropped this spelling.
    if nm -D "$STAGE/lib/libpapi.so" | grep -qw papif_library_init; then
        rates "name" -fno-underscoring "${shared[@]}"
    fi
fi
