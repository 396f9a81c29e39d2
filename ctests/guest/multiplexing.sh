#!/bin/bash
# Events that take turns, beside the NMI watchdog and a monitor. MULTIPLEXING_CHIPS names the chips
# on which stat tries every pair of groups.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

in_guest Skylake amd64 <<'SCRIPT'
tap "user-space reads" turns
# The mean error of each use is under 10% of the busy regions' count.
PAPI_PMUDIRECT_WARM=0 estimates 60 $(for case in BRA BRa BrA Bra bRA bRa brA bra; do
    echo perf::${case}NCHES
done) >/tmp/output 2>&1
awk -F '\t' '{ wrong += NF != 2 || $2 >= 100 } END { exit wrong || NR != 7 }' /tmp/output
verdict "regions of each length are estimated well from cold starts" $?
sysctl -q kernel.perf_event_max_sample_rate=250
tap overflow env THROTTLED=1 overflow throttling_costs_no_counts
echo 0 >/sys/bus/event_source/devices/cpu/rdpmc
tap "system calls" turns a_long_region_before_the_first_turn_fails_and_later_ones_have_values \
    nor_does_one_that_comes_later
kernel_has_no_complaint
SCRIPT

for cpu in ${MULTIPLEXING_CHIPS:-zen4}; do
    in_guest "$cpu" amd64 --cpu "$cpu" <<'SCRIPT'
groups=
for group in ipc cache branch flops memory topdown; do
    if pmudirect stat -g $group true 2>&1 | grep -q "the group $group"; then
        echo "ok - $group # SKIP this chip lacks its events"
    else
        groups="$groups $group"
    fi
done
set -- $groups
for first; do
    for second; do
        # Every event has a share, and instructions and cycles have the loop's 18 million.
        pmudirect stat --csv -g $first,$second known_work 6000 >/tmp/output 2>&1 &&
            awk -F, '$1 == "event" { events++; wrong += !($5 > 0) }
                $1 == "event" && $2 ~ /^PAPI_TOT/ && $5 == 1 { wrong += int($3 / 1e6) != 18 }
                $1 == "metric" && $2 == "ipc" { wrong += $3 < 0.99 || $3 > 1.01 }
                END { exit wrong || !events }' /tmp/output
        verdict "beside the watchdog, stat counts $first and $second" $?
    done
    shift
done
SCRIPT
done
