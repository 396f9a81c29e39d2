/* The VIA C3. */
#include "events/table.h"
#include "events/tables.h"

/* Codes have nine bits and no unit mask. Counter 0 is the time stamp counter. */
static const struct pmud_event_row rows[] = {
    {"INTERNAL_CLOCKS", 0x79, .description = "Core clock cycles", .counters = PMUD_BIT(1),
     .generic = PMUD_GENERIC_CYCLES},
    {"INSTRUCTIONS_EXECUTED", 0xc0, .description = "Completed instructions",
     .counters = PMUD_BIT(1)},
    {"INSTRUCTIONS_EXECUTED_AND_STRING_ITERATIONS", 0x1c0,
     .description = "Completed instructions, plus each repeat of a string instruction",
     .counters = PMUD_BIT(1)},
    {0},
};

const struct pmud_table pmud_via_c3_table = {.name = "via_c3", .prefix = "VC3_", .rows = rows};

const struct pmud_preset_row pmud_via_c3_presets[] = {
    {"PAPI_TOT_CYC", .formula = "INTERNAL_CLOCKS"},
    {"PAPI_TOT_INS", .formula = "INSTRUCTIONS_EXECUTED"},
    {0},
};
