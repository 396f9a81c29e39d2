#!/bin/bash
# From stat to report: each value keeps its meaning, at any size, and so do those of earlier releases.
# shellcheck source=tap.bash
source "$(dirname "$0")/tap.bash"

samples=$(realpath "$(dirname "$0")/../reports")
command=$BUILDDIR/utils/pmudirect/pmudirect
export LD_LIBRARY_PATH=$STAGE/lib
unset OMPI_COMM_WORLD_RANK PMIX_RANK PMI_RANK PALS_RANKID SLURM_PROCID PMI_SIZE SLURM_NTASKS
cd "$scratch" || exit

# holds EXPRESSION FILE...: prints it. `r` is the files' report, `e` its events by name, and `files`
# are the files themselves.
holds() {
    "$command" report --json "${@:2}" >merged 2>/dev/null
    python3 -c 'import json, sys
r, *files = (json.load(open(name, encoding="utf-8")) for name in ["merged"] + sys.argv[2:])
values = lambda part, key="events": {row["name"]: row["value"] for row in part[key]}
e = {row["name"]: row for row in r["events"]}
print(*eval("(" + sys.argv[1] + ",)"))' "$@"
}

for sample in "$samples"/{c4d0dce,600e27a}-*.json; do
    expect "${sample##*/} opens with its values" '^True True$' holds 'values(r) == values(files[0]),
        all(any(abs(now["value"] - old["value"]) <= 1e-6 * abs(old["value"])
                for now in r["metrics"] if now["unit"] == old["unit"] and now["name"].startswith(old["name"]))
            for old in files[0]["metrics"] if old["value"] is not None)' "$sample"
done

# broken NAME PATTERN LIST
broken() {
    printf '{"schema": 1, "simulated": false, "events": [],\n"functions": [\n%b' "$3" >broken.json
    expect_status 1 "a list with $1 is refused" "$2" "$command" report broken.json
}
broken "a fault in an element" 'broken.json:4: this is not JSON' '{"name": "a"},\n{"name" "]}"}]}'
broken "no comma" 'broken.json:3: .*a , is due' '{"name": "a"} {"name": "b"}]}'
broken "a comma too many" 'broken.json:3: this is not JSON' '{"name": "a"},]}'
broken "no end" 'ends too soon' '{"name": "a\\"}]}'
broken "a fault after it" 'broken.json:5: this is not JSON' '{"name": "a"}\n],\n"notices" []}'

python3 - >twins.json <<'END'
import json
def counts(hits, tries):
    return {"events": [{"name": "RATE", "merge": "formula", "formula": "100 * HITS / TRIES",
                        "value": 100 * hits // tries}],
            "terms": [{"name": "HITS", "value": hits}, {"name": "TRIES", "value": tries}]}
functions = [{"name": "tiny", **counts(1, 1)}, {"name": "twin", **counts(100, 200)},
             {"name": "twin", **counts(100, 800)}]
print(json.dumps({"schema": 1, "simulated": False, **counts(201, 1001), "functions": functions}))
END
expect "functions of one name have one ratio, which does not rank them" '^twin 20 20$' holds \
    'r["functions"][0]["name"], *(r["functions"][0]["events"][0][key] for key in ("value", "max"))' twins.json

mkdir sums
tee sums/{1..100}.json <merged >/dev/null
with_few_files() (
    ulimit -n 50 && "$@"
)
expect "saved reports are merged with few files open" 'HITS *20,301' \
    with_few_files "$command" report sums <(cat merged)

python3 - <<'END'
import json
def counts(seconds, scale=100):
    return {"events": [{"name": "RATE", "merge": "formula", "formula": f"{scale} * HITS / TRIES",
                        "value": scale // 4}],
            "terms": [{"name": "HITS", "value": 100 * seconds, "unit": "hits"},
                      {"name": "TRIES", "value": 400 * seconds}]}
for rank, (step, count) in enumerate([(2, 2), (3, 3)]):
    lists = {"functions": [{"name": "f", "events": [{"name": "RATE", "value": 25}],
                            "terms": [{"name": "HITS", "value": 1}, {"name": "TRIES", "value": 4}]}],
             "intervals": [{"time": step * (n + 1), **counts(step)} for n in range(count)]}
    run = {"schema": 1, "simulated": False, "rank": rank, "repeats": 2**30}
    json.dump({**lists, **run, **counts(step * count)}, open(f"uneven.{rank}", "w"))
json.dump({**run, **counts(1, 1000)}, open("rescaled", "w"))
idle = {**run, **counts(0)}
idle["events"][0]["value"] = None
json.dump(idle, open("idle", "w"))
json.dump({**run, **counts(1), "rank": 2**24}, open("far", "w"))
END
expect "an event is described by the whole run, though a function comes first" '^25 hits$' \
    holds 'e["RATE"]["value"], e["HITS"]["unit"]' uneven.?
expect "a ratio is not shared out among the intervals of uneven ranks" '^25 25 25 25$' \
    holds '*(values(interval)["RATE"] for interval in r["intervals"])' uneven.?
expect "a ratio with two formulas is named" 'RATE is computed as 100 .* have 1000 ' \
    "$command" report uneven.0 rescaled
expect "a ratio that divides by zero on one rank is still whole" '^25 None$' \
    holds 'e["RATE"]["value"], r["incomplete"]' uneven.0 idle
expect_status 2 "but if it does on all, diff cannot judge it" 'NEW has no count of RATE' \
    "$command" diff --fail-above 1% uneven.0 idle
expect "a number about the run may be large" '^1073741824$' holds 'r["repeats"]' uneven.?
expect_status 1 "but not a rank" 'far: its job has 16777216 ranks or more' "$command" report far

[[ -d $STAGE/lib/pmudirect ]] || skip "reports of simulated runs" "the simulator is not built"

cat >events.csv <<'END'
CPU,sim
EVENT,PAPI_RATIO,DERIVED_INFIX,100*N0/(4*N1),PAPI_BR_INS,PAPI_BR_INS
EVENT,PER_BRANCH,DERIVED_INFIX,1000*N0/N1,PAPI_TOT_INS,PAPI_BR_INS
EVENT,NOTED,NOT_DERIVED,PAPI_BR_INS,NOTE,"by us; the last reading"
EVENT,RECYCLED_PAGES,NOT_DERIVED,PAPI_TLB_DM
END
programs=(true "ls -l /" "sh -c true" "sort events.csv")
for rank in 0 1 2 3; do
    # shellcheck disable=SC2086 # A program comes with its arguments.
    PAPI_USER_EVENTS_FILE=events.csv PMI_RANK=$rank PMI_SIZE=4 "$command" stat --sim --json -o job.%r \
        -e PAPI_RATIO,PER_BRANCH,NOTED,RECYCLED_PAGES,instructions ${programs[rank]} >/dev/null
done
expect "a user's ratio is not summed" '^25 25 25$' \
    holds '*(e["PAPI_RATIO"][key] for key in ("value", "min", "max"))' job.?
expect "but comes from the sums of its terms" '^True$' holds \
    'e["PER_BRANCH"]["value"] == 1000 * e["instructions"]["value"] // e["NOTED"]["value"]' job.?
cp merged once
expect "and again in a report of reports" '^25$' holds 'e["PAPI_RATIO"]["value"]' once ./once
expect "a note does not decide how an event merges" '^True$' \
    holds 'e["NOTED"]["value"] == sum(values(file)["NOTED"] for file in files)' job.?
expect "nor a name its unit" '^events instructions$' \
    holds 'e["RECYCLED_PAGES"]["unit"], e["instructions"]["unit"]' job.0

python3 - >functions.s <<'END'
names = [f"function_{n}" for n in range(40000)]
for name in names:
    print(f".type {name}, %function\n{name}: ret\n.size {name}, . - {name}")
print(".data\n.globl functions\nfunctions: .dc.a", ",".join(names), ", 0")
print('.section .note.GNU-stack, "", %progbits')
END
echo 'extern void (*functions[])(void);
int main(void) { for (int i = 0; functions[i]; i++) functions[i](); }' >many.c
step "a program of 40,000 functions builds" gcc many.c functions.s -o many

# in_200_mb COMMAND...: its largest process takes no more. A sanitizer needs more.
in_200_mb() {
    python3 -c 'import os, resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 // 10**6
print("within" if megabytes < 200 or "TEST_OVERHEAD" in os.environ else "over", "200 MB:", megabytes)' "$@"
}
expect "its profile of three groups is written in 200 MB" '^within' in_200_mb \
    "$command" stat --sim -g flops,cache,branch --profile /dev/null --json -o many.json ./many
expect "and read so" '^within' in_200_mb "$command" report many.json
expect "from a pipe too" 'have 40[0-9][0-9][0-9] more functions' "$command" report <(cat many.json)
