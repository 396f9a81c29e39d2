#include "ctests/crowd/profiler.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ctests/harness.h"

void open_profiler(struct profiler *profiler, const struct profiler_plan *plan)
{
    static const uint64_t configs[] = {[INSTRUCTIONS] = PERF_COUNT_HW_INSTRUCTIONS,
                                       [BRANCHES] = PERF_COUNT_HW_BRANCH_INSTRUCTIONS};
    const struct perf_event_attr attr = {.type = PERF_TYPE_HARDWARE,
                                         .size = sizeof attr,
                                         .config = configs[PROFILED],
                                         .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                        PERF_FORMAT_TOTAL_TIME_RUNNING,
                                         .pinned = plan->is_pinned,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};

    profiler->counters = plan->counters;
    for (int i = 0; i < plan->counters; i++) {
        profiler->descriptors[i] =
            (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);
        CHECK(profiler->descriptors[i] >= 0);
    }
}

void read_profiler(const struct profiler *profiler, struct profile profiles[GENERAL_COUNTERS])
{
    for (int i = 0; i < profiler->counters; i++) {
        profiles[i] = (struct profile){0};
        CHECK(read(profiler->descriptors[i], &profiles[i], sizeof profiles[i]) >= 0);
    }
}

void close_profiler(struct profiler *profiler)
{
    while (profiler->counters > 0)
        close(profiler->descriptors[--profiler->counters]);
}
