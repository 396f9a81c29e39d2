#!/bin/bash
# Each route counts the known loop exactly on an emulated Cortex-A53, and the right one is chosen.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

link_exact_against_stock arm64

in_guest "a53 without a driver" arm64 --no-driver <<'END'
fails "nothing is granted" "no hardware events: .*no perf driver" exact
insmod /modules/grant.ko
succeeds "exact, directly" "route direct" exact
succeeds "exact, directly, as an ordinary user" "route direct" su tester -c exact
fails "ROUTE=perf is perf or an error" "no perf driver" env PAPI_PMUDIRECT_ROUTE=perf exact
succeeds "papi_avail offers what PMCEID lists" "Of 2 available events" papi_avail -a
tap direct env EXPECTED_ROUTE="route direct" hardware
tap direct names
tap registers env ONLY_DIRECT=1 direct
tap direct departures
tap direct descriptors
tap chained chain
END

in_guest "a53" arm64 <<'END'
succeeds "exact, through system calls" "route perf with system calls" exact
fails "ROUTE=direct is direct or an error" "PMUSERENR is clear" env PAPI_PMUDIRECT_ROUTE=direct exact
succeeds "papi_avail offers what sysfs lists" "Of 2 available events" papi_avail -a
tap "system calls" env EXPECTED_ROUTE="route perf with system calls" hardware
tap perf names
tap perf software
sysctl -q kernel.perf_user_access=1
succeeds "exact, through user-space reads" "route perf with user-space reads" exact
tap "user-space reads" env EXPECTED_ROUTE="route perf with user-space reads" hardware
sysctl -q kernel.perf_event_paranoid=3
fails "paranoid 3 is named" "perf_event_paranoid is 3" su tester -c exact
END

in_guest "a53 with two CPUs" arm64 --smp 2 <<'END'
insmod /modules/grant.ko
succeeds "a pinned thread goes direct" "route direct on CPU 1" $direct taskset -c 1 papi_command_line PAPI_TOT_INS
succeeds "listing events does not spoil that" "INST_RETIRED" taskset -c 1 papi_native_avail
succeeds "nor does an earlier run" "route direct on CPU 1" $direct taskset -c 1 papi_command_line PAPI_TOT_INS
fails "ROUTE=direct tells an unpinned thread to pin" "not pinned" env PAPI_PMUDIRECT_ROUTE=direct exact
succeeds "by default a thread goes through perf" "route perf.*is to count its thread" \
    taskset -c 1 papi_command_line PAPI_TOT_INS
END
