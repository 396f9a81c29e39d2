#!/bin/bash
# The system's own PAPI tools, and the example, run unchanged on our library.
# shellcheck source=tap.bash
source "$(dirname "$0")/tap.bash"

export LD_LIBRARY_PATH=$STAGE/lib

expect "the example measures" "Multiplied" "$BUILDDIR/examples/matmul"
expect "papi_component_avail shows pmudirect" "^Name: *pmudirect" "$STAGE/bin/papi_component_avail"

if ! ldd /usr/bin/papi_avail 2>/dev/null | grep -qF "$STAGE/lib/libpapi"; then
    echo "ok - the system's tools # SKIP they are absent, or of another PAPI version"
    exit
fi
expect "papi_native_avail lists events" "perf::TASK-CLOCK" /usr/bin/papi_native_avail
expect "papi_native_avail lists modifiers" "monitor at user level" \
    /usr/bin/papi_native_avail -e perf::TASK-CLOCK
expect "papi_command_line counts" "^perf::TASK-CLOCK :\s*[1-9]" \
    /usr/bin/papi_command_line perf::TASK-CLOCK

if /usr/bin/papi_component_avail | grep -q "^Name: *pmudirect *Software events only"; then
    expect "with no PMU, no preset is offered" "Of [0-9]* possible events, 0 are" /usr/bin/papi_avail
    expect "and the reason is shown" "events only: .*; \(fix: \|see papi_avail\)" /usr/bin/papi_component_avail
    expect "our papi_avail -a prints no note of an absent preset" "^0 notes" \
        sh -c "echo \$('$STAGE/bin/papi_avail' -a | grep -c '^ (') notes"
else
    expect "with a PMU, a preset counts" "^PAPI_TOT_INS :\s*[1-9]" \
        /usr/bin/papi_command_line PAPI_TOT_INS
fi
