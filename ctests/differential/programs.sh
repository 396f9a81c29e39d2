#!/bin/bash
# Programs that others wrote give the same output natively and on the simulator.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

if ! command -v dpkg-source >/dev/null; then
    echo "ok - other people's programs # SKIP they come from Debian"
    exit
fi
bzip2=$("$lab/download" source bzip2)/source && minpack=$("$lab/download" source minpack)/source || exit
cp "$here"/{arrays.py,text.pl,*-differences.txt} "$bzip2"/sample2.{ref,bz2} "$minpack/ex/file22" .
/usr/bin/python3 "$here/libm_calls.py" >calls.c || exit

for level in "${levels[@]}"; do
    build_ours "$level" "libm-$level" "$here/libm.c" calls.c -lm
    at "$level" "every function of libm" same_but_for libm-differences.txt "libm-$level"

    build "$level" "bzip2-$level" gcc -w \
        "$bzip2"/{blocksort,huffman,crctable,randtable,compress,decompress,bzlib,bzip2}.c
    at "$level" "bzip2 compresses" same_output sample2.ref "bzip2-$level"
    at "$level" "bzip2 expands" same_output sample2.bz2 "bzip2-$level" --decompress

    build "$level" "minpack-$level" gfortran -w -std=legacy "$minpack/ex/tlmder.f" \
        "$minpack"/{dpmpar,enorm,lmder,lmder1,lmpar,qrfac,qrsolv}.f
    at "$level" "MINPACK's least squares, in Fortran" same_output file22 "minpack-$level"
done

at plain "Debian's bzip2" same_output sample2.ref bzip2
at plain "Debian's Perl" same_output text.pl perl

# NumPy and OpenBLAS choose code by CPUID, which Valgrind fakes, so both runs are told what to choose.
python=(OPENBLAS_NUM_THREADS=2 /usr/bin/python3 -W ignore arrays.py)
if [[ $(uname -m) == x86_64 ]]; then
    python=(NPY_DISABLE_CPU_FEATURES="$(echo AVX512{F,CD,_SKX,_CLX,_CNL,_ICL})" "${python[@]}")
    at avx2 "Python and NumPy, on OpenBLAS for Haswell" \
        same_but_for arrays-differences.txt env OPENBLAS_CORETYPE=Haswell "${python[@]}"
    at avx512 "NumPy, on OpenBLAS for Skylake-X" \
        same_but_for arrays-differences.txt env OPENBLAS_CORETYPE=SkylakeX "${python[@]}" blas
else
    at plain "Python and NumPy, on OpenBLAS" \
        same_but_for arrays-differences.txt env OPENBLAS_CORETYPE=ARMV8 "${python[@]}"
fi

for path in /usr/bin/python3 /usr/lib/python3.*/ /usr/lib/python3/dist-packages/numpy; do
    options+=(--host "$path")
done
run_guest "${options[@]}"
