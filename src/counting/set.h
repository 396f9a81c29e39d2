/* An event set. Counters run free: start and reset take a baseline, and read subtracts it.
 *
 * The inline functions are the whole of the common case, a warm set of one group on its
 * own thread. Reading allocates nothing, takes no lock, and is safe in a signal handler. */
#ifndef PMUD_COUNTING_SET_H
#define PMUD_COUNTING_SET_H

#include <stdatomic.h>
#include <sys/queue.h>

#include "src/arch/arch.h"
#include "src/counting/state.h"
#include "src/routes/route.h"

/* All zeros is an empty set. */
struct pmud_set {
    void *fast_owner; /* the thread pointer of the one thread that may use the reader */
    struct pmud_reader reader;
    struct pmud_keep keep;
    uint64_t *baseline;
    const uint64_t *totals; /* the last good ones */
    uint64_t *buffers[2];   /* a read fills the one that `totals` is not, so that it may fail */
    enum pmud_state state;
    atomic_bool is_starting; /* running, but with no baseline yet */
    bool has_gap;            /* a stop has failed since the last reset; that closes the fast path */
    unsigned long stopped_at, reviewed_at; /* by pmud_lap_clock */
    unsigned long longest_lap; /* from one stop to the next, for that to be a hot loop */

    struct pmud_config *config; /* NULL while empty */
    struct pmud_thread *thread; /* the last that configured or started it */
    LIST_ENTRY(pmud_set) link, recent_link;
    bool is_recent;
    unsigned last_use; /* its thread's `uses` then */
    unsigned readers;  /* how often its way of being read may have changed */
};

/* One word, to be cheap on 32 bits. A lap that is taken for short by a wrap is made good by the
 * next. */
static inline unsigned long pmud_lap_clock(void)
{
    return (unsigned long)pmud_stamp();
}

/* Sets use the machine from begin to end. The end empties them all, whichever thread's they are. */
enum pmud_status pmud_counting_begin(const struct pmud_machine *machine);
void pmud_counting_end(void);

/* Copies the request, and checks that it can be counted. On failure the set is as it was. */
enum pmud_status pmud_set_configure(struct pmud_set *set, const struct pmud_request *request);
/* NULL while the set is empty. */
const struct pmud_request *pmud_set_request(const struct pmud_set *set);
void pmud_set_clear(struct pmud_set *set);

/* Makes the next start of a stopped set cold. */
void pmud_set_cool(struct pmud_set *set);
/* `polled`: the set will be read or switched from a timer signal. */
enum pmud_status pmud_set_start_cold(struct pmud_set *set, bool polled);
PMUD_NOINLINE bool pmud_set_start_warm_slowly(struct pmud_set *set);
PMUD_NOINLINE enum pmud_status pmud_set_read_slowly(struct pmud_set *set);
PMUD_NOINLINE enum pmud_status pmud_set_reset_slowly(struct pmud_set *set);
PMUD_NOINLINE enum pmud_status pmud_set_stop_slowly(struct pmud_set *set);
/* After a warm stop: cools this set, and the thread's others, if they have left their hot loop. */
PMUD_NOINLINE void pmud_set_review(struct pmud_set *set, unsigned long now);

/* A stop or its read has failed. True the second time, when the next try passes. */
bool pmud_set_fail_stop(struct pmud_set *set);
/* A read that the program did not make has met a loss. This has the next call report it again. */
void pmud_set_defer_loss(struct pmud_set *set);

/* Whether it was last configured or started by the calling thread. */
bool pmud_set_counts_caller(const struct pmud_set *set);

/* The part of the time, up to the last read, in which that event was on a counter. */
double pmud_set_share_counted(const struct pmud_set *set, unsigned position);

/* Delivers the overflow that this signal stands for, if any. */
void pmud_set_overflowed(struct pmud_set *set, const siginfo_t *signal, pmud_deliver_fn *deliver,
                         void *argument);

static inline bool pmud_set_use_reader(const struct pmud_set *set, const uint64_t *baseline,
                                       uint64_t *out)
{
    void *thread_pointer = pmud_thread_pointer();

    return __builtin_expect(
        set->fast_owner == thread_pointer &&
            set->reader.read(set->reader.source, baseline, out, thread_pointer) == PMUD_DONE,
        true);
}

/* False if the set is not warm, or has no reader. The counters are read last, to count little of
 * ourselves. */
static inline bool pmud_set_start_quickly(struct pmud_set *set)
{
    void *thread_pointer = pmud_thread_pointer();

    set->totals = pmud_zeros;
    /* A stopped set has an owner only while it is warm. */
    if (__builtin_expect(set->fast_owner != thread_pointer ||
                             set->reader.start(set->reader.source, pmud_zeros, set->baseline,
                                               thread_pointer) != PMUD_DONE,
                         false))
        return false;
    /* Only now, or a signal handler's read would use the last run's baseline. */
    set->state = pmud_state_after(PMUD_SET_WARM, PMUD_ON_RUN_WARM);
    return true;
}

/* False if the set has to start cold. */
static inline bool pmud_set_start_warm(struct pmud_set *set)
{
    return pmud_set_start_quickly(set) || pmud_set_start_warm_slowly(set);
}

static inline uint64_t *pmud_set_spare_buffer(const struct pmud_set *set)
{
    return set->totals == set->buffers[0] ? set->buffers[1] : set->buffers[0];
}

/* Both leave the counts in set->totals. */
static inline bool pmud_set_read_quickly(struct pmud_set *set)
{
    uint64_t *totals = pmud_set_spare_buffer(set);

    if (!pmud_set_use_reader(set, set->baseline, totals))
        return false;
    set->totals = totals;
    return true;
}

static inline enum pmud_status pmud_set_read(struct pmud_set *set)
{
    return pmud_is_running(set->state) && pmud_set_read_quickly(set) ? PMUD_OK
                                                                     : pmud_set_read_slowly(set);
}

static inline enum pmud_status pmud_set_reset(struct pmud_set *set)
{
    set->totals = pmud_zeros;
    return pmud_set_use_reader(set, pmud_zeros, set->baseline) ? PMUD_OK
                                                               : pmud_set_reset_slowly(set);
}

static inline void pmud_set_tell_of_stop(const struct pmud_set *set)
{
    if (set->keep.word != NULL)
        *set->keep.word = set->keep.value;
}

/* Both follow a read that succeeded. A lap that was too long always brings a review. */
static inline void pmud_set_stop_warm(struct pmud_set *set)
{
    const unsigned long now = pmud_lap_clock();

    pmud_set_tell_of_stop(set);
    set->state = pmud_state_after(PMUD_SET_RUNNING_WARM, PMUD_ON_STOP);
    if (__builtin_expect(now - set->reviewed_at > set->longest_lap, false))
        pmud_set_review(set, now);
    else
        set->stopped_at = now;
}

static inline enum pmud_status pmud_set_stop(struct pmud_set *set)
{
    if (set->state != PMUD_SET_RUNNING_WARM)
        return pmud_set_stop_slowly(set);
    pmud_set_stop_warm(set);
    return PMUD_OK;
}

#endif
