#!/bin/bash
# pmudirect doctor, stat and run, as a user meets them.
# shellcheck source=tap.bash disable=SC2016
source "$(dirname "$0")/tap.bash"

command=$BUILDDIR/utils/pmudirect/pmudirect
export LD_LIBRARY_PATH=$STAGE/lib
unset OMPI_COMM_WORLD_RANK PMIX_RANK PMI_RANK PALS_RANKID SLURM_PROCID
cd "$scratch" || exit

for name in doctor stat run selftest events encode; do
    expect "$name has help" "^Usage: pmudirect $name" pmudirect "$name" --help
    expect_status 2 "$name refuses an unknown option" "no option --frob" pmudirect "$name" --frob
done
expect "there is a version" '^pmudirect [0-9]' pmudirect --version

# json EXPRESSION COMMAND...: prints what Python makes of the report, which is `r`.
json() {
    "${@:2}" &>report
    python3 -c "import json; r = json.load(open('report', encoding='utf-8')); print($1)"
}

library_counts=False
"$STAGE/bin/papi_avail" -a | grep -q PAPI_TOT_CYC && library_counts=True
expect "doctor agrees with the library" "^$library_counts$" \
    json 'r["obstacle"] is None' pmudirect doctor --json
PAPI_PMUDIRECT_ROUTE=fast expect_status 1 "doctor names a bad setting" 'is "fast"' pmudirect doctor
expect "there is no colour in a pipe" '^0$' sh -c '"$0" doctor | tr -cd "\033" | wc -c' "$command"
PAPI_PMUDIRECT_ROUTE=fast expect_status 1 "and so does selftest" 'is "fast"' pmudirect selftest
expect "selftest gives JSON" '^direct perf software sim$' json '*r["routes"]' pmudirect selftest --json

# Misuse of stat runs nothing.
expect_status 2 "stat needs a command" "command is missing" pmudirect stat -e PAPI_TOT_INS
expect_status 2 "a misspelt event gets a suggestion" "did you mean PAPI_TOT_INS" \
    pmudirect stat -e PAPI_TOT_INZ touch ran
expect_status 2 "an empty name is refused" "empty name" pmudirect stat -e , touch ran
expect_status 2 "the groups are listed" "ipc clock cache branch tlb flops" pmudirect stat -g ipx touch ran
expect_status 2 "one form at a time" "not both" pmudirect stat --csv --json touch ran
expect "misuse ran nothing" '^$' sh -c 'test ! -e ran && echo'

# How `run` judges each way of linking.
echo 'int PAPI_is_initialized(void); int main(void) { return 7 + PAPI_is_initialized(); }' >user.c
echo 'int PAPI_is_initialized(void) { return 0; } int PAPI_library_init(int v) { return v; }' \
    >other.c
soname=$(readelf -d "$STAGE/lib/libpapi.so" | sed -n 's/.*soname: \[\(.*\)\]/\1/p')
mkdir same older
gcc -shared -fPIC other.c -Wl,-soname,"$soname" -o "same/$soname"
gcc -shared -fPIC other.c -Wl,-soname,libpapi.so.5 -o older/libpapi.so.5
gcc user.c "same/$soname" -Wl,--enable-new-dtags,-rpath,"$PWD/same" -o runpath
gcc user.c older/libpapi.so.5 -Wl,-rpath,"$PWD/older" -o old
gcc user.c other.c -o static

expect_status 7 "run passes a program whose RUNPATH names another PAPI" '^$' \
    sh -c 'echo; exec "$0" run ./runpath' "$command"
expect "run puts our library first" "^$(realpath "$STAGE/lib"):" pmudirect run printenv LD_LIBRARY_PATH
expect_status 125 "run refuses another version" "needs libpapi.so.5" pmudirect run ./old
expect_status 125 "run refuses a static link" "linked in statically" pmudirect run ./static
echo 'const char *names[] = {"PAPI_CSV_EVENT_FILE", "DERIVED_ADD_PS"};' >names.c
gcc -s user.c other.c names.c -o stripped
expect_status 125 "even if it is stripped" "linked in statically" pmudirect run ./stripped
echo 'const char *text = "Event exists, but cannot be counted due to hardware resource limits";' >quote.c
gcc user.c quote.c "same/$soname" -o quoting
expect_status 7 "a program that quotes PAPI's messages is no static link" '^$' \
    sh -c 'echo; exec "$0" run ./quoting' "$command"
gcc user.c older/libpapi.so.5 -o absent
expect_status 127 "run explains a version that is not installed" "lacks a libpapi, ours is" \
    pmudirect run ./absent
LD_PRELOAD=$PWD/same/$soname expect_status 125 "a preloaded PAPI is not taken for ours" \
    "in place of our libpapi" "$command" run ./runpath
expect_status 3 "run says when it cannot tell" "does not link libpapi" pmudirect run sh -c 'exit 3'
expect_status 127 "run names a missing command" "no such command" pmudirect run no-such-program
expect_status 126 "and one that is no program" "not an executable" pmudirect run ./user.c

if [[ $(json 'r["routes"]["software"]["usable"]' pmudirect doctor --json) != True ]]; then
    echo "ok - stat on software events # SKIP this user may count none here"
    exit
fi

expect "stat picks what can count" '^perf::TASK-CLOCK  *[1-9][0-9,]*  ns' pmudirect stat true
expect "its report leaves stdout alone" '^\[words\]$' \
    sh -c 'echo "[$("$0" stat echo words 2>/dev/null)]"' "$command"
expect_status 42 "it passes on the status" "^elapsed" pmudirect stat sh -c 'exit 42'
expect_status 139 "and a fatal signal" "^elapsed" pmudirect stat sh -c 'ulimit -c 0; kill -SEGV $$'
expect_status 130 "an interrupt still gives a report" "^elapsed" \
    env --default-signal=INT "$command" stat sh -c 'kill -INT $PPID; exec sleep 60'
expect "and then ends stat, so that a shell's loop stops" '^-2$' python3 -c \
    'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \
    env --default-signal=INT "$command" stat sh -c 'kill -INT $$'
expect "a closed pipe does not hide the status" '^7$' python3 -c \
    'import os, subprocess, sys; r, w = os.pipe(); os.close(r); print(subprocess.call(sys.argv[1:], stderr=w))' \
    "$command" stat sh -c 'exit 7'
expect "its notices are inside the JSON" "^$library_counts$" \
    json 'not any("no hardware" in n for n in r["notices"])' pmudirect stat --json true
expect "it leaks no descriptor into the command" '^same$' sh -c \
    '[ "$("$0" stat -o out ls /proc/self/fd)" = "$(ls /proc/self/fd)" ] && echo same' "$command"

section=$(PAPI_USER_EVENTS_FILE=/dev/null pmudirect events 2>&1 | grep -o 'CPU,.*')
printf '%s\r\n' "$section" 'EVENT,MORE,DERIVED_INFIX,n0 * 1.5,page-faults' \
    EVENT,LESS,DERIVED_SUB,major-faults,MORE EVENT,BAD,DERIVED_INFIX,N0+N1,page-faults \
    EVENT,RATE,DERIVED_PS,page-faults,MORE >mine.csv
export PAPI_USER_EVENTS_FILE=mine.csv
expect "it computes users' events as the library does" '^True 0 None$' sh -c '
    "$0" stat --json -o out -e page-faults,more,LESS true 2>/dev/null && python3 -c "$1"' "$command" \
    'import json; a, b, c = json.load(open("out"))["events"]
print(b["value"] == a["value"] * 3 // 2, c["value"], b["unit"])'
expect "it warns once of a line, even if it asks PAPI for the clock rate" '^1$' \
    sh -c '"$0" stat true 2>&1 | grep -c "mine.csv:4: BAD"' "$command"
expect_status 2 "it suggests a user's event" "did you mean MORE" pmudirect stat -e MOER true
expect "events lists one" '^MORE  *page-faults \* (15 / 10)' pmudirect events more
expect "encode expands one" '^page-faults  *none  *type=1' pmudirect encode MORE
unset PAPI_USER_EVENTS_FILE

faults() {
    json 'r["events"][0]["value"]' pmudirect stat --json -e page-faults "$@"
}
count_children() {
    local one ten

    one=$(faults sh -c 'env true; :') ten=$(faults sh -c 'for i in $(seq 10); do env true; done')
    echo "$((ten > 5 * one))"
}
expect "it counts children" '^1$' count_children

expect "a command line stays text in JSON" '^True$' \
    json 'r["command"] == ["true", "a\"b\\\n", "", "\x1b[31m\ufffd"]' \
    pmudirect stat --json -e page-faults true $'a"b\\\n' '' $'\e[31m\xff'
read_csv() {
    ln -s "$(type -P true)" '=1+1'
    PATH=$PWD:$PATH pmudirect stat --csv -o csv -e page-faults '=1+1' 'a,"b' $'c\nd' &&
        python3 -c 'import csv; rows = list(csv.reader(open("csv"))); print({len(r) for r in rows}, rows[1][7])'
}
expect "and in CSV" "^{8} '.*=1+1.*a,\"b" read_csv

PMI_RANK=3 expect "%r is the rank" '^perf::TASK-CLOCK' sh -c '"$0" stat -o "r%r-%%r" true; cat r3-%r' "$command"
expect "a run that fails to start keeps the old report" '^perf::TASK-CLOCK' \
    sh -c '"$0" stat -o r3-%%r no-such-program; cat r3-%r' "$command"
expect_status 125 "an unwritable file is refused before the run" "cannot write no/out" \
    pmudirect stat -o no/out touch ran
expect_status 125 "a full disk does not lose the report" "^perf::TASK-CLOCK" pmudirect stat -o /dev/full true
expect "a report on stdout erases nothing" '^old new 1$' sh -c 'echo old >log
    "$0" stat -o /dev/stdout echo new >>log; echo $(head -n 2 log) $(grep -c ^elapsed log)' "$command"
expect "a report replaces the last, also with stderr closed" '^1$' \
    sh -c '"$0" stat -o log true 2>&-; grep -c ^elapsed log' "$command"

# Only root can give a file away, and only root can read every file.
cp "$(type -P true)" closed
if ((EUID == 0)); then chgrp 1 closed && chmod g+s closed; else chmod 111 closed; fi
expect_status 125 "a program that perf cannot follow is reported" "Incomplete: the kernel stops" \
    pmudirect stat -e page-faults ./closed
expect_status 125 "and so is such a child, among a thousand others" \
    "Incomplete: the kernel stops.* in 2 of the processes: closed;" pmudirect stat -e page-faults \
    sh -c 'seq 1000 | xargs -n 1 -P 4 true & ./closed; env ./closed; wait'
expect "children that are merely brief are not" '^None$' json 'r["incomplete"]' \
    pmudirect stat --json -e page-faults sh -c 'seq 300 | xargs -n 1 -P 4 true'
# The command keeps stat from reading while it fills perf's buffers.
expect "records that were lost are owned up to" "Note: a set-uid .* unseen, since programs started" \
    env PMI_RANK=0 PMI_SIZE=64 "$command" stat -e page-faults taskset -c "$(taskset -cp $$ | sed 's/.*[ ,-]//')" \
    sh -c 'kill -STOP $PPID; seq 400 | xargs -n 1 true; kill -CONT $PPID'
