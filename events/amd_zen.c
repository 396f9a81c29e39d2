/* The events that keep their code from AMD's Zen 1 to Zen 6. */
#include "events/table.h"
#include "events/tables.h"

static const struct pmud_event_row rows[] = {
    {"CYCLES_NOT_IN_HALT", 0x76, .description = "Core clock cycles outside halt",
     .alias = "LS_NOT_HALTED_CYC", .generic = PMUD_GENERIC_CYCLES},
    {"RETIRED_INSTRUCTIONS", 0xc0, .description = "Completed instructions", .alias = "EX_RET_INSTR",
     .generic = PMUD_GENERIC_INSTRUCTIONS},
    {"RETIRED_BRANCH_INSTRUCTIONS", 0xc2,
     .description = "Completed branches, taken or not, and interrupts", .alias = "EX_RET_BRN",
     .generic = PMUD_GENERIC_BRANCHES},
    {"RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED", 0xc3,
     .description = "Completed branches that were predicted wrongly", .alias = "EX_RET_BRN_MISP",
     .generic = PMUD_GENERIC_BRANCH_MISSES},
    {"RETIRED_TAKEN_BRANCH_INSTRUCTIONS", 0xc4,
     .description = "Completed branches that were taken, and interrupts",
     .alias = "EX_RET_BRN_TKN"},
    {0},
};

const struct pmud_table pmud_amd_zen_table = {.name = "amd_zen", .rows = rows};

const struct pmud_preset_row pmud_amd_zen_presets[] = {
    {"PAPI_TOT_CYC", .formula = "CYCLES_NOT_IN_HALT"},
    {"PAPI_TOT_INS", .formula = "RETIRED_INSTRUCTIONS"},
    {"PAPI_BR_INS", .formula = "RETIRED_BRANCH_INSTRUCTIONS"},
    {"PAPI_BR_MSP", .formula = "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED",
     .note = "Covers every kind of branch, not only conditional ones"},
    {"PAPI_BR_PRC",
     .formula = "RETIRED_BRANCH_INSTRUCTIONS-RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED",
     .note = "Covers every kind of branch, not only conditional ones"},
    {"PAPI_BR_TKN", .formula = "RETIRED_TAKEN_BRANCH_INSTRUCTIONS",
     .note = "Includes jumps, calls and returns, where PAPI means conditional branches"},
    {"PAPI_BR_NTK", .formula = "RETIRED_BRANCH_INSTRUCTIONS-RETIRED_TAKEN_BRANCH_INSTRUCTIONS"},
    {0},
};
