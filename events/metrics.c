/* The metrics that any chip may have, and the simulator's. Each vendor's own are in
 * metrics_intel.c, metrics_zen.c and metrics_arm.c. */
#include "events/metrics.h"

/* Zen's presets for L2 leave out its prefetcher, which fetches most of a stream. */
#define ZEN "AuthenticAMD"
/* Arm's lists say the same of these cores, and of some that count as pmuv3. */
#define NO_L2_PREFETCHES ZEN " cortex_a76 neoverse_v1 pmuv3"
/* Their PAPI_L1_DCM has only the loads that missed, and no prefetches. */
#define INTEL_E_CORES                                                                              \
    "alder_lake meteor_lake lunar_lake arrow_lake panther_lake sierra_forest clearwater_forest"

const struct pmud_metric pmud_common_metrics[] = {
    {"ipc", "ipc", "PAPI_TOT_INS / PAPI_TOT_CYC", .unit = "instructions per cycle"},

    /* Both count only while the thread runs, and in the same modes. */
    {"clock", "clock", "#4 * PAPI_TOT_CYC / (1000 * PAPI_REF_CYC)", "MHz",
     .chips = "GenuineIntel AuthenticAMD", .is_only_asked = true},
    {"clock", "clock", "#4 * PAPI_TOT_CYC / (1000 * CNT_CYCLES)", "MHz",
     .chips = "neoverse_n2 neoverse_n3 neoverse_v1 neoverse_v2 neoverse_v3 olympus",
     .is_only_asked = true},
    /* The task's clock runs in the kernel too, so the cycles must. */
    {"clock", "clock", "1000 * {perf::CYCLES:u:k} / perf::TASK-CLOCK", "MHz", .not_on = "sim",
     .is_only_asked = true},

    {"cache", "l1d_miss_ratio", "100 * PAPI_L1_DCM / PAPI_L1_DCA", .unit = "% of accesses"},
    {"cache", "l1d_miss_ratio", "100 * PAPI_L1_DCM / (PAPI_LD_INS + PAPI_SR_INS)",
     .unit = "% of loads and stores"},
    {"cache", "l1d_misses", "1000 * PAPI_L1_DCM / PAPI_TOT_INS", .unit = "per 1000 instructions"},
    {"cache", "l1i_misses", "1000 * PAPI_L1_ICM / PAPI_TOT_INS", .unit = "per 1000 instructions"},
    {"cache", "l2_misses", "1000 * PAPI_L2_TCM / PAPI_TOT_INS", "per 1000 instructions",
     .not_on = ZEN},
    {"cache", "l2_misses", "1000 * (PAPI_L2_DCM + PAPI_L2_ICM) / PAPI_TOT_INS",
     "per 1000 instructions", .not_on = ZEN},
    {"cache", "l3_misses", "1000 * PAPI_L3_TCM / PAPI_TOT_INS", .unit = "per 1000 instructions"},

    {"branch", "branches", "1000 * PAPI_BR_INS / PAPI_TOT_INS", .unit = "per 1000 instructions"},
    {"branch", "mispredicted_ratio", "100 * PAPI_BR_MSP / PAPI_BR_INS", .unit = "% of branches"},
    {"branch", "mispredicted", "1000 * PAPI_BR_MSP / PAPI_TOT_INS",
     .unit = "per 1000 instructions"},

    {"tlb", "dtlb_misses", "1000 * PAPI_TLB_DM / PAPI_TOT_INS", .unit = "per 1000 instructions"},
    {"tlb", "itlb_misses", "1000 * PAPI_TLB_IM / PAPI_TOT_INS", .unit = "per 1000 instructions"},

    /* Some chips count all operations, and some only each precision. */
    {"flops", "mflops", "PAPI_FP_OPS / (1e6 * duration_time)",
     .unit = "million operations per second"},
    {"flops", "mflops", "(PAPI_SP_OPS + PAPI_DP_OPS) / (1e6 * duration_time)",
     .unit = "million operations per second"},
    {"flops", "flops_per_cycle", "PAPI_FP_OPS / PAPI_TOT_CYC", "operations per cycle",
     .not_on = PMUD_ZEN_2_TO_4},
    {"flops", "flops_per_cycle", "(PAPI_SP_OPS + PAPI_DP_OPS) / PAPI_TOT_CYC",
     "operations per cycle", .not_on = PMUD_ZEN_2_TO_4},
    PMUD_PER_BYTE("intensity_l1", "#1 * PAPI_L1_DCM", "operations per byte that L1 missed",
                  .not_on = PMUD_ZEN_2_TO_4 " " INTEL_E_CORES),
    PMUD_L3_INTENSITY("PAPI_L3_TCM", .not_on = ZEN),

    {"vector", "vectorised_flops", "100 * (1 - FP_ARITH_INST_RETIRED.SCALAR / PAPI_FP_OPS)",
     "% of operations",
     .chips = "icelake_server sapphire_rapids emerald_rapids granite_rapids alder_lake_p_cores",
     .otherwise = "pmudirect knows no event here that tells scalar operations from vectors"},
    {"vector", "vectorised_instructions", "100 * PAPI_VEC_INS / PAPI_FP_INS",
     "% of floating-point instructions",
     .chips =
         "sim icelake_server sapphire_rapids emerald_rapids granite_rapids alder_lake_p_cores"},

    PMUD_OWN_MEMORY("MEMORY_READ_BYTES", "MEMORY_WRITE_BYTES", .chips = "sim",
                    .otherwise = "pmudirect knows no event that counts this chip's memory traffic"),
    PMUD_MISSED_BYTES(3, "PAPI_L3_TCM", .not_on = ZEN),
    PMUD_MISSED_BYTES(2, "PAPI_L2_TCM", .not_on = NO_L2_PREFETCHES,
                      .otherwise = "this core's count of L2's misses may leave out prefetches"),
    PMUD_L2_INTENSITY("PAPI_L2_TCM", .not_on = NO_L2_PREFETCHES),
    PMUD_L2_INTENSITY("PAPI_L2_DCM", .not_on = NO_L2_PREFETCHES),

    {"energy", "package_energy", "{power/energy-pkg/}", .unit = "joules, of the whole machine"},
    {"energy", "package_power", "{power/energy-pkg/} / duration_time",
     .unit = "watts, of the whole machine"},
    {"energy", "dram_energy", "{power/energy-ram/}", .unit = "joules, of the whole machine"},
    {"energy", "dram_power", "{power/energy-ram/} / duration_time",
     .unit = "watts, of the whole machine"},
    {0},
};

#define RAPL "RAPL, which Linux offers on Intel and AMD outside virtual machines"
#define LOAD(module)                                                                               \
    "run it on such a machine, with the module " module                                            \
    " loaded and kernel.perf_event_paranoid at 0"

const struct pmud_real_group pmud_real_groups[] = {
    {"energy", RAPL, LOAD("intel_rapl_tpmi"), .needs_no_core = true,
     .chips = "granite_rapids sierra_forest clearwater_forest"},
    {"energy", RAPL, LOAD("rapl"), .needs_no_core = true},
    {"clock", "reference cycles, or else the right to count cycles in the kernel",
     .fix = "set kernel.perf_event_paranoid to 1, and leave out -a and -C"},
    {"topdown",
     "the slot events of Intel's servers and P cores, of Zen 4 and later, or of Neoverse",
     .fix = "use -g ipc,branch,cache, or give this chip's formulas with -m"},
    {0},
};
