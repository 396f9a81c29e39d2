/* Metrics of Arm chips. The group topdown is the first level of Arm's top-down method, as in its
 * telemetry specifications and Linux's tools/perf/pmu-events. */
#include "events/metrics.h"

const struct pmud_metric pmud_arm_metrics[] = {
    /* NVIDIA's Grace counts reads in beats of 32 bytes, and writes in bytes. */
    {"memory", "memory_read_bytes", "32 * {nvidia_scf_pmu/cmem_rd_data/}",
     "bytes, at the machine's memory controllers", .chips = "neoverse_v2"},
    {"memory", "memory_write_bytes", "{nvidia_scf_pmu/cmem_wr_total_bytes/}",
     "bytes, at the machine's memory controllers", .chips = "neoverse_v2"},
    {"memory", "memory_bytes",
     "32 * {nvidia_scf_pmu/cmem_rd_data/} + {nvidia_scf_pmu/cmem_wr_total_bytes/}",
     "bytes, at the machine's memory controllers", .chips = "neoverse_v2"},
    {"memory", "memory_bandwidth",
     "(32 * {nvidia_scf_pmu/cmem_rd_data/} + {nvidia_scf_pmu/cmem_wr_total_bytes/}) / (1e6 * "
     "duration_time)",
     "MB/s, at the machine's memory controllers", .chips = "neoverse_v2"},

    /* On these chips, what L2 misses comes from memory. */
    {"memory", "memory_bytes", "#2 * PAPI_L2_DCM",
     "bytes, estimated from L2's misses, without write-backs",
     .chips = "a64fx cortex_a7 cortex_a53 cortex_a72", .is_estimate = true},
    {"memory", "memory_bandwidth", "#2 * PAPI_L2_DCM / (1e6 * duration_time)",
     "MB/s, estimated from L2's misses, without write-backs",
     .chips = "a64fx cortex_a7 cortex_a53 cortex_a72", .is_estimate = true},

    /* The N1 counts no slots. */
    {"topdown", "frontend_bound", "100 * (STALL_FRONTEND / CPU_CYCLES)", "% of cycles",
     .chips = "neoverse_n1"},
    {"topdown", "backend_bound", "100 * (STALL_BACKEND / CPU_CYCLES)", "% of cycles",
     .chips = "neoverse_n1"},

    /* Before r0p3, the N2 counts one stalled slot too many in each cycle. Its backend_bound is
     * the same as in later revisions. */
    {"topdown", "frontend_bound",
     "100 * ((STALL_SLOT_FRONTEND - CPU_CYCLES) / (5 * CPU_CYCLES) - 1 * BR_MIS_PRED / CPU_CYCLES)",
     "% of slots", .chips = "neoverse_n2", .below_revision = 3},
    {"topdown", "bad_speculation",
     "100 * ((1 - OP_RETIRED / OP_SPEC) * (1 - (STALL_SLOT - CPU_CYCLES) / (5 * CPU_CYCLES)) + 4 * "
     "BR_MIS_PRED / CPU_CYCLES)",
     "% of slots", .chips = "neoverse_n2", .below_revision = 3},
    {"topdown", "retiring",
     "100 * (OP_RETIRED / OP_SPEC * (1 - (STALL_SLOT - CPU_CYCLES) / (5 * CPU_CYCLES)))",
     "% of slots", .chips = "neoverse_n2", .below_revision = 3},

    /* The N2 has 5 slots in a cycle. */
    {"topdown", "frontend_bound",
     "100 * (STALL_SLOT_FRONTEND / (5 * CPU_CYCLES) - 1 * BR_MIS_PRED / CPU_CYCLES)", "% of slots",
     .chips = "neoverse_n2"},
    {"topdown", "bad_speculation",
     "100 * ((1 - OP_RETIRED / OP_SPEC) * (1 - STALL_SLOT / (5 * CPU_CYCLES)) + 4 * BR_MIS_PRED / "
     "CPU_CYCLES)",
     "% of slots", .chips = "neoverse_n2"},
    {"topdown", "backend_bound",
     "100 * (STALL_SLOT_BACKEND / (5 * CPU_CYCLES) - 3 * BR_MIS_PRED / CPU_CYCLES)", "% of slots",
     .chips = "neoverse_n2"},
    {"topdown", "retiring", "100 * (OP_RETIRED / OP_SPEC * (1 - STALL_SLOT / (5 * CPU_CYCLES)))",
     "% of slots", .chips = "neoverse_n2"},

    /* The V1 has 8. */
    {"topdown", "frontend_bound",
     "100 * (STALL_SLOT_FRONTEND / (8 * CPU_CYCLES) - 4 * BR_MIS_PRED / CPU_CYCLES)", "% of slots",
     .chips = "neoverse_v1"},
    {"topdown", "bad_speculation",
     "100 * ((1 - OP_RETIRED / OP_SPEC) * (1 - STALL_SLOT / (8 * CPU_CYCLES)) + 4 * BR_MIS_PRED / "
     "CPU_CYCLES)",
     "% of slots", .chips = "neoverse_v1"},
    {"topdown", "backend_bound", "100 * (STALL_SLOT_BACKEND / (8 * CPU_CYCLES))", "% of slots",
     .chips = "neoverse_v1"},
    {"topdown", "retiring", "100 * (OP_RETIRED / OP_SPEC * (1 - STALL_SLOT / (8 * CPU_CYCLES)))",
     "% of slots", .chips = "neoverse_v1"},

    /* The V2 has 8. */
    {"topdown", "frontend_bound",
     "100 * (STALL_SLOT_FRONTEND / (8 * CPU_CYCLES) - 1 * BR_MIS_PRED / CPU_CYCLES)", "% of slots",
     .chips = "neoverse_v2"},
    {"topdown", "bad_speculation",
     "100 * ((1 - OP_RETIRED / OP_SPEC) * (1 - STALL_SLOT / (8 * CPU_CYCLES)) + 4 * BR_MIS_PRED / "
     "CPU_CYCLES)",
     "% of slots", .chips = "neoverse_v2"},
    {"topdown", "backend_bound",
     "100 * (STALL_SLOT_BACKEND / (8 * CPU_CYCLES) - 3 * BR_MIS_PRED / CPU_CYCLES)", "% of slots",
     .chips = "neoverse_v2"},
    {"topdown", "retiring", "100 * (OP_RETIRED / OP_SPEC * (1 - STALL_SLOT / (8 * CPU_CYCLES)))",
     "% of slots", .chips = "neoverse_v2"},

    /* The V3 has 10. r8162 is STALL_FRONTEND_FLUSH. */
    {"topdown", "frontend_bound",
     "100 * (STALL_SLOT_FRONTEND / (10 * CPU_CYCLES) - r8162 / CPU_CYCLES)", "% of slots",
     .chips = "neoverse_v3"},
    {"topdown", "bad_speculation",
     "100 * ((1 - OP_RETIRED / OP_SPEC) * (1 - STALL_SLOT / (10 * CPU_CYCLES)) + r8162 / "
     "CPU_CYCLES)",
     "% of slots", .chips = "neoverse_v3"},
    {"topdown", "backend_bound", "100 * (STALL_SLOT_BACKEND / (10 * CPU_CYCLES))", "% of slots",
     .chips = "neoverse_v3"},
    {"topdown", "retiring", "100 * (OP_RETIRED / OP_SPEC * (1 - STALL_SLOT / (10 * CPU_CYCLES)))",
     "% of slots", .chips = "neoverse_v3"},
    {0},
};
