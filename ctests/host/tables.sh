#!/bin/bash
# The functions' table, the flame graph and diff's gate, on invented profiles whose answers are known.
# shellcheck source=tap.bash disable=SC2016
source "$(dirname "$0")/tap.bash"

cd "$scratch" || exit
python3 - <<'END'
import json
NAMES = "PAPI_FP_OPS", "PAPI_TOT_CYC", "PAPI_TOT_INS", "BYTES"
def counts(*values):
    return {"events": [{"name": name, "value": value} for name, value in zip(NAMES, values)]}
def write(path, rank=0, slow=1, more=1, polls=1, formula="PAPI_TOT_CYC / PAPI_TOT_INS", **facts):
    own = {"main": (0, 995, 1000, 0), "__solver_MOD_step._omp_fn.0": (8000, 3000 * slow, 2000 * more, 1000),
           "memset": (0, 6000, 1000, 9000), "tiny|<b>": (5000, 5, 4, 1)}
    total = lambda *names: [sum(own[name][i] for name in names) for i in range(4)]
    main, step, memset, tiny = own
    part = lambda name, values, **more: {"name": name, "file": "a.f90", **counts(*values), **more}
    most, rest = (0, 4500, 750, 6750), (0, 1500, 250, 2250)
    under_step = [a + b for a, b in zip(own[step], most)]
    json.dump({"schema": 1, "simulated": True, "rank": rank, **counts(*total(*own)),
        "metrics": [{"name": "cpi", "formula": formula}, {"name": "intensity", "formula": "PAPI_FP_OPS / BYTES"}],
        "functions": [part(name, values) for name, values in own.items()],
        "inclusive": [part(main, total(*own)), part(step, under_step), part(memset, own[memset])],
        "tree": [part(main, total(*own), parent=None), part(step, under_step, parent=0),
                 part(memset, most, parent=1), part(memset, rest, parent=0), part(tiny, own[tiny], parent=0)],
        "callers": [part(caller, values, callee=callee, callee_file="a.f90") for caller, callee, values in
                    ((main, step, under_step), (step, memset, most), (main, memset, rest))],
        "waiting": [{"name": "MPI and OpenMP", **counts(0, 10000 * polls, 4004 * polls, 0)}], **facts}, open(path, "w"))
write("old.json")
write("slow.json", slow=7.5, more=2)
write("polling.json", polls=3)
write("other-formula.json", formula="2 * PAPI_TOT_CYC / PAPI_TOT_INS")
write("rank1.json", rank=1, slow=3, polls=3)
write("even1.json", rank=1, polls=3)
write("part1.json", rank=1, part="--skip memset")
write("released1.json", rank=1, more=3.002, version="0.1.0", waiting=[])
write("one-of-2.json", ranks=2)
write("other-of-2.json", rank=1, ranks=2)
END

functions() {
    pmudirect report "$@" | sed -n '/^share/,/^$/s/.*  \([^ ]*\( \[OpenMP 0]\)\?\) (a.f90).*/\1/p' | paste -sd,
}
expect "functions go by cycles, with Fortran's names, and none under 0.1%" \
    '^memset,solver::step \[OpenMP 0],main$' functions old.json
expect "--sort takes an event" '^solver::step \[OpenMP 0],tiny|<b>$' functions --sort papi_fp_ops old.json
expect "or a metric" '^tiny|<b>,solver::step \[OpenMP 0],memset,main$' functions --sort intensity old.json
expect_status 2 "but no other name" "not 'ipc'; it has: PAPI_FP_OPS .* intensity$" pmudirect report --sort ipc old.json
expect "a function has its shares and its intensity" '^30.0%  *75.0%  *3,000  *8,000 .* 8.000  solver::step .* main$' \
    pmudirect report old.json
expect "and its chief caller" 'memset (a.f90)  *solver::step \[OpenMP 0], 75.0%$' pmudirect report old.json
expect "the imbalance names its event" 'imbalance of PAPI_TOT_CYC  max at' pmudirect report old.json rank1.json
expect "and is that event's" ' 50.0%  rank 1  solver::step' pmudirect report old.json rank1.json
pmudirect report --json old.json rank1.json >saved.json
expect "a saved report keeps the callers" '^46.2%  *80.8% .* solver::step' pmudirect report saved.json

expect "and merges them" 'memset (a.f90)  *solver::step \[OpenMP 0], 75.0%$' pmudirect report saved.json
expect_status 1 "a rank that counts another part is left out" \
    'left out part1.json: it counts --skip memset, and old.json counts the whole run' pmudirect report old.json part1.json
expect_status 1 "and one that takes waiting for work" 'left out released1.json: only one of' \
    pmudirect report old.json released1.json
expect "unless all do" '^PAPI_TOT_INS  *16,01[56] ' pmudirect report --with-waiting old.json released1.json

expect "waiting is no part of the imbalance" '^PAPI_TOT_INS  *8,008  .* 0.0%$' pmudirect report old.json even1.json
expect "but stands apart" '^PAPI_TOT_INS  *16,016  *66.7%  *4,004  *12,012  rank 1$' pmudirect report old.json even1.json
expect "unless that is asked for" '^PAPI_TOT_INS  *24,024 .* 33.3%  rank 1$' \
    pmudirect report --with-waiting old.json even1.json

# The boxes of the first graph, from the bottom up: left edge and width in percent, row, and title.
boxes() {
    pmudirect report --peak-flops 1 --peak-bandwidth 1 --html - "$@" | python3 -c 'import sys, xml.etree.ElementTree as x
graphs = x.parse(sys.stdin).findall(".//svg[@class=\"flame\"]")
number = lambda box, key: float(box.get(key))
print(len(graphs), *("%.0f+%.0f@%d %s;" % (number(box, "x") / 11.5, number(box, "width") / 11.5, number(box, "y") // 18,
                     box[0].text.split()[0]) for box in graphs[0]))'
}
expect "the flame graph stands each function on its caller" \
    '^4 0+100@3 all:; 0+100@2 main; 0+75@1 solver::step; 0+45@0 memset; 75+15@1 memset;$' boxes old.json
expect "and follows --sort" ' 0+62@0 solver::step; 62+38@0 tiny|<b>;$' boxes --sort PAPI_FP_OPS old.json

# gate STATUS NAME PATTERN ARGUMENT...
gate() {
    expect_status "$1" "$2" "$3" pmudirect diff "${@:4}"
}
gate 2 "two bare limits are refused" 'two limits name no event' \
    -e PAPI_TOT_CYC --fail-above 2% -e PAPI_TOT_INS --fail-above 300% old.json slow.json
gate 1 "each name has its own limit" '^1 of 2 counts rose by more than the limit' \
    --fail-above PAPI_TOT_CYC=2% --fail-above PAPI_TOT_INS=300% old.json slow.json
gate 0 "which outranks the bare one" '^No count rose' \
    --fail-above 60% --fail-above 'papi_tot_cyc = 195%' old.json slow.json
gate 2 "and is given once" 'has two limits' --fail-above cpi=1 --fail-above cpi=2 old.json slow.json
gate 1 "a metric is judged by name" '^cpi .* rose by more than 50%' --fail-above cpi=50% old.json slow.json
gate 1 "in any case of letters" '^cpi .* rose by more than 50%' --fail-above CPI=50% old.json slow.json
gate 1 "or by -e" '^1 of 1 counts rose' -e cpi --fail-above 50% old.json slow.json
gate 0 "and not otherwise" '^PAPI_TOT_INS did not rise' --fail-above PAPI_TOT_INS=50% old.json slow.json
gate 2 "nor with two formulas" 'cannot judge: cpi has two' --fail-above cpi=500% old.json other-formula.json
gate 2 "a mistyped name does not pass" 'PAPI_TOT_CY is not counted in both' --fail-above PAPI_TOT_CY=2% old.json slow.json
gate 0 "waiting is shown, and not judged" '^PAPI_TOT_INS  *4,004  *12,012  *+200.00%$' --fail-above 0% old.json polling.json
gate 1 "unless that is asked for" 'counts rose' --with-waiting --fail-above 1% old.json polling.json
gate 1 "a baseline of release 0.1.0 includes waiting, so a rise cannot hide in the difference" \
    '^PAPI_TOT_INS  *8,00[78]  *10,008 ' --fail-above PAPI_TOT_INS=1% released1.json slow.json
gate 0 "and that is said" "NEW counts waiting .* added to OLD's totals" --fail-above PAPI_TOT_INS=1% old.json released1.json
pmudirect report --with-waiting --json old.json >absorbed.json
gate 0 "a saved report knows that it includes waiting" 'OLD counts waiting' --fail-above 0% absorbed.json old.json
pmudirect report --json ./*-of-2.json >job.json
gate 2 "one rank does not pass for its job" 'the job differs: 2 ranks in OLD, one rank of 2 in NEW' \
    --fail-above 1% job.json one-of-2.json
gate 0 "but for another rank" '^No event rose' --fail-above 1% other-of-2.json one-of-2.json

markdown() {
    pmudirect diff --markdown "$@" | sed -n '1p; /^| *event/,+3p; /^| function/p' | paste -sd ' '
    return "${PIPESTATUS[0]}"
}
expect_status 1 "Markdown leads with the verdict, and has a table for each part" \
    '^### 1 of 1 counts rose .* | event | old | new | change |  *| |---|--:|--:|--:|---| .* | +195.00% | \*\*rose by more than 2%\*\* | .*| function solver::step \\\[OpenMP' \
    markdown --fail-above PAPI_TOT_CYC=2% old.json slow.json
expect_status 2 "or with a name that is missing" '^### Cannot judge: cpu is not' markdown --fail-above cpu=2% old.json slow.json
expect "and has the warnings" '^- warning: the formula of cpi differs: PAPI\\_TOT' pmudirect diff --markdown old.json other-formula.json
