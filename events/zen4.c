/* What Zen 4 adds to zen_common.c, and Zen 5 and 6 keep. */
#include "events/table.h"
#include "events/tables.h"

static const struct pmud_event_row rows[] = {
    {"LS_NOT_HALTED_P0_CYC.P0_FREQ_CYC", 0x120, "Cycles outside halt, at the base frequency",
     .umask = 0x01, .alias = "P0_FREQ_CYCLES_NOT_IN_HALT:P0_FREQ_CYCLES"},
    {"RETIRED_UNCONDITIONAL_BRANCH_INSTRUCTIONS", 0x1c9, "Completed jumps, calls and returns",
     .alias = "EX_RET_UNCOND_BRNCH_INSTR"},
    {"LS_ANY_FILLS_FROM_SYS.DRAM_IO_ALL", 0x44,
     "Lines brought into the L1 data cache from any node's memory", .umask = 0x48},

    /* The first level of top-down analysis. */
    {"RETIRED_OPS", 0xc1, "Completed macro-operations", .alias = "EX_RET_OPS"},
    {"DE_SRC_OP_DISP.ALL", 0xaa, "Macro-operations dispatched, wrong paths included",
     .umask = 0x07},
    {"DE_NO_DISPATCH_PER_SLOT.NO_OPS_FROM_FRONTEND", 0x1a0,
     "Dispatch slots unused for want of fetched instructions", .umask = 0x01,
     .alias = "DISPATCH_STALLS_1:FE_NO_OPS"},
    {"DE_NO_DISPATCH_PER_SLOT.BACKEND_STALLS", 0x1a0,
     "Dispatch slots unused because execution was full", .umask = 0x1e,
     .alias = "DISPATCH_STALLS_1:BE_STALLS"},
    {"DE_NO_DISPATCH_PER_SLOT.SMT_CONTENTION", 0x1a0,
     "Dispatch slots that went to the core's other thread", .umask = 0x60,
     .alias = "DISPATCH_STALLS_1:SMT_CONTENTION"},

    {"FP_RET_SSE_AVX_OPS.ALL", 0x03,
     "Completed SSE and AVX operations: one for each lane, two if it is fused", .umask = 0x1f,
     .alias = "RETIRED_SSE_AVX_FLOPS:ANY"},
    {"FP_OPS_RETIRED_BY_TYPE.SCALAR_ADD", 0x0a, "Completed scalar floating-point additions",
     .umask = 0x01, .alias = "RETIRED_FP_OPS_BY_TYPE:SCALAR_ADD"},
    {"FP_OPS_RETIRED_BY_TYPE.SCALAR_SUB", 0x0a, "Completed scalar floating-point subtractions",
     .umask = 0x02, .alias = "RETIRED_FP_OPS_BY_TYPE:SCALAR_SUB"},
    {"FP_OPS_RETIRED_BY_TYPE.SCALAR_MUL", 0x0a, "Completed scalar floating-point multiplications",
     .umask = 0x03, .alias = "RETIRED_FP_OPS_BY_TYPE:SCALAR_MUL"},
    {"FP_OPS_RETIRED_BY_TYPE.SCALAR_MAC", 0x0a,
     "Completed scalar floating-point fused multiply-adds", .umask = 0x04,
     .alias = "RETIRED_FP_OPS_BY_TYPE:SCALAR_MAC"},
    {"FP_OPS_RETIRED_BY_TYPE.SCALAR_DIV", 0x0a, "Completed scalar floating-point divisions",
     .umask = 0x05, .alias = "RETIRED_FP_OPS_BY_TYPE:SCALAR_DIV"},
    {"FP_OPS_RETIRED_BY_TYPE.SCALAR_SQRT", 0x0a, "Completed scalar floating-point square roots",
     .umask = 0x06, .alias = "RETIRED_FP_OPS_BY_TYPE:SCALAR_SQRT"},
    {"FP_OPS_RETIRED_BY_TYPE.SCALAR_ALL", 0x0a,
     "Completed scalar floating-point micro-operations of any kind", .umask = 0x0f,
     .alias = "RETIRED_FP_OPS_BY_TYPE:SCALAR_ALL"},
    {"FP_OPS_RETIRED_BY_TYPE.VECTOR_ADD", 0x0a, "Completed vector floating-point additions",
     .umask = 0x10, .alias = "RETIRED_FP_OPS_BY_TYPE:VECTOR_ADD"},
    {"FP_OPS_RETIRED_BY_TYPE.VECTOR_SUB", 0x0a, "Completed vector floating-point subtractions",
     .umask = 0x20, .alias = "RETIRED_FP_OPS_BY_TYPE:VECTOR_SUB"},
    {"FP_OPS_RETIRED_BY_TYPE.VECTOR_MUL", 0x0a, "Completed vector floating-point multiplications",
     .umask = 0x30, .alias = "RETIRED_FP_OPS_BY_TYPE:VECTOR_MUL"},
    {"FP_OPS_RETIRED_BY_TYPE.VECTOR_MAC", 0x0a,
     "Completed vector floating-point fused multiply-adds", .umask = 0x40,
     .alias = "RETIRED_FP_OPS_BY_TYPE:VECTOR_MAC"},
    {"FP_OPS_RETIRED_BY_TYPE.VECTOR_DIV", 0x0a, "Completed vector floating-point divisions",
     .umask = 0x50, .alias = "RETIRED_FP_OPS_BY_TYPE:VECTOR_DIV"},
    {"FP_OPS_RETIRED_BY_TYPE.VECTOR_SQRT", 0x0a, "Completed vector floating-point square roots",
     .umask = 0x60, .alias = "RETIRED_FP_OPS_BY_TYPE:VECTOR_SQRT"},
    {"FP_OPS_RETIRED_BY_TYPE.VECTOR_ALL", 0x0a,
     "Completed vector floating-point micro-operations of any kind", .umask = 0xf0,
     .alias = "RETIRED_FP_OPS_BY_TYPE:VECTOR_ALL"},
    {0},
};

const struct pmud_table pmud_zen4_table = {.name = "zen4", .rows = rows};

/* Zen 6 has dropped this event. */
static const struct pmud_event_row tag_rows[] = {
    {"IC_TAG_HIT_MISS.ALL_INSTRUCTION_CACHE_ACCESSES", 0x18e, "Lookups in the L1 instruction cache",
     .umask = 0x1f, .alias = "IC_TAG_HIT_MISS:ALL_IC_ACCESS"},
    {0},
};

const struct pmud_table pmud_zen4_tags_table = {.name = "zen4", .rows = tag_rows};

static const char any_kind[] = "Micro-operations, including comparisons, conversions and shuffles";

const struct pmud_preset_row pmud_zen4_presets[] = {
    {"PAPI_REF_CYC", .formula = "LS_NOT_HALTED_P0_CYC.P0_FREQ_CYC"},
    {"PAPI_BR_UCN", .formula = "RETIRED_UNCONDITIONAL_BRANCH_INSTRUCTIONS"},
    {"PAPI_BR_TKN",
     .formula = "RETIRED_TAKEN_BRANCH_INSTRUCTIONS-RETIRED_UNCONDITIONAL_BRANCH_INSTRUCTIONS"},
    /* The kernel's generic event is 0x80, which AMD's lists have only up to Zen 3. */
    {"PAPI_L1_ICA", .formula = "IC_TAG_HIT_MISS.ALL_INSTRUCTION_CACHE_ACCESSES",
     .note = "Leaves out the fetches that the cache of decoded operations serves"},

    {"PAPI_FP_INS",
     .formula = "FP_OPS_RETIRED_BY_TYPE.VECTOR_ALL+FP_OPS_RETIRED_BY_TYPE.SCALAR_ALL",
     .note = any_kind},
    {"PAPI_VEC_INS", .formula = "FP_OPS_RETIRED_BY_TYPE.VECTOR_ALL", .note = any_kind},
    {"PAPI_FAD_INS",
     .formula = "FP_OPS_RETIRED_BY_TYPE.VECTOR_ADD+FP_OPS_RETIRED_BY_TYPE.SCALAR_ADD",
     .note = "Leaves out subtractions"},
    {"PAPI_FML_INS",
     .formula = "FP_OPS_RETIRED_BY_TYPE.VECTOR_MUL+FP_OPS_RETIRED_BY_TYPE.SCALAR_MUL"},
    {"PAPI_FMA_INS",
     .formula = "FP_OPS_RETIRED_BY_TYPE.VECTOR_MAC+FP_OPS_RETIRED_BY_TYPE.SCALAR_MAC"},
    {"PAPI_FDV_INS",
     .formula = "FP_OPS_RETIRED_BY_TYPE.VECTOR_DIV+FP_OPS_RETIRED_BY_TYPE.SCALAR_DIV"},
    {"PAPI_FSQ_INS",
     .formula = "FP_OPS_RETIRED_BY_TYPE.VECTOR_SQRT+FP_OPS_RETIRED_BY_TYPE.SCALAR_SQRT"},
    {0},
};
