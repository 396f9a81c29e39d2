#!/bin/bash
# pmudirect report and diff: on samples whose sums are known, on a real MPI job, and on bad files.
# shellcheck source=tap.bash disable=SC2016
source "$(dirname "$0")/tap.bash"

source_root=$(realpath "$(dirname "$0")/../..")
export LD_LIBRARY_PATH=$STAGE/lib
unset OMPI_COMM_WORLD_RANK PMIX_RANK PMI_RANK PALS_RANKID SLURM_PROCID PMI_SIZE SLURM_NTASKS
cd "$scratch" || exit
cp "$source_root"/ctests/reports/*.json .
released=c4d0dce-stat.json roofs=(--peak-flops 100 --peak-bandwidth 10)

# Each file is a sample after a statement of Python, in which `r` is the report, and `e` its events.
python3 - <<'END'
import json, os
def variant(name, change="", sample="stat.json"):
    r = json.load(open(sample))
    e = r.get("events")
    exec(change)
    os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
    json.dump(r, open(name, "w"))
variant("second.json", """r.update(rank=1, elapsed_seconds=4); e[0]["value"] *= 3
r["intervals"][0]["time"] = 0.5; r["intervals"][1]["time"] = 4; r["functions"][0]["name"] = "axpy" """)
variant("alone.json", "r.update(rank=None, ranks=None)")
variant("wide.json", """r.update(rank=None, ranks=None, metrics=[], functions=[], intervals=[], threads=[],
    events=[dict(name=name, value=1000) for name in ("gr\\u00f6\\u00dfe", "\\u547d\\u4ee4", "plain")])""")
variant("remarks.json", 'r["notices"] = [f"remark {n}" for n in range(50)]', "alone.json")
variant("simulated.json", 'r.update(rank=1, route="sim", simulated=True)')
variant("direct.json", 'r.update(rank=1, route="direct", host="other")')
variant("of-eight.json", "r.update(rank=3, ranks=8)")
variant("cut-short.json", 'r.update(rank=1, incomplete="a thread was lost")')
variant("uncounted.json", 'r["rank"] = 1; e[1]["value"] = None')
variant("flawed.json", 'r["rank"] = 1; r["intervals"][1]["events"][0]["value"] = "1,5"')
variant("future.json", 'r["schema"] = 2')
variant("overflowing.json", 'e[0]["value"] = 2 ** 64')
variant("crashed.json", 'r["exit_status"] = 139; e[0]["value"] = 5')
variant("exactly-2.json", 'e[0]["value"] = 8160000000')
variant("over-2.json", 'e[0]["value"] += 160000001; r["functions"][0].update(file="/b/a.c", events=[e[0]])')
variant("noisy.json", 'r["repeats"] = 5; e[0].update(value=8400000000, stddev=3e8)')
variant("steady.json", 'r["repeats"] = 5; e[0].update(value=8400000000, stddev=1e8)')
variant("other-unit.json", 'r["metrics"][0]["unit"] = "per word"')
for level in 2, 3:
    variant(f"old-l{level}.json", f'r["metrics"][0]["unit"] = "operations per byte that L{level} missed"', "alone.json")
variant("old-zen.json", """e[1].update(name="PAPI_L2_DCM", note="Leaves out the lines that L2's own prefetcher fetches")
r.update(functions=[], intervals=[], threads=[])
r["metrics"][0].update(unit="operations per byte that L2 missed", formula="PAPI_FP_OPS / (64 * PAPI_L2_DCM)")""",
        "alone.json")
variant("old-hybrid.json", """e[1].update(name="PAPI_L1_DCM", note="Only loads that missed: E cores cannot count")
r.update(functions=[], intervals=[], threads=[])
r["metrics"][0].update(name="intensity_l1", formula="PAPI_FP_OPS / (64 * PAPI_L1_DCM)")""", "alone.json")
for name, cpu in ("zen-regions", "AMD EPYC"), ("simulated-on-zen", "AMD EPYC (Simulated by pmudirect)"):
    variant(f"{name}.json", f"""r["cpu_info"] = "{cpu}"
for event in "PAPI_L2_TCM", "PAPI_TOT_INS":
    r["event_definitions"][event] = r["event_definitions"]["PAPI_FP_OPS"]
    for thread in r["threads"].values():
        for region in thread["regions"].values():
            region[event] = region["PAPI_FP_OPS"]""", "regions.json")
variant("old-estimate.json", """r["metrics"][0].update(name="memory_bytes", formula="64 * PAPI_L3_TCM",
    unit="bytes, estimated from L3's misses, without write-backs")""", "alone.json")
variant("long-lines.json", """e[6]["value"] = 2362 * 256
r["metrics"] = [dict(r["metrics"][-1], value=1)]""", "c4d0dce-stat.json")
variant("slower.json", 'r["threads"]["0"]["regions"]["1"].update(PAPI_FP_OPS="4000", cycles="9000")',
        "regions.json")
variant("circular.json", 'r["threads"]["0"]["regions"]["1"]["parent_region_id"] = "1"; '
        'r["threads"]["0"]["regions"]["2"]["name"] = "inner"', "regions.json")
json.dump(dict(reversed(json.load(open("regions.json")).items())), open("reversed.json", "w"))
json.dump(json.load(open("regions.json")), open("sorted.json", "w"), sort_keys=True, indent=1)
for rank in 0, 2:
    variant(f"gap/rank_{rank:06}.json", "", "regions.json")
for rank in 0, 1:
    variant(f"energy/{rank}.json", f'r["rank"] = {rank}; e[2].update(name="joules", value=1.25, scope="host")')
variant("energy/elsewhere", 'r.update(rank=1, host="other"); e[2].update(name="joules", value=2.5, scope="host")')
for rank, heat in enumerate([40, 60]):
    variant(f"heat/{rank}.json", f"""r.update(rank={rank}, host="n{rank}")
r["intervals"][0]["time"] = {1 - rank / 2}
for row in e[0], *(i["events"][0] for i in r["intervals"]):
    row.update(name="heat", value={heat}, scope="host", note="by coretemp; the last reading")""")
for rank, n in enumerate([10, 20, 30]):
    variant(f"shapes/{rank}.json", f"""r.update(rank={rank}, ranks=3, metrics=[], functions=[], intervals=[], threads=[],
    events=[dict(name=k, value=v) for k, v in {{"up": {n}, "flat<i>": {n} + 5000, "down": 40 - {n},
        "twin<i>": {n} * 100 + 2000, "zero": 0, "idle": 9 * ({rank} > 0)}}.items()])""")
os.mkdir("many")
for rank in range(10000):
    open(f"many/{rank}.json", "w").write(json.dumps(dict(
        schema=1, simulated=False, rank=rank, ranks=10000, events=[dict(name="A", value=rank)])))
END

# merged EXPRESSION ARGUMENT...: prints it, with the report as `r`, and its events and metrics by
# name in `e` and `m`. The status is the command's.
merged() {
    local status=0

    pmudirect report --json "${@:2}" >merged.out 2>merged.err || status=$?
    python3 -c "import json; r = json.load(open('merged.out', encoding='utf-8'))
named = lambda rows: {row['name']: row for row in rows}
spread = lambda row: [row[key] for key in ('value', 'min', 'max', 'mean', 'imbalance', 'max_at')]
e, m = named(r['events']), {row['name']: row['value'] for row in r['metrics']}
print($1)" && return $status
}

# page EXPRESSION ARGUMENT...: the same for the page, which is `p`, and must be well formed.
page() {
    pmudirect report --html page.html "${@:2}" >/dev/null &&
        python3 -c "import xml.etree.ElementTree as x; p = x.parse('page.html').getroot()
rows = [[cell.text for cell in row] for row in p.iter('tr')]
bars = lambda: [(g[0].text, float(g[-1].get('height'))) for g in p.find('.//figure').iter('g')]
texts = lambda path: [''.join(n.itertext()) for n in p.findall(path)]
print($1)"
}

expect "ranks are summed" '^32000000000 8000000000 24000000000 16000000000.0 0.5 rank 1$' \
    merged '*spread(e["PAPI_FP_OPS"])' stat.json second.json
expect "exactly, beyond a double's digits" '^18014398509481986$' \
    merged 'e["=OWN<i>"]["value"]' stat.json second.json
expect "metrics come from the sums, and rates from the longest time" '^1 8000000000.0$' \
    merged '*m.values()' stat.json second.json
expect "one file is merged over its threads" '^8000000000 2000000000 6000000000 .* thread 11 main' \
    merged '*spread(e["PAPI_FP_OPS"])' alone.json
expect "and so are several, on request" '^32000000000 2000000000 6000000000 4000000000.0 0.5 rank 0, thread' \
    merged '*spread(e["PAPI_FP_OPS"])' --per-thread stat.json second.json
expect "a rank that lacks a function counts 0 there" '^6400000000 0 6400000000 3200000000.0 1 rank 0' \
    merged '*spread(named(r["functions"])["dot<i>"]["events"][0])' stat.json second.json
expect "intervals are merged by time" '^1 3000000000 2 9000000000 4 4000000000$' merged \
    '*[x for i in r["intervals"] for x in (i["time"], i["events"][0]["value"])]' stat.json second.json
expect "the CSV begins with stat's columns" \
    "^kind,name,value,unit,counted,route,note,command,stddev,min,max,mean,imbalance," \
    pmudirect report --csv stat.json second.json
expect "and holds no formula for a spreadsheet" "^event,'=OWN<i>,18014398509481986,.*,0.000000,,,$" \
    pmudirect report --csv stat.json second.json
merge_again() {
    pmudirect report --json stat.json second.json | pmudirect report /dev/stdin
}
expect "its own JSON is a report too, also from a pipe" '^PAPI_FP_OPS  *32,000,000,000 ' merge_again

expect "the last release's JSON gives its own metrics again" '^9 True$' merged \
    'len(m), all(abs(a - x["value"]) < 1e-6 for a, x in zip(m.values(), json.load(open("'$released'"))["metrics"]))' \
    $released
expect "and two of them the same ratios" '^259744 0.20349351$' \
    merged 'e["PAPI_TOT_INS"]["value"], m["ipc"]' $released $released
expect "whatever the size of a line" '^1$' merged 'm["intensity_l3"]' long-lines.json

expect "high-level threads are summed, and inner regions only once" \
    '^12800 3200 9600 6400 0.5 thread 0 2 2e-06$' \
    merged '*spread(e["PAPI_FP_OPS"]), m["intensity_l3"], r["elapsed_seconds"]' regions.json
expect "so is a region within itself" '^2 3200 0 3200 1600 1 thread 0$' \
    merged 'r["regions"][1]["calls"], *spread(r["regions"][1]["events"][0])' regions.json
for order in reversed sorted; do
    expect "its keys may be $order" '^12800 3200 9600 6400 ' merged '*spread(e["PAPI_FP_OPS"])' $order.json
done
expect "readings are not summed" '^60 40 80 60 None' merged '*spread(e["coretemp:::t<i>"])' regions.json
expect "the size of a line is named as a guess" 'taken as 64 bytes' pmudirect report regions.json
expect "or given" '^0.5 \[\]$' merged 'm["intensity_l3"], r["notices"]' --line-bytes 256 regions.json

# incomplete NAME PATTERN ARGUMENT...
incomplete() {
    expect_status 1 "$1 is named" "^Incomplete: .*$2" pmudirect report "${@:3}"
}
incomplete "a missing rank" 'ranks 0-2, 4-7 are missing, of 8$' of-eight.json
incomplete "a gap in high-level files" 'rank 1 is missing, of at least 3$' gap
incomplete "their last rank, with --ranks," 'ranks 1, 3 are missing, of 4$' --ranks 4 gap
incomplete "a rank given twice" 'exactly-2.json: rank 0 is in an earlier' stat.json exactly-2.json
incomplete "another job's file" 'of-eight.json: its job has 8 ranks, not 2' stat.json of-eight.json
incomplete "a simulated file" 'simulated.json: its counts are simulated' stat.json simulated.json
incomplete "a high-level file" 'regions.json: it counts only regions' stat.json regions.json
incomplete "an incomplete run" 'cut-short.json is incomplete: a thread' stat.json cut-short.json
mkdir again && cp stat.json second.json again && pmudirect report --json again >all.json && mv all.json again
incomplete "an earlier report among the ranks" "again/all.json: it is the output of 'report'" again
expect_status 1 "and is left out" '^PAPI_FP_OPS  *32,000,000,000 ' pmudirect report again
expect "reports alone are summed" '^PAPI_FP_OPS  *64,000,000,000 ' pmudirect report again/all.json again/all.json
mkdir early && pmudirect report --json stat.json >early/all.json 2>/dev/null
cp stat.json second.json early
expect_status 1 "so is one that was saved while a rank was missing" '^PAPI_FP_OPS  *32,000,000,000 ' pmudirect report early

# Prints the different columns in which the counts of those events end.
ends_of_counts() {
    pmudirect report wide.json | python3 -c 'import re, sys, unicodedata
width = lambda text: sum(1 + (unicodedata.east_asian_width(c) == "W") for c in text)
rows = (re.match(r"(größe|命令|plain) +[0-9,]+", line) for line in sys.stdin.buffer.read().decode().splitlines())
ends = [width(row[0]) for row in rows if row]
print(len(ends), "rows in", len(set(ends)), "column")'
}
LC_ALL=C expect "names that are not ASCII keep the columns in line" '^3 rows in 1 column$' ends_of_counts
head -c 300 second.json >truncated.json
incomplete "a truncated file" 'truncated.json:1: this is not JSON' stat.json truncated.json
expect_status 1 "a flaw late in a file leaves none of it in the sums" '^8000000000 .*flawed.json.* 1,5' \
    merged 'e["PAPI_FP_OPS"]["value"], r["incomplete"]' stat.json flawed.json
expect_status 1 "no metric mixes the counts of different ranks" '^None PAPI_L3_TCM .* only 1 of 2' \
    merged 'm["intensity"], r["incomplete"]' stat.json uncounted.json
expect "two routes are named" '^Note: .* route: perf in stat.json, direct in direct.json' \
    pmudirect report stat.json direct.json
mkdir runs && cp alone.json runs/a.json && cp alone.json runs/b.json
expect "a file that comes again by another name is named, and its copy is not" \
    "^\['runs/a.json is given more than once, and summed each time'\]$" \
    merged '[n for n in r["notices"] if "than once" in n]' ./runs runs/a.json
expect "the JSON keeps every notice, once" '^50$' \
    merged 'sum("remark" in n.split() for n in r["notices"])' remarks.json remarks.json
expect "the text says how many it leaves out" '^Note: and 30 more$' pmudirect report remarks.json
mkdir remarks && cp remarks.json remarks/a.json && cp remarks.json remarks/b.json
expect "and so does diff" 'note on remarks: and 3[0-9] more$' pmudirect diff remarks remarks
expect "ranks on one host share its energy" '^1.25 joules counts other programs too' \
    merged 'e["joules"]["value"], r["notices"][-1]' energy
expect "and two hosts' is summed" '^joules  *3.750  *100.0%  *1.250  *1.875  *2.500 ' \
    pmudirect report energy/0.json energy/elsewhere
expect "but not their temperatures" '^50 40 60 50 50$' merged \
    '*spread(e["heat"])[:3], *[i["events"][0]["value"] for i in r["intervals"]]' heat
expect "which the page does not divide by time" '^True$' page \
    '"heat as read" in "".join(p.itertext())' "${roofs[@]}" heat

refuses() {
    expect_status 1 "it refuses $1" "$2" pmudirect report "$3"
}
head -c 65M /dev/zero | tr '\0' ' ' >large.json
python3 -c 'print([{}] * 500000)' >objects.json
python3 -c 'print([0] * 4000002)' >values.json
refuses "a large file" 'over 64 MiB' large.json
refuses "an endless pipe" 'over 64 MiB' <(yes ' ')
refuses "a flood of objects" 'over 500000 objects' objects.json
refuses "a flood of values" 'over 4000000 values' values.json
refuses "a later schema" 'its schema is 2' future.json
refuses "a count that json-c would cut" '"value" is too large' overflowing.json
refuses "regions in a circle" 'lies within it' circular.json
refuses "another command's JSON" 'no report of stat' <(pmudirect doctor --json)
expect_status 2 "--html overwrites no report" 'would overwrite' pmudirect report --html ./*.json

# A sanitizer needs more.
with_little_memory() (
    [[ -n ${TEST_OVERHEAD:-} ]] || ulimit -d 16384
    pmudirect report --html many.html many
)
expect "10,000 ranks are merged in 16 MiB" '^A  *49,995,000  *0  *5,000  *9,999  *100.0%  rank 9999$' \
    with_little_memory
expect "and share their bars" 'rank 9984 to rank 9999: from 9984 to 9999' cat many.html

expect "users' text stays text in the page, which fetches nothing" '^True set()$' page \
    '"<i>\"&\\x1b[31m" in rows[0][1], {k for n in p.iter() for k in [n.tag, *n.attrib]} & {"i", "script", "src", "href"}' \
    "${roofs[@]}" stat.json second.json
expect "it leads with the roofline, and ends with the full tables" \
    '^Roofline,Imbalance between ranks,Functions,Over time,All counts$' \
    page '",".join(texts(".//h2"))' "${roofs[@]}" stat.json second.json
expect "events of one shape share a chart, and even ones have none" \
    '^up down idle Same shape: twin<i> (25.0%) Even, within 2%: flat<i>, zero$' \
    page '*texts(".//figcaption/b"), *texts(".//figure/p"), texts("body/p")[-2]' shapes
expect "a function has its shares of the whole, and its imbalance" \
    '^dot<i> .* 20.0% .* 100.0% PAPI_FP_OPS, most at rank 0$' \
    page '*next(row for row in rows if row[0].startswith("dot"))' "${roofs[@]}" stat.json second.json
expect "and so has a region" '^solve 5e-07 25.0% .* 100.0% .*, most at thread 0$' \
    page '*next(row for row in rows if row[0] == "solve")' "${roofs[@]}" regions.json
expect "it has a line over the intervals" '^M52.0 [0-9.]*H[0-9.]*L[0-9. ]*H[0-9.]*L[0-9. ]*H[0-9.]*$' \
    page 'p.find(".//path[@class=\"line\"]").get("d")' "${roofs[@]}" stat.json second.json
expect "and a roofline of the job and its functions" \
    '^1 the whole 32,000,000,000 1 memory 8.000 80.0% 2 axpy .* 100 compute None None$' \
    page '*[c for row in rows if len(row) == 7 and row[0] in "12" for c in row]' "${roofs[@]}" \
    stat.json second.json
expect "or of its regions" '^3 solve 3,200 50 compute 6.400 6.4%$' \
    page '*next(row for row in rows if row[1] == "solve")' "${roofs[@]}" regions.json
expect "simulated runs have no rate there, and the roofs can be measured" '^3 0 True$' page \
    'len(p.findall(".//g[@class=\"untimed\"]")), len(p.findall(".//g[@class=\"timed\"]")),
     "roofs were measured" in "".join(p.itertext())' long-lines.json ./long-lines.json
slope='*[t for t in texts(".//text") if "GB/s" in t], [row[4] for row in rows if row[1] == "the whole"]'
expect "memory's roof is for the bytes to and from it" '^10 GB/s to and from memory ..memory..$' \
    page "$slope" "${roofs[@]}" alone.json
expect "a stored intensity of L3's misses gets the roof of reads" '^10 GB/s from memory ..memory..$' \
    page "$slope" "${roofs[@]}" old-l3.json
expect "and one of L2's misses L3's roof" '^50 GB/s into L2 ..L3..$' \
    page "$slope" "${roofs[@]}" --peak-l3-bandwidth 50 old-l2.json
expect "which is measured if it is not given" 'roof of bandwidth was measured\|no roofline, because' \
    pmudirect report --html - "${roofs[@]}" old-l2.json
expect "each has its name of today" '^0.5 0.5$' merged 'm["intensity_l2"], m["intensity_l3"]' old-l2.json old-l3.json
expect "so has an estimate of the memory's bytes" '^l3_miss_bytes ' merged '*m' old-estimate.json
expect "one without Zen's prefetches keeps its value, and says what it lacks" '^intensity_l2_demand 0.5$' \
    merged '*[word for pair in m.items() if "intensity" in pair[0] for word in pair]' old-zen.json
expect "but gets no roof" 'no roofline' pmudirect report --html - "${roofs[@]}" old-zen.json
expect "nor does a hybrid's pass for that of all L1's misses" '^0.5 False$' \
    merged 'm["intensity_l1_loads"], "intensity_l1" in m' old-hybrid.json
expect "PAPI's regions on a Zen get those names too" '^intensity_l2_demand l2_demand_misses$' \
    merged '*sorted(name for name in m if "l2" in name)' zen-regions.json
expect "but not on a simulator that runs on one" '^intensity_l2 l2_misses$' \
    merged '*sorted(name for name in m if "l2" in name)' simulated-on-zen.json

gate() {
    pmudirect diff --fail-above 2% "$@"
}
expect "diff reads the last release's JSON" '^ipc  *0.203  *0.203  *0%' gate $released $released
expect "it shows a change" '^PAPI_FP_OPS  *8,000,000,000  *8,400,000,000  *+5.00%$' \
    pmudirect diff stat.json steady.json
expect "and both units of a metric that has two" '^intensity .* in OLD, per word in NEW$' \
    pmudirect diff stat.json other-unit.json
expect "exactly the limit passes" '^No event rose' gate stat.json exactly-2.json
expect_status 1 "one more does not" '^PAPI_FP_OPS .* rose by more than 2%' gate stat.json over-2.json
expect "a fall passes" ' -4.76%$' gate steady.json stat.json
expect "so does a rise within the noise" 'within the noise' gate stat.json noisy.json
expect_status 1 "but not one beyond it" '^1 of 3 counts rose' gate stat.json steady.json
expect "-e narrows the gate" '^No event rose' gate -e papi_l3_tcm stat.json steady.json
expect_status 1 "and takes spaces around commas" '^1 of 2 counts rose' \
    gate -e 'PAPI_FP_OPS , PAPI_L3_TCM' stat.json steady.json
expect "a function is found in another checkout" '6,400,000,000  *8,160,000,001  *+27.50%' \
    pmudirect diff stat.json over-2.json
expect_status 1 "a region is judged, and its time is not" '^1 of 9 counts rose' gate regions.json slower.json
expect "it warns of another route" 'route differs: perf in OLD, direct' gate stat.json direct.json
expect "and machine" 'machine differs: node<i> in OLD, other' gate stat.json direct.json
expect_status 2 "a crash does not pass" 'cannot judge' gate stat.json crashed.json
expect_status 2 "nor does a job that lacks a rank" 'cannot judge' gate gap gap
expect_status 2 "nor an event that was never counted" 'no count of PAPI_L3_TCM' \
    gate stat.json uncounted.json
expect_status 2 "nor a broken file" 'not JSON' gate stat.json truncated.json
expect_status 2 "a rise over a crash is no rise" 'cannot judge' gate crashed.json stat.json
gate_on_full_disk() {
    gate "$@" >/dev/full
}
expect_status 2 "nor is a full disk one" 'No space left' gate_on_full_disk stat.json stat.json
expect_status 2 "a limit is a percentage" "not '2,5%'" pmudirect diff --fail-above 2,5% a b

if pmudirect stat --sim --json -o old.json -e PAPI_TOT_INS seq 1000 &>/dev/null; then
    simulate() {
        pmudirect stat --sim --json -o new.json -e PAPI_TOT_INS "$@" >/dev/null
    }
    simulate seq 1000
    expect "on the simulator, the same work passes a gate of 0%" '^No event rose' \
        pmudirect diff --fail-above 0% old.json new.json
    simulate --l2 1M,8,64 seq 9000
    expect_status 1 "more work fails, and another geometry is named" 'geometry differs.*l2 1M' \
        gate old.json new.json
    PAPI_EVENTS=PAPI_TOT_INS pmudirect run --sim "$BUILDDIR/ctests/simulated/region" 2>/dev/null
    expect "a simulated high-level run is known as one" '^True loop 30$' merged \
        'r["simulated"], r["regions"][0]["name"], e["PAPI_TOT_INS"]["value"] // 100000' papi_hl_output
    rm -r papi_hl_output
else
    echo "ok - the gate on the simulator # SKIP it does not run here"
fi

if [[ -n ${OTHER_GLIBC:-} ]]; then
    echo "ok - an MPI job # SKIP MPICH is built for the system's glibc"
    exit
elif ! command -v mpicc.mpich >/dev/null || ! pmudirect stat -e page-faults true 2>/dev/null; then
    echo "ok - an MPI job # SKIP it needs MPICH, and leave to count page faults"
    exit
fi
mpicc.mpich -I"$source_root" -I"$STAGE/include" "$source_root/ctests/reports/uneven.c" \
    "$BUILDDIR"/ctests/lib{support,harness}.a -L"$STAGE/lib" -lpapi -o uneven
# Shared memory is all that ranks on one machine need.
PAPI_EVENTS=perf::PAGE-FAULTS UCX_TLS=self,posix mpirun.mpich -launcher fork -hosts 127.0.0.1 -n 4 \
    "$BUILDDIR/utils/pmudirect/pmudirect" stat --json -o job.%r.json -e page-faults ./uneven ||
    echo "not ok - mpirun ends well"

expect "an MPI job's regions show its imbalance" \
    '^perf::PAGE-FAULTS  *40,0[0-9][0-9]  *4,0[0-9][0-9]  *10,0[0-9][0-9]  *16,0[0-9][0-9]  *\(59\|60\)\..%  rank 3$' \
    pmudirect report papi_hl_output
expect "and so do its whole ranks" '^4 rank 3 12$' merged \
    'r["ranks"], e["page-faults"]["max_at"], round((e["page-faults"]["max"] - e["page-faults"]["min"]) / 1000)' \
    job.?.json
expect "its page has a bar for each rank, in proportion" '^rank 0 1 rank 1 2 rank 2 3 rank 3 4$' page \
    '*[x for title, height in bars() for x in (title[:6], round(height / bars()[0][1]))]' papi_hl_output
incomplete "its lost last rank" 'rank 3 is missing, of 4$' job.[012].json
