"""metrics.py LISTS METRIC_ROWS PMUDIRECT: compares our metrics with those in Linux's JSON.

Both formulas are evaluated on invented counts. A count follows from the event's code, and not from
its name, so a wrong code shows too. Each difference needs a reason in REASONS, and each reason a
difference.
"""
import collections
import functools
import glob
import json
import math
import random
import re
import subprocess
import sys

lists, metric_rows, pmudirect = sys.argv[1:]

SECONDS, LINE, REFERENCE_KHZ = 1.7, 64, 2100000

Chip = collections.namedtuple("Chip", "name folder model revision slots", defaults=(0, 0, None))
CHIPS = [
    Chip("intel_arch", "x86/skylakex", 0x55),
    Chip("icelake_server", "x86/icelakex"),
    Chip("sapphire_rapids", "x86/sapphirerapids"),
    Chip("emerald_rapids", "x86/emeraldrapids"),
    Chip("sierra_forest", "x86/sierraforest"),
    Chip("alder_lake_p_cores", "x86/alderlake"),
    Chip("alder_lake", "x86/alderlake"),
    Chip("meteor_lake", "x86/meteorlake"),
    Chip("zen2", "x86/amdzen2", 0x31),
    Chip("zen3", "x86/amdzen3", 0x01),
    Chip("zen4", "x86/amdzen4"),
    Chip("zen5", "x86/amdzen5"),
    Chip("neoverse_n1", "arm64/arm/neoverse-n1"),
    Chip("neoverse_n2", "arm64/arm/neoverse-n2-v2", revision=2, slots=5),
    Chip("neoverse_n2", "arm64/arm/neoverse-n2-v2", revision=3, slots=5),
    Chip("neoverse_v1", "arm64/arm/neoverse-v1", slots=8),
    Chip("neoverse_v2", "arm64/arm/neoverse-n2-v2", slots=8),
    Chip("ampere_one", "arm64/ampere/ampereone", slots=4),
]
# Linux has a metric for each kind of core. Ours are for all kinds, except for these.
HYBRIDS = {"alder_lake", "meteor_lake"}
TOPDOWN = ["frontend_bound", "bad_speculation", "backend_bound", "retiring"]

# Each of ours in terms of Linux's metrics, before their ScaleUnit. Every one that the chip has is
# compared.
TWINS = {
    "ipc": ["ipc", "tma_info_thread_ipc", "tma_info_core_ipc"],
    "clock": ["1000 * cpu_operating_frequency"],
    "l1d_miss_ratio": ["100 * l1d_cache_miss_ratio"],
    "l1d_misses": ["l1d_cache_mpki", "l1d_cache_miss_mpki", "1000 * l1d_mpi",
                   "1000 * l2_cache_accesses_from_l1_dc_misses_pti",
                   "1000 * l2_cache_accesses_from_l1_dc_misses / instructions"],
    "l1i_misses": ["l1i_cache_mpki", "l1i_cache_miss_mpki",
                   "1000 * l1_i_code_read_misses_with_prefetches_per_instr",
                   "1000 * l2_cache_accesses_from_l1_ic_misses_pti",
                   "1000 * l2_cache_accesses_from_l1_ic_misses / instructions"],
    "l2_misses": ["l2_cache_mpki", "1000 * l2_mpi"],
    "l2_demand_misses": [
        "1000 * (l2_cache_misses_from_l1_ic_miss_pti + l2_cache_misses_from_l1_dc_miss_pti)",
        "1000 * (all_l2_cache_misses - l2_cache_misses_from_l2_hwpf) / instructions"],
    "l3_misses": ["ll_cache_read_mpki", "tma_info_memory_l3mpki"],
    "branches": ["1000 / tma_info_inst_mix_ipbranch", "1000 / tma_info_br_inst_mix_ipbranch"],
    "mispredicted_ratio": ["100 * branch_misprediction_ratio", "100 * branch_misprediction_rate",
                           "100 * branch_miss_pred_rate"],
    "mispredicted": ["branch_mpki", "1000 / tma_info_bad_spec_ipmispredict",
                     "1000 / tma_info_br_inst_mix_ipmispredict"],
    "dtlb_misses": ["l2_tlb_mpki", "1000 * (dtlb_2nd_level_load_mpi + dtlb_2nd_level_store_mpi)",
                    "1000 * l1_dtlb_misses_pti", "1000 * l1_dtlb_misses / instructions"],
    "itlb_misses": ["l1i_tlb_mpki", "1000 * itlb_2nd_level_mpi", "1000 * l1_itlb_misses_pti",
                    "1000 * l1_itlb_misses / instructions"],
    "mflops": ["1000 * tma_info_system_gflops", "1000 * gflops"],
    "flops_per_cycle": ["tma_info_core_flopc"],
    "memory_read_bytes": ["1e6 * duration_time * memory_bandwidth_read",
                          "1e6 * duration_time * umc_mem_read_bandwidth"],
    "memory_write_bytes": ["1e6 * duration_time * memory_bandwidth_write",
                           "1e6 * duration_time * umc_mem_write_bandwidth"],
    "memory_bytes": ["1e9 * duration_time * tma_info_system_dram_bw_use", "64 * nps1_die_to_dram"],
    "memory_bandwidth": ["memory_bandwidth_total", "umc_mem_bandwidth"],
    "l3_miss_bandwidth": ["1000 * tma_info_memory_l3_cache_fill_bw"],
    "l2_miss_bandwidth": ["1000 * tma_info_memory_l2_cache_fill_bw"],
    "l2_miss_bytes": ["64 * all_l2_cache_misses", "64 * all_l2_cache_misses_pti * instructions"],
    "l3_accesses": ["l3_cache_accesses", "l3_accesses"],
    "l3_miss_ratio": ["100 * l3_misses / l3_cache_accesses", "100 * l3_misses / l3_accesses"],
    "frontend_stalled": ["frontend_stalled_cycles"],
    "backend_stalled": ["backend_stalled_cycles"],
    "smt_contention": ["100 * smt_contention"],
    **{name: [f"100 * tma_{name}", f"PERCENT * {name}"] for name in TOPDOWN},
}

# Our metrics, the chips, and why Linux's give another value.
SERVERS = "icelake_server sapphire_rapids emerald_rapids"
REASONS = [
    ("l3_misses", f"intel_arch alder_lake_p_cores {SERVERS}",
     "Linux's has only completed loads, and PAPI_L3_TCM stores and L2's prefetches too"),
    ("l2_misses", SERVERS,
     "Linux's counts the lines that enter L2, and PAPI_L2_TCM the requests that leave it"),
    ("l2_misses", "sierra_forest", "Linux's counts the requests that reach L3, and ours L2's misses"),
    ("l2_miss_bandwidth", f"alder_lake_p_cores {SERVERS}",
     "Linux's counts the lines that enter L2, and PAPI_L2_TCM the requests that leave it"),
    ("mispredicted", f"sierra_forest alder_lake_p_cores {SERVERS}",
     "Linux's has every kind of branch, and PAPI_BR_MSP is of conditional ones"),
    ("mflops flops_per_cycle", "sapphire_rapids emerald_rapids",
     "Linux's adds half precision, which PAPI_FP_OPS leaves out"),
    ("itlb_misses", "zen2 zen3", "Linux sets bits of the unit mask that libpfm4 leaves undefined"),
    ("l2_miss_bytes", "zen2", "Linux sets bits of the unit mask that libpfm4 leaves undefined"),
    ("l1d_misses l1i_misses", "ampere_one",
     "Linux's counts the misses with a long latency, and ours every refill"),
    ("mispredicted_ratio", "ampere_one", "Linux's is speculative, and ours of completed branches"),
]

# The events of Intel's fixed counters, and the registers of its top-down method.
SAME_AS = {
    "inst_retired.any": "inst_retired.any_p",
    "cpu_clk_unhalted.thread": "cpu_clk_unhalted.thread_p",
    "cpu_clk_unhalted.core": "cpu_clk_unhalted.core_p",
    "cpu_clk_unhalted.distributed": "cpu_clk_unhalted.thread_p",  # with SMT off
    "topdown.slots": "topdown.slots_p",
    "instructions": "ex_ret_instr",
    "topdown_fe_bound": "idq_uops_not_delivered.core",
    "topdown_be_bound": "topdown.backend_bound_slots",
    "topdown_retiring": "uops_retired.slots",
    "topdown_bad_spec": "topdown.slots - topdown_fe_bound - topdown_be_bound - topdown_retiring",
}
UNITS = {"imc": "uncore_imc", "l3pmc": "amd_l3", "dfpmc": "amd_df", "umcpmc": "amd_umc"}
INTEL_SLOTS = 0x1a4
NAME = r"(?<![\w.])#?[A-Za-z_][\w.:]*"


class Absent(Exception):
    pass


def count(pmu, code, mask=0, rest=0):
    """The bits of a unit mask add up. There are far more slots than events that use them."""
    bits = [1 << n for n in range(16) if mask >> n & 1] or [0]
    total = sum(random.Random(f"{pmu} {code} {bit} {rest}").uniform(1e6, 2e6) for bit in bits)
    return 100 * total if (pmu, code | mask << 8) == ("cpu", INTEL_SLOTS) else total


def evaluate(formula, value_of):
    with_values = re.sub(r"\{[^}]*\}|" + NAME, lambda name: name[0] if name[0] in (
        "if", "else", "min", "max", "d_ratio") else f"({value_of(name[0].strip('{}'))!r})", formula)
    return eval(with_values, {"d_ratio": lambda a, b: a / b})


def rows_in(pattern):
    for path in sorted(glob.glob(pattern)):
        with open(path) as file:
            rows = json.load(file)
        yield from rows if isinstance(rows, list) else []


class Linux:
    def __init__(self, chip):
        self.chip, self.events, self.metrics = chip, {}, {}
        standard = {(row.get("EventName") or row["MetricName"]).lower(): row
                    for row in rows_in(f"{lists}/{chip.folder.split('/')[0]}/*.json")}
        for row in rows_in(f"{lists}/{chip.folder}/*.json"):
            row = {**standard.get(row.get("ArchStdEvent", "").lower(), {}), **row}
            if row.get("Unit") == "cpu_atom":
                continue
            if "MetricExpr" in row:
                self.metrics[row["MetricName"].lower()] = row["MetricExpr"]
            elif "EventName" in row:
                self.events[row["EventName"].lower()] = row

    def event(self, name):
        if name in SAME_AS:
            return evaluate(SAME_AS[name], self.event)
        if name not in self.events:
            raise Absent(name)
        row = self.events[name]
        unit = row.get("Unit", "cpu").lower().replace("cpu_core", "cpu")
        code, mask, threshold, edge, both = (int(row.get(key, "0").split(",")[0], 0) for key in (
            "EventCode", "UMask", "CounterMask", "EdgeDetect", "RdWrMask"))
        return count(UNITS.get(unit, unit), code, (both or 3) if unit == "umcpmc" else mask,
                     threshold << 24 | edge << 18)

    def value(self, name):
        is_arm = self.chip.folder.startswith("arm64")
        constants = {"duration_time": SECONDS, "#SMT_on": 0, "#core_wide": 1, "#slots": self.chip.slots,
                     "#SYSTEM_TSC_FREQ": 1000 * REFERENCE_KHZ, "PERCENT": 1 if is_arm else 100}
        if name in constants:
            return constants[name]
        if name.lower() not in self.metrics:
            return self.event(name.lower())
        formula = re.sub(r"cpu_core@([^@]*)@", r"\1", self.metrics[name.lower()]).replace("\\-", "_")
        has_erratum = self.chip.name == "neoverse_n2" and self.chip.revision < 3
        formula = re.sub(r"strcmp_cpuid_str.*?\^ 1", str(int(not has_erratum)), formula)
        formula = re.sub(r"cpu@([^@\\]*)\\,umask\\=(\w+)@",
                         lambda match: repr(count("cpu", int(self.events[match[1].lower()]["EventCode"], 0),
                                                  int(match[2], 0))), formula)
        return evaluate(formula, self.value)


def output_of(*words):
    return subprocess.run(words, capture_output=True, text=True).stdout


@functools.lru_cache(maxsize=None)
def encoded(chip, name):
    """The value of a preset or of a native event, by the codes that pmudirect gives it."""
    text = output_of(pmudirect, "encode", "--pmu", chip.name, name)
    counts = {}
    for event, config in re.findall(r"^(\S+) .* config=(\w+)", text, re.M):
        config = int(config, 0)
        is_arm = chip.folder.startswith("arm64")
        counts.setdefault(event, count("cpu", config) if is_arm else count(
            "cpu", config & 0xff | config >> 24 & 0xf00, config >> 8 & 0xff, config & 0xffff0000))
    if not counts:
        raise Absent(name)
    formula = re.search(rf"^{re.escape(name)} = (.*)", text, re.M)
    return evaluate(formula[1], counts.get) if formula else next(iter(counts.values()))


def our_value(chip, linux, name):
    if name == "duration_time":
        return SECONDS
    if name.startswith("uncore_imc/cas_count_"):  # the kernel's alias, in MiB
        return linux.event("unc_m_cas_count." + ("rd" if "read" in name else "wr")) * 64 / 2**20
    if "/" in name:
        pmu, terms, _ = name.split("/")
        if pmu not in UNITS.values():  # Linux has no metric of HBM or of Grace's memory
            raise Absent(name)
        terms = {key: int(value, 0) for key, value in (term.split("=") for term in terms.split(","))}
        return count(pmu, terms["event"], terms.get("umask") or terms["rdwrmask"])
    if chip.name == "intel_arch" and ":" in name:  # libpfm4's, which knows only the host's
        return linux.event(name.lower().replace(":", "."))
    return encoded(chip, name)


def our_metrics(chip, linux):
    values = {}
    for line in output_of(metric_rows, chip.name, str(chip.model), str(chip.revision)).splitlines():
        name, formula = line.split(" ", 1)
        formula = re.sub("#[123]", str(LINE), formula).replace("#4", str(REFERENCE_KHZ))
        if name not in values and name in (TOPDOWN if chip.name in HYBRIDS else TWINS):
            try:
                values[name] = evaluate(formula, functools.partial(our_value, chip, linux))
            except Absent:
                pass
    return values


def report(has_passed, title):
    print("ok -" if has_passed else "not ok -", title)


used, compared = set(), set()
for chip in CHIPS:
    linux, agreeing, unexplained = Linux(chip), [], 0
    for name, ours in our_metrics(chip, linux).items():
        for twin in TWINS[name]:
            if not all(word in {*linux.metrics, *linux.events} for word in re.findall(NAME, twin)
                       if word not in ("duration_time", "instructions", "PERCENT")):
                continue
            theirs = evaluate(twin, linux.value)
            compared.add(name)
            if math.isclose(ours, theirs, rel_tol=1e-9):
                agreeing.append(name)
                continue
            reason = next((text for names, chips, text in REASONS
                           if name in names.split() and chip.name in chips.split()), None)
            print(f"# {chip.name}: {name} is {ours:.6g}, and {twin} is {theirs:.6g}: {reason or 'WHY?'}")
            used.add((name, chip.name))
            unexplained += reason is None
    title = chip.name + (f" r0p{chip.revision}" if chip.revision else "")
    report(agreeing and not unexplained,
           f"{title}: {len(agreeing)} metrics are Linux's, and any other has a reason")

stale = [(name, chip) for names, chips, _ in REASONS for name in names.split()
         for chip in chips.split() if (name, chip) not in used]
report(not stale, f"each reason is of a difference{f', but not {stale}' if stale else ''}")
missing = sorted(set(TWINS) - compared)
report(not missing, f"each pair of metrics was compared{f', but not {missing}' if missing else ''}")
