#!/bin/bash
# The host tests from the build with AddressSanitizer and UndefinedBehaviorSanitizer.
BUILDDIR=${PMUDIRECT_BUILD:?}/sanitized
export BUILDDIR STAGE=$BUILDDIR/stage
# shellcheck source=checkers.bash
source "$(dirname "$0")/checkers.bash"

export ASAN_OPTIONS=log_path=$report UBSAN_OPTIONS=log_path=$report:print_stacktrace=1
export LSAN_OPTIONS=suppressions=$here/lsan.supp:print_suppressions=0

sanitized() {
    checked "sanitized: $(basename "$(dirname "$1")")/${1##*/}" with_fixed_layout "$@"
}

for program in $(programs unit) $(programs models) "$here"/../host/{catalog-commands,golden}.sh; do
    sanitized "$program"
done
for program in $(programs papi); do
    TEST_OVERHEAD=1 sanitized "$program"
done
# Only for the reports: the sanitizers' own page faults would spoil what host/regions expects.
use_regions() (
    export LD_LIBRARY_PATH=$STAGE/lib PAPI_OUTPUT_DIRECTORY=$scratch PAPI_PMUDIRECT_HL_RECORDS=300 \
        PAPI_EVENTS=perf::PAGE-FAULTS,sde:::own::level=instant
    for use in "plain 400" names "forks 2" unmatched interrupted "late 3" "shutdowns 20" mid-shutdown \
        shutdown-interrupted cancels gives-up exits "deep 1005"; do
        read -ra words <<<"$use"
        with_fixed_layout "$BUILDDIR/ctests/regions/uses" "${words[@]}" || return
        echo "ok - $use"
    done
)
checked "sanitized: regions/uses" use_regions
# The paths that errors take, from the direct route down to perf.
sanitized "$BUILDDIR/ctests/faults/test_models" intel_through_msr_batch
