/* Where the Pentium M differs from p6.c, whose other events and presets it shares. */
#include "events/table.h"
#include "events/tables.h"

/* These need MESI states in the unit mask here. 0x2f would add prefetched lines. */
static const struct pmud_event_row rows[] = {
    {"L2_LINES_IN", 0x24,
     .description = "Lines brought into the L2 cache, except by the prefetcher", .umask = 0x0f},
    {"L2_LINES_OUT", 0x26, .description = "Lines that left the L2 cache, except prefetched ones",
     .umask = 0x0f},
    {"L2_M_LINES_OUTM", 0x27,
     .description = "Modified lines that left the L2 cache, except prefetched ones", .umask = 0x0f},
    {0},
};

const struct pmud_table pmud_pentium_m_table = {.name = "pentium_m", .rows = rows};
