#!/bin/bash
# Cores with rows of their own, and one that has only the architecture's.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

link_exact_against_stock arm64

# The last has PMUv3p5, whose event counters hold 64 bits.
for cpu in neoverse-n1 cortex-a72 cortex-a76 a64fx max,pauth-impdef=on; do
    in_guest "${cpu%%,*}" arm64 --cpu "$cpu" <<'END'
insmod /modules/grant.ko
succeeds "exact, directly" "route direct" $direct exact
tap direct $direct EXPECTED_ROUTE="route direct" hardware read_reset_accum_and_stop_count_the_known_loop
tap direct $direct names every_listed_native_event_counts_and_its_name_leads_back_to_it
rmmod grant
succeeds "exact, through system calls" "route perf with system calls" exact
sysctl -q kernel.perf_user_access=1
succeeds "exact, through user-space reads" "route perf with user-space reads" exact
END
done

in_guest "a53 with pmu=off" arm64 --cpu cortex-a53,pmu=off <<'END'
fails "no PMU is named" "describes no PMU" exact
insmod /modules/grant.ko
fails "counters that count nothing are refused" "no hardware events: .*count nothing" exact
succeeds "libpfm4 agrees" "^ok - cortex_a53$" libpfm_agrees cortex_a53
END
