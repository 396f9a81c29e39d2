#!/bin/bash
# Whole runs on the simulator: counts by function and line, and the states that a command starts in.
# shellcheck source=tap.bash disable=SC2016
source "$(dirname "$0")/tap.bash"

if [[ ! -d $STAGE/lib/pmudirect ]]; then
    echo "ok - profiles # SKIP this build has no simulator"
    exit
fi
sources=$(realpath "$(dirname "$0")/../simulated")
cd "$scratch" || exit
unset OMP_WAIT_POLICY GOMP_SPINCOUNT OMP_THREAD_LIMIT KMP_BLOCKTIME KMP_LIBRARY
export OMP_NUM_THREADS=1
gcc -O2 -g -fopenmp "$sources/triad.c" -o triad &&
    gcc -D_GNU_SOURCE -shared -fPIC -I"$STAGE/include" "$sources/preloaded.c" -L"$STAGE/lib" -lpapi \
        -o tool.so || exit

# annotated EVENTS PATTERN: what callgrind_annotate shows of ./profile on the matching lines.
annotated() {
    callgrind_annotate --show="$1" --show-percs=no --threshold=100 profile | tr -d , | grep -e "$2"
}

# Every event, in a script that forks and execs programs with threads.
events=$(pmudirect events --pmu sim --csv | awk -F, '$1 == "sim" && $2 !~ /[a-z]/ { print $2 }' | paste -sd,)
OMP_NUM_THREADS=4 pmudirect stat --sim -e "$events" --profile profile --json -o report.json -- \
    sh -c './triad 40000; exec ./triad 60000'

add_up() {
    python3 - <<'END'
import json
report = json.load(open("report.json"))
totals = [event["value"] for event in report["events"]]
rows = [line.split() for line in open("profile")]
lines = [[int(word) for word in row[1:]] for before, row in zip(rows, rows[1:])
         if row and row[0].isdigit() and not before[0].startswith("calls=")]
functions = [[event["value"] for event in function["events"]] for function in report["functions"]]
assert len(totals) > 50 and len(lines) > len(functions) > 50
assert [sum(column) for column in zip(*lines)] == totals
assert [sum(column) for column in zip(*functions)] == totals
assert ["summary:"] + [str(total) for total in totals] in rows
print("equal, with", sum(function["file"] == "???" for function in report["functions"]), "nowhere")
END
}
expect "lines and functions sum to each event's total" '^equal, with 0 nowhere$' add_up

pmudirect stat --sim -g flops --profile profile -o report.txt -- ./triad 100000
expect "callgrind_annotate gives the triad 2N operations" '^ *200000  *[^ ]*triad.c:triad ' \
    annotated PAPI_FP_OPS :triad
expect "and puts them on its line" '^ *200000  *a\[i\] = ' annotated PAPI_FP_OPS 'a\[i\]'
expect "the report ranks the functions by cycles" '^ *[0-9.]*% .* 200,000 .* triad (triad.c)' \
    grep -A2 '^share .*PAPI_TOT_CYC  PAPI_FP_OPS .* intensity  function' report.txt

# A dozen times the L3.
triad_bytes() {
    pmudirect stat --sim -e MEMORY_READ_BYTES,MEMORY_WRITE_BYTES --profile profile -- \
        ./triad 4000000 && annotated MEMORY_READ_BYTES,MEMORY_WRITE_BYTES :triad | awk '{ print }
        ($1 / 96e6 - 1) ^ 2 < 4e-4 && ($2 / 32e6 - 1) ^ 2 < 4e-4 { print "within 2%" }'
}
expect "it reads 24N bytes and writes 8N" 'within 2%' triad_bytes

triad_in_json() {
    OMP_NUM_THREADS=4 pmudirect stat --sim -e PAPI_DP_OPS,perf::PAGE-FAULTS -g ipc --json --sort papi_dp_ops \
        --profile /dev/null -- sh -c './triad 4000; exec ./triad 6000' 2>&1 | python3 -c '
import json, sys
top = json.load(sys.stdin)["functions"][0]
print(top["name"], top["file"], *top["events"][0].values(), len(top["events"]), top["metrics"][0]["name"])'
}
expect "a function has its threads' and children's counts, its metrics, and no software event" \
    '^triad /.*/triad.c PAPI_DP_OPS 20000 3 ipc$' triad_in_json

totals() {
    pmudirect stat --sim --csv -e "$events" "$@" -- ./triad 400000 2>&1 | grep ^event
}
same_totals() {
    diff <(totals --profile profile) <(totals | tee plain) && grep -c . plain
}
expect "a profile changes no total" '^[5-9][0-9]$' same_totals

expect_status 2 "a profile needs --sim" 'needs --sim' pmudirect stat --profile profile true
expect_status 2 "and a simulated event" 'needs a simulated event' \
    pmudirect stat --sim -e perf::PAGE-FAULTS --profile profile true
expect_status 2 "and a file of its own" 'file of its own' \
    pmudirect stat --sim -o profile --profile ./profile true
expect_status 125 "a profile that cannot be written fails the run" 'cannot write /dev/full' \
    pmudirect stat --sim --profile /dev/full true

operations() {
    pmudirect stat --sim --csv -e PAPI_DP_OPS -- "$@" 2>&1 | cut -d, -f3 | grep -x '[0-9][0-9]*'
    return "${PIPESTATUS[0]}"
}

expect "a preloaded tool runs in the simulated programs alone, and is told so as TAU is" \
    '^env began, triad began, 2000 operations; PAPI Counts: Simulated by pmudirect$' \
    pmudirect run --sim -- sh -c 'LD_PRELOAD=$PWD/tool.so exec env ./triad 1000'

# libgomp spins for long only if it has no more threads than CPUs.
five_runs() {
    for _ in {1..5}; do
        OMP_NUM_THREADS=2 pmudirect stat --sim --csv -e PAPI_TOT_INS -- ./triad 20000 50 2>&1
    done | awk -F, '$1 == "event" { print $3 }' | sort -n | awk '{ print } NR == 1 { least = $1 }
        NR == 5 && $1 < 1.01 * least { print "within 1%" }'
}
expect "five runs of an OpenMP loop agree" 'within 1%' five_runs
expect "the report says why" '^Note: waiting was made passive in OpenMP, .*Open MPI' \
    pmudirect stat --sim true
GOMP_SPINCOUNT=9 OMPI_MCA_mpi_yield_when_idle=0 expect "the user's choice of waiting stays" '^,0,1$' \
    pmudirect run --sim sh -c 'echo "$OMP_WAIT_POLICY,$OMPI_MCA_mpi_yield_when_idle,$I_MPI_WAIT_MODE"'

for signal in KILL TERM; do
    expect_status $((128 + $(kill -l $signal))) "a command that SIG$signal ends is incomplete" \
        'Incomplete: the command was ended by signal' pmudirect stat --sim sh -c "kill -$signal \$\$"
done
expect_status 1 "so is a script that fails after a signal ended its child" 'Incomplete: a signal' \
    pmudirect stat --sim sh -c 'sh -c "kill \$\$"; exit 1'
expect "if it succeeds, that is a note" 'Note: a signal ended 1 of' \
    pmudirect stat --sim sh -c 'yes | head -n 1'

without_streams() {
    pmudirect stat --sim -e PAPI_DP_OPS -o report.txt -- \
        sh -c '[ ! -e /dev/fd/2 ] && ./triad 1000' <&- >&- 2>&- && cat report.txt
}
expect "closed streams stay closed, and the run counts" '^PAPI_DP_OPS *2,000 ' without_streams
expect "a script may close stderr" '^2000$' operations sh -c './triad 1000 2>&-'

mkdir relative
TMPDIR=relative expect "TMPDIR may be relative, and stays so" '^2000$' \
    operations sh -c 'cd / && [ $TMPDIR = relative ] && "$0" 1000' "$PWD/triad"
expect "nothing is left in it" removing rmdir -v relative
TMPDIR=/nonexistent expect "or it may not exist" '^2000$' operations ./triad 1000

with_no_room() (
    ulimit -f 0 && "$@"
)
no_room_to_write() {
    with_no_room "$@" 2>&1 | cat
    return "${PIPESTATUS[0]}"
}
expect "ulimit -f does not stop the counting" '^4000$' \
    no_room_to_write operations sh -c './triad 1000; ./triad 1000'
expect_status 153 "and still binds the program" 'File size limit' \
    no_room_to_write pmudirect stat --sim sh -c 'echo >large'
expect_status 125 "a report that it cuts short goes to stderr" 'File too large; the report follows' \
    no_room_to_write pmudirect stat --sim -o report.txt true
