#!/bin/bash
# OpenMP threads, MPI ranks and Fortran programs count rightly. Page faults need no PMU.
# shellcheck source=tap.bash
source "$(dirname "$0")/tap.bash"

source_root=$(realpath "$(dirname "$0")/../..")
export LD_LIBRARY_PATH=$STAGE/lib

# build NAME COMPILER ARGUMENT...: makes $scratch/NAME, or reports why not.
build() {
    if ! command -v "$2" >/dev/null; then
        echo "ok - $1 # SKIP $2 is not installed"
        return 1
    fi
    "$2" -O2 -Wall -Werror -I"$source_root" -I"$STAGE/include" "${@:3}" -L"$STAGE/lib" -lpapi \
        -o "$scratch/$1" >"$scratch/output" 2>&1 && return
    sed 's/^/# /' "$scratch/output"
    echo "not ok - $1 builds"
    return 1
}

support=("$BUILDDIR/ctests/libsupport.a" "$BUILDDIR/ctests/libharness.a")

if build openmp gcc -fopenmp "$source_root/ctests/host/languages/openmp.c" "${support[@]}"; then
    env -u OMP_THREAD_LIMIT OMP_DYNAMIC=false OMP_WAIT_POLICY=passive "$scratch/openmp" ||
        echo "not ok - the OpenMP program ends well"
fi

# Shared memory is all that two ranks on one machine need.
if build mpi mpicc.mpich "$source_root/ctests/host/languages/mpi.c" "${support[@]}"; then
    UCX_TLS=self,posix mpiexec.mpich -launcher fork -hosts 127.0.0.1 -n 2 "$scratch/mpi" ||
        echo "not ok - mpiexec ends well"
fi

# The first pass may also fault in a page or two of code. The header has constants to spare.
if build fortran gfortran -Wno-unused-parameter "$source_root/examples/faults.f90"; then
    pages=$((1048576 / $(getconf PAGESIZE)))
    expect "the Fortran example counts a fault a page, once" \
        "^page faults: \($(seq -s '\|' "$pages" $((pages + 3)))\) then 0;" "$scratch/fortran"
fi
