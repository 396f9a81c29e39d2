#!/bin/bash
# The files of src/counting form no cycle, and reach the routes only through their tables.
# What the direct routes share depends on none of them.
# shellcheck source=tap.bash
source "$(dirname "$0")/tap.bash"

objects=()
for source in "$(dirname "$0")"/../../src/counting/*.c; do
    objects+=("src-counting-$(basename "$source" .c).o")
done

# Each line is an object and a symbol.
symbols() {
    (cd "$BUILDDIR/papi/src/pmudirect" && gcc-nm -A --extern-only "$1" "${objects[@]}") |
        sed 's/:.* / /' | sort -k 2
}

sort_by_calls() {
    join -j 2 -o 1.1,2.1 <(symbols --undefined-only) <(symbols --defined-only) | tsort
}

list_calls_of_a_route() {
    symbols --undefined-only >"$scratch/calls" &&
        ! grep -E ' pmud_(direct|grant|module|perf|sim)_' "$scratch/calls" && echo none
}

list_includes_of_a_route() {
    grep -h '#include "src/routes/' "$(dirname "$0")"/../../src/routes/direct/* >"$scratch/includes" &&
        ! grep -vE 'routes/(direct/|request\.h)' "$scratch/includes" && echo none
}

expect "src/counting has no cycle" 'lifecycle' sort_by_calls
expect "src/counting names no route" '^none$' list_calls_of_a_route
expect "src/routes/direct includes no route" '^none$' list_includes_of_a_route
