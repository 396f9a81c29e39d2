#!/bin/bash
# No way for a test to go wrong passes for a success, and `setup check` names its suites.
# shellcheck source=tap.bash
source "$(dirname "$0")/tap.bash"

source_root=$(realpath "$(dirname "$0")/../..")

# run SCRIPT: prints the end of the report on one line.
run() (
    set -o pipefail
    printf '#!/bin/sh\n%s\n' "$1" >"$scratch/suite"
    chmod +x "$scratch/suite"
    "$source_root/ctests/run" "$scratch/suite" | tail -n 2 | paste -s -d '|'
)

expect "a skip is counted apart, with its reason" 'b: no PMU|1 passed, 0 failed, 1 skipped$' \
    run 'echo "ok - a"; echo "ok - b # SKIP no PMU"'
expect "other output is no TAP" '|1 passed, 0 failed, 0 skipped$' \
    run 'echo 1..7; echo okay >&2; printf "ok - a"'
expect_status 1 "a failure is named, and counted once" 'suite - b|1 passed, 1 failed' \
    run 'echo "ok - a"; echo "not ok - b"; exit 1'
expect_status 1 "a failure needs no exit status" '|0 passed, 1 failed' run 'echo "not ok - a"'
expect_status 1 "a bad exit status is a failure" 'exit status 3.*|1 passed, 1 failed' \
    run 'echo "ok - a"; exit 3'
expect_status 1 "so is a crash" '|1 passed, 1 failed' run 'echo "ok - a"; kill -KILL $$'
expect_status 1 "so is an early exit" 'runs to its end.*|1 passed, 1 failed' \
    run 'echo "ok - a"; exit 0; echo "ok - b"'
expect "unless a skip explains it" '|0 passed, 0 failed, 1 skipped$' run 'echo "ok - a # SKIP no PMU"; exit'
expect_status 1 "silence is a failure" '|0 passed, 1 failed' run true
TEST_TIMEOUT=1 expect_status 1 "so is a hang" 'within 1 seconds|0 passed, 1 failed' run 'sleep 1000'

expect_status 2 "an unknown suite lists the suites" '^  host: .* runner' \
    "$source_root/setup" check no-such-suite

quick_names() (
    # shellcheck source=../../build-aux/check.sh
    source "$source_root/build-aux/check.sh"
    select_suites quick
    printf '%s\n' "${suites[@]}"
)

compare_with_make() {
    diff <(quick_names | sort) <(env -u MAKEFLAGS make -s -C "$BUILDDIR" print-HOST_TESTS |
        sed -n 's|\.sh$||; s|^/.*/ctests/||p' | sort) && echo same
}
expect "setup check quick runs the tests of make check" '^same$' compare_with_make
