/* Intel's efficient cores, in hybrids and servers. Each table holds what its core changed. */
#include "events/table.h"
#include "events/tables.h"

static const struct pmud_event_row e_core_rows[] = {
    {"MEM_UOPS_RETIRED.ALL_LOADS", 0xd0, .description = "Completed micro-operations that load",
     .umask = 0x81},
    {"MEM_UOPS_RETIRED.ALL_STORES", 0xd0, .description = "Completed micro-operations that store",
     .umask = 0x82},
    {"ICACHE.MISSES", 0x80, .description = "Fetches that missed the L1 instruction cache",
     .umask = 0x02},
    {"L2_REQUEST.MISS", 0x24, .description = "Requests of any kind that missed the L2 cache",
     .umask = 0x01},
    {"DTLB_LOAD_MISSES.WALK_COMPLETED", 0x08, .description = "Page walks finished for loads",
     .umask = 0x0e},
    {"DTLB_STORE_MISSES.WALK_COMPLETED", 0x49, .description = "Page walks finished for stores",
     .umask = 0x0e},
    {"ITLB_MISSES.WALK_COMPLETED", 0x85,
     .description = "Page walks finished for instruction fetches", .umask = 0x0e},
    {0},
};

const struct pmud_table pmud_intel_e_core_table = {.name = "intel_e_core", .rows = e_core_rows};

/* Until Panther Lake and Clearwater Forest, which number them anew. */
static const struct pmud_event_row e_core_branches_rows[] = {
    {"BR_INST_RETIRED.COND", 0xc4, .description = "Completed conditional branches", .umask = 0x7e},
    {"BR_INST_RETIRED.COND_TAKEN", 0xc4,
     .description = "Completed conditional branches that were taken", .umask = 0xfe},
    {"BR_MISP_RETIRED.COND", 0xc5,
     .description = "Completed conditional branches that were predicted wrongly", .umask = 0x7e},
    {0},
};

const struct pmud_table pmud_e_core_branches_table = {.name = "e_core_branches",
                                                      .rows = e_core_branches_rows};

/* Alder and Raptor Lake. */
static const struct pmud_event_row gracemont_rows[] = {
    {"MEM_LOAD_UOPS_RETIRED.L1_MISS", 0xd1,
     .description = "Completed loads that missed the L1 data cache", .umask = 0x08},
    {"MEM_LOAD_UOPS_RETIRED.L2_MISS", 0xd1,
     .description = "Completed loads that missed the L2 cache", .umask = 0x10},
    {"TOPDOWN_FE_BOUND.ALL", 0x71, .description = "Issue slots that the front end left empty"},
    {"TOPDOWN_BE_BOUND.ALL", 0x74, .description = "Issue slots lost because the back end was full"},
    {"TOPDOWN_RETIRING.ALL", 0xc2, .description = "Issue slots whose work completed"},
    {"TOPDOWN_BAD_SPECULATION.ALL", 0x73, .description = "Issue slots lost to wrong speculation"},
    {0},
};

const struct pmud_table pmud_gracemont_table = {.name = "gracemont", .rows = gracemont_rows};

/* Meteor Lake, Sierra Forest, and Arrow Lake's low-power cores. */
static const struct pmud_event_row crestmont_rows[] = {
    {"MEM_LOAD_UOPS_RETIRED.L1_MISS", 0xd1,
     .description = "Completed loads that missed the L1 data cache", .umask = 0x40},
    {"MEM_LOAD_UOPS_RETIRED.L2_MISS", 0xd1,
     .description = "Completed loads that missed the L2 cache", .umask = 0x80},
    {"FP_FLOPS_RETIRED.ALL", 0xc8, .description = "Completed floating-point operations",
     .umask = 0x03},
    {"FP_FLOPS_RETIRED.FP32", 0xc8, .description = "Completed operations on floats", .umask = 0x02},
    {"FP_FLOPS_RETIRED.FP64", 0xc8, .description = "Completed operations on doubles",
     .umask = 0x01},
    {"TOPDOWN_FE_BOUND.ALL_P", 0x71, .description = "Issue slots that the front end left empty"},
    {"TOPDOWN_BE_BOUND.ALL_P", 0x74,
     .description = "Issue slots lost because the back end was full"},
    {"TOPDOWN_RETIRING.ALL_P", 0x72, .description = "Issue slots whose work completed"},
    {"TOPDOWN_BAD_SPECULATION.ALL_P", 0x73, .description = "Issue slots lost to wrong speculation"},
    {0},
};

const struct pmud_table pmud_crestmont_table = {.name = "crestmont", .rows = crestmont_rows};

/* Lunar and Arrow Lake. */
static const struct pmud_event_row skymont_rows[] = {
    {"TOPDOWN_FE_BOUND.ALL_P", 0x9c, .description = "Issue slots that the front end left empty",
     .umask = 0x01},
    {"TOPDOWN_BE_BOUND.ALL_P", 0xa4,
     .description = "Issue slots lost because the back end was full", .umask = 0x02},
    {"TOPDOWN_RETIRING.ALL_P", 0xc2, .description = "Issue slots whose work completed",
     .umask = 0x02},
    {0},
};

const struct pmud_table pmud_skymont_table = {.name = "skymont", .rows = skymont_rows};

/* Panther Lake and Clearwater Forest. */
static const struct pmud_event_row darkmont_rows[] = {
    {"BR_INST_RETIRED.COND", 0xc4, .description = "Completed conditional branches", .umask = 0x07},
    {"BR_INST_RETIRED.COND_TAKEN", 0xc4,
     .description = "Completed conditional branches that were taken", .umask = 0x03},
    {"L2_REQUEST.MISS", 0x24, .description = "Requests of any kind that missed the L2 cache",
     .umask = 0x17f},
    {0},
};

const struct pmud_table pmud_darkmont_table = {.name = "darkmont", .rows = darkmont_rows};

/* Sierra and Clearwater Forest. */
static const struct pmud_event_row forest_rows[] = {
    {"ICACHE.ACCESSES", 0x80,
     .description = "Fetches that entered a new line of the L1 instruction cache", .umask = 0x03},
    {"FP_INST_RETIRED.32B_SP", 0xc7, .description = "Completed instructions on a float",
     .umask = 0x01},
    {"FP_INST_RETIRED.64B_DP", 0xc7, .description = "Completed instructions on a double",
     .umask = 0x02},
    {"FP_INST_RETIRED.128B_SP", 0xc7, .description = "Completed instructions on 4 floats",
     .umask = 0x04},
    {"FP_INST_RETIRED.128B_DP", 0xc7, .description = "Completed instructions on 2 doubles",
     .umask = 0x08},
    {"FP_INST_RETIRED.256B_DP", 0xc7, .description = "Completed instructions on 4 doubles",
     .umask = 0x20},
    {0},
};

const struct pmud_table pmud_forest_table = {.name = "forest", .rows = forest_rows};

static const struct pmud_event_row clearwater_forest_rows[] = {
    {"BR_MISP_RETIRED.COND_TAKEN", 0xc5,
     .description = "Completed conditional branches that were taken, against the prediction",
     .umask = 0x03},
    {"BR_MISP_RETIRED.COND_NTAKEN", 0xc5,
     .description = "Completed conditional branches that fell through, against the prediction",
     .umask = 0x04},
    {"L2_REQUEST.DEMAND_DATA_RD_MISS", 0x24, .description = "Data reads that missed the L2 cache",
     .umask = 0x41},
    {"L2_REQUEST.DEMAND_RFO_MISS", 0x24,
     .description = "Reads for a store that missed the L2 cache", .umask = 0x42},
    {"L2_REQUEST.DEMAND_CODE_RD_MISS", 0x24,
     .description = "Instruction fetches that missed the L2 cache", .umask = 0x44},
    {"L2_REQUEST.HWPF_MISS", 0x24, .description = "Hardware prefetches that missed the L2 cache",
     .umask = 0x48},
    {"FP_INST_RETIRED.256B_SP", 0xc7, .description = "Completed instructions on 8 floats",
     .umask = 0x10},
    {0},
};

const struct pmud_table pmud_clearwater_forest_table = {.name = "clearwater_forest",
                                                        .rows = clearwater_forest_rows};
