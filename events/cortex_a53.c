/* The Cortex-A53's own events. The rest, and its presets, are PMUv3's. */
#include "events/table.h"
#include "events/tables.h"

static const struct pmud_event_row rows[] = {
    {"PREF_LINEFILL", 0xc2, .description = "Cache lines fetched by the prefetcher"},
    {0},
};

const struct pmud_table pmud_cortex_a53_table = {.name = "cortex_a53", .rows = rows};
