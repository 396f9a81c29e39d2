#!/bin/bash
# A set-uid program ignores the library's variables, and the same program without the bit obeys.
# stat says when perf stops counting at one.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

in_guest set-uid arm64 <<'END'
# The loader ignores LD_LIBRARY_PATH too, so our libraries replace Debian's.
cp -fP /opt/pmudirect/lib/* /usr/lib/aarch64-linux-gnu/
mkdir plain set-uid
cp /usr/bin/papi_avail /usr/bin/papi_command_line /usr/bin/papi_component_avail \
    /usr/bin/papi_native_avail plain/
cp plain/* set-uid/
chmod u+s set-uid/*

# ignores VARIABLE=VALUE COMMAND OBEYED IGNORED: the last two are words in the command's output.
ignores() {
    su tester -c "$1 plain/$2" >/tmp/plain 2>&1
    su tester -c "$1 set-uid/$2" >/tmp/set-uid 2>&1
    cat /tmp/plain /tmp/set-uid >/tmp/output
    grep -qe "$3" /tmp/plain && ! grep -qe "$3" /tmp/set-uid && grep -qe "$4" /tmp/set-uid
    verdict "$1 is ignored" $?
}

for variable in PAPI_PMUDIRECT_ROUTE PAPI_PMUDIRECT_WARM PAPI_PMUDIRECT_VERBOSE \
    PAPI_CSV_EVENT_FILE PAPI_USER_EVENTS_FILE; do
    ignores "$variable=sideways" "papi_avail -a" "$variable.*sideways" ^PAPI_TOT_INS
done
ignores PAPI_PMUDIRECT_EVENTS=sideways papi_native_avail sideways/imported-events CPU_CYCLES
ignores PAPI_PMUDIRECT_ROUTE=off papi_component_avail "Linux perf_event CPU counters" "Name: *pmudirect"
ignores PAPI_PMUDIRECT_VERBOSE=1 "papi_command_line PAPI_TOT_INS" "route perf" "^PAPI_TOT_INS : .[1-9]"

# PAPI's own loader reads these two with getenv.
printf '%s\n' CPU,arm_ac53 PRESET,PAPI_FP_OPS,NOT_DERIVED,CPU_CYCLES >presets.csv
printf '%s\n' CPU,arm_ac53 EVENT,MY_CYCLES,NOT_DERIVED,CPU_CYCLES >events.csv
ignores PAPI_CSV_EVENT_FILE=presets.csv "papi_avail -a" ^PAPI_FP_OPS ^PAPI_TOT_INS
ignores PAPI_USER_EVENTS_FILE=events.csv "papi_avail -a" ^MY_CYCLES ^PAPI_TOT_INS
END

in_guest "stat" amd64 --cpu skylake --smp 2 <<'END'
mkdir /tmp/open && cd /tmp/open && chmod 777 . || exit
for name in set-uid unreadable plain; do cp "$(which known_work)" $name; done
chmod u+s set-uid
chmod 711 unreadable
as_user() {
    su tester -c "ulimit -l 0; $1"
}

succeeds "a user's privileged children are named" "in 2 of the processes: set-uid, unreadable;" \
    as_user "! pmudirect stat sh -c './set-uid; ./plain; ./unreadable; ./plain'"
succeeds "so is a script's last command" "in 1 of the processes: set-uid;" \
    as_user "! pmudirect stat sh -c 'exec ./set-uid'"
succeeds "and one that tracing leaves without its privileges" "Incomplete: .*set-uid ran without" \
    as_user "! pmudirect stat --per-thread sh -c './set-uid; :'"
succeeds "root's own set-uid program is counted" "^elapsed" pmudirect stat sh -c './set-uid; :'
mkfifo -m 666 go over
succeeds "-p sees such a child too" "in 1 of the processes: set-uid;" as_user \
    "(read x <go; ./set-uid; echo >over) & ! pmudirect stat -p \$! sh -c 'echo >go; read x <over'"
succeeds "a user's threads may outnumber the descriptors, which is said" \
    "Incomplete: thread .* not counted" \
    as_user "ulimit -n 24; ! pmudirect stat --per-thread -e page-faults $(which known_work) $(seq -s ' ' 16)"
sysctl -q kernel.perf_event_mlock_kb=0
succeeds "so is a lack of locked memory" "unseen, since perf's buffers.*fix: raise ulimit -l" \
    as_user "pmudirect stat sh -c './set-uid; :'"
END
