/* The Cortex-R82's own events. The rest, and its presets, are PMUv3's. */
#include "events/table.h"
#include "events/tables.h"

static const struct pmud_event_row rows[] = {
    {"L2D_CACHE_REFILL_PREFETCH", 0xc1,
     .description = "Requests from the core to prefetch a line into the L2 cache"},
    {"L1D_CACHE_REFILL_PREFETCH", 0xc2,
     .description = "Lines that the prefetcher brought into the L1 data cache"},
    {"L2D_WS_MODE", 0xc3, .description = "Cycles in which streaming writes bypass the L2 cache"},
    {"L1D_WS_MODE_ENTRY", 0xc4,
     .description = "Times that streaming writes began to bypass the L1 data cache"},
    {"L1D_WS_MODE", 0xc5,
     .description = "Cycles in which streaming writes bypass the L1 data cache"},
    {0},
};

const struct pmud_table pmud_cortex_r82_table = {.name = "cortex_r82", .rows = rows};
