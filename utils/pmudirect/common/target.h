/* The PMU that a command speaks of: this machine's, the simulator's or a named family's. */
#ifndef PMUD_UTILS_COMMON_TARGET_H
#define PMUD_UTILS_COMMON_TARGET_H

#include "src/resolver/resolver.h"

struct target {
    struct pmud_resolver resolver; /* first, for the sake of its callbacks */
    struct pmud_cpu cpu;
    struct pmud_machine machine; /* not probed for a family */
    bool is_this_machine;
};

/* With a family's name this touches no counter and no device. Without one it probes this machine,
 * and reads the user's event files. It quits with that status if a setting is bad. */
void target_open(struct target *target, const char *pmu, int failure_status);
/* The simulator's events, beside this machine's software events. */
void target_open_simulated(struct target *target, int failure_status);

/* The last refusal, as one about that event, with the nearest name if this one is misspelt. */
const char *explain_refused_event(const struct target *target, const char *name);

/* Whether the core has the event. PMUv3 stands for all its cores, and so has them all. */
enum pmud_status target_has_event(const struct target *target, const struct pmud_event *event);

void start_papi(void);
/* For what PAPI knows of the machine, and for its other components. May be called again. */
void start_papi_without_cpu(void);

#endif
