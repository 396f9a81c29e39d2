#!/bin/bash
# The flags of pmudirect stat, on work whose page faults and instructions are known.
# shellcheck source=tap.bash disable=SC2016
source "$(dirname "$0")/tap.bash"

command=$BUILDDIR/utils/pmudirect/pmudirect work=$BUILDDIR/ctests/guest/known_work
export LD_LIBRARY_PATH=$STAGE/lib
unset OMPI_COMM_WORLD_RANK PMIX_RANK PMI_RANK PALS_RANKID SLURM_PROCID
cd "$scratch" || exit

# holds NAME EXPRESSION: Python finds it true of the file "out", which is `r`.
holds() {
    expect "$1" '^True$' "$python" -S -c 'import json, sys
r = json.load(open("out"))
def count(part, n=0): return part["events"][n]["value"]
def metric(part, name): return next(m for m in part["metrics"] if m["name"] == name)
def thread(name): return next(t for t in r["threads"] if t["name"] == name)
def adds_up(key): return sum(map(count, r[key])) == count(r)
print(eval("(" + sys.argv[1] + ")") or json.dumps(r))' "$2"
    rm -f out
}
python=$(python3 -c 'import sys; print(sys.executable)')

faults() {
    "$command" stat --json -o out -e page-faults "$@"
}

# await COMMAND...: until it succeeds.
await() {
    local try

    for ((try = 0; try < 3000; try++)); do
        "$@" &>/dev/null && return
        sleep 0.02
    done
    return 1
}

while IFS='|' read -r options reason; do
    # shellcheck disable=SC2086
    expect_status 2 "stat $options is misuse" "$reason" pmudirect stat $options
done <<'END'
--sim -p 1|need real counters
--sim -a true|need real counters
--sim -I 10 true|-I needs real counters
-p 1 -a|not both
-a --per-thread|cannot tell threads apart
-r 2 -I 10 true|belong to one run
-r 2 --per-thread true|belong to one run
-r 2 -p 1|command is missing
-r 0 true|from 1 to
-I 1.5 true|takes milliseconds
-p 1,x|takes process ids
-C 1-0 true|takes CPUs such as
-C 0, true|takes CPUs such as
-C 99999 true|not online
-m 1+2 true|takes NAME=FORMULA
-m x=(1 true|where a ) is due
-m x=2cycles true|has "cycles" where one of
-m x=1^2 true|has "^2" where .*odd name goes in braces
-m x={cycles true|needs a name and a }
-m x=1 -m x=2 true|named x already
-m x=PAPI_TOT_INZ true|did you mean PAPI_TOT_INS
-e none/x/ true|no PMU named none
-e duration_time true|gives the elapsed time unasked
END
expect_status 125 "a missing process is named" "no running process 2147483647" \
    pmudirect stat -p 2147483647
expect_status 125 "a missing component gets its fix" "with-components=gaudi2, from a PAPI later" \
    pmudirect stat -e gaudi2:::x true
expect_status 2 "a misspelt one does not" "no component named nett" pmudirect stat -e nett:::x true
expect_status 125 "a disabled one gives its reason" "sde component is disabled: ." \
    pmudirect stat -e sde:::x true
if [[ ! -e /sys/bus/event_source/devices/power ]]; then
    expect_status 125 "energy says what it needs" "needs RAPL.*fix: " pmudirect stat -g energy true
fi

if pmudirect stat --sim true &>/dev/null; then
    simulated() {
        "$command" stat --sim --json -o out "$@"
    }
    simulated -e PAPI_TOT_INS --per-thread sh -c '"$0" 100 300 200; :' "$work"
    holds "simulated threads have their own instructions" 'adds_up("threads") and
        [count(thread(f"worker-{i}")) // 100000 for i in range(3)] == [3, 9, 6] and
        {"sh", "known_work"} < {t["name"] for t in r["threads"]}'
    simulated -r 2 -m 'twice=2 * PAPI_TOT_INS' true
    holds "simulated repeats agree exactly" 'r["repeats"] == 2 and r["events"][0]["stddev"] == 0 and
        metric(r, "twice")["value"] == 2 * count(r) > 0'
    simulated -g memory "$work" 10000
    holds "simulated memory takes a line from each page" \
        '64e4 < metric(r, "memory_read_bytes")["value"] < 128e4 and
        metric(r, "memory_bytes")["value"] == count(r, 0) + count(r, 1) and
        any("no memory_bandwidth or l3_miss_bandwidth or l2_miss_bandwidth here: time" in n for n in r["notices"])'
    for group in clock energy topdown; do
        expect_status 125 "$group is not simulated" "no model for the group $group; fix" \
            pmudirect stat --sim -g $group true
    done
    expect_status 125 "nor is another component" "leave out --sim" pmudirect stat --sim -e net:::x true
else
    echo "ok - stat's flags on the simulator # SKIP it is not built"
fi

if ! faults true 2>/dev/null; then
    echo "ok - stat's flags on software events # SKIP this user may count none here"
    exit
fi

"$command" stat --json -o - -e ' perf_event:::perf::PAGE-FAULTS , page-faults' \
    -m 'half = (perf::PAGE-FAULTS + {page-faults}) / 4' -m 'rate=page-faults/duration_time' \
    -m 'none=1/(page-faults - page-faults)' "$work" 1000 >out
holds "prefixes, blanks, formulas and stdout" '1000 < count(r) == count(r, 1) < 1500 and
    metric(r, "half")["value"] == count(r) / 2 and metric(r, "none")["value"] is None and
    abs(metric(r, "rate")["value"] * r["elapsed_seconds"] - count(r)) < 0.01 and
    metric(r, "rate")["formula"] == "page-faults/duration_time" and
    (r["rank"], r["ranks"], r["repeats"], r["host"]) == (None, None, 1, "'"$(uname -n)"'")'

faults --per-thread sh -c '"$0" 1000 3000 2000; :' "$work"
holds "threads that ended early have their rows" 'adds_up("threads") and len(r["threads"]) == 5 and
    [count(thread(f"worker-{i}")) // 100 for i in range(3)] == [10, 30, 20]'
faults --per-thread "$python" -S -c 'import os, threading, time
threading.Thread(target=os.execv, args=("'"$work"'", ["w", "1000"])).start(); time.sleep(60)'
holds "a second thread may call exec" 'adds_up("threads") and len(r["threads"]) == 3 and
    count(thread("worker-0")) // 100 == 10 and count(thread("known_work")) > 0'
expect_status 9 "followed threads get their signals, and can be stopped" '^caught$' \
    pmudirect stat --per-thread sh -c 'trap "echo caught" USR1; kill -USR1 $$
        (until grep -qi "^State:.t" /proc/$$/status && [ -e stopping ]; do :; done
         while [ -e stopping ]; do kill -CONT $$; done) &
        : >stopping; kill -STOP $$; rm stopping; wait; exit 9'
faults --per-thread sh -c 'for i in $(seq 500); do "$0" 100 & done; wait' "$work"
holds "a thousand threads have a row each" 'adds_up("threads") and r["notices"] == [] and
    [count(t) // 100 for t in r["threads"] if t["name"] == "worker-0"] == [1] * 500'
mkfifo ready rest
faults --per-thread sh -c '(echo >ready; read -r line <rest) & read -r line <ready'
echo >rest
holds "what outlives the command is named" 'adds_up("threads") and "left sh running" in r["notices"][0]'
expect "the text has a row for each thread" '^ *[0-9]*  worker-0  *1,0[0-9][0-9]$' \
    pmudirect stat --per-thread -e page-faults "$work" 1000
expect "and so has the CSV" '^thread_event,page-faults,10[0-9][0-9],.*,,,[0-9]*,worker-0$' \
    pmudirect stat --csv --per-thread -e page-faults "$work" 1000

mkfifo go
"$work" go 1000 3000 2000 &
worker=$!
await sh -c 'grep -qx worker-1 /proc/$0/task/*/comm' $worker
faults -p $worker --per-thread -I 20 2>ticks &
await grep -q page-faults ticks
echo >go
wait
holds "a running process is counted to its end" 'count(r) // 200 == 30 and adds_up("threads") and
    adds_up("intervals") and r["pids"] == ['$worker'] and r["command"] == [] and
    "rows of their creators" in r["notices"][0] and
    [count(thread(name)) // 100 for name in ("worker-0", "worker-1", "known_work")] == [10, 30, 20]'

sleep 600 &
sleeper=$!
rm ticks
"$command" stat --json -o out -e page-faults -p $sleeper -I 20 2>ticks &
await grep -q page-faults ticks
kill -INT $!
wait $!
holds "or until Ctrl-C, which spares it" "$? == 0 and r['incomplete'] is None and
    $(kill -0 $sleeper && echo True)"
faults -p $sleeper "$work" 1000
holds "or while a command runs, which is not counted" 'count(r) == 0'
kill $sleeper

faults -I 20 sh -c '"$0" 1000; until [ "$(grep -c page-faults ticks)" -gt 2 ]; do sleep 0.1; done
    "$0" 1000' "$work" 2>ticks
holds "intervals are shown as they come, and sum to the total" 'adds_up("intervals") and
    count(r) > 2000 and len(r["intervals"]) > 3 and
    r["intervals"][-1]["time"] == r["elapsed_seconds"] and
    all(i["time"] >= 0.02 * (n + 1) for n, i in enumerate(r["intervals"][:-1]))'
expect "a stream of CSV has one heading, and each interval once" '^1 1 1$' sh -c '
    "$0" stat --csv -o - -I 5 -e page-faults sleep 0.05 | awk -F, "$1"' "$command" \
    '$1 == "kind" { h++ } $1 == "interval_event" { s += $3 } $1 == "event" { t = $3 }
    NF != 12 { bad = 1 } END { print h, s == t, !bad }'

echo 1000 >pages
faults -r 3 -m k=page-faults/1000 sh -c 'read n <pages; echo $((n + 1000)) >pages; exec "$0" $n' "$work"
holds "repeats give the mean and the deviation" 'r["repeats"] == 3 and 2000 < count(r) < 2500 and
    abs(r["events"][0]["stddev"] - 1000) < 30 and abs(metric(r, "k")["stddev"] - 1) < 0.03'
expect "a small mean keeps its fraction in the text" '^True$' "$python" -S -c 'import re, sys
print(float(re.search(r"^page-faults +([0-9.]+)", sys.argv[1], re.M)[1]) ==
      float(re.search(r"^mean +([0-9.]+)", sys.argv[1], re.M)[1]))' \
    "$("$command" stat -o - -r 7 -m mean=page-faults true)"
faults -r 5 sh -c 'echo >>runs; [ $(wc -l <runs) -lt 3 ]'
holds "a run that fails is left out, and is the last" "$? == 1 and r['repeats'] == 2 and
    'run 3 of 5' in r['incomplete'] and $(wc -l <runs) == 3"
expect "each repeat starts with our signals and limits" '^1$' sh -c 'trap "" HUP; ulimit -Sn 100
    show="grep -e SigIgn -e SigBlk /proc/self/status | xargs echo \$(ulimit -Sn)"
    { sh -c "$show"; "$0" stat -r 2 -o /dev/null sh -c "$show"; } | uniq | wc -l' "$command"

if faults -a true 2>refusal; then
    cpu=$(taskset -cp $$ | sed 's/.*[ ,-]//')
    "$work" go 5000 &
    faults -a sh -c 'echo >go; while grep -q "^State:.[^Z]" /proc/$0/status; do sleep 0.02; done' $! \
        2>/dev/null
    holds "-a counts other processes" 'count(r) > 5000 and r["events"][0]["scope"] == "host"'
    "$command" stat --json -o out -e cpu-clock,page-faults -C "$cpu,$cpu" \
        taskset -c "$cpu" "$work" 5000
    holds "-C counts its CPU, once" 'count(r, 1) > 5000 and
        round(count(r) / 1e9 / r["elapsed_seconds"]) == 1 and r["cpus"] == "'"$cpu,$cpu"'"'
else
    expect "-a says what forbids it" "paranoid.*fix: " cat refusal
fi

mkdir job
for rank in 0 1 2; do
    PMI_RANK=$rank PMI_SIZE=3 "$command" stat --json -o job/all.json -e page-faults true 2>>said
    PMI_RANK=$rank PMI_SIZE=3 "$command" stat -o job/own-$rank -e page-faults true 2>>said
done
expect "ranks that share a name keep their reports" \
    '^all.0.json all.1.json all.2.json own-0 own-1 own-2$' sh -c 'echo $(ls -A job)'
expect "and say where they went" '^3 3$' sh -c 'echo $(grep -c "writes job/all.[012].json" said) $(wc -l <said)'
PMI_RANK=4 PMI_SIZE=8 "$command" stat --json -o zen4.json -e page-faults true 2>/dev/null
expect "a digit that ends a word is not the rank" '^zen4.4.json$' sh -c 'echo zen4*'
cp job/all.2.json out
holds "a report has its rank" '(r["rank"], r["ranks"]) == (2, 3)'

mkdir whole
echo old >whole/report
expect "a report that does not fit leaves the old one, and no scrap" '^125 old report$' sh -c '
    (ulimit -f 1; "$0" stat --json -o whole/report true 2>/dev/null
     echo $? $(cat whole/report) $(ls -A whole)) | cat' "$command"
expect "a stat that is killed leaves no file" '^report$' sh -c '
    "$0" stat -o whole/new sh -c "kill -KILL \$PPID"; echo $(ls -A whole)' "$command"
ln -s whole/report link
chmod 640 whole/report
expect "a link and a mode are kept" '^640 1$' sh -c '
    "$0" stat -o link true; echo $(stat -c %a whole/report) $(grep -c ^elapsed whole/report)' "$command"
