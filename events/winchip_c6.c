/* The Centaur WinChip C6. */
#include "events/table.h"
#include "events/tables.h"

static const struct pmud_event_row rows[] = {
    {"INTERNAL_CLOCKS", 0x00, .description = "Core clock cycles", .generic = PMUD_GENERIC_CYCLES},
    {"VALID_CYCLES_REACHING_WRITEBACKS", 0x01,
     .description = "Cycles in which work reached the last pipeline stage"},
    {"X86_INSTRUCTIONS", 0x02, .description = "Completed instructions"},
    {"DATA_READ_CACHE_MISSES", 0x47, .description = "Reads that missed the data cache"},
    {"DATA_WRITE_CACHE_MISSES", 0x4a, .description = "Writes that missed the data cache"},
    {"INSTRUCTION_FETCH_CACHE_MISSES", 0x63,
     .description = "Fetches that missed the instruction cache"},
    {0},
};

const struct pmud_table pmud_winchip_c6_table = {
    .name = "winchip_c6", .prefix = "WCC6_", .rows = rows};

const struct pmud_preset_row pmud_winchip_c6_presets[] = {
    {"PAPI_TOT_CYC", .formula = "INTERNAL_CLOCKS"},
    {"PAPI_TOT_INS", .formula = "X86_INSTRUCTIONS"},
    {"PAPI_L1_DCM", .formula = "DATA_READ_CACHE_MISSES+DATA_WRITE_CACHE_MISSES"},
    {"PAPI_L1_LDM", .formula = "DATA_READ_CACHE_MISSES"},
    {"PAPI_L1_STM", .formula = "DATA_WRITE_CACHE_MISSES"},
    {"PAPI_L1_ICM", .formula = "INSTRUCTION_FETCH_CACHE_MISSES"},
    {0},
};
