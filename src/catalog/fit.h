/* Fitting events to counters. */
#ifndef PMUD_CATALOG_FIT_H
#define PMUD_CATALOG_FIT_H

#include "src/base/status.h"
#include "src/catalog/cpu.h"
#include "src/catalog/event.h"

#define PMUD_MAX_COUNTERS 32

struct pmud_need {
    uint64_t allowed;
    bool paired; /* takes an even counter and the next */
};

/* Finds a counter for each need if there is any way to, whatever their order. High counters are
 * taken first: the kernel starts from the low ones, so it is less likely to land on ours. */
bool pmud_fit(const struct pmud_need *needs, unsigned count, uint64_t available, uint8_t *counters);

struct pmud_placement {
    const struct pmud_event *event;
    unsigned domain;
    uint8_t counter;
    bool paired;
};

/* A set's hardware events, in the set's order. */
struct pmud_plan {
    unsigned count;
    struct pmud_placement placements[PMUD_MAX_COUNTERS];
};

/* Adds the event, not yet on a counter. */
enum pmud_status pmud_plan_add(struct pmud_plan *plan, const struct pmud_event *event,
                               unsigned set_domain);

/* With `chain`, every event on one of Arm's event counters gets the next for its high half. */
enum pmud_status pmud_plan_place(struct pmud_plan *plan, const struct pmud_cpu *cpu,
                                 uint64_t available, bool chain);

/* The counters that a placed plan takes. */
uint64_t pmud_plan_counters(const struct pmud_plan *plan);

#endif
