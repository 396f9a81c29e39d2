/* Starting a set. */
#include "src/counting/pool.h"
#include "src/counting/resume.h"
#include "src/counting/warmth.h"

/* Two sets that run at once could both stay warm. The other would then keep its counters at the
 * multiplexed one's next start, and leave it too few with no error. */
static void keep_multiplexed_sets_apart(const struct pmud_thread *thread)
{
    struct pmud_set *set;
    unsigned staying_warm = 0;

    LIST_FOREACH(set, &thread->recent, recent_link)
        staying_warm += set->state == PMUD_SET_RUNNING_WARM;
    if (staying_warm > 1)
        LIST_FOREACH(set, &thread->recent, recent_link)
            if (set->state == PMUD_SET_RUNNING_WARM && set->config->request.options.multiplex)
                set->state = pmud_state_after(set->state, PMUD_ON_COOL);
}

static enum pmud_status try_start(struct pmud_set *set, bool polled)
{
    const unsigned long began = pmud_lap_clock();
    enum pmud_status status = pmud_lock_as_own(set);

    if (status != PMUD_OK)
        return status;
    struct pmud_config *config = set->config;
    struct pmud_start start = {
        .thread = &set->thread->counted, .cpu = pmud_cpu_to_count(config), .polled = polled};
    const bool stays_warm = !polled && pmud_may_stay_warm(set);

    if (set->state == PMUD_SET_WARM)
        pmud_cool(set);
    if (!stays_warm || !pmud_join_pool(set)) {
        config->has_restarted = config->has_started;
        pmud_cool_sets(set->thread);
        pmud_hand_over(set, &config->request);
    }
    set->longest_lap = pmud_longest_lap();
    /* Until there is a baseline, a signal handler reads zeros. */
    set->totals = pmud_zeros;
    set->is_starting = true;
    pmud_set_change(set, stays_warm ? PMUD_ON_RUN_WARM : PMUD_ON_RUN);
    keep_multiplexed_sets_apart(set->thread);
    if (!pmud_is_pooled(set))
        status = pmud_start_parts(set, &start);
    if (status == PMUD_OK)
        pmud_open_fast_path(set);
    void *const owner = set->fast_owner;
    set->fast_owner = NULL;
    pmud_unlock(set->thread);
    set->stopped_at += pmud_lap_clock() - began;
    if (status == PMUD_OK && (owner == NULL || set->reader.read(set->reader.source, pmud_zeros,
                                                                set->baseline, owner) != PMUD_DONE))
        status = pmud_read_parts(set, PMUD_AT_BASELINE, set->baseline);
    if (status == PMUD_OK) {
        set->fast_owner = owner;
        atomic_store_explicit(&set->is_starting, false, memory_order_release);
        return PMUD_OK;
    }

    const struct pmud_reason failure = *pmud_last_refusal();
    pmud_lock(set->thread);
    pmud_release(set);
    pmud_set_change(set, PMUD_ON_STOP);
    set->is_starting = false;
    pmud_unlock(set->thread);
    return pmud_repeat_reason(&failure);
}

enum pmud_status pmud_set_start_cold(struct pmud_set *set, bool polled)
{
    enum pmud_status status = try_start(set, polled);

    while (status == PMUD_NO_DESCRIPTOR && pmud_release_idle_sets())
        status = try_start(set, polled);
    /* What was lost before the baseline is no loss to the user: the set just begins afresh. */
    if (status == PMUD_LOST)
        status = try_start(set, polled);
    /* The direct route has named the cause. perf only says that it evicted the events. */
    return status == PMUD_LOST && pmud_cpu_to_count(set->config) < 0
               ? pmud_refuse_lasting_loss(pmud_threads_machine)
               : status;
}

void pmud_set_cool(struct pmud_set *set)
{
    if (set->state != PMUD_SET_WARM)
        return;
    pmud_lock(set->thread);
    pmud_cool(set);
    pmud_unlock(set->thread);
}

bool pmud_set_start_warm_slowly(struct pmud_set *set)
{
    if (set->state != PMUD_SET_WARM || set->thread->pointer != pmud_thread_pointer() ||
        pmud_read_parts(set, PMUD_AT_WARM_START, set->baseline) != PMUD_OK)
        return false;
    set->state = pmud_state_after(set->state, PMUD_ON_RUN_WARM);
    return true;
}
