#!/bin/bash
# Known work among other tasks and other users of the counters, on each route that `auto` can take.
# docs/robustness.md has the variables.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

# A case's index, modulo this, is the number of its setting below.
readonly settings=16
seed=${CROWD_SEED:-1} count=${CROWD_COUNT:-90} replay=${CROWD_REPLAY:-}

if [[ ! $seed,$count,$replay =~ ^[0-9]{1,9},[1-9][0-9]{0,5},(0|[1-9][0-9]{0,5})?$ ]]; then
    echo "not ok - CROWD_SEED, CROWD_COUNT and CROWD_REPLAY take whole numbers"
    exit 1
fi

read -rd '' functions <<END || true
export CROWD_SEED=$seed ${replay:+CROWD_VERBOSE=1} ${CROWD_VERBOSE:+CROWD_VERBOSE=1}
${replay:+export PAPI_PMUDIRECT_VERBOSE=1}
# Listing the tracepoints would take most of each initialisation's time.
umount /sys/kernel/tracing
# The emulator translates code again for each address that it runs at.
sysctl -q kernel.randomize_va_space=0

# setting NUMBER NAME [PROGRAM]...: the random cases that fall to it, and the programs' named tests.
setting() {
    cases=\$(seq "\$1" $settings $((count - 1))) label=\$2
    [ -z "$replay" ] || cases=\$([ "\$1" != $((${replay:-0} % settings)) ] || echo "$replay")
    [ -z "\$cases" ] || tap "\$label" env CROWD_CASES="\$cases" crowd_random
    shift 2
    for program; do
        [ -n "$replay" ] || tap "\$label" "\$program"
    done
}
END

# in_crowded_guest FIRST-SETTING LAST-SETTING LABEL ARCH [LAB OPTION]... <<SCRIPT
in_crowded_guest() {
    local added=() program built

    [[ -z $replay ]] || ((replay % settings >= $1 && replay % settings <= $2)) || return 0
    built=$(build_for "$4")/ctests/crowd
    for program in random named stopped player child; do
        added+=(--add "$built/crowd_$program")
    done
    { echo "$functions" && cat && echo kernel_has_no_complaint; } |
        in_guest "${@:3}" --shift 3 --timeout $((300 + 2 * count)) "${added[@]}" \
            --module "$source_root/utils/module" |
        tee -a "$scratch/log"
}

# The second CPU gives "unpinned" a meaning. It is isolated, so a task runs there only by asking.
in_crowded_guest 0 9 skylake amd64 --cpu skylake --smp 2 --append isolcpus=1 <<'END'
rdpmc=/sys/bus/event_source/devices/cpu/rdpmc
setting 0 "perf with user-space reads, watchdog on" crowd_stopped
echo 0 >$rdpmc
setting 1 "perf with system calls, watchdog on"
echo 1 >$rdpmc
sysctl -q kernel.nmi_watchdog=0
setting 2 "perf with user-space reads, watchdog off"
load_module
CROWD_MODULE=1 setting 3 "the module, watchdog off"
sysctl -q kernel.nmi_watchdog=1
CROWD_MODULE=1 setting 4 "the module, watchdog on" crowd_named
sysctl -q kernel.nmi_watchdog=0
rm /dev/pmudirect
grant_msrs
setting 5 "a grant, watchdog off"
echo 0 >$rdpmc
setting 6 "a grant and system calls, watchdog off"
echo 1 >$rdpmc
sysctl -q kernel.nmi_watchdog=1
setting 7 "a grant, watchdog on" crowd_named
sysctl -q kernel.perf_event_paranoid=3
export CROWD_DIRECT_ONLY=1 CROWD_RUNNER=rawio
setting 8 "only a grant, watchdog on" crowd_named
sysctl -q kernel.nmi_watchdog=0
setting 9 "only a grant, watchdog off"
END

# Emulated Arm CPUs share a clock, so a second one would spoil the counts.
in_crowded_guest 10 14 a53 arm64 <<'END'
export CROWD_ONE_CPU=1
setting 10 "perf with system calls"
sysctl -q kernel.perf_user_access=1
setting 11 "perf with user-space reads" crowd_stopped
load_module
CROWD_MODULE=1 setting 12 "the module" crowd_named
rm /dev/pmudirect
insmod /modules/grant.ko
setting 13 "a grant and user-space reads"
sysctl -q kernel.perf_user_access=0
setting 14 "a grant" crowd_named
END

in_crowded_guest 15 15 "a53 with no driver" arm64 --no-driver <<'END'
export CROWD_ONE_CPU=1 CROWD_DIRECT_ONLY=1 CROWD_NO_DRIVER=1
insmod /modules/grant.ko
setting 15 "only a grant" crowd_named
END

# Adds up the settings' tallies, which have the same words.
awk -v settings=$settings -v expected="$([[ -n $replay ]] && echo 1 || echo "$count")" '
    /^# tally:/ { for (i = 3; i <= NF; i++) word[i] = $i ~ /^[0-9]+$/ ? word[i] + $i : $i; last = NF }
    END {
        ours_right = word[10]; stock_right = word[19]
        has_counted = expected < settings || (ours_right > 0 && stock_right > 0)
        printf "%s - in all:", word[3] == expected && has_counted ? "ok" : "not ok"
        for (i = 3; i <= last; i++)
            printf " %s", word[i]
        print ""
    }' "$scratch/log"
