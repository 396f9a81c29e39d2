#!/bin/bash
# Random vector instructions, and vector registers across whatever interrupts a thread.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

if [[ $(uname -m) == x86_64 ]]; then
    registers=$here/registers_x86_64.S
    build_ours plain record "$here"/{record,trial,encodings,expected}_x86_64.c "$registers" -lZydis
    build_ours plain replay "$here"/{replay,trial}_x86_64.c "$registers" \
        -isystem "$STAGE/include" -L"$STAGE/lib" -lpapi
    build_ours plain libspoiler.so -shared -fPIC "$here/spoiler_x86_64.c"
    # shellcheck disable=SC2016 # It is the loader's variable.
    build_ours plain interludes -mgeneral-regs-only "$here/interludes_x86_64.c" "$registers" \
        -pthread -rdynamic -L. -lspoiler -Wl,-z,lazy,-rpath,'$ORIGIN'
fi

for level in avx2 avx512; do
    # The simulator refuses it.
    left_out='vp2intersect?'
    # Bochs 2.7 does not zero the first's upper bits, and misscales the others' displacements.
    [[ $(place_of $level) != guest ]] || left_out+='|vpbroadcastm*|vpinsrb|vpextrw'
    at $level "random instructions run natively" \
        records $level "${VECTORS_SEED:-1}" "${VECTORS_COUNT:-2000}" "@($left_out)"
    at $level "they give the same registers, flags and memory, and the right counts" \
        replays $level counts
    at $level "and the right bytes, with the caches modelled" replays $level bytes
    at $level "they resume after a fault" replays $level faults
    for interlude in signal timer thread fork binder; do
        at $level "registers outlast a $interlude" succeeds simulated interludes $level $interlude
    done
done
run_guest
