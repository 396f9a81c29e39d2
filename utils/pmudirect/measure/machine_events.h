/* Events that no core counts. They see the whole machine, not the command alone. */
#ifndef PMUD_UTILS_MEASURE_MACHINE_EVENTS_H
#define PMUD_UTILS_MEASURE_MACHINE_EVENTS_H

#include "src/routes/machine.h"

struct reading {
    uint64_t count;
    long double amount; /* in place of the count, for an event outside the cores */
    double share;       /* of the time that it was counted */
};

struct outside {
    char unit[32], note[160];
    bool is_level; /* such as a temperature: a reading, and no sum over time */

    /* Called before each run. */
    enum pmud_status (*start)(struct outside *event);
    /* Since the start. */
    enum pmud_status (*read)(struct outside *event, bool is_last, struct reading *reading);
    void (*destroy)(struct outside *event); /* for one that a group may try and drop */
};

/* Whether the name is perf's PMU/TERMS/ for a PMU that is no core's. */
bool is_uncore_name(const char *name);
/* As in perf, it is the sum over PMU and PMU_0, PMU_1..., on every socket, in the alias's unit. */
enum pmud_status uncore_open(const struct pmud_machine *machine, const char *name,
                             struct outside **event);

/* An event of one of PAPI's other components. If none has it, this gives PMUD_UNKNOWN_EVENT, and
 * leaves the last refusal as it is unless the name has a component's prefix. */
enum pmud_status component_open(const char *name, struct outside **event);

typedef void outside_visitor(const char *pmu, const char *name, const char *description);

/* The aliases that uncore_open takes here, and the events of PAPI's other components. */
void list_uncore_events(const struct pmud_machine *machine, outside_visitor *visit);
void list_component_events(outside_visitor *visit);

#endif
