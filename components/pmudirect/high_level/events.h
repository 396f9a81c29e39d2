/* The events that PAPI_EVENTS names, and a thread's event sets for them. */
#ifndef PMUD_HIGH_LEVEL_EVENTS_H
#define PMUD_HIGH_LEVEL_EVENTS_H

#include <stdbool.h>

#define PMUD_HL_MOST_SETS 32

/* A reading is the two clocks, and then the events. */
enum {
    PMUD_HL_CYCLES,
    PMUD_HL_NANOSECONDS,
    PMUD_HL_CLOCKS
};

enum pmud_hl_type {
    PMUD_HL_DELTA,   /* the region's value is its end less its beginning */
    PMUD_HL_INSTANT, /* its end */
    PMUD_HL_AVERAGE, /* the mean of the two */
};

struct pmud_hl_column {
    const char *name, *component_name;
    enum pmud_hl_type type;
    int component;
};

/* Those of one component stand together. They are chosen once for the process. */
struct pmud_hl_columns {
    struct pmud_hl_column *each;
    unsigned count;
    bool are_all_deltas;
    bool are_multiplexed; /* those of the CPU */
};
extern struct pmud_hl_columns pmud_hl_columns;

/* One for each component. The CPU's comes first, so that it can be read nearest to the region. */
struct pmud_hl_sets {
    unsigned count;
    struct pmud_hl_set {
        int handle;
        unsigned first_column;
    } each[PMUD_HL_MOST_SETS];
};

/* These give PAPI's code, and leave nothing half done if they fail. The first says on stderr
 * which events it leaves out, since few programs check the result. */
int pmud_hl_choose_events(struct pmud_hl_sets *sets);
int pmud_hl_make_sets(struct pmud_hl_sets *sets);
int pmud_hl_start_sets(struct pmud_hl_sets *sets);
void pmud_hl_stop_sets(const struct pmud_hl_sets *sets);
void pmud_hl_destroy_sets(struct pmud_hl_sets *sets);

/* Why the last of those failed. PAPI's core and other components give only a code. */
const char *pmud_hl_cause(int result);

#endif
