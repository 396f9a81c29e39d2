/* Metrics of Arm chips. The group topdown is the first level of Arm's top-down method, as in its
 * telemetry specifications and Linux's tools/perf/pmu-events. */
#include "events/metrics.h"

#define LOCAL_MEMORY(event) "{nvidia_ucf_pmu/" event ",dst_loc_cmem=1/}"

/* For cores with so many slots in a cycle, and with r8162, which is STALL_FRONTEND_FLUSH. */
#define OF_SLOTS(event, width) event " / (" #width " * CPU_CYCLES)"
#define SHARE(name, formula, chip)                                                                 \
    {                                                                                              \
        "topdown", name, "100 * (" formula ")", "% of slots", .chips = (chip)                      \
    }
#define FLUSH_TOPDOWN(width, chip)                                                                 \
    SHARE("frontend_bound", OF_SLOTS("STALL_SLOT_FRONTEND", width) " - r8162 / CPU_CYCLES", chip), \
        SHARE("bad_speculation",                                                                   \
              "(1 - OP_RETIRED / OP_SPEC) * (1 - " OF_SLOTS("STALL_SLOT",                          \
                                                            width) ") + r8162 / CPU_CYCLES",       \
              chip),                                                                               \
        SHARE("backend_bound", OF_SLOTS("STALL_SLOT_BACKEND", width), chip),                       \
        SHARE("retiring", "OP_RETIRED / OP_SPEC * (1 - " OF_SLOTS("STALL_SLOT", width) ")", chip)

const struct pmud_metric pmud_arm_metrics[] = {
    /* NVIDIA's Grace counts reads in beats of 32 bytes, and writes in bytes. */
    PMUD_CONTROLLERS("32 * {nvidia_scf_pmu/cmem_rd_data/}", "{nvidia_scf_pmu/cmem_wr_total_bytes/}",
                     .chips = "neoverse_v2"),
    /* Without the filter, both sockets would count an access from one to the other. */
    PMUD_CONTROLLERS(LOCAL_MEMORY("mem_bytes_rd"), LOCAL_MEMORY("mem_bytes_wr"),
                     .chips = "olympus"),
    /* The A64FX has nothing between its L2 and memory. */
    PMUD_OWN_MEMORY("#2 * PAPI_L2_DCM", "#2 * L2D_CACHE_WB", .chips = "a64fx"),

    /* The other event counts scalars and Neon together. */
    {"vector", "sve_flops", "100 * (1 - FP_FIXED_OPS_SPEC / PAPI_FP_OPS)", "% of operations",
     .chips = "a64fx neoverse_n2 neoverse_n3 neoverse_v1 neoverse_v2 neoverse_v3 olympus"},

    /* The N1 counts no slots. */
    {"topdown", "frontend_stalled", "100 * (STALL_FRONTEND / CPU_CYCLES)", "% of cycles",
     .chips = "neoverse_n1"},
    {"topdown", "backend_stalled", "100 * (STALL_BACKEND / CPU_CYCLES)", "% of cycles",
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

    FLUSH_TOPDOWN(10, "neoverse_v3"),
    FLUSH_TOPDOWN(5, "neoverse_n3"),

    /* A thread of Olympus has half the slots while SMT is in use, so they are counted. */
    {"topdown", "frontend_bound", "100 * (STALL_SLOT_FRONTEND_WITHOUT_MISPRED / CPU_SLOT)",
     "% of slots", .chips = "olympus"},
    {"topdown", "bad_speculation",
     "100 * (1 - (STALL_SLOT_FRONTEND_WITHOUT_MISPRED + STALL_SLOT_BACKEND) / CPU_SLOT - "
     "OP_RETIRED / OP_SPEC * (1 - STALL_SLOT / "
     "CPU_SLOT))",
     "% of slots", .chips = "olympus"},
    {"topdown", "backend_bound", "100 * (STALL_SLOT_BACKEND / CPU_SLOT)", "% of slots",
     .chips = "olympus"},
    {"topdown", "retiring", "100 * (OP_RETIRED / OP_SPEC * (1 - STALL_SLOT / CPU_SLOT))",
     "% of slots", .chips = "olympus"},
    {0},
};
