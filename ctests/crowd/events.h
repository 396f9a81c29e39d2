/* The events of each layout, in names that both libraries know, and what they count. */
#ifndef PMUD_CTESTS_CROWD_EVENTS_H
#define PMUD_CTESTS_CROWD_EVENTS_H

#include "ctests/crowd/scene.h"

#define MAX_EVENTS 9
#define MAX_SETS 2

enum quantity {
    /* The event is there only to take a counter. */
    UNJUDGED,
    INSTRUCTIONS,
    BRANCHES,
    CYCLES
};

/* The emulated Cortex-A53 counts no branches. A profiler's events need general counters. */
#if defined(__aarch64__) || defined(__arm__)
#define GENERAL_COUNTERS 6
#define PROFILED INSTRUCTIONS
#else
#define GENERAL_COUNTERS 4
#define PROFILED BRANCHES
#endif

struct event {
    const char *name;
    enum quantity quantity;
};

/* The list ends at a null name. Null if the layout has no such set. */
const struct event *events_of(enum layout layout, int set);

#endif
