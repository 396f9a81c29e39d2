/* The metrics of pmudirect stat's groups. Those over presets hold on every chip that has them. */
#ifndef PMUD_EVENTS_METRICS_H
#define PMUD_EVENTS_METRICS_H

#include <stdbool.h>

/* Of several rows with one name, the first whose events can all be counted wins. Estimates are
 * tried last, and otherwise the common rows come before a vendor's. */
struct pmud_metric {
    const char *group; /* NULL ends the list */
    const char *name;
    const char *formula; /* as -m takes it; #1 to #3 are the bytes in a line of that cache */
    const char *unit;
    const char *chips;       /* their names or vendors, separated by spaces; NULL for all */
    const char *needs;       /* a formula whose events must count too, or NULL */
    unsigned below_revision; /* on Arm, the row is only for r0p0 up to before this; or 0 */
    bool is_estimate;        /* given only if its group is asked for */
};

extern const struct pmud_metric pmud_common_metrics[];
extern const struct pmud_metric pmud_intel_metrics[];
extern const struct pmud_metric pmud_zen_metrics[];
extern const struct pmud_metric pmud_arm_metrics[];

#define PMUD_MAX_METRIC_ROWS 512

/* Those tables as one list, with the rows of a group together, and within it those of a name.
 * Groups and names are in the order of their first rows, which is the order that stat prints. */
const struct pmud_metric *pmud_metrics(void);

/* The groups for which the simulator is no way out. */
struct pmud_real_group {
    const char *name; /* NULL ends the list */
    const char *source, *fix;
    bool needs_no_core;
};

extern const struct pmud_real_group pmud_real_groups[];

#endif
