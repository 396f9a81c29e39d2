/* Metrics of Intel's chips. The group topdown is the first level of Intel's top-down method, as in
 * Linux's tools/perf/pmu-events, but on programmable counters, which virtual machines have too. */
#include "events/metrics.h"

const struct pmud_metric pmud_intel_metrics[] = {
    /* Granite Rapids: the CAS commands of both subchannels. Each command moves 64 bytes. */
    {"memory", "memory_read_bytes",
     "64 * ({uncore_imc/event=5,umask=0xcf/} + {uncore_imc/event=6,umask=0xcf/})",
     "bytes, at the machine's memory controllers", .chips = "granite_rapids"},
    {"memory", "memory_write_bytes",
     "64 * ({uncore_imc/event=5,umask=0xf0/} + {uncore_imc/event=6,umask=0xf0/})",
     "bytes, at the machine's memory controllers", .chips = "granite_rapids"},
    {"memory", "memory_bytes",
     "64 * ({uncore_imc/event=5,umask=0xcf/} + {uncore_imc/event=6,umask=0xcf/}) + 64 * "
     "({uncore_imc/event=5,umask=0xf0/} + {uncore_imc/event=6,umask=0xf0/})",
     "bytes, at the machine's memory controllers", .chips = "granite_rapids"},
    {"memory", "memory_bandwidth",
     "(64 * ({uncore_imc/event=5,umask=0xcf/} + {uncore_imc/event=6,umask=0xcf/}) + 64 * "
     "({uncore_imc/event=5,umask=0xf0/} + {uncore_imc/event=6,umask=0xf0/})) / (1e6 * "
     "duration_time)",
     "MB/s, at the machine's memory controllers", .chips = "granite_rapids"},

    /* Other chips: the kernel's aliases scale the CAS commands to MiB. */
    {"memory", "memory_read_bytes", "1048576 * {uncore_imc/cas_count_read/}",
     "bytes, at the machine's memory controllers", .chips = "GenuineIntel"},
    {"memory", "memory_write_bytes", "1048576 * {uncore_imc/cas_count_write/}",
     "bytes, at the machine's memory controllers", .chips = "GenuineIntel"},
    {"memory", "memory_bytes",
     "1048576 * {uncore_imc/cas_count_read/} + 1048576 * {uncore_imc/cas_count_write/}",
     "bytes, at the machine's memory controllers", .chips = "GenuineIntel"},
    {"memory", "memory_bandwidth",
     "(1048576 * {uncore_imc/cas_count_read/} + 1048576 * {uncore_imc/cas_count_write/}) / (1e6 * "
     "duration_time)",
     "MB/s, at the machine's memory controllers", .chips = "GenuineIntel"},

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
