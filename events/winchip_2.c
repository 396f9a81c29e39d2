/* The Centaur WinChip 2 and 3. */
#include "events/table.h"
#include "events/tables.h"

/* Codes 0x2b and 0x37 mean a different event on each counter. */
static const struct pmud_event_row rows[] = {
    {"DATA_READ", 0x00, .description = "Loads from memory"},
    {"DATA_WRITE", 0x01, .description = "Stores to memory"},
    {"DATA_TLB_MISS", 0x02, .description = "Loads and stores that missed the data TLB"},
    {"DATA_READ_CACHE_MISS", 0x03, .description = "Reads that missed the data cache"},
    {"DATA_WRITE_CACHE_MISS", 0x04, .description = "Writes that missed the data cache"},
    {"DATA_CACHE_WRITEBACKS", 0x06, .description = "Lines that the data cache wrote to memory"},
    {"DATA_CACHE_SNOOP_HITS", 0x08,
     .description = "Snoops that found their line in the data cache"},
    {"PUSH_PUSH_POP_POP_PAIRING", 0x09,
     .description = "Pairs of pushes or of pops that ran together"},
    {"MISALIGNED_DATA_MEMORY_NOT_IO", 0x0b,
     .description = "Misaligned loads and stores, I/O ports excluded"},
    {"CODE_READ", 0x0c, .description = "Instruction fetches"},
    {"CODE_TLB_MISS", 0x0d, .description = "Fetches that missed the instruction TLB"},
    {"INSTRUCTION_FETCH_CACHE_MISS", 0x0e,
     .description = "Fetches that missed the instruction cache"},
    {"BHT_HITS", 0x13, .description = "Hits in the branch history table"},
    {"BHT_CANDIDATE", 0x14, .description = "Branches eligible for the branch history table"},
    {"INSTRUCTIONS_EXECUTED", 0x16, .description = "Completed instructions"},
    {"INSTRUCTIONS_IN_PIPE_2", 0x17, .description = "Instructions that ran in the second (V) pipe"},
    {"BUS_UTILIZATION", 0x18, .description = "Clocks in which the bus was in use"},
    {"IO_READ_OR_WRITE_CYCLE", 0x1d, .description = "Bus cycles to an I/O port"},
    {"DATA_READ_OR_DATA_WRITE", 0x28, .description = "Loads and stores"},
    {"MMX_INSTRUCTIONS_U_PIPE", 0x2b,
     .description = "MMX instructions that ran in the first (U) pipe", .counters = PMUD_BIT(0)},
    {"MMX_INSTRUCTIONS_V_PIPE", 0x2b,
     .description = "MMX instructions that ran in the second (V) pipe", .counters = PMUD_BIT(1)},
    {"RETURNS_PREDICTED_INCORRECTLY", 0x37,
     .description = "Function returns whose target was guessed wrong", .counters = PMUD_BIT(0)},
    {"RETURNS_PREDICTED_CORRECTLY", 0x37,
     .description = "Function returns whose target was guessed right", .counters = PMUD_BIT(1)},
    {"INTERNAL_CLOCKS", 0x3f, .description = "Core clock cycles", .generic = PMUD_GENERIC_CYCLES},
    {0},
};

const struct pmud_table pmud_winchip_2_table = {
    .name = "winchip_2", .prefix = "WC2_", .rows = rows};

const struct pmud_preset_row pmud_winchip_2_presets[] = {
    {"PAPI_TOT_CYC", .formula = "INTERNAL_CLOCKS"},
    {"PAPI_TOT_INS", .formula = "INSTRUCTIONS_EXECUTED"},
    {"PAPI_L1_DCA", .formula = "DATA_READ_OR_DATA_WRITE"},
    {"PAPI_L1_DCM", .formula = "DATA_READ_CACHE_MISS+DATA_WRITE_CACHE_MISS"},
    {"PAPI_L1_LDM", .formula = "DATA_READ_CACHE_MISS"},
    {"PAPI_L1_STM", .formula = "DATA_WRITE_CACHE_MISS"},
    {"PAPI_L1_ICA", .formula = "CODE_READ"},
    {"PAPI_L1_ICM", .formula = "INSTRUCTION_FETCH_CACHE_MISS"},
    {"PAPI_TLB_DM", .formula = "DATA_TLB_MISS"},
    {"PAPI_TLB_IM", .formula = "CODE_TLB_MISS"},
    {0},
};
