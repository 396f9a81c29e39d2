/* The metrics that any chip may have, and the simulator's. Each vendor's own are in
 * metrics_intel.c, metrics_zen.c and metrics_arm.c. */
#include "events/metrics.h"

const struct pmud_metric pmud_common_metrics[] = {
    {"ipc", "ipc", "PAPI_TOT_INS / PAPI_TOT_CYC", .unit = "instructions per cycle"},

    {"cache", "l1d_miss_ratio", "100 * PAPI_L1_DCM / PAPI_L1_DCA", .unit = "% of accesses"},
    {"cache", "l1d_miss_ratio", "100 * PAPI_L1_DCM / (PAPI_LD_INS + PAPI_SR_INS)",
     .unit = "% of loads and stores"},
    {"cache", "l1d_misses", "1000 * PAPI_L1_DCM / PAPI_TOT_INS", .unit = "per 1000 instructions"},
    {"cache", "l1i_misses", "1000 * PAPI_L1_ICM / PAPI_TOT_INS", .unit = "per 1000 instructions"},
    {"cache", "l2_misses", "1000 * PAPI_L2_TCM / PAPI_TOT_INS", .unit = "per 1000 instructions"},
    {"cache", "l2_misses", "1000 * (PAPI_L2_DCM + PAPI_L2_ICM) / PAPI_TOT_INS",
     .unit = "per 1000 instructions"},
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
    {"flops", "flops_per_cycle", "PAPI_FP_OPS / PAPI_TOT_CYC", .unit = "operations per cycle"},
    {"flops", "flops_per_cycle", "(PAPI_SP_OPS + PAPI_DP_OPS) / PAPI_TOT_CYC",
     .unit = "operations per cycle"},
    {"flops", "intensity_l1", "PAPI_FP_OPS / (#1 * PAPI_L1_DCM)",
     .unit = "operations per byte that L1 missed"},
    {"flops", "intensity_l1", "(PAPI_SP_OPS + PAPI_DP_OPS) / (#1 * PAPI_L1_DCM)",
     .unit = "operations per byte that L1 missed"},
    /* Only beside the bytes: without them, intensity is the same. */
    {"flops", "intensity_l3", "PAPI_FP_OPS / (#3 * PAPI_L3_TCM)",
     "operations per byte that L3 missed", .chips = "sim",
     .needs = "MEMORY_READ_BYTES + MEMORY_WRITE_BYTES"},
    {"flops", "intensity", "PAPI_FP_OPS / (MEMORY_READ_BYTES + MEMORY_WRITE_BYTES)",
     .unit = "operations per byte to or from memory"},
    {"flops", "intensity", "(PAPI_SP_OPS + PAPI_DP_OPS) / (MEMORY_READ_BYTES + MEMORY_WRITE_BYTES)",
     .unit = "operations per byte to or from memory"},
    {"flops", "intensity", "PAPI_FP_OPS / (#3 * PAPI_L3_TCM)",
     .unit = "operations per byte that L3 missed"},
    {"flops", "intensity", "(PAPI_SP_OPS + PAPI_DP_OPS) / (#3 * PAPI_L3_TCM)",
     .unit = "operations per byte that L3 missed"},
    {"flops", "intensity", "PAPI_FP_OPS / (#2 * PAPI_L2_DCM)",
     .unit = "operations per byte that L2 missed"},
    {"flops", "intensity", "(PAPI_SP_OPS + PAPI_DP_OPS) / (#2 * PAPI_L2_DCM)",
     .unit = "operations per byte that L2 missed"},

    {"memory", "memory_read_bytes", "MEMORY_READ_BYTES", "bytes", .chips = "sim"},
    {"memory", "memory_write_bytes", "MEMORY_WRITE_BYTES", "bytes", .chips = "sim"},
    {"memory", "memory_bytes", "MEMORY_READ_BYTES + MEMORY_WRITE_BYTES", "bytes", .chips = "sim"},
    {"memory", "memory_bytes", "#3 * PAPI_L3_TCM",
     .unit = "bytes, estimated from L3's misses, without write-backs", .is_estimate = true},
    {"memory", "memory_bandwidth", "#3 * PAPI_L3_TCM / (1e6 * duration_time)",
     .unit = "MB/s, estimated from L3's misses, without write-backs", .is_estimate = true},

    {"energy", "package_energy", "{power/energy-pkg/}", .unit = "joules, of the whole machine"},
    {"energy", "package_power", "{power/energy-pkg/} / duration_time",
     .unit = "watts, of the whole machine"},
    {"energy", "dram_energy", "{power/energy-ram/}", .unit = "joules, of the whole machine"},
    {"energy", "dram_power", "{power/energy-ram/} / duration_time",
     .unit = "watts, of the whole machine"},
    {0},
};

const struct pmud_real_group pmud_real_groups[] = {
    {"energy", "RAPL, which Linux offers on Intel and AMD outside virtual machines",
     "run it on such a machine, with the module rapl loaded and kernel.perf_event_paranoid at 0",
     .needs_no_core = true},
    {"topdown", "the slot events of Intel's larger cores, of Zen 4 and later, or of Neoverse",
     .fix = "use -g ipc,branch,cache, or give this chip's formulas with -m"},
    {0},
};
