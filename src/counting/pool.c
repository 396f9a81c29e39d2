#include "src/counting/pool.h"

#include <stdlib.h>

#define STARTS_TO_TRY_POOL 4

enum pmud_status pmud_read_parts(const struct pmud_set *set, enum pmud_moment moment,
                                 uint64_t *counts)
{
    const struct pmud_config *config = set->config;
    uint64_t in_pool[PMUD_MAX_EVENTS];

    if (pmud_config_in_use(set)->is_lost)
        return pmud_refuse(PMUD_LOST, "the counters that the set shares with another were lost");
    if (!config->is_pooled)
        return pmud_read_own_parts(set, moment, counts);
    const enum pmud_status status = pmud_read_own_parts(&set->thread->pool, moment, in_pool);
    for (unsigned i = 0; i < config->request.count && status == PMUD_OK; i++)
        counts[i] = in_pool[config->positions[i]];
    return status;
}

static bool is_warm_pool(const struct pmud_set *set)
{
    return pmud_is_pool(set) && set->state == PMUD_SET_WARM;
}

bool pmud_is_busy(const struct pmud_set *set)
{
    const struct pmud_set *other;

    if (is_warm_pool(set))
        LIST_FOREACH(other, &set->thread->recent, recent_link)
            if (pmud_is_running(other->state) && other->config->is_pooled)
                return true;
    return pmud_is_running(set->state);
}

/* Another thread may start its warm set at any moment, without the lock. */
bool pmud_is_ours_to_cool(const struct pmud_set *set)
{
    return set->thread->pointer == pmud_thread_pointer() && !pmud_is_busy(set);
}

/* By then the pool has had two tries to take it in with the sets that it alternates with. */
bool pmud_stays_warm_without_pool(const struct pmud_set *set)
{
    const struct pmud_config *config = set->config;

    return config->hardware != NULL && config->hardware->route->swaps_sets &&
           config->warm_starts >= STARTS_TO_TRY_POOL;
}

void pmud_leave_warm(struct pmud_set *set)
{
    struct pmud_set *other;

    if (is_warm_pool(set))
        LIST_FOREACH(other, &set->thread->recent, recent_link)
            if (other->config != NULL && other->config->is_pooled) {
                pmud_set_change(other,
                                pmud_is_running(other->state) ? PMUD_ON_NO_ROUTE : PMUD_ON_COOL);
                other->config->is_pooled = other->config->is_intact = false;
            }
    pmud_set_change(set, PMUD_ON_COOL);
    set->config->is_pooled = false;
}

static bool has_hardware(const struct pmud_set *set)
{
    return set->config != NULL && set->config->choices[0] != NULL;
}

struct pmud_set *pmud_leave_pool(struct pmud_set *set)
{
    struct pmud_thread *thread = set->thread;
    struct pmud_set *pool = &thread->pool;
    const bool was_user = set->config->uses_pool;

    set->config->uses_pool = false;
    thread->pool_users -= was_user;
    thread->pool_hardware_users -= was_user && has_hardware(set);
    if (was_user && thread->pool_users == 0 && pool->config != NULL)
        return pool;
    /* Sets of software events are no reason to keep a CPU's counters. */
    if (set != pool && has_hardware(set) && thread->pool_hardware_users == 0 &&
        has_hardware(pool) && pmud_is_ours_to_cool(pool))
        return pool;
    return NULL;
}

void pmud_abandon_pool(struct pmud_set *set)
{
    struct pmud_config *pool = set->thread->pool.config;

    if (!set->config->is_pooled)
        return;
    set->config->is_pooled = false;
    pool->is_lost = true;
    /* What still counts would keep counters from the set's own parts. */
    pmud_stop_parts(pool, PMUD_PAUSE);
    pmud_stop_parts(pool, PMUD_ABANDON);
}

struct pmud_set *pmud_lost_pool(struct pmud_thread *thread)
{
    return thread->pool.config != NULL && thread->pool.config->is_lost ? &thread->pool : NULL;
}

void pmud_forget_pool_loss(struct pmud_config *config)
{
    config->is_lost = false;
}

void pmud_forget_pool_tries(struct pmud_config *config)
{
    config->warm_starts = 0;
}

void pmud_disown_pool(struct pmud_config *config)
{
    config->is_pooled = false;
}

void pmud_free_pool_data(struct pmud_config *config)
{
    free((void *)config->selection.source);
    free(config->events);
}
