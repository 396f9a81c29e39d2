/* Watching for other tasks, where a thread's counts have to come from its CPU's counters.
 *
 * Each step is taken only if the one before leaves a doubt: have a few microseconds passed; has the
 * thread been off the CPU; was the CPU busy then, or idle. */
#ifndef PMUD_ROUTES_GRANT_WATCH_H
#define PMUD_ROUTES_GRANT_WATCH_H

#include <sys/types.h>

#include "src/base/descriptor.h"
#include "src/catalog/fit.h"
#include "src/routes/reader.h"

struct pmud_session;

/* How long tasks have run on the CPU, in nanoseconds. */
struct pmud_run_times {
    bool is_known; /* `all` is */
    uint64_t all, thread, poller;
    uint64_t migrations; /* the thread's */
};

/* One of the session's readers, and the slots that it reads. */
struct pmud_watched {
    struct pmud_session *session;
    pmud_read_fn *read;
    const void *source;
    unsigned count;
    uint8_t slots[PMUD_MAX_COUNTERS];
};

struct pmud_watch {
    bool is_on;
    uint64_t stamp, quiet_stamps; /* of the last reading; too short a time for a context switch */
    clockid_t clock;              /* the thread's CPU time */
    int progress; /* the slot of instructions or cycles, if all count only user mode; or -1 */
    uint64_t left_out[PMUD_MAX_COUNTERS]; /* what was counted while we asked the scheduler */
    struct pmud_watched whole;

    /* At the last look. */
    uint64_t time, own_time, counts[PMUD_MAX_COUNTERS];
    uint64_t allowance; /* the nanoseconds that other tasks may still take */

    /* When the scheduler was last asked. */
    struct pmud_descriptor schedstat, sched;
    long switches;
    struct pmud_run_times run_times;

    /* Since the baseline. */
    enum {
        PMUD_ALONE,
        PMUD_SHARED,
        PMUD_AWAY,
        PMUD_UNKNOWN
    } verdict;
};

/* Called by the thread that is to be counted, after a start. */
void pmud_watch_begin(struct pmud_session *session, const struct pmud_plan *plan);
void pmud_watch_end(struct pmud_session *session);

/* As the driver's `read`. */
enum pmud_status pmud_watch_read(struct pmud_session *session, bool by_owner, bool is_baseline,
                                 uint64_t *counts);

/* Its source is a pmud_watched. */
pmud_read_fn pmud_watch_reader;

#endif
