#!/bin/bash
# The high-level API on hardware events: its cost, and `run -g`.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

# The benchmark has a program of the same name.
cp "$(build_for amd64)/ctests/regions/uses" "$scratch/in_regions"

in_guest Skylake amd64 --add "$scratch/in_regions" <<'END'
PAPI_EVENTS=PAPI_TOT_INS,PAPI_TOT_CYC in_regions costs 10000 >/tmp/output 2>&1
awk '{ wrong += !($1 > 0 && $1 <= 700) } END { exit wrong || NR != 2 }' /tmp/output
verdict "begin + end take $(paste -sd/ /tmp/output) instructions with a record/summed, at most 700" $?

{ pmudirect run -g ipc -- in_regions empty 100 && pmudirect report papi_hl_output; } >/tmp/output 2>&1
grep -q ipc /tmp/output && ! grep -q PAPI_MULTIPLEX /tmp/output
verdict "run -g counts a group that fits without multiplexing" $?

{ pmudirect run -g cache -g branch -- in_regions empty 100 && pmudirect report papi_hl_output; } >/tmp/output 2>&1
grep -q 'PAPI_MULTIPLEX is set' /tmp/output && grep -q 'events were multiplexed' /tmp/output &&
    ! grep -q 'leaves out' /tmp/output
verdict "and multiplexes groups that do not fit, as the report says" $?
END
