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
# The paths that errors take, from the direct route down to perf.
sanitized "$BUILDDIR/ctests/faults/test_models" intel_through_msr_batch
