/* What every route gives to src/counting. A route keeps its own state, behind a pmud_part. */
#ifndef PMUD_ROUTES_ROUTE_H
#define PMUD_ROUTES_ROUTE_H

#include <signal.h>

#include "src/routes/machine.h"
#include "src/routes/reader.h"
#include "src/routes/request.h"

/* A route that switches idle counters off by itself must know that a set has stopped. A stop tells
 * it by writing `value` to `word`, unless that is NULL. */
struct pmud_keep {
    volatile uint32_t *word;
    uint32_t value;
};

/* A set's hardware events, or its software events, on one route. */
struct pmud_part {
    const struct pmud_route_ops *route;
    struct pmud_reader reader; /* after a start; of use only if the part is the whole set */
    struct pmud_keep keep;     /* after a start */
    bool has_software;         /* a hardware part that counts the software events too */
};

/* The thread that a set counts, unless it is attached to another. */
struct pmud_counted_thread {
    pid_t id;
    bool has_ended;
    /* What the grants and the module keep for the thread from one set to the next. */
    void *kept;
    struct pmud_module_thread module;
};

struct pmud_start {
    struct pmud_counted_thread *thread;
    int cpu;                 /* the one that the thread is pinned to, or -1 */
    bool polled;             /* the set will be read or switched from a timer's handler */
    bool resumes;            /* after a loss, and so perhaps in a signal handler */
    bool has_forked;         /* that loss was only the fork */
    bool is_by_other_thread; /* which has met that loss */
    /* If the route is to log that it was chosen: why the one before it was not. */
    const char *passed_over;
};

enum pmud_moment {
    PMUD_AT_WARM_START,
    PMUD_AT_BASELINE,
    PMUD_AT_END,
};

enum pmud_stop {
    PMUD_PAUSE,   /* keep what makes the next start cheap */
    PMUD_RELEASE, /* close and restore everything; any thread may */
    PMUD_ABANDON, /* after a loss: no more than is safe in a signal handler */
    PMUD_DISOWN,  /* in a forked child: leave the parent's counters alone */
};

/* Tells the application that the event at this position has overflowed. It may not return. */
typedef void pmud_deliver_fn(unsigned position, void *argument);

/* read, overflowed and a start that resumes are safe in a signal handler. The operations marked
 * with ? may be NULL. */
struct pmud_route_ops {
    /* It counts a CPU rather than a thread, so only while the thread is pinned. */
    bool counts_cpu;
    /* A warm start puts a set's events back on the counters, so sets that do not fit together can
     * all stay warm. perf's events on the thread would take those counters. */
    bool swaps_sets;
    /* The counts can still be read after the counted thread has ended. */
    bool outlives_thread;

    /* Allocates all that later calls need, and touches no counter. To pass the events on to the
     * next route, it records a reason and makes no part. `request` must outlive the part. */
    enum pmud_status (*create)(const struct pmud_machine *machine,
                               const struct pmud_request *request, enum pmud_kind kind,
                               struct pmud_part **part);
    void (*destroy)(struct pmud_part *part);
    /* ? Tries the events on the PMU, for what create cannot tell. With `is_idle`, no set of the
     * thread is counting. */
    enum pmud_status (*try_out)(struct pmud_part *part, const struct pmud_counted_thread *thread,
                                bool is_idle);

    /* ? Whether a start is worth making way for. It touches no counter. */
    enum pmud_status (*can_start)(struct pmud_part *part, const struct pmud_start *start);
    enum pmud_status (*start)(struct pmud_part *part, const struct pmud_start *start);
    /* ? After a start: a reader for the events at these positions, in that order, or none. The
     * caller frees its source. It fails once the part is abandoned, and ends at any other stop. */
    struct pmud_reader (*select)(struct pmud_part *part, const uint8_t *positions, unsigned count);
    /* Puts the free-running counts at their events' positions, which hold zeros. Only the counted
     * thread passes its thread pointer. After a failure the counts cannot be trusted. */
    enum pmud_status (*read)(struct pmud_part *part, enum pmud_moment moment, void *thread_pointer,
                             uint64_t *counts);
    /* True if it held anything. */
    bool (*stop)(struct pmud_part *part, enum pmud_stop how);

    /* ? Delivers the signal if it is this part's, and says whether it was. */
    bool (*overflowed)(struct pmud_part *part, const siginfo_t *signal, pmud_deliver_fn *deliver,
                       void *argument);
    /* ? The part of the time, up to the last read, in which that event was on a counter. */
    double (*share)(const struct pmud_part *part, unsigned position);
    /* ? Frees thread->kept, by PMUD_RELEASE or PMUD_DISOWN. */
    void (*forget_thread)(struct pmud_counted_thread *thread, enum pmud_stop how);
};

/* Of a read. PMUD_NO_COUNTER is no loss: a multiplexed event has no estimate, but the other counts
 * are good and counting goes on. */
static inline bool pmud_gives_counts(enum pmud_status status)
{
    return status == PMUD_OK || status == PMUD_NO_COUNTER;
}

extern const struct pmud_route_ops pmud_module_route, pmud_grant_route, pmud_perf_route,
    pmud_sim_route;

#endif
