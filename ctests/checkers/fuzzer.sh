#!/bin/bash
# A short, seeded run of the fuzzer. `make fuzz` makes a long one.
# shellcheck source=checkers.bash
source "$(dirname "$0")/checkers.bash"

readonly runs=5000

fuzz() {
    with_fixed_layout "$here/../fuzz/run" "$BUILDDIR/ctests/fuzz/event_names" "$scratch" \
        -seed=1 -runs=$runs -verbosity=0 2>"$report.fuzzer" || return
    rm "$report.fuzzer"
    echo "ok - $runs event names on every chip"
}

checked fuzzer fuzz
