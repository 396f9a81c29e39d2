/* The metrics of pmudirect stat's groups. Those over presets hold on every chip that has them. */
#ifndef PMUD_EVENTS_METRICS_H
#define PMUD_EVENTS_METRICS_H

#include "events/table.h"

/* Of several rows with one name, the first whose events can all be counted wins, and the common
 * rows come before a vendor's. All rows of a name must mean the same. */
struct pmud_metric {
    const char *group; /* NULL ends the list */
    const char *name;
    /* As -m takes it. #1 to #3 are the bytes in a line of that cache, and #4 is the kHz of the
     * reference clock: the time stamp counter, or Arm's system timer. */
    const char *formula;
    const char *unit;

    const char *chips;  /* their names or vendors, separated by spaces; NULL for all */
    const char *not_on; /* the same, for those on which it would be wrong, or that have their own */
    const struct pmud_code_range *models; /* on x86, the row is only for these; or NULL */
    unsigned below_revision; /* on Arm, the row is only for r0p0 up to before this; or 0 */
    bool needs_nps1;         /* AMD's mode with one NUMA node on each socket */
    const char *needs;       /* a formula whose events must count too, or NULL */

    /* A metric is also given unasked, if its events are counted anyway. These rows differ: */
    bool is_only_asked;     /* it is not */
    const char *with_group; /* its group adds its events only if this one is asked for too */
    const char *instead_of; /* or only if these metrics, which come before it, are all missing */

    const char *otherwise; /* on a name's first row: why a chip that has no row lacks it */
};

#define PMUD_ZEN_2_TO_4 "zen2 zen3 zen4"

/* The rows that follow from a formula for the operations and one for the bytes. Some chips count
 * all operations, and some only each precision. */
#define PMUD_PER_BYTE(name, bytes, unit, ...)                                                      \
    {"flops", name, "PAPI_FP_OPS / (" bytes ")", unit, __VA_ARGS__},                               \
    {                                                                                              \
        "flops", name, "(PAPI_SP_OPS + PAPI_DP_OPS) / (" bytes ")", unit, __VA_ARGS__              \
    }

/* `where` ends the units. The rest says which chips the rows are for. */
#define PMUD_MEMORY_TRAFFIC(bytes, where, ...)                                                     \
    {"memory", "memory_bytes", bytes, "bytes" where, __VA_ARGS__},                                 \
    {                                                                                              \
        "memory", "memory_bandwidth", "(" bytes ") / (1e6 * duration_time)", "MB/s" where,         \
            __VA_ARGS__                                                                            \
    }

#define PMUD_READS_AND_WRITES(reads, writes, where, ...)                                           \
    {"memory", "memory_read_bytes", reads, "bytes" where, __VA_ARGS__},                            \
        {"memory", "memory_write_bytes", writes, "bytes" where, __VA_ARGS__},                      \
        PMUD_MEMORY_TRAFFIC(reads " + " writes, where, __VA_ARGS__)

/* Memory traffic that the cores count, which is the command's own. */
#define PMUD_OWN_MEMORY(reads, writes, ...)                                                        \
    PMUD_READS_AND_WRITES(reads, writes, "", __VA_ARGS__),                                         \
        PMUD_PER_BYTE("intensity", reads " + " writes, "operations per byte to or from memory",    \
                      __VA_ARGS__)

/* Controllers count other programs' bytes too, so -g flops alone does not divide by them. */
#define PMUD_AT_CONTROLLERS ", at the machine's memory controllers"
#define PMUD_CONTROLLERS_INTENSITY(bytes, ...)                                                     \
    PMUD_PER_BYTE("intensity", bytes, "operations per byte" PMUD_AT_CONTROLLERS,                   \
                  .with_group = "memory", __VA_ARGS__)
#define PMUD_CONTROLLERS(reads, writes, ...)                                                       \
    PMUD_READS_AND_WRITES(reads, writes, PMUD_AT_CONTROLLERS, __VA_ARGS__),                        \
        PMUD_CONTROLLERS_INTENSITY(reads " + " writes, __VA_ARGS__)

/* The lines that L2 or L3 fetched. Write-backs are not among them. */
#define PMUD_MISSED_BYTES(level, lines, ...)                                                       \
    {"memory",                                                                                     \
     "l" #level "_miss_bytes",                                                                     \
     "#" #level " * " lines,                                                                       \
     "bytes that L" #level " missed",                                                              \
     .is_only_asked = true,                                                                        \
     __VA_ARGS__},                                                                                 \
    {                                                                                              \
        "memory", "l" #level "_miss_bandwidth", "#" #level " * " lines " / (1e6 * duration_time)", \
            "MB/s that L" #level " missed", .is_only_asked = true, __VA_ARGS__                     \
    }
#define PMUD_L3_INTENSITY(lines, ...)                                                              \
    PMUD_PER_BYTE("intensity_l3", "#3 * " lines, "operations per byte that L3 missed", __VA_ARGS__)
#define PMUD_L2_INTENSITY(lines, ...)                                                              \
    PMUD_PER_BYTE("intensity_l2", "#2 * " lines, "operations per byte that L2 missed",             \
                  .instead_of = "intensity intensity_l3", __VA_ARGS__)

extern const struct pmud_metric pmud_common_metrics[];
extern const struct pmud_metric pmud_intel_metrics[];
extern const struct pmud_metric pmud_zen_metrics[];
extern const struct pmud_metric pmud_arm_metrics[];

#define PMUD_MAX_METRIC_ROWS 512

/* Those tables as one list, with the rows of a group together, and within it those of a name.
 * Groups and names are in the order of their first rows, which is the order that stat prints. */
const struct pmud_metric *pmud_metrics(void);

/* The groups for which the simulator is no way out. The first row for the chip is taken. */
struct pmud_real_group {
    const char *name; /* NULL ends the list */
    const char *source, *fix;
    bool needs_no_core;
    const char *chips; /* NULL for all */
};

extern const struct pmud_real_group pmud_real_groups[];

#endif
