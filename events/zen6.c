/* Zen 6 keeps the codes of zen5.c. These are the names that perf has changed, and what it lacks. */
#include "events/table.h"
#include "events/tables.h"

static const struct pmud_event_row rows[] = {
    {"EX_RET_BRN_COND", 0xd1, .description = "Completed conditional branches"},
    {"EX_RET_BRN_UNCOND", 0x1c9, .description = "Completed jumps, calls and returns"},
    {"LS_DISPATCH.PURE_LD", 0x29, "Micro-operations sent off to load, wrong paths included",
     .umask = 0x01},
    {"LS_DISPATCH.PURE_ST", 0x29, "Micro-operations sent off to store, wrong paths included",
     .umask = 0x02},
    {"LS_DISPATCH.LD_ST", 0x29,
     "Micro-operations sent off to load and then store, wrong paths included", .umask = 0x04},
    {"L2_REQUEST_G1.DC_ALL", 0x60, "Lines that the data cache asked of L2, for any reason",
     .umask = 0xe0},
    {"LS_L1_D_TLB_MISS.L2_MISS_ALL", 0x45, "Data accesses that missed both levels of TLB",
     .umask = 0xf0},
    {0},
};

const struct pmud_table pmud_zen6_table = {.name = "zen6", .rows = rows};

const struct pmud_preset_row pmud_zen6_presets[] = {
    {"PAPI_L1_ICA", .note = "this core has no event for accesses to its instruction cache"},
    {0},
};
