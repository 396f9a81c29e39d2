/* Presets for Intel's cores from Ice Lake on. */
#include "events/table.h"
#include "events/tables.h"

#define FP(mask) "FP_ARITH_INST_RETIRED." #mask

#define SP_UP_TO_256 FP(SCALAR_SINGLE) "+4*" FP(128B_PACKED_SINGLE) "+8*" FP(256B_PACKED_SINGLE)
#define DP_UP_TO_256 FP(SCALAR_DOUBLE) "+2*" FP(128B_PACKED_DOUBLE) "+4*" FP(256B_PACKED_DOUBLE)
/* Events of equal weight share a counter, which leaves room for cache misses beside FLOPs. */
#define FP_UP_TO_4 FP(SCALAR) "+2*" FP(128B_PACKED_DOUBLE) "+4*" FP(4_FLOPS)
#define FP_UP_TO_256 FP_UP_TO_4 "+8*" FP(256B_PACKED_SINGLE)
#define VEC_SP_UP_TO_256 FP(128B_PACKED_SINGLE) "+" FP(256B_PACKED_SINGLE)
#define VEC_DP_UP_TO_256 FP(128B_PACKED_DOUBLE) "+" FP(256B_PACKED_DOUBLE)

static const char operations[] =
    "Completed SSE and AVX arithmetic, masked lanes included; not x87, half precision or AMX";
static const char hybrid_operations[] =
    "Completed SSE and AVX arithmetic, as each kind of core counts it; P cores omit x87";
static const char instructions[] = "SSE and AVX arithmetic in single and double precision; a fused "
                                   "multiply-add counts as two instructions";
static const char vectors[] = "Vector arithmetic only, with no scalar or half-precision "
                              "instructions; a fused multiply-add counts as two instructions";
static const char walks[] = "Misses in every level of the TLB, whose page walk finished";
static const char no_stores[] = "Reads and their prefetches; omits the lines fetched for stores";
static const char every_branch[] = "Covers every kind of branch, not only conditional ones";
static const char micro_operations[] = "E cores count micro-operations, not instructions";
static const char only_loads[] =
    "Only loads that missed: E cores cannot count the misses of stores or prefetches";

const struct pmud_preset_row pmud_intel_common_presets[] = {
    {"PAPI_TOT_CYC", .formula = "UNHALTED_CORE_CYCLES"},
    {"PAPI_TOT_INS", .formula = "INSTRUCTION_RETIRED"},
    {"PAPI_REF_CYC", .formula = "UNHALTED_REFERENCE_CYCLES"},
    {"PAPI_BR_INS", .formula = "BRANCH_INSTRUCTIONS_RETIRED"},
    {"PAPI_BR_CN", .formula = "BR_INST_RETIRED.COND"},
    {"PAPI_BR_UCN", .formula = "BRANCH_INSTRUCTIONS_RETIRED-BR_INST_RETIRED.COND"},
    {"PAPI_BR_TKN", .formula = "BR_INST_RETIRED.COND_TAKEN"},
    {"PAPI_BR_MSP", .formula = "BR_MISP_RETIRED.COND"},
    {"PAPI_BR_PRC", .formula = "BR_INST_RETIRED.COND-BR_MISP_RETIRED.COND"},
    {"PAPI_TLB_DM", .formula = "DTLB_LOAD_MISSES.WALK_COMPLETED+DTLB_STORE_MISSES.WALK_COMPLETED",
     .note = walks},
    {"PAPI_TLB_IM", .formula = "ITLB_MISSES.WALK_COMPLETED", .note = walks},
    {0},
};

/* Chips with one kind of core */

const struct pmud_preset_row pmud_intel_p_core_presets[] = {
    {"PAPI_BR_NTK", .formula = "BR_INST_RETIRED.COND_NTAKEN"},
    {"PAPI_LD_INS", .formula = "MEM_INST_RETIRED.ALL_LOADS"},
    {"PAPI_SR_INS", .formula = "MEM_INST_RETIRED.ALL_STORES"},
    {"PAPI_LST_INS", .formula = "MEM_INST_RETIRED.ALL_LOADS+MEM_INST_RETIRED.ALL_STORES"},
    {"PAPI_L1_DCM", .formula = "L1D.REPLACEMENT"},
    {"PAPI_L1_ICM", .formula = "L2_RQSTS.ALL_CODE_RD"},
    {"PAPI_L1_TCM", .formula = "L1D.REPLACEMENT+L2_RQSTS.ALL_CODE_RD"},
    /* For Ice Lake PAPI has ALL_DEMAND_REFERENCES, which holds the instruction fetches too. */
    {"PAPI_L2_DCA", .formula = "L1D.REPLACEMENT"},
    {"PAPI_L2_TCA", .formula = "L1D.REPLACEMENT+L2_RQSTS.ALL_CODE_RD"},
    {"PAPI_L2_DCR", .formula = "L2_RQSTS.ALL_DEMAND_DATA_RD"},
    {"PAPI_L2_DCM", .formula = "OFFCORE_REQUESTS.DATA_RD", .note = no_stores},
    {"PAPI_L2_LDM", .formula = "L2_RQSTS.DEMAND_DATA_RD_MISS"},
    {"PAPI_L2_ICA", .formula = "L2_RQSTS.ALL_CODE_RD"},
    {"PAPI_L2_ICR", .formula = "L2_RQSTS.ALL_CODE_RD"},
    {"PAPI_L2_ICH", .formula = "L2_RQSTS.CODE_RD_HIT"},
    {"PAPI_L2_ICM", .formula = "L2_RQSTS.CODE_RD_MISS"},
    {"PAPI_L2_TCR", .formula = "L2_RQSTS.ALL_DEMAND_DATA_RD+L2_RQSTS.ALL_CODE_RD"},
    {"PAPI_L2_TCM", .formula = "LLC_REFERENCES"},
    {"PAPI_L3_DCA", .formula = "OFFCORE_REQUESTS.DATA_RD", .note = no_stores},
    {"PAPI_L3_DCR", .formula = "OFFCORE_REQUESTS.DEMAND_DATA_RD"},
    {"PAPI_L3_LDM", .formula = "MEM_LOAD_RETIRED.L3_MISS"},
    {"PAPI_L3_ICA", .formula = "L2_RQSTS.CODE_RD_MISS"},
    {"PAPI_L3_ICR", .formula = "L2_RQSTS.CODE_RD_MISS"},
    {"PAPI_L3_TCA", .formula = "LLC_REFERENCES"},
    {"PAPI_L3_TCM", .formula = "LLC_MISSES"},
    {"PAPI_CA_SHR", .formula = "OFFCORE_REQUESTS.DATA_RD",
     .note = "Every data read that leaves the core, whether or not the line is shared"},
    {"PAPI_FP_INS", .formula = FP(SCALAR) "+" FP(VECTOR), .note = instructions},
    {"PAPI_VEC_INS", .formula = FP(VECTOR), .note = vectors},
    {0},
};

const struct pmud_preset_row pmud_intel_avx512_presets[] = {
    {"PAPI_FP_OPS", .formula = FP_UP_TO_4 "+8*" FP(8_FLOPS) "+16*" FP(512B_PACKED_SINGLE),
     .note = operations},
    {"PAPI_SP_OPS", .formula = SP_UP_TO_256 "+16*" FP(512B_PACKED_SINGLE), .note = operations},
    {"PAPI_DP_OPS", .formula = DP_UP_TO_256 "+8*" FP(512B_PACKED_DOUBLE), .note = operations},
    /* For Ice Lake PAPI adds the scalar instructions, unlike in its own PAPI_VEC_INS. */
    {"PAPI_VEC_SP", .formula = VEC_SP_UP_TO_256 "+" FP(512B_PACKED_SINGLE), .note = vectors},
    {"PAPI_VEC_DP", .formula = VEC_DP_UP_TO_256 "+" FP(512B_PACKED_DOUBLE), .note = vectors},
    {0},
};

const struct pmud_preset_row pmud_intel_avx2_presets[] = {
    {"PAPI_FP_OPS", .formula = FP_UP_TO_256, .note = operations},
    {"PAPI_SP_OPS", .formula = SP_UP_TO_256, .note = operations},
    {"PAPI_DP_OPS", .formula = DP_UP_TO_256, .note = operations},
    {"PAPI_VEC_SP", .formula = VEC_SP_UP_TO_256, .note = vectors},
    {"PAPI_VEC_DP", .formula = VEC_DP_UP_TO_256, .note = vectors},
    {0},
};

const struct pmud_preset_row pmud_icelake_server_presets[] = {
    {"PAPI_L2_DCM", .formula = "LLC_REFERENCES-L2_RQSTS.CODE_RD_MISS"},
    {"PAPI_L3_DCA", .formula = "LLC_REFERENCES-L2_RQSTS.CODE_RD_MISS"},
    {"PAPI_CA_SHR", .formula = "OFFCORE_REQUESTS.ALL_DATA_RD",
     .note = "Every data read that leaves the core, whether or not the line is shared"},
    {0},
};

static const char weighted[] = "Completed operations, as the core weights each micro-operation";

const struct pmud_preset_row pmud_forest_presets[] = {
    {"PAPI_BR_NTK", .formula = "BR_INST_RETIRED.COND-BR_INST_RETIRED.COND_TAKEN"},
    {"PAPI_LD_INS", .formula = "MEM_UOPS_RETIRED.ALL_LOADS", .note = micro_operations},
    {"PAPI_SR_INS", .formula = "MEM_UOPS_RETIRED.ALL_STORES", .note = micro_operations},
    {"PAPI_LST_INS", .formula = "MEM_UOPS_RETIRED.ALL_LOADS+MEM_UOPS_RETIRED.ALL_STORES",
     .note = micro_operations},
    {"PAPI_L1_ICA", .formula = "ICACHE.ACCESSES"},
    {"PAPI_L1_ICM", .formula = "ICACHE.MISSES"},
    {"PAPI_L1_LDM", .formula = "MEM_LOAD_UOPS_RETIRED.L1_MISS"},
    {"PAPI_L1_DCM", .formula = "MEM_LOAD_UOPS_RETIRED.L1_MISS", .note = only_loads},
    {"PAPI_L2_LDM", .formula = "MEM_LOAD_UOPS_RETIRED.L2_MISS"},
    {"PAPI_L2_TCM", .formula = "L2_REQUEST.MISS"},
    {"PAPI_L3_TCA", .formula = "LLC_REFERENCES"},
    {"PAPI_L3_TCM", .formula = "LLC_MISSES"},
    {"PAPI_FP_OPS", .formula = "FP_FLOPS_RETIRED.ALL", .note = weighted},
    {"PAPI_SP_OPS", .formula = "FP_FLOPS_RETIRED.FP32", .note = weighted},
    {"PAPI_DP_OPS", .formula = "FP_FLOPS_RETIRED.FP64", .note = weighted},
    {0},
};

#define L2_MISS(kind) "L2_REQUEST." #kind "_MISS"

const struct pmud_preset_row pmud_clearwater_forest_presets[] = {
    {"PAPI_BR_MSP", .formula = "BR_MISP_RETIRED.COND_TAKEN+BR_MISP_RETIRED.COND_NTAKEN"},
    {"PAPI_BR_PRC",
     .formula = "BR_INST_RETIRED.COND-BR_MISP_RETIRED.COND_TAKEN-BR_MISP_RETIRED.COND_NTAKEN"},
    {"PAPI_L2_ICM", .formula = L2_MISS(DEMAND_CODE_RD)},
    /* L2_REQUEST.MISS needs the second unit mask, which many kernels do not set. */
    {"PAPI_L2_TCM",
     .formula = L2_MISS(DEMAND_DATA_RD) "+" L2_MISS(DEMAND_RFO) "+" L2_MISS(
         DEMAND_CODE_RD) "+" L2_MISS(HWPF),
     .note = "Reads, stores, instruction fetches and hardware prefetches; takes four counters"},
    {0},
};

/* Hybrids. A name counts on each kind of core that has it, so a sum needs one for each kind. */

#define LOADS "MEM_INST_RETIRED.ALL_LOADS+MEM_UOPS_RETIRED.ALL_LOADS"
#define STORES "MEM_INST_RETIRED.ALL_STORES+MEM_UOPS_RETIRED.ALL_STORES"

static const char outermost[] = "The outermost cache, which is L2 on a low-power core with no L3";

const struct pmud_preset_row pmud_intel_hybrid_presets[] = {
    {"PAPI_BR_NTK", .formula = "BR_INST_RETIRED.COND-BR_INST_RETIRED.COND_TAKEN"},
    {"PAPI_LD_INS", .formula = LOADS, .note = micro_operations},
    {"PAPI_SR_INS", .formula = STORES, .note = micro_operations},
    {"PAPI_LST_INS", .formula = LOADS "+" STORES, .note = micro_operations},
    {"PAPI_L1_ICM", .formula = "L2_RQSTS.ALL_CODE_RD+ICACHE.MISSES"},
    {"PAPI_L1_LDM", .formula = "MEM_LOAD_RETIRED.L1_MISS+MEM_LOAD_UOPS_RETIRED.L1_MISS"},
    {"PAPI_L1_DCM", .formula = "MEM_LOAD_RETIRED.L1_MISS+MEM_LOAD_UOPS_RETIRED.L1_MISS",
     .note = only_loads},
    {"PAPI_L2_LDM", .formula = "MEM_LOAD_RETIRED.L2_MISS+MEM_LOAD_UOPS_RETIRED.L2_MISS"},
    {"PAPI_L2_TCM", .formula = "L2_REQUEST.MISS"},
    {"PAPI_L3_TCA", .formula = "LLC_REFERENCES", .note = outermost},
    {"PAPI_L3_TCM", .formula = "LLC_MISSES", .note = outermost},
    {"PAPI_FP_OPS", .formula = FP_UP_TO_256 "+FP_FLOPS_RETIRED.ALL", .note = hybrid_operations},
    {"PAPI_SP_OPS", .formula = SP_UP_TO_256 "+FP_FLOPS_RETIRED.FP32", .note = hybrid_operations},
    {"PAPI_DP_OPS", .formula = DP_UP_TO_256 "+FP_FLOPS_RETIRED.FP64", .note = hybrid_operations},
    {0},
};

static const char no_operations[] =
    "these E cores cannot count floating-point operations; fix: pin the program to P cores, and "
    "count FP_ARITH_INST_RETIRED's events";

const struct pmud_preset_row pmud_alder_lake_presets[] = {
    {"PAPI_FP_OPS", .note = no_operations},
    {"PAPI_SP_OPS", .note = no_operations},
    {"PAPI_DP_OPS", .note = no_operations},
    {0},
};

/* Intel documents no event for all mispredicted conditional branches on these E cores. */
const struct pmud_preset_row pmud_panther_lake_presets[] = {
    {"PAPI_BR_MSP", .formula = "MISPREDICTED_BRANCH_RETIRED", .note = every_branch},
    {"PAPI_BR_PRC", .formula = "BRANCH_INSTRUCTIONS_RETIRED-MISPREDICTED_BRANCH_RETIRED",
     .note = every_branch},
    {0},
};
