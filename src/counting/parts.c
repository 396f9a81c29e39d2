#include "src/counting/parts.h"

#include <string.h>

/* How many uses of other sets one stays open for, if it has started at most once, or more often. */
#define KEPT_OPEN 4
#define KEPT_OPEN_IN_TURN 256
#define STARTS_TO_TRY_POOL 4

bool pmud_stop_parts(struct pmud_config *config, enum pmud_stop how)
{
    bool held = false;

    config->is_intact = false;
    for (struct pmud_part **choice = config->choices; *choice != NULL; choice++)
        held |= (*choice)->route->stop(*choice, how);
    if (config->software != NULL)
        held |= config->software->route->stop(config->software, how);
    return held;
}

static bool is_pool(const struct pmud_set *set)
{
    return set->thread != NULL && set == &set->thread->pool;
}

bool pmud_is_busy(const struct pmud_set *set)
{
    const struct pmud_set *other;

    if (is_pool(set) && set->state == PMUD_SET_WARM)
        LIST_FOREACH(other, &set->thread->recent, recent_link)
            if (pmud_is_running(other->state) && other->config->is_pooled)
                return true;
    return pmud_is_running(set->state);
}

static void leave_warm(struct pmud_set *set)
{
    struct pmud_set *other;

    if (is_pool(set) && set->state == PMUD_SET_WARM)
        LIST_FOREACH(other, &set->thread->recent, recent_link)
            if (other->config != NULL && other->config->is_pooled) {
                pmud_set_change(other,
                                pmud_is_running(other->state) ? PMUD_ON_NO_ROUTE : PMUD_ON_COOL);
                other->config->is_pooled = other->config->is_intact = false;
            }
    pmud_set_change(set, PMUD_ON_COOL);
    set->config->is_pooled = false;
}

bool pmud_release(struct pmud_set *set)
{
    leave_warm(set);
    set->config->hardware = NULL;
    set->config->is_lost = false;
    return pmud_stop_parts(set->config, PMUD_RELEASE);
}

static bool has_hardware(const struct pmud_set *set)
{
    return set->config != NULL && set->config->choices[0] != NULL;
}

/* Another thread may start its warm set at any moment, without the lock. */
static bool is_ours_to_cool(const struct pmud_set *set)
{
    return set->thread->pointer == pmud_thread_pointer() && !pmud_is_busy(set);
}

void pmud_release_for_good(struct pmud_set *set)
{
    struct pmud_thread *thread = set->thread;
    struct pmud_set *pool = &thread->pool;
    const bool was_user = set->config->uses_pool;

    pmud_release(set);
    set->config->uses_pool = false;
    thread->pool_users -= was_user;
    thread->pool_hardware_users -= was_user && has_hardware(set);
    if (was_user && thread->pool_users == 0 && pool->config != NULL)
        pmud_release(pool);
    /* Sets of software events are no reason to keep a CPU's counters. */
    if (set != pool && has_hardware(set) && thread->pool_hardware_users == 0 &&
        has_hardware(pool) && is_ours_to_cool(pool))
        pmud_release(pool);
}

static void drop_from_recent(struct pmud_set *set)
{
    if (set->is_recent)
        LIST_REMOVE(set, recent_link);
    set->is_recent = false;
}

void pmud_unlist(struct pmud_set *set)
{
    drop_from_recent(set);
    LIST_REMOVE(set, link);
}

enum pmud_status pmud_lock_as_own(struct pmud_set *set)
{
    struct pmud_thread *own = pmud_thread_find_or_add(), *last = set->thread;

    if (own == NULL)
        return pmud_refuse(PMUD_NO_MEMORY, "registering a thread: out of memory");
    if (last != own && last != NULL) {
        pmud_lock(last);
        /* Events on another task count the same for any thread, and hold that task's children. */
        if (set->config != NULL && set->config->request.options.task == 0)
            pmud_release_for_good(set);
        pmud_unlist(set);
        pmud_unlock(last);
    }
    pmud_lock(own);
    if (last != own) {
        set->thread = own;
        LIST_INSERT_HEAD(&own->sets, set, link);
    }
    if (!set->is_recent)
        LIST_INSERT_HEAD(&own->recent, set, recent_link);
    if (!set->is_recent || set->last_use != own->uses)
        set->last_use = ++own->uses;
    set->is_recent = true;
    return PMUD_OK;
}

/* Reopening an inherited event would lose the children that it already follows. */
static bool may_release(const struct pmud_set *set)
{
    return set->state == PMUD_SET_COLD && !set->config->request.options.inherit;
}

void pmud_cool(struct pmud_set *set)
{
    leave_warm(set);
    pmud_stop_parts(set->config, PMUD_PAUSE);
}

static bool is_long_idle(const struct pmud_set *set)
{
    const struct pmud_config *config = set->config;
    const bool takes_turns = config->has_restarted || is_pool(set);

    return may_release(set) && config->request.options.task == 0 &&
           set->thread->uses - set->last_use > (takes_turns ? KEPT_OPEN_IN_TURN : KEPT_OPEN);
}

/* By then the pool has had two tries to take it in with the sets that it alternates with. */
static bool stays_warm_beside_others(const struct pmud_set *set)
{
    const struct pmud_config *config = set->config;

    return config->hardware != NULL && config->hardware->route->swaps_sets &&
           config->warm_starts >= STARTS_TO_TRY_POOL;
}

void pmud_cool_sets(struct pmud_thread *thread)
{
    /* Before a route can give its counters to another set. */
    if (thread->pool.config != NULL && thread->pool.config->is_lost)
        pmud_release(&thread->pool);
    for (struct pmud_set *set = LIST_FIRST(&thread->recent), *next; set != NULL; set = next) {
        next = LIST_NEXT(set, recent_link);
        if (set->state == PMUD_SET_WARM && !pmud_is_busy(set) && !stays_warm_beside_others(set))
            pmud_cool(set);
        if (set->config != NULL && is_long_idle(set)) {
            pmud_release(set);
            drop_from_recent(set);
        }
    }
}

void pmud_make_way(const struct pmud_set *set, const struct pmud_route_ops *route)
{
    const struct pmud_set *other;

    LIST_FOREACH(other, &set->thread->recent, recent_link) {
        if (other->config == NULL || (other != set && !may_release(other)))
            continue;
        for (struct pmud_part **choice = other->config->choices; *choice != NULL; choice++)
            if ((*choice)->route != route)
                (*choice)->route->stop(*choice, PMUD_RELEASE);
    }
}

bool pmud_release_idle_sets(void)
{
    /* Threads run short together, and one's sweep is as good as another's. */
    static unsigned sweeps;
    static _Thread_local unsigned sweeps_seen;
    struct pmud_thread *thread;
    struct pmud_set *set;
    bool freed = false;

    if (pmud_holds_lock())
        return false;
    pmud_lock_all();
    LIST_FOREACH(thread, &pmud_threads, link)
        LIST_FOREACH(set, &thread->recent, recent_link)
            if (may_release(set) || (set->state == PMUD_SET_WARM && is_ours_to_cool(set)))
                freed |= pmud_release(set);
    sweeps += freed;
    freed = sweeps != sweeps_seen;
    sweeps_seen = sweeps;
    pmud_unlock_all();
    return freed;
}

/* Software events take a system call, which hardware ones should not count: so they are read first
 * when a measurement begins, and last when it ends. */
static enum pmud_status read_own_parts(const struct pmud_set *set, enum pmud_moment moment,
                                       uint64_t *counts)
{
    const struct pmud_config *config = set->config;
    struct pmud_part *software = pmud_software_part(config);
    struct pmud_part *first = moment == PMUD_AT_END ? config->hardware : software;
    struct pmud_part *last = moment == PMUD_AT_END ? software : config->hardware;
    void *owner = set->thread->pointer == pmud_thread_pointer() ? pmud_thread_pointer() : NULL;
    enum pmud_status status = PMUD_OK;

    memset(counts, 0, config->request.count * sizeof *counts);
    if (first != NULL)
        status = first->route->read(first, moment, owner, counts);
    if (last == NULL || !pmud_gives_counts(status))
        return status;
    const enum pmud_status of_last = last->route->read(last, moment, owner, counts);
    return of_last != PMUD_OK ? of_last : status;
}

enum pmud_status pmud_read_parts(const struct pmud_set *set, enum pmud_moment moment,
                                 uint64_t *counts)
{
    const struct pmud_config *config = set->config;
    uint64_t in_pool[PMUD_MAX_EVENTS];

    if (pmud_config_in_use(set)->is_lost)
        return pmud_refuse(PMUD_LOST, "the counters that the set shares with another were lost");
    if (!config->is_pooled)
        return read_own_parts(set, moment, counts);
    const enum pmud_status status = read_own_parts(&set->thread->pool, moment, in_pool);
    for (unsigned i = 0; i < config->request.count && status == PMUD_OK; i++)
        counts[i] = in_pool[config->positions[i]];
    return status;
}
