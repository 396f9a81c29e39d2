#include "src/counting/sharing.h"

/* How many uses of other sets one stays open for, if it has started at most once, or more often. */
#define KEPT_OPEN 4
#define KEPT_OPEN_IN_TURN 256

bool pmud_release(struct pmud_set *set)
{
    pmud_leave_warm(set);
    set->config->hardware = NULL;
    pmud_forget_pool_loss(set->config);
    return pmud_stop_parts(set->config, PMUD_RELEASE);
}

void pmud_release_for_good(struct pmud_set *set)
{
    pmud_release(set);
    struct pmud_set *unneeded = pmud_leave_pool(set);
    if (unneeded != NULL)
        pmud_release(unneeded);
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
    pmud_leave_warm(set);
    pmud_stop_parts(set->config, PMUD_PAUSE);
}

static bool is_long_idle(const struct pmud_set *set)
{
    const struct pmud_config *config = set->config;
    const bool takes_turns = config->has_restarted || pmud_is_pool(set);

    return may_release(set) && config->request.options.task == 0 &&
           set->thread->uses - set->last_use > (takes_turns ? KEPT_OPEN_IN_TURN : KEPT_OPEN);
}

void pmud_cool_sets(struct pmud_thread *thread)
{
    struct pmud_set *lost = pmud_lost_pool(thread);

    /* Before a route can give its counters to another set. */
    if (lost != NULL)
        pmud_release(lost);
    for (struct pmud_set *set = LIST_FIRST(&thread->recent), *next; set != NULL; set = next) {
        next = LIST_NEXT(set, recent_link);
        if (set->state == PMUD_SET_WARM && !pmud_is_busy(set) && !pmud_stays_warm_without_pool(set))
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
            if (may_release(set) || (set->state == PMUD_SET_WARM && pmud_is_ours_to_cool(set)))
                freed |= pmud_release(set);
    sweeps += freed;
    freed = sweeps != sweeps_seen;
    sweeps_seen = sweeps;
    pmud_unlock_all();
    return freed;
}
