/* A site's monitor: another user of perf, who counts the whole of CPU 0. It needs root. */
#ifndef PMUD_CTESTS_GUEST_MONITOR_H
#define PMUD_CTESTS_GUEST_MONITOR_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Takes a general counter until the descriptor is closed. It stays open across an exec. */
static inline int take_counter(bool is_pinned)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_HARDWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
                                   .pinned = is_pinned};

    return (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
}

#endif
