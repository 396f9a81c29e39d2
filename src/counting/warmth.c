#include "src/counting/warmth.h"

#include <limits.h>

#include "src/counting/pool.h"

/* A set is in a hot loop after so many stops, each within a millisecond of the one before. A cold
 * start and stop take about 1% of that. Fewer stops may be no more than a warm-up and a trial. */
#define QUICK_STOPS_TO_WARM 8

unsigned long pmud_longest_lap(void)
{
    return pmud_threads_machine->settings.warm == PMUD_WARM_ALWAYS
               ? ULONG_MAX
               : (unsigned long)pmud_stamps_per_ms();
}

bool pmud_may_stay_warm(const struct pmud_set *set)
{
    const enum pmud_warm_setting warm = pmud_threads_machine->settings.warm;
    const struct pmud_request *request = &set->config->request;

    return (warm == PMUD_WARM_ALWAYS ||
            (warm == PMUD_WARM_IN_HOT_LOOPS && set->config->quick_stops == QUICK_STOPS_TO_WARM)) &&
           pmud_request_counts_here(request) && !pmud_request_overflows(request);
}

static bool is_overdue(const struct pmud_set *set, unsigned long now)
{
    return now - set->stopped_at > set->longest_lap;
}

static void leave_hot_loop(struct pmud_config *config)
{
    config->quick_stops = 0;
    pmud_forget_pool_tries(config);
}

/* perf's events can stay open, but a CPU's counters are free only once they are released. */
static void give_up_counters(struct pmud_set *set)
{
    if (pmud_holds_cpu(set->config))
        pmud_release(set);
    else
        pmud_cool(set);
}

/* Only the thread itself can do this: it starts its warm sets without the lock. */
static void cool_idle_sets(struct pmud_thread *thread, unsigned long now)
{
    struct pmud_set *set;

    if (thread->pointer != pmud_thread_pointer())
        return;
    LIST_FOREACH(set, &thread->recent, recent_link)
        if (!pmud_is_pool(set) && set->config != NULL && !pmud_is_running(set->state) &&
            is_overdue(set, now)) {
            leave_hot_loop(set->config);
            give_up_counters(set);
        }
    struct pmud_set *unread = pmud_trim_pool(thread);
    if (unread != NULL)
        give_up_counters(unread);
}

void pmud_switch_off(struct pmud_set *set, unsigned long now)
{
    struct pmud_config *config = set->config;

    if (is_overdue(set, now))
        leave_hot_loop(config);
    else if (config->quick_stops < QUICK_STOPS_TO_WARM)
        config->quick_stops++;
    give_up_counters(set);
    set->stopped_at = now;
    if (set->longest_lap != ULONG_MAX)
        cool_idle_sets(set->thread, now);
    /* Our own time is no part of a lap, or a set would stay cold just where that is dearest. */
    set->stopped_at = set->reviewed_at = pmud_lap_clock();
}

void pmud_set_review(struct pmud_set *set, unsigned long now)
{
    /* A signal handler has interrupted a change of the thread's sets. The next stop will do. */
    if (pmud_holds_lock())
        return;
    pmud_lock(set->thread);
    if (is_overdue(set, now)) {
        pmud_switch_off(set, now);
    } else {
        set->stopped_at = set->reviewed_at = now;
        cool_idle_sets(set->thread, now);
    }
    pmud_unlock(set->thread);
}
