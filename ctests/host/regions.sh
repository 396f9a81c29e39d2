#!/bin/bash
# The high-level API: its files beside PAPI's own, and what report and PAPI's script make of them.
# With the argument "layout", for a PAPI that has the component net, it ends after
# the comparison with PAPI's file.
# shellcheck source=tap.bash disable=SC2016
source "$(dirname "$0")/tap.bash"

program=$BUILDDIR/ctests/regions/uses command=$BUILDDIR/utils/pmudirect/pmudirect
papis_script=$BUILDDIR/papi/src/high-level/scripts/papi_hl_output_writer.py
export LD_LIBRARY_PATH=$STAGE/lib PAPI_EVENTS=perf::PAGE-FAULTS
unset OMPI_COMM_WORLD_RANK PMIX_RANK PMI_RANK PALS_RANKID SLURM_PROCID PMI_SIZE SLURM_NTASKS
sources=$(realpath "$(dirname "$0")/..")
cd "$scratch" || exit

# judge EXPRESSION: prints it. `r` is the report of the last run, with its regions by name in `g`.
judge() {
    "$command" report --json papi_hl_output >report.json 2>/dev/null
    python3 -c 'import glob, json, sys
r = json.load(open("report.json", encoding="utf-8"))
files = [json.load(open(name, encoding="utf-8")) for name in sorted(glob.glob("papi_hl_output/*"))]
g = {region["name"]: region for region in r.get("regions", [])}
event = lambda part, n=0: part["events"][n]
count = lambda name, n=0: event(g[name], n)["value"]
print(*eval("(" + sys.argv[1] + ",)"))' "$1"
}

# after EXPRESSION ARGUMENT...: of a new run.
after() {
    rm -rf papi_hl_output*
    "$program" "${@:2}" && judge "$1"
}

# summary SCRIPT EXPRESSION: `s` is its summary of the last run.
summary() {
    local source=source runner=()

    [[ $1 != "$papis_script" ]] || runner=(python3)
    # 7.2 renamed the option.
    ! grep -qe --source_dir "$1" || source=source_dir
    "${runner[@]}" "$1" "--$source" papi_hl_output --type summary --notation raw >/dev/null &&
        python3 -c 'import json, sys; s = json.load(open("papi_sum.json")); print(*eval("(" + sys.argv[1] + ",)"))' "$2"
}

"$command" stat -e page-faults true 2>/dev/null || skip "regions of software events" "this user may count none"

events="perf::PAGE-FAULTS, sde:::own::steps,sde:::own::level=instant"
if [[ ${1:-} == layout ]]; then
    events+=,net:::lo:rx:bytes=delta
fi

# The file with its measured values blanked, and without what we add.
structure() {
    rm -rf papi_hl_output*
    PAPI_EVENTS=$events "$program" plain 5 &&
        sed -E '/^  "pmudirect":/,$d; s/^  \},$/  }/; /^\}$/d; /"(name|parent_region_id|sde:.*)":/!s/:"[0-9]+"/:N/' papi_hl_output/*
}
# PAPI's own component counts nothing on a CPU that its libpfm4 does not know.
gcc -D_GNU_SOURCE -shared -fPIC "$sources/bench/any_core.c" -o any_core.so
if PAPI_PMUDIRECT_ROUTE=off structure >papis 2>/dev/null && grep -q PAGE-FAULTS papis ||
    LD_PRELOAD="${LD_PRELOAD:-} $PWD/any_core.so" PAPI_PMUDIRECT_ROUTE=off structure >papis 2>/dev/null && grep -q PAGE-FAULTS papis; then
    expect "the route off gives PAPI's own API" '^0$' sh -c 'cat papi_hl_output/* | grep -c pmudirect; :'
    expect "a run with no MPI has no rank, whatever PAPI calls its file" '^None thread 0$' \
        judge 'r["rank"], event(r)["max_at"]'
    structure >ours
    expect "our file is laid out as PAPI's, line for line" '^same$' sh -c 'diff papis ours && echo same'
else
    echo "ok - PAPI's own file # SKIP its component cannot count on this CPU"
    structure >/dev/null
fi
expect "PAPI's script reads it" '^5 5 12 2$' summary "$papis_script" 's["step"]["region_count"],
    s["step"]["sde:::own::steps"]["max"], s["step"]["sde:::own::level"]["max"], s["inner"]["region_count"]'
[[ ${1:-} != layout ]] || exit 0
expect "report shows the regions as a tree, in the program's order" '^outer,  step,  inner,after$' sh -c '
    "$0" report papi_hl_output | sed -n "/^region  *calls/,/^$/s/^\( *[a-z]*\)  *[0-9].*/\1/p" | paste -sd,' "$command"
expect "and says who entered one" '^outer  *1 .* entered by 1 of 2 threads$' "$command" report papi_hl_output
expect "but not where all did" '^  inner  *2  *[0-9.e-]*  *20[0-9] [^a-z]*$' "$command" report papi_hl_output
"$command" report --json papi_hl_output >saved.json
expect "a saved report keeps the tree" '^  inner  *2 ' "$command" report saved.json

totals='g["step"]["calls"], count("step", 1), *(event(g["step"], 2)[key] for key in ("min", "value", "max"))'
for limit in none 7 all ""; do
    PAPI_EVENTS=$events PAPI_PMUDIRECT_HL_RECORDS=$limit expect "totals and calls are right with records for '$limit'" \
        '^10101 51020151 8 5058 10108$' after "$totals" plain 10101
    expect "and in our prefix's script" '^10101 1 10101 True$' summary "$STAGE/bin/papi_hl_output_writer.py" \
        's["step"]["region_count"], s["step"]["sde:::own::steps"]["min"], s["step"]["sde:::own::steps"]["max"],
        s["step"]["real_time_nsec"]["total"] == '"$(judge 'count("step", -1)')"
done
expect "a thread has 10,000 records, and then sums" '^10003$' judge 'len(files[0]["threads"]["0"]["regions"])'
PAPI_PMUDIRECT_HL_RECORDS=some expect_status 1 "a bad limit is named" 'HL_RECORDS is "some"; fix' "$program" plain 1

if [[ -z ${TEST_OVERHEAD:-} ]]; then
    expect "a million calls take under 10 MB of memory" '^grew by [0-9] MB$' after 0 hot 1000000
    expect "and under 5 MB of file" '^1000000 True$' judge \
        'g["step"]["calls"], len(open(glob.glob("papi_hl_output/*")[0]).read()) < 5e6'
    in_little_memory() (
        ulimit -d 30000 && "$command" report papi_hl_output
    )
    PAPI_PMUDIRECT_HL_RECORDS=all after 0 hot 400000 >/dev/null
    expect "report reads a record of each call in less memory than the file has" '^  step  *400,000 ' in_little_memory
fi

expect "any name stays what it is" '^True$' after \
    'sorted(g) == sorted(["say \"hi\"", "C:\\temp\\new", "two\nlines", "gr\u00f6\u00dfe", "caf\u00e9", ""])' names
expect "a forked helper writes nothing" '^1 10 None$' after 'len(files), count("before") // 100, r["incomplete"]' forks 0
PMI_RANK=0 PMI_SIZE=1 expect "a forked worker writes only its own regions" '^3 1 1 2 4 None$' after \
    'len(files), *(g[name]["calls"] for name in ("before", "around", "in child")), count("in child") // 100,
     r["incomplete"]' forks 2
expect "regions that do not match leave the others whole" "^\['first', 'whole'\] 3 3$" after \
    'sorted(g), count("whole") // 100, event(r)["value"] // 100' unmatched
expect_status 1 "report names them" '^Incomplete: .* lacks 1 call of region left open in thread 0: it did not end' \
    "$command" report papi_hl_output
expect "and so does the program" '^pmudirect: .* lacks 1 call of region second .* was not open' "$program" unmatched
expect "a stop or a shutdown spoils only the open regions" "^\['whole'\] 3 3 3$" after \
    'sorted(g), g["whole"]["calls"], count("whole") // 100, len(files[0]["pmudirect"]["lacks"])' interrupted
expect "and another failure's cause is not given for it" 'region stopped in thread 0: counting failed or stopped' \
    "$program" interrupted
with_few_files() (
    ulimit -n 50 && "$@"
)
expect "threads that end give their descriptors back" '^300 300 None$' with_few_files after \
    'g["inner"]["calls"], r["entered_by"], r["incomplete"]' threads 300
expect "regions count in a thread's destructors, and in exit handlers" '^60 60 1 1 None$' with_few_files after \
    'g["in destructor"]["calls"], count("in destructor") // 6000 * 60, count("at exit") // 100, g["main"]["calls"],
     r["incomplete"]' late 60
PMI_RANK=0 PMI_SIZE=1 expect "a thread with no regions may fork a worker" '^2 1 2 None$' after \
    'len(files), g["around"]["calls"], count("in child") // 100, r["incomplete"]' thread-forks
PAPI_EVENTS=perf::PAGE-FAULTS,sde:::own::calling expect "a call from within another is refused, and spoils nothing" \
    "^\['earlier', 'interrupted'\] None$" after 'list(g), r["incomplete"]' reentered
PAPI_EVENTS=perf::PAGE-FAULTS,sde:::own::calling expect "nor does an exit from there lose the earlier regions" \
    "^\['earlier'\] True$" after 'list(g), "region interrupted" in r["incomplete"]' reentered 1
expect "threads may end while PAPI shuts down" '^160 None$' after 'g["inner"]["calls"], r["incomplete"]' shutdowns 20
expect "a region that begins during a shutdown waits for it" '^5 None$' after 'g["inner"]["calls"], r["incomplete"]' mid-shutdown
expect "a handler's region in its own thread's shutdown is refused, and named" '^2 True$' after \
    'g["inner"]["calls"], "region handler" in r["incomplete"]' shutdown-interrupted
expect "a child that is forked during a shutdown neither hangs nor crashes" '^1$' after 'g["inner"]["calls"]' shutdown-forks
expect "a thread that is cancelled in its first call blocks no other" '^1 True$' after \
    'g["inner"]["calls"], "1 call of region inner" in r["incomplete"]' cancels
expect "a refused beginning is named with its cause" 'region refused in thread 0: set 0 is running' "$program" gives-up
expect "a program may exit while other threads are in regions" '^20 False$' after \
    'count("whole") // 100, "inside PAPI" in str(r["incomplete"])' exits
expect "regions nest 1,000 deep, and the rest is named" '^1000 True$' after \
    'len(r["tree"]), "5 calls in thread 0: regions nest" in r["incomplete"]' deep 1005

rm -rf papi_hl_output*
for _ in 1 2 3; do "$program" names; done
expect "runs in quick succession each keep their folder" '^3 3$' sh -c 'echo $(ls -d papi_hl* | wc -l) $(ls papi_hl*/* | wc -l)'
for rank in 2 0; do PMI_RANK=$rank PMI_SIZE=4 PAPI_OUTPUT_DIRECTORY=a/b "$program" names; done
expect_status 1 "a file has its job's size" 'ranks 1, 3 are missing, of 4' "$command" report a/b/papi_hl_output
PAPI_REPORT=1 expect "PAPI_REPORT prints the file" '"name":"after"' "$program" plain 1
PAPI_OUTPUT_DIRECTORY=/dev/null expect "a file that cannot be written is named" \
    'cannot write /dev/null/papi_hl_output/rank_.*Not a directory' "$program" names

if [[ -d $STAGE/lib/pmudirect ]]; then
    simulated() {
        rm -rf papi_hl_output*
        PAPI_EVENTS=PAPI_TOT_INS "$command" run --sim "${@:2}" && judge "$1"
    }
    expect "an empty region counts under 200 simulated instructions" '^True$' \
        simulated 'count("empty") < 200 * 1000 or count("empty")' "$program" empty 1000
    PAPI_PMUDIRECT_SUBTRACT=1 expect "and with subtraction at most 10, also around another" '^True$' \
        simulated 'count("empty") <= 10 * 100 and count("outer") <= 30 * 100 or g' "$program" empty 100
    expect "run -g sets a group's events, and report gives its metrics" '^True True PAPI_FP_OPS$' simulated \
        '"intensity" in [m["name"] for m in g["empty"]["metrics"]], "PAPI_TOT_INS" in files[0]["event_definitions"],
         event(r)["name"]' -g flops "$program" empty 1
    expect_status 2 "but not of an unknown one" "no group 'flop'" "$command" run --sim -g flop "$program"
else
    echo "ok - regions on the simulator # SKIP it is not built"
fi
