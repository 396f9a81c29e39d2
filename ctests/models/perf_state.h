/* Between the fake perf_event's system calls and its scheduler. */
#ifndef PMUD_CTESTS_MODELS_PERF_STATE_H
#define PMUD_CTESTS_MODELS_PERF_STATE_H

#include <pthread.h>

#include "ctests/models/perf.h"

#define MAX_PERF_EVENTS 128
#define NO_COUNTER (-1)
#define TOPDOWN_SLOTS 0x0400

enum event_state {
    EVENT_OFF,
    EVENT_ON,
    EVENT_ERROR, /* pinned, and found no room */
};

struct perf_event {
    struct perf_event_attr attr;
    const struct perf_pmu *pmu; /* NULL for a software event */
    struct perf_event *leader;  /* itself, if it leads */
    pthread_t thread;
    int cpu;
    uint64_t selector;
    enum event_state state;
    bool is_running;
    bool is_closed; /* and kept alive by its page */
    int counter;
    bool was_met;
    uint64_t id, count, time_enabled, time_running;
    struct perf_event_mmap_page *page;
};

struct perf_state {
    struct perf_setup setup;
    struct perf_event *events[MAX_PERF_EVENTS]; /* in the order of opening */
    unsigned event_count;
};

extern struct perf_state perf;

/* Lists the leader first. */
unsigned perf_members(const struct perf_event *leader, struct perf_event **members);
bool perf_is_metric(const struct perf_event *event);
bool perf_group_fits_alone(const struct perf_event *leader);
/* Gives whether it had to wait for a counter. */
bool perf_pass_time(struct perf_event *event, uint64_t nanoseconds);

#endif
