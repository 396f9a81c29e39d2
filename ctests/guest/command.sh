#!/bin/bash
# pmudirect doctor, stat and selftest on emulated PMUs. Each fix that doctor gives is tried.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

read -rd '' functions <<'END' || true
# Runs the first command that doctor gives, started with that prefix, for the route of that name.
cure() {
    eval "$1 'pmudirect doctor --json'" | sed -n "/\"$2\": {/,\$ s/.*\"command\": \"sudo \(.*\)\"/\1/p" |
        head -n 1 | sh >/dev/null
}
# The shell's loop is the same work each time, so a child or a multiplexed count can be judged.
work='i=0; while [ $i -lt 3000 ]; do i=$((i + 1)); done'
instructions() {
    pmudirect stat --csv -e "$@" 2>&1 | awk -F, '$2 == "PAPI_TOT_INS" { print $3 }'
}
ratio() {
    echo "ratio $(((100 * $1 + $2 / 2) / $2))"
}
END

link_exact_against_stock arm64
with_module=(--module "$source_root/utils/module")

in_guest "a53" arm64 "${with_module[@]}" <<END
$functions
succeeds "doctor: user-space reads are off" "no (no_user_reads)" pmudirect doctor
cure "sh -c" perf_user_reads
succeeds "doctor: its fix turns them on" "by the route: perf with user-space reads" pmudirect doctor
succeeds "doctor: PMUSERENR is clear" "PMUSERENR is clear" pmudirect doctor
sysctl -q kernel.perf_event_paranoid=3
fails "doctor: paranoid" "counts nothing (paranoid)" su tester -c "pmudirect doctor"
cure "su tester -c" perf_system_calls
succeeds "doctor: its fix lets the user count" "by the route: perf" su tester -c "pmudirect doctor"
succeeds "stat gives a metric" "^ipc  *1.000  instructions per cycle" su tester -c "pmudirect stat true"
once=\$(instructions PAPI_TOT_INS sh -c "\$work")
succeeds "stat counts children" "ratio \(19[89]\|20[012]\)" \
    ratio "\$(instructions PAPI_TOT_INS sh -c "(\$work) & \$work; wait")" "\$once"
many=PAPI_TOT_INS,INST_RETIRED:u,INST_RETIRED:k,INST_RETIRED:u:k,r8,r8:u,r8:k,r8:u:k
succeeds "stat shows the share of a multiplexed event" "^r8:u .* [678][0-9].[0-9]%" \
    pmudirect stat -e \$many sh -c "\$work; \$work; \$work; \$work"
succeeds "stat scales it" "ratio \(3[89]\|4[01]\)[0-9]" \
    ratio "\$(instructions \$many sh -c "\$work; \$work; \$work; \$work")" "\$once"
pmudirect stat --csv -o counts -e \$many,PAPI_TOT_CYC sh -c "\$work; \$work"
succeeds "stat counts a ratio's terms together" "^1$" \
    sh -c "grep '^event,PAPI_TOT_' counts | cut -d, -f3,5 | uniq | wc -l"
succeeds "stat takes the aliases and formats of sysfs" "^1$" sh -c "pmudirect stat --csv \\
    -e cpu/event=8/u,armv8_pmuv3/inst_retired/,instructions,PAPI_TOT_INS true 2>&1 |
    grep '^event,' | cut -d, -f3 | uniq | grep -c '^[1-9]'"
succeeds "stat names what a group lacks" "no l1d_miss_ratio or l1d_misses here: PAPI_L1_DCM" \
    sh -c '! pmudirect stat -g cache true'
succeeds "selftest judges perf" "^perf *PAPI_TOT_INS *8000000 *8000000  ok" \
    sh -c "pmudirect selftest >/tmp/selftest && cat /tmp/selftest"
succeeds "and gives a call's cost in cycles" "^perf  *PAPI_read  *[0-9.]*  *[1-9][0-9]*$" cat /tmp/selftest

succeeds "doctor: the module would be cheaper" "would help: context switches" pmudirect doctor
mknod /dev/pmudirect c 1 3
succeeds "doctor: a device that does not know our requests" "of another release" pmudirect doctor
rm /dev/pmudirect
insmod /modules/pmudirect.ko
succeeds "doctor: the module is closed to the user" "run: sudo usermod -aG pmudirect" \
    su tester -c "pmudirect doctor"
chmod 666 /dev/pmudirect
succeeds "doctor: the module is the route" "by the route: direct" su tester -c "pmudirect doctor"
succeeds "doctor: unless perf has events on the thread" "^direct  *no (busy)" \
    pmudirect stat -e PAPI_TOT_INS pmudirect doctor
succeeds "stat still counts through perf" "^route: *perf" su tester -c "pmudirect stat true"
succeeds "selftest judges the module" "^direct *PAPI_TOT_INS *8000000 *8000000  ok" pmudirect selftest
sysctl -q kernel.perf_event_paranoid=3
succeeds "doctor: the module needs no perf" "by the route: direct" su tester -c "pmudirect doctor"
succeeds "nor does events" "^PAPI_TOT_INS *INST_RETIRED" su tester -c "pmudirect events"
succeeds "nor run" "through the kernel module" su tester -c "pmudirect run exact"
succeeds "but stat does, and gives the fix" "only inside programs that call PAPI.*paranoid=2" \
    su tester -c "! pmudirect stat -e PAPI_TOT_INS true"
END

in_guest "a53 without a driver" arm64 --no-driver --smp 2 "${with_module[@]}" <<'END'
fails "doctor: no driver" "software events only (no_driver)" pmudirect doctor
fails "doctor: the module would count" "would help: it counts a thread" pmudirect doctor
load_module
succeeds "doctor: it needs no pinning" "by the route: direct" pmudirect doctor
succeeds "stat counts software events, and says why no others" "only inside programs that call PAPI" \
    pmudirect stat true
insmod /modules/grant.ko
succeeds "selftest judges a grant beside the module" "^grant *PAPI_TOT_INS" \
    sh -c "pmudirect selftest; true"
rm /dev/pmudirect
fails "doctor: not pinned" "software events only (not_pinned)" pmudirect doctor
succeeds "doctor: pinning cures it" "by the route: direct" taskset -c 1 pmudirect doctor
succeeds "stat counts directly" "^route: *direct" taskset -c 1 pmudirect stat true
succeeds "and a command that sleeps is not taken for a shared one" "^route: *direct" \
    taskset -c 1 pmudirect stat sh -c "sleep 0.3; ls /"
taskset -c 1 sh -c 'while :; do :; done' &
succeeds "but stat owns up to other tasks on that CPU" "Incomplete.*other tasks ran on CPU 1" \
    sh -c '! taskset -c 1 pmudirect stat sleep 0.05'
kill $!
succeeds "stat says to pin" "not pinned" sh -c '! pmudirect stat true'
END

in_guest "a53 without a PMU" arm64 --cpu cortex-a53,pmu=off --no-driver <<'END'
fails "doctor: no PMU" "software events only (no_pmu)" pmudirect doctor
fails "doctor: so no module would help" "^0$" sh -c "pmudirect doctor | grep -c module"
END

in_guest "a7" armhf <<'END'
insmod /modules/grant.ko
fails "selftest judges the direct route" "^direct *PAPI_TOT_INS *8000000 *800....  ok" pmudirect selftest
fails "selftest finds that QEMU counts no loads" "^perf *PAPI_LD_INS *2000000 *0  differs" pmudirect selftest
succeeds "there is no simulator" "built without the simulator" sh -c '! pmudirect stat --sim true'
END

in_guest "VIA C3" i386 --cpu c3,pmu=off <<'END'
fails "doctor: no msr module" "or else run modprobe msr" pmudirect doctor
fails "doctor: ours is the first fix" "run: sudo modprobe pmudirect" pmudirect doctor
insmod /modules/msr.ko
fails "doctor: file mode" "software events only (file_mode)" su tester -c "pmudirect doctor"
chmod 666 /dev/cpu/0/msr
fails "doctor: capability" "software events only (capability)" su tester -c "pmudirect doctor"
fails "doctor: QEMU's counters" "software events only (not_counting)" pmudirect doctor
END
