/* Intel XScale, first and second generation. */
#include "events/table.h"
#include "events/tables.h"

static const struct pmud_event_row rows[] = {
    {"IC_FETCH", 0x00, .description = "Instruction cache misses, not all fetches",
     .alias = "ICACHE_MISS"},
    {"IC_MISS", 0x01, .description = "Cycles with no instruction delivered, not cache misses",
     .alias = "IC_CANNOT_DELIVER", .generic = PMUD_GENERIC_FRONTEND_STALLS},
    {"DATA_DEPENDENCY_STALL", 0x02, .description = "Cycles spent waiting for an operand",
     .alias = "DATA_DEPENDENCY_STALLED"},
    {"ITLB_MISS", 0x03, .description = "Fetches that missed the instruction TLB"},
    {"DTLB_MISS", 0x04, .description = "Loads and stores that missed the data TLB"},
    {"BRANCH_EXECUTED", 0x05, .description = "B and BL instructions, taken or not",
     .alias = "BRANCH_RETIRED", .generic = PMUD_GENERIC_BRANCHES},
    {"BRANCH_MISPRED", 0x06, .description = "B and BL instructions predicted wrongly",
     .generic = PMUD_GENERIC_BRANCH_MISSES},
    {"INSTR_EXECUTED", 0x07, .description = "Completed instructions", .alias = "INSTR_RETIRED",
     .generic = PMUD_GENERIC_INSTRUCTIONS},
    {"DC_FULL_CYCLE", 0x08, .description = "Cycles stalled on full data cache buffers"},
    {"DC_FULL_CONTIG", 0x09,
     .description = "Unbroken runs of cycles stalled on full data cache buffers"},
    {"DC_ACCESS", 0x0a, .description = "Lookups in the data cache"},
    {"DC_MISS", 0x0b, .description = "Lookups that missed the data cache"},
    {"DC_WRITEBACK", 0x0c, .description = "Half lines that the data cache wrote to memory"},
    {"PC_CHANGE", 0x0d, .description = "Jumps made by software without a change of mode"},
    /* The hardware has no cycle event: 0xfe is Linux's code for the cycle counter. */
    {"CPU_CYCLES", 0xfe, .description = "Core clock cycles",
     .counters = PMUD_BIT(PMUD_CYCLE_COUNTER), .alias = "CCNT", .generic = PMUD_GENERIC_CYCLES},
    {0},
};

const struct pmud_table pmud_xscale_table = {.name = "xscale", .rows = rows};

const struct pmud_preset_row pmud_xscale_presets[] = {
    {"PAPI_TOT_CYC", .formula = "CPU_CYCLES"},
    {"PAPI_TOT_INS", .formula = "INSTR_EXECUTED"},

    {"PAPI_L1_DCA", .formula = "DC_ACCESS"},
    {"PAPI_L1_DCM", .formula = "DC_MISS"},
    {"PAPI_L1_DCH", .formula = "DC_ACCESS-DC_MISS"},
    /* Despite the names, IC_FETCH counts misses and IC_MISS counts cycles. */
    {"PAPI_L1_ICM", .formula = "IC_FETCH"},
    {"PAPI_L1_TCM", .formula = "IC_FETCH+DC_MISS"},
    {"PAPI_TLB_DM", .formula = "DTLB_MISS"},
    {"PAPI_TLB_IM", .formula = "ITLB_MISS"},

    {"PAPI_BR_INS", .formula = "BRANCH_EXECUTED",
     .note = "B and BL only: omits returns and other indirect jumps"},
    {"PAPI_BR_MSP", .formula = "BRANCH_MISPRED", .note = "B and BL only, conditional or not"},
    {"PAPI_BR_PRC", .formula = "BRANCH_EXECUTED-BRANCH_MISPRED",
     .note = "B and BL only, conditional or not"},
    {0},
};
