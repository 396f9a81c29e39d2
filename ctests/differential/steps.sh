#!/bin/bash
# The simulator's count of instructions, against single-stepping.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

build_ours plain step "$here/step.c"
for level in "${levels[@]}"; do
    build_ours "$level" "loops-$level" "$here/loops.c" -ffast-math -fno-stack-protector \
        -fno-tree-loop-distribute-patterns -static -nostartfiles -Wl,--entry=start
    at "$level" "instructions are as many as single steps" same_count_as_stepping "loops-$level"
done
run_guest
