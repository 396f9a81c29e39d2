#include "ctests/models/perf_drivers.h"

#define GENERIC(name, code)                                                                        \
    {                                                                                              \
        true, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name, code                                       \
    }
#define L1D_READ_MISSES (PERF_COUNT_HW_CACHE_L1D | PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

#define X86_CONFIG_BITS UINT64_C(0xff84ffff)
#define FIXED(n) BIT(32 + (n))
#define FIRST_METRIC BIT(48)
#define ARM_CYCLE_COUNTER BIT(31)

const struct perf_pmu p6_pmu = {
    .name = "cpu",
    .type = PERF_TYPE_RAW,
    .counters = 0x3,
    .ordinary_counters = 0x3,
    /* Writes reach only 32 of the 40 bits, so the driver uses no more. */
    .width = 32,
    .config_bits = X86_CONFIG_BITS,
    .has_rdpmc = true,
    .generic_events = (const struct generic_event[]){GENERIC(CPU_CYCLES, 0x79),
                                                     GENERIC(INSTRUCTIONS, 0xc0),
                                                     GENERIC(BRANCH_INSTRUCTIONS, 0xc4),
                                                     GENERIC(BRANCH_MISSES, 0xc5),
                                                     {0}},
    .constraints = (const struct constraint[]){{0xc1, 0xff, 0x1},
                                               {0x10, 0xff, 0x1},
                                               {0x14, 0xff, 0x1},
                                               {0x11, 0xff, 0x2},
                                               {0x12, 0xff, 0x2},
                                               {0x13, 0xff, 0x2},
                                               {0}},
};

static const struct generic_event intel_events[] = {
    GENERIC(CPU_CYCLES, 0x3c),          GENERIC(INSTRUCTIONS, 0xc0),  GENERIC(CACHE_MISSES, 0x412e),
    GENERIC(BRANCH_INSTRUCTIONS, 0xc4), GENERIC(BRANCH_MISSES, 0xc5), {0},
};

const struct perf_pmu core_duo_pmu = {
    .name = "cpu",
    .type = PERF_TYPE_RAW,
    .counters = 0x3,
    .ordinary_counters = 0x3,
    .width = 40,
    .config_bits = X86_CONFIG_BITS,
    .has_rdpmc = true,
    .generic_events = intel_events,
};

/* Counters that a PMU lacks drop out. */
static const struct constraint intel_constraints[] = {
    {0x00c0, UINT64_MAX, 0xff | FIXED(0)},
    {0x003c, UINT64_MAX, 0xff | FIXED(1)},
    {0x0300, UINT64_MAX, FIXED(2)},
    {0x0400, UINT64_MAX, FIXED(3)},
    {0x8000, UINT64_MAX, FIRST_METRIC},
    {0x01c0, 0xffff, 0x2},
    {0},
};

#define INTEL_PMU(programmable, others)                                                            \
    .counters = (programmable) | FIXED(0) | FIXED(1) | FIXED(2) | (others),                        \
    .ordinary_counters = (programmable), .width = 48, .config_bits = X86_CONFIG_BITS,              \
    .has_rdpmc = true, .has_topdown = (others) != 0, .generic_events = intel_events,               \
    .constraints = intel_constraints
#define TOPDOWN (FIXED(3) | FIRST_METRIC)

const struct perf_pmu skylake_pmu = {"cpu", PERF_TYPE_RAW, INTEL_PMU(0xf, 0)};
const struct perf_pmu ice_lake_pmu = {"cpu", PERF_TYPE_RAW, INTEL_PMU(0xff, TOPDOWN)};
const struct perf_pmu p_core_pmu = {"cpu_core", PERF_TYPE_RAW, 0x3, INTEL_PMU(0xff, TOPDOWN)};
const struct perf_pmu e_core_pmu = {"cpu_atom", 10, 0xc, INTEL_PMU(0x3f, 0)};

static const struct generic_event pmuv3_events[] = {
    GENERIC(CPU_CYCLES, 0x11), GENERIC(INSTRUCTIONS, 0x08), {0}};

static const struct constraint pmuv3_constraints[] = {{0x11, 0xffff, UINT64_MAX}, {0}};

#define PMUV3(event_counters, ...)                                                                 \
    .counters = (event_counters) | ARM_CYCLE_COUNTER, .ordinary_counters = (event_counters),       \
    .width = 32, .config_bits = 0xffff, .is_arm = true, .generic_events = pmuv3_events,            \
    .constraints = pmuv3_constraints, .listed_codes = (const uint16_t[])                           \
    {                                                                                              \
        0x03, 0x04, 0x08, 0x10, 0x11, 0x12, 0x21, 0x22, __VA_ARGS__                                \
    }

const struct perf_pmu big_pmu = {"armv9_cortex_x3", 9, 0x3, PMUV3(0xff, 0x24, 0)};
const struct perf_pmu little_pmu = {"armv9_cortex_a510", 8, 0xc, PMUV3(0x3f, 0)};

static const struct generic_event apple_events[] = {
    GENERIC(CPU_CYCLES, 0x02), GENERIC(INSTRUCTIONS, 0x8c), {0}};

#define APPLE_PMU                                                                                  \
    .counters = 0xff, .ordinary_counters = 0xff, .width = 47, .config_bits = 0xff, .is_arm = true, \
    .needs_exclude_guest = true, .generic_events = apple_events,                                   \
    .listed_codes = (const uint16_t[])                                                             \
    {                                                                                              \
        0x02, 0x8c, 0                                                                              \
    }

const struct perf_pmu firestorm_pmu = {"apple_firestorm_pmu", 9, 0x3, APPLE_PMU};
const struct perf_pmu icestorm_pmu = {"apple_icestorm_pmu", 8, 0xc, APPLE_PMU};

const struct perf_pmu zen_pmu = {
    .name = "cpu",
    .type = PERF_TYPE_RAW,
    .counters = 0x3f,
    .ordinary_counters = 0x3f,
    .width = 48,
    .config_bits = X86_CONFIG_BITS | CODE_BITS,
    .has_rdpmc = true,
    .generic_events =
        (const struct generic_event[]){GENERIC(CPU_CYCLES, 0x76), GENERIC(INSTRUCTIONS, 0xc0), {0}},
};

static const struct generic_event xscale_events[] = {
    GENERIC(CPU_CYCLES, 0xfe),
    GENERIC(INSTRUCTIONS, 0x07),
    GENERIC(BRANCH_INSTRUCTIONS, 0x05),
    GENERIC(BRANCH_MISSES, 0x06),
    {0},
};

static const struct constraint xscale_constraints[] = {{0xfe, 0xff, ARM_CYCLE_COUNTER}, {0}};

#define XSCALE_PMU(pmu_name, event_counters)                                                       \
    {                                                                                              \
        .name = (pmu_name), .type = 6, .cpus = 0xf,                                                \
        .counters = (event_counters) | ARM_CYCLE_COUNTER, .ordinary_counters = (event_counters),   \
        .width = 32, .config_bits = 0xff, .no_privilege_filter = true, .is_arm = true,             \
        .generic_events = xscale_events, .constraints = xscale_constraints,                        \
    }

const struct perf_pmu xscale_v1_pmu = XSCALE_PMU("armv5_xscale1", 0x3);
const struct perf_pmu xscale_v2_pmu = XSCALE_PMU("armv5_xscale2", 0xf);

const struct perf_pmu invented_pmu = {
    .name = "cpu",
    .type = PERF_TYPE_RAW,
    .counters = 0xf,
    .ordinary_counters = 0xf,
    .width = 48,
    .config_bits = 0xff,
    .generic_events =
        (const struct generic_event[]){
            GENERIC(CPU_CYCLES, INVENTED_CYCLES),
            GENERIC(INSTRUCTIONS, INVENTED_INSTRUCTIONS),
            GENERIC(BRANCH_INSTRUCTIONS, INVENTED_BRANCHES),
            GENERIC(BRANCH_MISSES, INVENTED_BRANCH_MISSES),
            {true, PERF_TYPE_HW_CACHE, L1D_READ_MISSES, INVENTED_DATA_MISSES},
            {0}},
};
