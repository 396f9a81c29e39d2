/* What Zen 2 to Zen 6 share. Each has perf's name and, where it has one, libpfm4's. */
#include "events/table.h"
#include "events/tables.h"

static const struct pmud_event_row rows[] = {
    {"RETIRED_CONDITIONAL_BRANCH_INSTRUCTIONS", 0xd1, "Completed conditional branches",
     .alias = "EX_RET_COND"},

    {"FP_RET_SSE_AVX_OPS.ADD_SUB_FLOPS", 0x03,
     "Completed SSE and AVX additions and subtractions, one for each lane", .umask = 0x01,
     .alias = "RETIRED_SSE_AVX_FLOPS:ADD_SUB_FLOPS"},
    {"FP_RET_SSE_AVX_OPS.MULT_FLOPS", 0x03,
     "Completed SSE and AVX multiplications, one for each lane", .umask = 0x02,
     .alias = "RETIRED_SSE_AVX_FLOPS:MULT_FLOPS"},
    {"FP_RET_SSE_AVX_OPS.DIV_FLOPS", 0x03,
     "Completed SSE and AVX divisions and square roots, one for each lane", .umask = 0x04,
     .alias = "RETIRED_SSE_AVX_FLOPS:DIV_FLOPS"},
    {"FP_RET_SSE_AVX_OPS.MAC_FLOPS", 0x03, "Completed fused multiply-adds, two for each lane",
     .umask = 0x08, .alias = "RETIRED_SSE_AVX_FLOPS:MAC_FLOPS"},
    {"RETIRED_SSE_AVX_FLOPS.ANY", 0x03,
     "Completed SSE and AVX operations: one for each lane, two if it is fused", .umask = 0x0f},
    {"FP_RET_SSE_AVX_OPS.ALL", 0x03,
     "RETIRED_SSE_AVX_FLOPS.ANY, with the unused mask bits set as perf sets them", .umask = 0xff},

    {"LS_DISPATCH.LD_DISPATCH", 0x29, "Micro-operations sent off to load, wrong paths included",
     .umask = 0x01},
    {"LS_DISPATCH.STORE_DISPATCH", 0x29, "Micro-operations sent off to store, wrong paths included",
     .umask = 0x02},
    {"LS_DISPATCH.LD_ST_DISPATCH", 0x29,
     "Micro-operations sent off to load and then store, wrong paths included", .umask = 0x04},
    {"LS_DISPATCH.ALL", 0x29,
     "Micro-operations sent off to load, store or both, wrong paths included", .umask = 0x07},

    {"L2_REQUEST_G1.CACHEABLE_IC_READ", 0x60, "Lines that the instruction cache asked of L2",
     .umask = 0x10, .alias = "REQUESTS_TO_L2_GROUP1:CACHEABLE_IC_READ"},
    {"L2_REQUEST_G1.RD_BLK_L", 0x60,
     "Lines that the data cache asked of L2 for loads and prefetches", .umask = 0x80,
     .alias = "REQUESTS_TO_L2_GROUP1:RD_BLK_L"},
    {"L2_REQUEST_G1.ALL_DC", 0x60, "Lines that the data cache asked of L2, for any reason",
     .umask = 0xe8},
    {"L2_CACHE_REQ_STAT.IC_FILL_MISS", 0x64, "Instruction cache requests that missed L2",
     .umask = 0x01, .alias = "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:IC_FILL_MISS"},
    {"L2_CACHE_REQ_STAT.IC_HIT_IN_L2", 0x64, "Instruction cache requests that hit L2",
     .umask = 0x06},
    {"L2_CACHE_REQ_STAT.LS_RD_BLK_C", 0x64, "Data cache requests that missed L2", .umask = 0x08,
     .alias = "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C"},
    {"L2_CACHE_REQ_STAT.IC_DC_MISS_IN_L2", 0x64, "Requests of either L1 cache that missed L2",
     .umask = 0x09},
    {"L2_CACHE_REQ_STAT.DC_HIT_IN_L2", 0x64, "Data cache requests that hit L2", .umask = 0xf0},
    {"L2_CACHE_REQ_STAT.IC_DC_HIT_IN_L2", 0x64, "Requests of either L1 cache that hit L2",
     .umask = 0xf6},
    {"L2_PF_MISS_L2_HIT_L3.ALL", 0x71, "Prefetches into L2 that missed it, and hit L3",
     .umask = 0xff},
    {"L2_PF_MISS_L2_L3.ALL", 0x72, "Prefetches into L2 that missed both L2 and L3", .umask = 0xff},

    {"LS_L1_D_TLB_MISS.ALL_L2_MISS", 0x45, "Data accesses that missed both levels of TLB",
     .umask = 0xf0},
    {"LS_L1_D_TLB_MISS.ALL", 0x45, "Data accesses that missed the L1 TLB", .umask = 0xff},
    {"L1_ITLB_MISS_L2_ITLB_HIT", 0x84,
     "Instruction fetches that missed the L1 TLB and hit the L2 TLB",
     .alias = "BP_L1_TLB_MISS_L2_TLB_HIT"},
    {"BP_L1_TLB_MISS_L2_TLB_MISS.ALL", 0x85, "Instruction fetches that missed both levels of TLB",
     .umask = 0x0f},
    {0},
};

const struct pmud_table pmud_zen_common_table = {.name = "zen", .rows = rows};

/* Zen 6 has dropped this event. */
static const struct pmud_event_row mmx_rows[] = {
    {"EX_RET_MMX_FP_INSTR.SSE_INSTR", 0xcb, "Completed SSE and AVX instructions of any kind",
     .umask = 0x04, .alias = "RETIRED_MMX_FP_INSTRUCTIONS:SSE_INSTR"},
    {"EX_RET_MMX_FP_INSTR.ALL", 0xcb, "Completed x87, MMX, SSE and AVX instructions of any kind",
     .umask = 0x07},
    {0},
};

const struct pmud_table pmud_zen_mmx_table = {.name = "zen", .rows = mmx_rows};

static const char first_level[] = "First-level misses, which the second-level TLB may serve";
static const char no_prefetches[] = "Leaves out the lines that L2's own prefetcher fetches";
static const char no_precisions[] = "the FLOPs event does not tell precisions apart before Zen 5";

const struct pmud_preset_row pmud_zen_common_presets[] = {
    {"PAPI_BR_CN", .formula = "RETIRED_CONDITIONAL_BRANCH_INSTRUCTIONS"},
    {"PAPI_BR_UCN",
     .formula = "RETIRED_BRANCH_INSTRUCTIONS-RETIRED_CONDITIONAL_BRANCH_INSTRUCTIONS"},
    /* PAPI's for Zen 2 includes jumps, calls and returns. */
    {"PAPI_BR_TKN", .formula = "RETIRED_TAKEN_BRANCH_INSTRUCTIONS+RETIRED_CONDITIONAL_BRANCH_"
                               "INSTRUCTIONS-RETIRED_BRANCH_INSTRUCTIONS"},
    {"PAPI_BR_PRC",
     .formula = "RETIRED_CONDITIONAL_BRANCH_INSTRUCTIONS-RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED",
     .note = "Low by the indirect branches and returns that were mispredicted"},

    {"PAPI_FP_OPS", .formula = "RETIRED_SSE_AVX_FLOPS.ANY",
     .note = "Leaves out x87; takes two counters, which perf pairs from Linux 5.6 on"},
    {"PAPI_SP_OPS", .note = no_precisions},
    {"PAPI_DP_OPS", .note = no_precisions},
    /* PAPI's for Zen 3 are both the count of FLOPs. */
    {"PAPI_FP_INS", .formula = "EX_RET_MMX_FP_INSTR.ALL",
     .note = "Includes moves, and integer work in vector registers"},
    {"PAPI_VEC_INS", .formula = "EX_RET_MMX_FP_INSTR.SSE_INSTR",
     .note = "Includes scalar SSE and AVX instructions"},

    {"PAPI_L1_DCA", .formula = "LS_DISPATCH.ALL", .note = "Speculative: includes wrong paths"},
    {"PAPI_L1_DCM", .formula = "L2_REQUEST_G1.ALL_DC",
     .note = "Lines asked of L2, prefetches included"},
    {"PAPI_L1_ICM", .formula = "L2_REQUEST_G1.CACHEABLE_IC_READ"},
    {"PAPI_L2_DCR", .formula = "L2_REQUEST_G1.ALL_DC",
     .note = "Includes lines read in order to be written"},
    /* PAPI's for Zen 2 leaves out stores, and hits on shared lines. */
    {"PAPI_L2_DCH", .formula = "L2_CACHE_REQ_STAT.DC_HIT_IN_L2"},
    {"PAPI_L2_DCM", .formula = "L2_CACHE_REQ_STAT.LS_RD_BLK_C", .note = no_prefetches},
    /* PAPI's for Zen 4 and 5 adds L2's prefetches, which are mostly of data. */
    {"PAPI_L2_ICA", .formula = "L2_REQUEST_G1.CACHEABLE_IC_READ"},
    {"PAPI_L2_ICR", .formula = "L2_REQUEST_G1.CACHEABLE_IC_READ"},
    {"PAPI_L2_ICH", .formula = "L2_CACHE_REQ_STAT.IC_HIT_IN_L2"},
    {"PAPI_L2_ICM", .formula = "L2_CACHE_REQ_STAT.IC_FILL_MISS"},
    {"PAPI_L2_TCH", .formula = "L2_CACHE_REQ_STAT.IC_DC_HIT_IN_L2"},
    {"PAPI_L2_TCM", .formula = "L2_CACHE_REQ_STAT.IC_DC_MISS_IN_L2", .note = no_prefetches},

    {"PAPI_TLB_DM", .formula = "LS_L1_D_TLB_MISS.ALL", .note = first_level},
    {"PAPI_TLB_IM", .formula = "L1_ITLB_MISS_L2_ITLB_HIT+BP_L1_TLB_MISS_L2_TLB_MISS.ALL",
     .note = first_level},
    {0},
};
