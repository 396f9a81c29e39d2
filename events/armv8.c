/* More presets, for the cores whose lists of events we have. They add to those in pmuv3.c, and each
 * core gets the rows whose events it implements. */
#include "events/table.h"
#include "events/tables.h"

static const char speculative[] = "Speculative: includes wrong paths";
static const char no_new_line[] = "Approximate: a miss that fetches no new line counts as a hit";
static const char unified[] = "The L2 cache is unified, so this may include instruction fetches";
static const char flops[] =
    "Speculative; SVE counts inactive lanes too, at the vector length that PAPI started with";
static const char no_lanes[] = "this PMU has no event that counts a vector's lanes";
static const char no_precisions[] = "this PMU has no event that counts one precision's lanes";

/* PAPI takes speculative branch events on most of these cores. Those in pmuv3.c count completed
 * branches wherever a core can. */
const struct pmud_preset_row pmud_armv8_presets[] = {
    {"PAPI_TOT_IIS", .formula = "INST_SPEC"},
    {"PAPI_REF_CYC", .formula = "CNT_CYCLES",
     .note = "Ticks of the system timer, which is slower than the core's base clock"},
    {"PAPI_STL_ICY", .formula = "STALL"},
    {"PAPI_STL_ICY", .formula = "STALL_FRONTEND+STALL_BACKEND"},
    {"PAPI_STL_CCY", .formula = "STALL",
     .note = "Cycles in which nothing was dispatched, rather than completed"},

    {"PAPI_INT_INS", .formula = "DP_SPEC", .note = speculative},
    {"PAPI_LST_INS", .formula = "LDST_SPEC", .note = speculative},
    {"PAPI_LST_INS", .formula = "LD_SPEC+ST_SPEC", .note = speculative},
    {"PAPI_SYC_INS", .formula = "ISB_SPEC+DSB_SPEC+DMB_SPEC", .note = speculative},
    {"PAPI_VEC_INS", .formula = "SVE_INST_SPEC+ASE_INST_SPEC", .note = speculative},
    {"PAPI_VEC_INS", .formula = "ASE_SPEC", .note = speculative},
    /* PAPI's for the Neoverse N2 leaves out vector instructions. */
    {"PAPI_FP_INS", .formula = "FP_HP_SPEC+FP_SP_SPEC+FP_DP_SPEC", .note = speculative},
    {"PAPI_FP_INS", .formula = "VFP_SPEC",
     .note = "Speculative, and leaves out vector instructions"},

    {"PAPI_FP_OPS", .formula = "VL*FP_SCALE_OPS_SPEC+FP_FIXED_OPS_SPEC", .note = flops},
    {"PAPI_FP_OPS", .note = no_lanes},
    {"PAPI_SP_OPS", .formula = "VL*FP_SP_SCALE_OPS_SPEC+FP_SP_FIXED_OPS_SPEC", .note = flops},
    {"PAPI_SP_OPS", .note = no_precisions},
    {"PAPI_DP_OPS", .formula = "VL*FP_DP_SCALE_OPS_SPEC+FP_DP_FIXED_OPS_SPEC", .note = flops},
    {"PAPI_DP_OPS", .note = no_precisions},
    /* Only a PAPI later than 7.2 has this preset. */
    {"PAPI_HP_OPS", .formula = "VL*FP_HP_SCALE_OPS_SPEC+FP_HP_FIXED_OPS_SPEC", .note = flops},
    {"PAPI_HP_OPS", .note = no_precisions},

    {"PAPI_L1_DCR", .formula = "L1D_CACHE_RD"},
    {"PAPI_L1_DCW", .formula = "L1D_CACHE_WR"},
    {"PAPI_L1_ICH", .formula = "L1I_CACHE-L1I_CACHE_REFILL", .note = no_new_line},
    {"PAPI_L1_TCA", .formula = "L1D_CACHE+L1I_CACHE"},
    {"PAPI_L1_TCH", .formula = "L1D_CACHE+L1I_CACHE-L1D_CACHE_REFILL-L1I_CACHE_REFILL",
     .note = no_new_line},
    /* PAPI's for the Cortex-A72 counts misses too. */
    {"PAPI_L2_DCH", .formula = "L2D_CACHE-L2D_CACHE_REFILL", .note = unified},
    {"PAPI_L2_DCR", .formula = "L2D_CACHE_RD", .note = unified},
    {"PAPI_L2_DCW", .formula = "L2D_CACHE_WR"},
    {"PAPI_L2_LDM", .formula = "L2D_CACHE_REFILL_RD", .note = unified},
    {"PAPI_L2_STM", .formula = "L2D_CACHE_REFILL_WR"},
    {"PAPI_L2_TCA", .formula = "L2D_CACHE"},
    {"PAPI_L2_TCH", .formula = "L2D_CACHE-L2D_CACHE_REFILL", .note = no_new_line},
    {"PAPI_L2_TCR", .formula = "L2D_CACHE_RD"},
    {"PAPI_L2_TCW", .formula = "L2D_CACHE_WR"},

    {"PAPI_TLB_TL", .formula = "L2D_TLB_REFILL+L2I_TLB_REFILL", .note = "Second-level misses"},
    /* PAPI's adds up both levels, and so counts a miss in both twice. */
    {"PAPI_TLB_TL", .formula = "L1D_TLB_REFILL+L1I_TLB_REFILL",
     .note = "First-level misses, which the second-level TLB may serve"},
    {0},
};
