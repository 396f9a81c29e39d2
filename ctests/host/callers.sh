#!/bin/bash
# The simulator's stacks: counts with callees, --only and --skip, marks, and waiting.
# shellcheck source=tap.bash
source "$(dirname "$0")/tap.bash"

[[ -d $STAGE/lib/pmudirect ]] || skip callers "this build has no simulator"
sources=$(realpath "$(dirname "$0")/../simulated")
cd "$scratch" || exit
unset "${!OMP_@}" "${!GOMP_@}" "${!KMP_@}"
gcc -O2 -g -pthread "$sources/call_trees.c" -o trees &&
    gcc -O2 -g -fopenmp "$sources/parts.c" -o parts || exit

# has PROGRAM TEST
has() {
    command -v "$1" >/dev/null || ! echo "ok - $2 # SKIP $1 is not installed"
}

# count EVENT ARGUMENT...: the total of `stat --sim ARGUMENT...`.
count() {
    pmudirect stat --sim --csv -o report.csv -e "$@" && awk -F, '$1 == "event" { print $3 }' report.csv
}

# operations COUNT NAME ARGUMENT...
operations() {
    expect "$2" "^$1\$" count PAPI_DP_OPS "${@:3}"
}

# inclusive EVENT FILE: each function's count with its callees, and its name.
inclusive() {
    callgrind_annotate --inclusive=yes --auto=no --show="$1" --show-percs=no --threshold=100 "$2" |
        tr -d , | sed -En 's/^ *([0-9]+) +[^ :]*:([^ (]+).*/\1 \2/p'
}

# with_callees NAME FUNCTION=COUNT...
with_callees() {
    local pair wanted=() found=()

    for pair in "${@:2}"; do
        wanted+=("${pair#*=}")
        found+=("$(awk -v name="${pair%=*}" '$2 == name { print $1; exit }' functions)")
    done
    expect "$1" "^${wanted[*]}\$" echo "${found[*]}"
}

pmudirect stat --sim -e PAPI_DP_OPS -g cache --profile profile --json -o report.json ./trees
inclusive PAPI_DP_OPS profile >functions
with_callees "a function with two callers" first_caller=1011 second_caller=2021 shared=3002
with_callees "tail calls, and a cycle of them" tail_caller=3100 even=30002 odd=30001
with_callees "recursion counts once" recursive=20000 ping=22005 pong=22000
with_callees longjmp jumped_to=4440 jumped_over=440 jumper=400
with_callees "handlers that return or jump, on either stack" signals=12210 interrupted=12200 handler=2000
with_callees threads threads=600 in_thread=600120
with_callees fork forker=7770 in_child=7000
with_callees "a coroutine, and main after all that" switcher=1760 main=104928

callers_of() {
    # From the sources' folder, which it cuts off some names.
    env -C "$sources" callgrind_annotate --tree=caller --auto=no --threshold=100 "$PWD/profile" |
        grep -B1 "\*  .*:$1 "
}
expect "a call from within recursion has its true caller" '< .*:even (1x)' callers_of last_turn

paths_to_leaf() {
    python3 - <<'END'
import json
tree = json.load(open("report.json"))["tree"]
def path(call):
    return [] if call["name"] == "main" else path(tree[call["parent"]]) + [call["name"]]
print(*sorted("/".join(path(call)) + "=" + str(call["events"][0]["value"]) for call in tree
              if call["name"] == "shared" or call["name"] == "leaf" and
              tree[call["parent"]]["name"] in ("shared", "recursive") and call["events"][0]["value"] > 1))
END
}
expect "the tree gives each caller its own subtree, and folds recursion" \
    '^first_caller/shared/leaf=1000 first_caller/shared=1001 recursive/leaf=14000 second_caller/shared=2001$' \
    paths_to_leaf

roofline_names() {
    pmudirect stat --sim -g flops --profile /dev/null --json -o flops.json -- ./trees &&
        cp flops.json copy.json &&
        pmudirect report --peak-flops 1 --peak-bandwidth 1 --html - flops.json copy.json |
        sed -n 's/.*<title>\([^ ]*\) .* operations per byte<.*/\1/p' | grep -xE 'leaf|main' | xargs
}
expect "a merge's roofline has each function once, by its own work" '^leaf$' roofline_names

# Each of 150 functions calls each of 150 others, and those call five: 112,500 paths.
python3 - >paths.c <<'END'
def function(name, body):
    print("__attribute__((noipa)) void %s(void) { %s; sum++; }" % (name, "; ".join(body)))
print("volatile double product = 1; volatile long sum;")
for i in range(5):
    function("leaf%d" % i, ["product *= 1.5"])
function("rare", ["for (int i = 0; i < 100; i++) leaf0()"])
function("common", ["leaf%d()" % i for i in range(5)])
for i in range(150):
    function("inner%d" % i, ["common()"])
function("fan", ["inner%d()" % i for i in range(150)])
for i in range(150):
    function("outer%d" % i, ["fan()"])
print("int main(void) { rare(); %s }" % "".join("outer%d(); " % i for i in range(150)))
END
gcc -O1 paths.c -o paths
pmudirect stat --sim -e PAPI_DP_OPS --profile profile -o paths.txt ./paths
inclusive PAPI_DP_OPS profile >functions
expect "a process with too many paths of calls says so" '^Note: there were too many paths of calls' cat paths.txt
with_callees "and its functions stay exact" main=112600 outer149=750 inner149=750 common=112500 leaf0=22600
expect "as does the chief caller, though the tree has only another" ' 22,600  leaf0 (paths)  common, 99.6%$' cat paths.txt

operations 3100 "--only counts a function and its tail call" --only tail_caller ./trees
operations 440 "and ends at a longjmp" --only jumped_over ./trees
operations 12200 "and includes handlers" --only interrupted ./trees
operations 2000 "or is one" --only handler ./trees
operations 600720 "and includes the threads that it starts" --only threads ./trees
operations 7770 "and its children" --only forker ./trees
operations 25135 "patterns repeat, and take wildcards" --only '*_caller' --only 'p?ng' --skip shared ./trees
expect "the report names them" "^Note: only a part was counted: --only main --skip 'le\*'" \
    pmudirect stat --sim --only main --skip 'le*' ./parts 1
expect_status 125 "a pattern that never matched is an error" '--skip check matched no function' \
    pmudirect stat --sim --only solve --skip check ./parts solve
expect_status 125 "and so are patterns that leave nothing" 'left nothing to count' \
    pmudirect stat --sim --only solve --skip main ./parts solve
operations 3001 "one process's match is enough" --only solve sh -c './parts 5; ./parts solve'
expect_status 2 "a pattern needs --sim" '--only needs --sim' pmudirect stat --only main true

# gate_between OLD NEW: each is the options and the command of a run.
gate_between() {
    # shellcheck disable=SC2086
    pmudirect stat --sim -e PAPI_DP_OPS --json -o old.json $1 &&
        pmudirect stat --sim -e PAPI_DP_OPS --json -o new.json $2 &&
        pmudirect diff --fail-above 1% old.json new.json
}
expect_status 2 "a part does not pass a gate for the whole" 'the whole run in OLD, --skip check in NEW' \
    gate_between './parts check' '--skip check ./parts check 5'
expect_status 2 "nor a marked one" 'the whole run in OLD, what the program marks in NEW' \
    gate_between './parts 5' './parts 50 zero 5'
expect_status 2 "nor a fast-forwarded one for one that was not" 'cannot judge: the two count different parts' \
    gate_between '--only leaf ./parts 5' '--only leaf --fast-forward ./parts 5'
expect "the order of patterns does not matter" '^No event rose' \
    gate_between '--only leaf --skip check ./parts 5 check' '--skip check --only leaf --only leaf ./parts 5 check'
expect "waiting is added where only one run has it in its totals" "OLD counts waiting" \
    gate_between '-e PAPI_BR_INS --with-waiting ./parts 5000000 check' '-e PAPI_BR_INS ./parts 5000000 check'

gcc -O2 -fopenmp -shared -fPIC -Dmain=run "$sources/parts.c" -o libmpi_solver.so
gcc -x c - -o caller -L. -lmpi_solver -Wl,-rpath,"$PWD" <<<'int run(int, char **); int main(int n, char **v) { return run(n, v); }'
operations 3001 "a user's library is not taken for MPI by its name" ./caller solve

if has g++ "C++"; then
    g++ -O2 -g "$sources/exceptions.cc" -o exceptions
    pmudirect stat --sim -e PAPI_DP_OPS --profile profile -o /dev/null ./exceptions
    inclusive PAPI_DP_OPS profile >functions
    with_callees "C++ exceptions" thrower=2000 unwound=6000 catcher=14000 main=14009
    operations 6000 "--only takes a C++ name without its parameters" --only unwound ./exceptions
    g++ -O2 "$sources/overloads.cc" -o overloads
    operations 111 "and takes in templates and tagged overloads" --only space::solve ./overloads
    operations 10 "or one instance" --only 'space::solve<int>' ./overloads
    operations 11000 "or operators" --only 'space::box::operator()' --only 'space::operator<<' ./overloads
fi
if has gfortran Fortran; then
    gfortran "$sources/module.f90" -o module
    operations 1000 "--only takes module::procedure" --only physics::step ./module
    operations 10 "and --skip its symbol" --skip __physics_MOD_step ./module
    gfortran -g "$sources/external.f90" -o external
    operations 7 "an external procedure goes by the name in the table" --only advance ./external
fi

# teams RUNTIME PROGRAM
teams() {
    operations 6002 "$1: a team is inside what started its region" \
        --only solve "$2" check solve check solve 5
    operations 69 "$1: for --skip too" --skip solve "$2" solve check solve check 5
    OMP_MAX_ACTIVE_LEVELS=2 operations 15005 "$1: and for nested teams" --only solve "$2" nest solve nest check
    operations 3001 "$1: and for a toggle" "$2" check toggle solve toggle check
    OMP_WAIT_POLICY=active GOMP_SPINCOUNT=100000 KMP_BLOCKTIME=1 \
        expect "$1: spinning is no work of the program's" '^same$' spins_apart "$2"
}

spins_apart() {
    local steps=(solve check solve check) spinning passive all

    spinning=$(count PAPI_TOT_INS --only solve "$1" "${steps[@]}") &&
        all=$(count PAPI_TOT_INS --only solve --with-waiting "$1" "${steps[@]}") &&
        passive=$(OMP_WAIT_POLICY=passive GOMP_SPINCOUNT=0 KMP_BLOCKTIME=0 \
            count PAPI_TOT_INS --only solve "$1" "${steps[@]}") || return
    echo "$spinning, $passive when passive, $all with waiting"
    ((spinning == passive && all > spinning + 5000)) && echo same
}
teams libgomp ./parts
operations 3001 "a toggle reaches the team with --with-waiting too" --with-waiting ./parts check toggle solve toggle check
if clang -O2 -fopenmp -Dnoipa=noinline "$sources/parts.c" -o parts-llvm 2>/dev/null; then
    teams libomp ./parts-llvm
else
    echo "ok - libomp # SKIP it needs clang and LLVM's OpenMP"
fi
operations 3033 "a stripped program's regions are its own work" \
    sh -c 'strip -o stripped parts && ./stripped solve check'

operations 20 "marks: ZERO_STATS" ./parts 1 fork zero 20
operations 4020 "it spares what was dumped" ./parts 1 zero 20 dump 300 zero 4000
operations 4020 "TOGGLE_COLLECT" ./parts 1 toggle 20 toggle 300 toggle 4000 toggle 50000
operations 4020 "START_ and STOP_INSTRUMENTATION" ./parts 1 start 20 stop 300 start 4000 stop 50000
operations 301 "a first STOP keeps what came before" ./parts 1 stop 20 start 300
operations 300 "both kinds together" ./parts 1 start 20 toggle 300 toggle 4000 stop 50000
operations 20 "Cachegrind's" ./parts 1 cg_start 20 cg_stop 300
expect "the report tells of marks" '^Note: only a part was counted: what the program marks' \
    pmudirect stat --sim ./parts start

# Whatever is left out, functions and threads add up to the totals, and callees only add.
adds_up() {
    pmudirect stat --sim -g flops,branch,tlb --per-thread --profile profile --json -o report.json "$@" &&
        python3 - <<'END'
import json
report = json.load(open("report.json"))
def values(part):
    return [event["value"] for event in part["events"]]
def total(parts):
    return [sum(column) for column in zip(*map(values, parts))]
assert total(report["functions"]) == total(report["threads"]) == values(report)
with_callees = {(each["name"], each["file"]): each for each in report["inclusive"]}
assert all(all(map(int.__le__, values(function), values(with_callees[function["name"], function["file"]])))
           for function in report["functions"])
print("equal")
END
}
expect "a profile holds just what was counted" '^equal$' \
    adds_up --skip check ./parts solve zero solve check stop 5 start sweep

expect "what is left out warms the caches" '^[0-9]$' count PAPI_L1_DCM --only resweep ./parts sweep resweep
expect "unless it is fast-forwarded" '^25[6-9]$' \
    count PAPI_L1_DCM --only resweep --fast-forward ./parts sweep resweep
operations 6002 "which loses nothing of the part, however often it resumes" \
    --only solve --fast-forward ./parts 9000000 solve 9000000 solve 5
operations 4020 "nor of a marked one" --fast-forward ./parts 1 start 20 stop 9000000 start 4000
expect_status 125 "and fails if no mark comes" 'waited for a mark' \
    pmudirect stat --sim --fast-forward ./parts 1

read_by_papi() {
    pmudirect stat --sim -o /dev/null "$@" -- "$STAGE/bin/papi_command_line" PAPI_DP_OPS | grep '^PAPI_DP_OPS'
}
same_for_papi() {
    diff <(read_by_papi | tee plain) <(read_by_papi --skip main --fast-forward) && cat plain
}
expect "PAPI's counts are not changed" '[1-9][0-9][0-9]' same_for_papi

# mpi_job NAME
mpi_job() {
    UCX_TLS=self,posix LD_LIBRARY_PATH=$STAGE/lib mpirun.mpich -launcher fork -hosts 127.0.0.1 -n 2 \
        "$BUILDDIR/utils/pmudirect/pmudirect" stat --sim -e PAPI_TOT_INS --json -o "$1.%r.json" ./ranks
}
even_ranks() {
    mpi_job one && mpi_job other && python3 - <<'END'
import glob, json
own = [json.load(open(name))["events"][0]["value"] for name in glob.glob("o*.[01].json")]
print(own, "within 0.1%" if len(own) == 4 and max(own) < 1.001 * min(own) else "apart")
END
}
if has mpicc.mpich MPI; then
    mpicc.mpich -O2 "$sources/ranks.c" -o ranks
    expect "even ranks have the same work in every run, however long they wait" 'within 0.1%' even_ranks
    mpicc.mpich -O2 -g "$sources/reduction.c" -o reduction && strip -o stripped reduction
    export UCX_TLS=self,posix
    operations 3000 "the program's reduction is its own work, though MPI calls it" ./reduction
    operations 3000 "with no symbols too" ./stripped
    pmudirect stat --sim -e PAPI_DP_OPS --profile profile -o report.txt ./reduction 2>/dev/null
    expect "its caller is the function that called MPI" ' 3,000  add .* combine, 66.7%$' cat report.txt
fi
