#!/bin/bash
# The Cortex-A7 counts the known loop exactly, through CP15 and through perf.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

link_exact_against_stock armhf

in_guest "a7 without a driver" armhf --no-driver <<'END'
insmod /modules/grant.ko
succeeds "exact, directly" "route direct" exact
succeeds "the core's own events are offered" "PREFETCH_LINEFILL_DROPPED" papi_native_avail
succeeds "libpfm4 agrees" "^ok - cortex_a7$" libpfm_agrees cortex_a7
tap direct env EXPECTED_ROUTE="route direct" hardware
tap direct names
tap registers direct
tap direct departures
END

in_guest a7 armhf <<'END'
succeeds "exact, through perf" "route perf with system calls" exact
tap perf env EXPECTED_ROUTE="route perf with system calls" hardware
tap perf names
insmod /modules/grant.ko
succeeds "exact, directly, beside the driver" "route direct" $direct exact
END

in_guest "a7 without a PMU" armhf --cpu cortex-a7,pmu=off --no-driver <<'END'
fails "no PMU is named" "no hardware events: .*no PMU" exact
END
