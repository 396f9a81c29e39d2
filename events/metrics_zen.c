/* Metrics of AMD's Zen. The group topdown is the first level of AMD's pipeline utilisation, as in
 * Linux's tools/perf/pmu-events. */
#include "events/metrics.h"

#define FROM_ZEN_5 "zen5 zen6"

/* A CAS command moves 64 bytes. */
#define CAS(mask) "64 * {amd_umc/event=0xa,rdwrmask=" #mask "/}"

/* Before Zen 4 the data fabric counts the requests of each of eight channels, reads and writes
 * together. They take turns on its four counters. A Ryzen has other units under the later codes. */
#define CHANNEL(event) "{amd_df/event=" #event ",umask=0x38/}"
#define CHANNELS                                                                                   \
    "64 * (" CHANNEL(0x07) " + " CHANNEL(0x47) " + " CHANNEL(0x87) " + " CHANNEL(                  \
        0xc7) " + " CHANNEL(0x107) " + " CHANNEL(0x147) " + " CHANNEL(0x187) " + " CHANNEL(0x1c7) ")"
#define FABRIC(...)                                                                                \
    PMUD_MEMORY_TRAFFIC(CHANNELS, PMUD_AT_CONTROLLERS, .needs_nps1 = true, __VA_ARGS__),           \
        PMUD_CONTROLLERS_INTENSITY(CHANNELS, .needs_nps1 = true, __VA_ARGS__)
static const struct pmud_code_range rome[] = {{0x31, 0x31}, {0, 0}},
                                    milan[] = {{0x00, 0x01}, {0, 0}};

/* What the L1 caches asked for in vain, and what the prefetchers did. */
#define L2_MISSES(prefetchers)                                                                     \
    "(PAPI_L2_TCM + L2_PF_MISS_L2_HIT_L3." prefetchers " + L2_PF_MISS_L2_L3." prefetchers ")"
/* Only from Zen 5 on does a core know where each of those lines came from. */
#define L3_MISSES "L2_FILL_RSP_SRC.OUTSIDE_CCX"
#define L3_LOOKUPS(mask) "{amd_l3/event=4,umask=" #mask "/}"

#define SCALAR(kind) "FP_OPS_RETIRED_BY_TYPE.SCALAR_" #kind
#define SCALAR_FLOPS(precision) "RETIRED_SSE_AVX_FLOPS.FLOP_TYPE_SCALAR_" #precision

const struct pmud_metric pmud_zen_metrics[] = {
    {"cache", "l2_demand_misses", "1000 * PAPI_L2_TCM / PAPI_TOT_INS",
     "per 1000 instructions, without L2's prefetches", .chips = "AuthenticAMD"},

    PMUD_CONTROLLERS(CAS(1), CAS(2), .chips = "zen4 " FROM_ZEN_5),
    FABRIC(.chips = "zen2", .models = rome),
    FABRIC(.chips = "zen3", .models = milan),

    PMUD_MISSED_BYTES(3, L3_MISSES, .chips = FROM_ZEN_5),
    PMUD_L3_INTENSITY(L3_MISSES, .chips = FROM_ZEN_5),
    PMUD_MISSED_BYTES(2, L2_MISSES("L2_HWPF"), .chips = FROM_ZEN_5),
    PMUD_L2_INTENSITY(L2_MISSES("L2_HWPF"), .chips = FROM_ZEN_5),
    PMUD_MISSED_BYTES(2, L2_MISSES("ALL"), .chips = PMUD_ZEN_2_TO_4),
    PMUD_L2_INTENSITY(L2_MISSES("ALL"), .chips = PMUD_ZEN_2_TO_4),
    /* FLOPs and L2's misses fill the five counters that the NMI watchdog leaves. */
    {"flops", "flops_per_cycle", "PAPI_FP_OPS / PAPI_TOT_CYC", "operations per cycle",
     .chips = PMUD_ZEN_2_TO_4, .with_group = "ipc"},
    PMUD_PER_BYTE("intensity_l1", "#1 * PAPI_L1_DCM", "operations per byte that L1 missed",
                  .chips = PMUD_ZEN_2_TO_4, .with_group = "cache"),

    {"memory", "l3_accesses", L3_LOOKUPS(0xff), "accesses, of the whole machine",
     .chips = PMUD_ZEN_2_TO_4 " " FROM_ZEN_5},
    {"memory", "l3_miss_ratio", "100 * " L3_LOOKUPS(1) " / " L3_LOOKUPS(0xff),
     "% of the whole machine's accesses", .chips = PMUD_ZEN_2_TO_4 " " FROM_ZEN_5},

    {"vector", "vectorised_flops",
     "100 * (1 - (" SCALAR_FLOPS(SINGLE) " + " SCALAR_FLOPS(DOUBLE) ") / PAPI_FP_OPS)",
     "% of operations", .chips = FROM_ZEN_5},
    {"vector", "vectorised_flops",
     "100 * (1 - (" SCALAR(ADD) " + " SCALAR(SUB) " + " SCALAR(MUL) " + 2 * " SCALAR(
         MAC) " + " SCALAR(DIV) " + " SCALAR(SQRT) ") / PAPI_FP_OPS)",
     "% of operations", .chips = "zen4"},

    /* Zen 4 has 6 slots in a cycle. */
    {"topdown", "frontend_bound",
     "100 * (DE_NO_DISPATCH_PER_SLOT.NO_OPS_FROM_FRONTEND / (6 * PAPI_TOT_CYC))", "% of slots",
     .chips = "zen4"},
    {"topdown", "bad_speculation",
     "100 * ((DE_SRC_OP_DISP.ALL - RETIRED_OPS) / (6 * PAPI_TOT_CYC))", "% of slots",
     .chips = "zen4"},
    {"topdown", "backend_bound",
     "100 * (DE_NO_DISPATCH_PER_SLOT.BACKEND_STALLS / (6 * PAPI_TOT_CYC))", "% of slots",
     .chips = "zen4"},
    {"topdown", "retiring", "100 * (RETIRED_OPS / (6 * PAPI_TOT_CYC))", "% of slots",
     .chips = "zen4"},
    {"topdown", "smt_contention",
     "100 * (DE_NO_DISPATCH_PER_SLOT.SMT_CONTENTION / (6 * PAPI_TOT_CYC))", "% of slots",
     .chips = "zen4"},

    /* Zen 5 and 6 have 8. */
    {"topdown", "frontend_bound",
     "100 * (DE_NO_DISPATCH_PER_SLOT.NO_OPS_FROM_FRONTEND / (8 * PAPI_TOT_CYC))", "% of slots",
     .chips = FROM_ZEN_5},
    {"topdown", "bad_speculation",
     "100 * ((DE_SRC_OP_DISP.ALL - RETIRED_OPS) / (8 * PAPI_TOT_CYC))", "% of slots",
     .chips = FROM_ZEN_5},
    {"topdown", "backend_bound",
     "100 * (DE_NO_DISPATCH_PER_SLOT.BACKEND_STALLS / (8 * PAPI_TOT_CYC))", "% of slots",
     .chips = FROM_ZEN_5},
    {"topdown", "retiring", "100 * (RETIRED_OPS / (8 * PAPI_TOT_CYC))", "% of slots",
     .chips = FROM_ZEN_5},
    {"topdown", "smt_contention",
     "100 * (DE_NO_DISPATCH_PER_SLOT.SMT_CONTENTION / (8 * PAPI_TOT_CYC))", "% of slots",
     .chips = FROM_ZEN_5},
    {0},
};
