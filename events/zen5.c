/* Where Zen 5 and 6 differ from zen4.c. */
#include "events/table.h"
#include "events/tables.h"

static const struct pmud_event_row rows[] = {
    {"FP_RET_SSE_AVX_OPS.ALL", 0x03,
     "Completed SSE and AVX operations: one for each lane, two if it is fused", .umask = 0x0f,
     .alias = "RETIRED_SSE_AVX_FLOPS:ANY"},
    /* perf's names for these four choose a precision, but no kind of operation. */
    {"RETIRED_SSE_AVX_FLOPS.FLOP_TYPE_SCALAR_SINGLE", 0x03,
     "Completed scalar operations in single precision", .umask = 0x4f},
    {"RETIRED_SSE_AVX_FLOPS.FLOP_TYPE_PACKED_SINGLE", 0x03,
     "Completed vector operations in single precision, one for each lane", .umask = 0x6f},
    {"RETIRED_SSE_AVX_FLOPS.FLOP_TYPE_SCALAR_DOUBLE", 0x03,
     "Completed scalar operations in double precision", .umask = 0x8f},
    {"RETIRED_SSE_AVX_FLOPS.FLOP_TYPE_PACKED_DOUBLE", 0x03,
     "Completed vector operations in double precision, one for each lane", .umask = 0xaf},

    {"L2_REQUEST_G1.ALL_DC", 0x60, "Lines that the data cache asked of L2, for any reason",
     .umask = 0xe0},
    {"L2_PF_MISS_L2_HIT_L3.L2_HWPF", 0x71,
     "Requests of L2's own prefetcher that missed it, and hit L3", .umask = 0x1f},
    {"L2_PF_MISS_L2_L3.L2_HWPF", 0x72, "Requests of L2's own prefetcher that missed both L2 and L3",
     .umask = 0x1f},
    {"L2_FILL_RSP_SRC.DRAM_IO_NEAR", 0x165, "Lines brought into L2 from this node's memory",
     .umask = 0x08},
    {"L2_FILL_RSP_SRC.DRAM_IO_FAR", 0x165, "Lines brought into L2 from another node's memory",
     .umask = 0x40},
    {"L2_FILL_RSP_SRC.OUTSIDE_CCX", 0x165,
     "Lines brought into L2 that missed its L3: from memory, CXL or another complex's cache",
     .umask = 0xdc},
    {0},
};

const struct pmud_table pmud_zen5_table = {.name = "zen5", .rows = rows};

static const char two_pairs[] =
    "Leaves out x87; takes four of the six counters, so count one precision at a time";

const struct pmud_preset_row pmud_zen5_presets[] = {
    {"PAPI_SP_OPS",
     .formula = "RETIRED_SSE_AVX_FLOPS.FLOP_TYPE_SCALAR_SINGLE+RETIRED_SSE_AVX_FLOPS.FLOP_TYPE_"
                "PACKED_SINGLE",
     .note = two_pairs},
    {"PAPI_DP_OPS",
     .formula = "RETIRED_SSE_AVX_FLOPS.FLOP_TYPE_SCALAR_DOUBLE+RETIRED_SSE_AVX_FLOPS.FLOP_TYPE_"
                "PACKED_DOUBLE",
     .note = two_pairs},
    {0},
};
