#!/bin/bash
# The calls stay within their budgets of instructions, which a guest counts exactly.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

read -rd '' functions <<'SHELL' || true
# judge ROUTE "NAME=MOST|..." <COSTS
judge() {
    awk -F '\t' -v route="$1" -v budgets="$2" '
        { cost[$1] = $2 }
        END {
            for (i = split(budgets, budget, "|"); i > 0; i--) {
                split(budget[i], is, "=")
                printf "%s - %s: %s is %s, at most %d\n",
                    (cost[is[1]] > 0 && cost[is[1]] <= is[2] + 0 ? "ok" : "not ok"),
                    route, is[1], cost[is[1]], is[2]
            }
        }'
}

# within ROUTE START+STOP READ READ+RESET EMPTY-REGION: $runner, if set, starts the program.
within() {
    $runner costs 3 200 PAPI_TOT_INS PAPI_TOT_CYC |
        judge "$1" "start + stop=$2|read=$3|read + reset=$4|counted in an empty region=$5"
}

# uses_within ROUTE "NAME=MOST|..." USE...
uses_within() {
    route=$1 budgets=$2
    shift 2
    uses 3 200 PAPI_TOT_INS PAPI_TOT_CYC "$@" | judge "$route" "$budgets"
}

# no_dearer_than_stock ROUTE "NAME|..." COMMAND...: the budgets are what Debian's libpapi takes.
no_dearer_than_stock() {
    route=$1 names=$2
    shift 2
    budgets=$(PAPI_PMUDIRECT_ROUTE=off LD_LIBRARY_PATH=$(echo /usr/lib/*-linux-*):$LD_LIBRARY_PATH "$@" |
        awk -F '\t' -v names="|$names|" 'index(names, "|" $1 "|") { printf "%s%s=%s", n++ ? "|" : "", $1, $2 }')
    "$@" | judge "$route" "${budgets:-stock gave no figure=0}"
}

# The short cuts still count right.
counts_right() {
    tap "$1" env EXPECTED_ROUTE="route $1" in_turn hardware_sets_in_turn_count_a_known_loop
    tap "$1" env EXPECTED_ROUTE="route $1" subtract
}

in_turn="two sets in turn=1500|... with 100 idle=1500"
SHELL

# in_guest_with_costs LABEL ARCH [LAB OPTION]... <<SCRIPT
in_guest_with_costs() {
    { echo "$functions" && cat; } | in_guest "$@"
}

module=(--module "$source_root/utils/module")

in_guest_with_costs zen4 amd64 --cpu zen4 "${module[@]}" <<'END'
load_module
four="PAPI_TOT_INS PAPI_TOT_CYC PAPI_BR_INS PAPI_BR_MSP"
within module 300 140 245 115
uses_within module "$in_turn|read, 12 multiplexed=3700" turns rotating
seldom 2 200 $four | judge module "switch, extra, while running=1500|start + stop, 10 ms apart=3000"
changes 3 50 $four r00c4 r0129 r00c1 r00c8 | judge module "two sets that do not fit together=4200"
END

in_guest_with_costs a53 arm64 "${module[@]}" <<'END'
load_module
within module 280 135 235 108
functions 3 50 PAPI_TOT_INS PAPI_TOT_CYC 1 | judge functions \
    "PAPI_get_real_nsec=150|PAPI_get_real_usec=150|PAPI_get_component_info=35|PAPI_library_init=3200000"
rm /dev/pmudirect
insmod /modules/grant.ko
export PAPI_PMUDIRECT_ROUTE=direct
within direct 300 135 225 105
uses_within direct "$in_turn|read, N0 + 2 * N1=250" turns derived
counts_right direct
no_rseq="env GLIBC_TUNABLES=glibc.pthread.rseq=0"
runner=$no_rseq within "direct, no rseq from glibc" 550 220 340 130
sysctl -q kernel.perf_user_access=1
export PAPI_PMUDIRECT_ROUTE=perf
within "user-space reads" 300 135 225 105
uses_within "user-space reads" "$in_turn|read, N0 + 2 * N1=250|read, 2 multiplexed=400" \
    turns derived multiplexed
counts_right "perf with user-space reads"
runner=$no_rseq within "user-space reads, no rseq from glibc" 550 220 340 130
sysctl -q kernel.perf_user_access=0
no_dearer_than_stock "system calls" "read + reset" costs 3 200 PAPI_TOT_INS
no_dearer_than_stock "system calls" "read, 2 multiplexed|read, 2 + 1 software" \
    uses 3 200 PAPI_TOT_INS PAPI_TOT_CYC multiplexed software
counts_right "perf with system calls"
END

in_guest_with_costs a7 armhf --no-driver <<'END'
insmod /modules/grant.ko
within "direct, watching for other tasks" 470 215 395 180
export PAPI_PMUDIRECT_ROUTE=direct
within direct 400 170 310 160
counts_right direct
runner="env GLIBC_TUNABLES=glibc.pthread.rseq=0" within "direct, no rseq from glibc" 550 220 400 160
END

in_guest_with_costs skylake amd64 <<'END'
grant_msrs
export PAPI_PMUDIRECT_ROUTE=direct
within direct 500 200 340 180
runner=rawio within "direct, as an ordinary user" 500 200 340 180
uses_within direct "$in_turn|read, N0 + 2 * N1=280" turns derived
counts_right direct
export PAPI_PMUDIRECT_ROUTE=perf
within "user-space reads" 375 164 289 145
uses_within "user-space reads" "$in_turn|read, N0 + 2 * N1=280" turns derived
no_dearer_than_stock "user-space reads" "read, 2 multiplexed|read, 12 multiplexed" \
    uses 3 200 PAPI_TOT_INS PAPI_TOT_CYC multiplexed rotating
counts_right "perf with user-space reads"
functions 3 50 PAPI_TOT_INS PAPI_TOT_CYC 1 | judge functions \
    "PAPI_get_real_nsec=100|PAPI_get_real_usec=100|PAPI_get_thr_specific=55|PAPI_attach=140000|PAPI_library_init=6500000"
runs command papi_native_avail /opt/pmudirect/bin/papi_native_avail | judge utilities papi_native_avail=220000000
functions 3 50 PAPI_TOT_INS PAPI_TOT_CYC 10 | judge "functions, tenfold" \
    "PAPI_create_eventset=450|PAPI_unregister_thread=1400|PAPI_add_events=420000|PAPI_remove_events=200000|PAPI_get_event_info=1400"
uses_within threads "a thread after 300 others, in %=105" ended
seldom 2 200 PAPI_TOT_INS PAPI_TOT_CYC | judge "user-space reads" \
    "switch, extra, once stopped=1300|counted in that region=189"
END
