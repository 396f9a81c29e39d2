/* The PMUs as Linux's drivers present them. */
#ifndef PMUD_CTESTS_MODELS_PERF_DRIVERS_H
#define PMUD_CTESTS_MODELS_PERF_DRIVERS_H

#include "ctests/models/perf.h"

extern const struct perf_pmu p6_pmu, core_duo_pmu, skylake_pmu, zen_pmu;
extern const struct perf_pmu ice_lake_pmu;
/* Hybrid pairs. The first of each has CPUs 0 and 1, and more counters. */
extern const struct perf_pmu p_core_pmu, e_core_pmu, big_pmu, little_pmu, firestorm_pmu,
    icestorm_pmu;
extern const struct perf_pmu xscale_v1_pmu, xscale_v2_pmu;
/* Its codes are invented, so only the kernel's generic events can reach them. */
extern const struct perf_pmu invented_pmu;

enum invented_event {
    INVENTED_CYCLES = 0xe1,
    INVENTED_INSTRUCTIONS,
    INVENTED_BRANCHES,
    INVENTED_BRANCH_MISSES,
    INVENTED_DATA_MISSES,
};

#endif
