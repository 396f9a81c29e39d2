/* Where Zen 2 differs from zen_common.c. */
#include "events/table.h"
#include "events/tables.h"

static const struct pmud_event_row rows[] = {
    {"RETIRED_UOPS", 0xc1, "Completed micro-operations", .alias = "EX_RET_COPS"},
    {"LS_DC_ACCESSES", 0x40, .description = "Lookups in the L1 data cache, wrong paths included"},
    {"LS_REFILLS_FROM_SYS.LS_MABRESP_LCL_DRAM", 0x43,
     "Lines that loads and stores brought from this node's memory", .umask = 0x08,
     .alias = "DATA_CACHE_REFILLS_FROM_SYSTEM:LS_MABRESP_LCL_DRAM"},
    {"LS_REFILLS_FROM_SYS.LS_MABRESP_RMT_DRAM", 0x43,
     "Lines that loads and stores brought from another node's memory", .umask = 0x40,
     .alias = "DATA_CACHE_REFILLS_FROM_SYSTEM:LS_MABRESP_RMT_DRAM"},
    {"L2_PF_MISS_L2_HIT_L3.ALL", 0x71, "Prefetches into L2 that missed it, and hit L3",
     .umask = 0x1f},
    {"L2_PF_MISS_L2_L3.ALL", 0x72, "Prefetches into L2 that missed both L2 and L3", .umask = 0x1f},
    {"BP_L1_TLB_MISS_L2_TLB_MISS.ALL", 0x85, "Instruction fetches that missed both levels of TLB",
     .umask = 0x07},
    {0},
};

const struct pmud_table pmud_zen2_table = {.name = "zen2", .rows = rows};

const struct pmud_preset_row pmud_zen2_presets[] = {
    {"PAPI_L1_DCA", .formula = "LS_DC_ACCESSES", .note = "Speculative: includes wrong paths"},
    {"PAPI_L2_DCR", .formula = "L2_REQUEST_G1.RD_BLK_L"},
    {0},
};
