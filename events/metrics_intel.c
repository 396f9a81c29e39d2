/* Metrics of Intel's chips. The group topdown is the first level of Intel's top-down method, as in
 * Linux's tools/perf/pmu-events, but on programmable counters, which virtual machines have too. */
#include "events/metrics.h"

/* A CAS command moves 64 bytes of DDR, and 32 of HBM. */
#define READS "umask=0xcf"
#define WRITES "umask=0xf0"
#define CAS(pmu, event, kind) "{" pmu "/event=" #event "," kind "/}"
#define BOTH_SCHEDULERS(kind)                                                                      \
    "64 * (" CAS("uncore_imc", 5, kind) " + " CAS("uncore_imc", 6, kind) ")"
#define HBM(pmu, kind) "32 * " CAS(pmu, 5, kind)
#define HBM_AND_DDR(pmu, kind) HBM(pmu, kind) " + 64 * " CAS("uncore_imc", 5, kind)
/* The kernel's aliases scale the commands to MiB. */
#define ALIAS(kind) "1048576 * {uncore_imc/cas_count_" kind "/}"

static const struct pmud_code_range grand_ridge[] = {{0xb6, 0xb6}, {0, 0}};
/* Sandy Bridge to Cascade Lake, and Snow Ridge. On a later chip the aliases may cover only a part.
 */
static const struct pmud_code_range older_servers[] = {{0x2d, 0x2d}, {0x3e, 0x3f}, {0x4f, 0x4f},
                                                       {0x55, 0x56}, {0x86, 0x86}, {0, 0}};

#define E_CORE_SHARE(name, event, width, chip)                                                     \
    {                                                                                              \
        "topdown", name, "100 * (TOPDOWN_" event ".ALL_P / (" #width " * PAPI_TOT_CYC))",          \
            "% of slots", .chips = (chip)                                                          \
    }
#define E_CORE_TOPDOWN(width, chip)                                                                \
    E_CORE_SHARE("frontend_bound", "FE_BOUND", width, chip),                                       \
        E_CORE_SHARE("bad_speculation", "BAD_SPECULATION", width, chip),                           \
        E_CORE_SHARE("backend_bound", "BE_BOUND", width, chip),                                    \
        E_CORE_SHARE("retiring", "RETIRING", width, chip)

const struct pmud_metric pmud_intel_metrics[] = {
    PMUD_CONTROLLERS(BOTH_SCHEDULERS(READS), BOTH_SCHEDULERS(WRITES),
                     .chips = "granite_rapids sierra_forest clearwater_forest"),
    PMUD_CONTROLLERS(BOTH_SCHEDULERS(READS), BOTH_SCHEDULERS(WRITES), .chips = "intel_arch",
                     .models = grand_ridge),

    /* Xeon Max. A kernel that has no name for its HBM calls it by its type. */
    PMUD_CONTROLLERS(HBM_AND_DDR("uncore_hbm", READS), HBM_AND_DDR("uncore_hbm", WRITES),
                     .chips = "sapphire_rapids"),
    PMUD_CONTROLLERS(HBM_AND_DDR("uncore_type_14", READS), HBM_AND_DDR("uncore_type_14", WRITES),
                     .chips = "sapphire_rapids"),
    /* It may have no DDR at all. */
    PMUD_CONTROLLERS(HBM("uncore_hbm", READS), HBM("uncore_hbm", WRITES),
                     .chips = "sapphire_rapids"),

    PMUD_CONTROLLERS(ALIAS("read"), ALIAS("write"),
                     .chips = "icelake_server sapphire_rapids emerald_rapids"),
    PMUD_CONTROLLERS(ALIAS("read"), ALIAS("write"), .chips = "intel_arch", .models = older_servers),

    /* Broadwell to Cascade Lake, by libpfm4's names. */
    {"vector", "vectorised_flops",
     "100 * (1 - (FP_ARITH:SCALAR_SINGLE + FP_ARITH:SCALAR_DOUBLE) / (PAPI_SP_OPS + PAPI_DP_OPS))",
     "% of operations", .chips = "intel_arch"},

    /* Ice Lake servers. */
    {"topdown", "frontend_bound",
     "100 * ((IDQ_UOPS_NOT_DELIVERED.CORE - INT_MISC.UOP_DROPPING) / TOPDOWN.SLOTS_P)",
     "% of slots", .chips = "icelake_server"},
    {"topdown", "bad_speculation",
     "100 * (1 - (IDQ_UOPS_NOT_DELIVERED.CORE - INT_MISC.UOP_DROPPING + "
     "TOPDOWN.BACKEND_BOUND_SLOTS + 5 * INT_MISC.CLEARS_COUNT + UOPS_RETIRED.SLOTS) / "
     "TOPDOWN.SLOTS_P)",
     "% of slots", .chips = "icelake_server"},
    {"topdown", "backend_bound",
     "100 * ((TOPDOWN.BACKEND_BOUND_SLOTS + 5 * INT_MISC.CLEARS_COUNT) / TOPDOWN.SLOTS_P)",
     "% of slots", .chips = "icelake_server"},
    {"topdown", "retiring", "100 * (UOPS_RETIRED.SLOTS / TOPDOWN.SLOTS_P)", "% of slots",
     .chips = "icelake_server"},

    /* Golden Cove and its successors, where every core is a P core. */
    {"topdown", "frontend_bound",
     "100 * ((IDQ_UOPS_NOT_DELIVERED.CORE - INT_MISC.UOP_DROPPING) / TOPDOWN.SLOTS_P)",
     "% of slots", .chips = "sapphire_rapids emerald_rapids granite_rapids alder_lake_p_cores"},
    {"topdown", "bad_speculation",
     "100 * (1 - (IDQ_UOPS_NOT_DELIVERED.CORE - INT_MISC.UOP_DROPPING + "
     "TOPDOWN.BACKEND_BOUND_SLOTS + UOPS_RETIRED.SLOTS) / TOPDOWN.SLOTS_P)",
     "% of slots", .chips = "sapphire_rapids emerald_rapids granite_rapids alder_lake_p_cores"},
    {"topdown", "backend_bound", "100 * ((TOPDOWN.BACKEND_BOUND_SLOTS) / TOPDOWN.SLOTS_P)",
     "% of slots", .chips = "sapphire_rapids emerald_rapids granite_rapids alder_lake_p_cores"},
    {"topdown", "retiring", "100 * (UOPS_RETIRED.SLOTS / TOPDOWN.SLOTS_P)", "% of slots",
     .chips = "sapphire_rapids emerald_rapids granite_rapids alder_lake_p_cores"},

    /* The same formulas on hybrid chips, where they leave out the E cores. */
    {"topdown", "frontend_bound",
     "100 * ((IDQ_UOPS_NOT_DELIVERED.CORE - INT_MISC.UOP_DROPPING) / TOPDOWN.SLOTS_P)",
     "% of the P cores' slots", .chips = "alder_lake meteor_lake"},
    {"topdown", "bad_speculation",
     "100 * (1 - (IDQ_UOPS_NOT_DELIVERED.CORE - INT_MISC.UOP_DROPPING + "
     "TOPDOWN.BACKEND_BOUND_SLOTS + UOPS_RETIRED.SLOTS) / TOPDOWN.SLOTS_P)",
     "% of the P cores' slots", .chips = "alder_lake meteor_lake"},
    {"topdown", "backend_bound", "100 * ((TOPDOWN.BACKEND_BOUND_SLOTS) / TOPDOWN.SLOTS_P)",
     "% of the P cores' slots", .chips = "alder_lake meteor_lake"},
    {"topdown", "retiring", "100 * (UOPS_RETIRED.SLOTS / TOPDOWN.SLOTS_P)",
     "% of the P cores' slots", .chips = "alder_lake meteor_lake"},

    /* Later hybrid chips. */
    {"topdown", "frontend_bound", "100 * ((IDQ_BUBBLES.CORE) / TOPDOWN.SLOTS_P)",
     "% of the P cores' slots", .chips = "lunar_lake arrow_lake panther_lake"},
    {"topdown", "bad_speculation",
     "100 * (1 - (IDQ_BUBBLES.CORE + TOPDOWN.BACKEND_BOUND_SLOTS + UOPS_RETIRED.SLOTS) / "
     "TOPDOWN.SLOTS_P)",
     "% of the P cores' slots", .chips = "lunar_lake arrow_lake panther_lake"},
    {"topdown", "backend_bound", "100 * ((TOPDOWN.BACKEND_BOUND_SLOTS) / TOPDOWN.SLOTS_P)",
     "% of the P cores' slots", .chips = "lunar_lake arrow_lake panther_lake"},
    {"topdown", "retiring", "100 * (UOPS_RETIRED.SLOTS / TOPDOWN.SLOTS_P)",
     "% of the P cores' slots", .chips = "lunar_lake arrow_lake panther_lake"},

    E_CORE_TOPDOWN(6, "sierra_forest"),
    E_CORE_TOPDOWN(8, "clearwater_forest"),

    /* Sandy Bridge to Cascade Lake, by libpfm4's names. Only those 4-wide cores have both of the
     * events in `needs`. */
    {"topdown", "frontend_bound", "100 * (IDQ_UOPS_NOT_DELIVERED:CORE / (4 * PAPI_TOT_CYC))",
     "% of slots, the other hyperthread's included", .chips = "intel_arch",
     .needs = "IDQ_UOPS_NOT_DELIVERED:CORE + UOPS_RETIRED:RETIRE_SLOTS"},
    {"topdown", "bad_speculation",
     "100 * ((UOPS_ISSUED:ANY + 4 * INT_MISC:RECOVERY_CYCLES - UOPS_RETIRED:RETIRE_SLOTS) / (4 * "
     "PAPI_TOT_CYC))",
     "% of slots, the other hyperthread's included", .chips = "intel_arch",
     .needs = "IDQ_UOPS_NOT_DELIVERED:CORE + UOPS_RETIRED:RETIRE_SLOTS"},
    {"topdown", "backend_bound",
     "100 * (1 - (IDQ_UOPS_NOT_DELIVERED:CORE + UOPS_ISSUED:ANY + 4 * INT_MISC:RECOVERY_CYCLES) / "
     "(4 * PAPI_TOT_CYC))",
     "% of slots, the other hyperthread's included", .chips = "intel_arch",
     .needs = "IDQ_UOPS_NOT_DELIVERED:CORE + UOPS_RETIRED:RETIRE_SLOTS"},
    {"topdown", "retiring", "100 * (UOPS_RETIRED:RETIRE_SLOTS / (4 * PAPI_TOT_CYC))",
     "% of slots, the other hyperthread's included", .chips = "intel_arch",
     .needs = "IDQ_UOPS_NOT_DELIVERED:CORE + UOPS_RETIRED:RETIRE_SLOTS"},
    {0},
};
