/* Another user of the counters, which counts all of CPU 0 in user mode through perf. */
#ifndef PMUD_CTESTS_CROWD_PROFILER_H
#define PMUD_CTESTS_CROWD_PROFILER_H

#include <stdint.h>

#include "ctests/crowd/events.h"

/* All zero if the kernel has evicted a pinned event. */
struct profile {
    uint64_t count, time_enabled, time_running;
};

struct profiler {
    int counters;
    int descriptors[GENERAL_COUNTERS];
};

void open_profiler(struct profiler *profiler, const struct profiler_plan *plan);
void read_profiler(const struct profiler *profiler, struct profile profiles[GENERAL_COUNTERS]);
void close_profiler(struct profiler *profiler);

#endif
