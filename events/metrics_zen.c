/* Metrics of AMD's Zen. The group topdown is the first level of AMD's pipeline utilisation, as in
 * Linux's tools/perf/pmu-events. */
#include "events/metrics.h"

const struct pmud_metric pmud_zen_metrics[] = {
    /* The CAS commands of the memory controllers. Each command moves 64 bytes. */
    {"memory", "memory_read_bytes", "64 * {amd_umc/event=0xa,rdwrmask=1/}",
     "bytes, at the machine's memory controllers", .chips = "zen4 zen5"},
    {"memory", "memory_write_bytes", "64 * {amd_umc/event=0xa,rdwrmask=2/}",
     "bytes, at the machine's memory controllers", .chips = "zen4 zen5"},
    {"memory", "memory_bytes",
     "64 * {amd_umc/event=0xa,rdwrmask=1/} + 64 * {amd_umc/event=0xa,rdwrmask=2/}",
     "bytes, at the machine's memory controllers", .chips = "zen4 zen5"},
    {"memory", "memory_bandwidth",
     "(64 * {amd_umc/event=0xa,rdwrmask=1/} + 64 * {amd_umc/event=0xa,rdwrmask=2/}) / (1e6 * "
     "duration_time)",
     "MB/s, at the machine's memory controllers", .chips = "zen4 zen5"},

    /* Zen's cores see no L3, but know where each line came from. */
    {"memory", "memory_bytes", "#1 * LS_ANY_FILLS_FROM_SYS.DRAM_IO_ALL",
     "bytes, estimated from L1's fills from memory, without write-backs", .chips = "zen4 zen5",
     .is_estimate = true},
    {"memory", "memory_bandwidth", "#1 * LS_ANY_FILLS_FROM_SYS.DRAM_IO_ALL / (1e6 * duration_time)",
     "MB/s, estimated from L1's fills from memory, without write-backs", .chips = "zen4 zen5",
     .is_estimate = true},
    {"memory", "memory_bytes",
     "#1 * (LS_ANY_FILLS_FROM_SYS.MEM_IO_LOCAL + LS_ANY_FILLS_FROM_SYS.MEM_IO_REMOTE)",
     "bytes, estimated from L1's fills from memory, without write-backs", .chips = "zen3",
     .is_estimate = true},
    {"memory", "memory_bandwidth",
     "#1 * (LS_ANY_FILLS_FROM_SYS.MEM_IO_LOCAL + LS_ANY_FILLS_FROM_SYS.MEM_IO_REMOTE) / (1e6 * "
     "duration_time)",
     "MB/s, estimated from L1's fills from memory, without write-backs", .chips = "zen3",
     .is_estimate = true},
    {"memory", "memory_bytes",
     "#1 * (LS_REFILLS_FROM_SYS.LS_MABRESP_LCL_DRAM + LS_REFILLS_FROM_SYS.LS_MABRESP_RMT_DRAM)",
     "bytes, estimated from L1's fills from memory, without write-backs", .chips = "zen2",
     .is_estimate = true},
    {"memory", "memory_bandwidth",
     "#1 * (LS_REFILLS_FROM_SYS.LS_MABRESP_LCL_DRAM + LS_REFILLS_FROM_SYS.LS_MABRESP_RMT_DRAM) / "
     "(1e6 * duration_time)",
     "MB/s, estimated from L1's fills from memory, without write-backs", .chips = "zen2",
     .is_estimate = true},

    /* Zen 4 has 6 slots in a cycle. */
    {"topdown", "frontend_bound",
     "100 * (DE_NO_DISPATCH_PER_SLOT.NO_OPS_FROM_FRONTEND / (6 * PAPI_TOT_CYC))", "% of slots",
     .chips = "zen4"},
    {"topdown", "bad_speculation",
     "100 * ((DE_SRC_OP_DISP.ALL - RETIRED_OPS) / (6 * PAPI_TOT_CYC))", "% of slots",
     .chips = "zen4"},
    {"topdown", "backend_bound",
     "100 * (DE_NO_DISPATCH_PER_SLOT.BACKEND_STALLS / (6 * PAPI_TOT_CYC))", "% of slots",
     .chips = "zen4"},
    {"topdown", "retiring", "100 * (RETIRED_OPS / (6 * PAPI_TOT_CYC))", "% of slots",
     .chips = "zen4"},
    {"topdown", "smt_contention",
     "100 * (DE_NO_DISPATCH_PER_SLOT.SMT_CONTENTION / (6 * PAPI_TOT_CYC))", "% of slots",
     .chips = "zen4"},

    /* Zen 5 has 8. */
    {"topdown", "frontend_bound",
     "100 * (DE_NO_DISPATCH_PER_SLOT.NO_OPS_FROM_FRONTEND / (8 * PAPI_TOT_CYC))", "% of slots",
     .chips = "zen5"},
    {"topdown", "bad_speculation",
     "100 * ((DE_SRC_OP_DISP.ALL - RETIRED_OPS) / (8 * PAPI_TOT_CYC))", "% of slots",
     .chips = "zen5"},
    {"topdown", "backend_bound",
     "100 * (DE_NO_DISPATCH_PER_SLOT.BACKEND_STALLS / (8 * PAPI_TOT_CYC))", "% of slots",
     .chips = "zen5"},
    {"topdown", "retiring", "100 * (RETIRED_OPS / (8 * PAPI_TOT_CYC))", "% of slots",
     .chips = "zen5"},
    {"topdown", "smt_contention",
     "100 * (DE_NO_DISPATCH_PER_SLOT.SMT_CONTENTION / (8 * PAPI_TOT_CYC))", "% of slots",
     .chips = "zen5"},
    {0},
};
