/* Making a thread's pool, having sets join it, and ending it. See pool.h. */
#include <signal.h>
#include <stdlib.h>

#include "src/base/log.h"
#include "src/counting/choice.h"

static const struct pmud_route_ops *best_route(const struct pmud_config *config)
{
    return config->choices[0] != NULL ? config->choices[0]->route : NULL;
}

static bool may_share(const struct pmud_config *config)
{
    for (unsigned i = 0; i < config->request.count; i++)
        if (config->request.members[i].event->perf.exclusive ||
            config->request.members[i].event->cpu != PMUD_ANY_CPU)
            return false;
    return !config->request.options.multiplex &&
           (best_route(config) == NULL || best_route(config)->select != NULL);
}

/* No set is to get a worse route for the sake of another. Software events go with any that leaves a
 * pool's counters on while they alone are in use. */
static bool go_together(const struct pmud_config *one, const struct pmud_config *other)
{
    const struct pmud_route_ops *first = best_route(one), *second = best_route(other);

    return one->request.options.cpu == other->request.options.cpu &&
           (first == second || (first == NULL && !second->swaps_sets) ||
            (second == NULL && !first->swaps_sets));
}

/* The pool's count if it lacks that event. Each of its own carries its domain as modifiers. */
static unsigned position_in(const struct pmud_request *pool, const struct pmud_request *request,
                            unsigned member)
{
    const struct pmud_event *event = request->members[member].event;
    const unsigned domain = pmud_event_domain(event, request->options.domain);
    unsigned position = 0;

    while (position < pool->count &&
           (pool->members[position].event->levels_on != domain ||
            !pmud_event_has_same_code(pool->members[position].event, event)))
        position++;
    return position;
}

static bool find_in_pool(struct pmud_config *config, const struct pmud_config *pool)
{
    for (unsigned i = 0; i < config->request.count; i++) {
        config->positions[i] = (uint8_t)position_in(&pool->request, &config->request, i);
        if (config->positions[i] == pool->request.count)
            return false;
    }
    return go_together(config, pool);
}

static bool add_events(struct pmud_request *pool, struct pmud_event *events,
                       const struct pmud_request *request)
{
    for (unsigned i = 0; i < request->count; i++) {
        if (position_in(pool, request, i) < pool->count)
            continue;
        if (pool->count == PMUD_MAX_EVENTS)
            return false;
        struct pmud_event *event = &events[pool->count];
        *event = *request->members[i].event;
        event->levels_on = pmud_event_domain(event, request->options.domain);
        event->levels_off = ~event->levels_on;
        pool->members[pool->count++] = (struct pmud_member){.event = event};
    }
    return true;
}

/* Makes the pool anew, of the set's events and those of the sets that it would cool. */
static bool rebuild(const struct pmud_set *set, bool keeps_all)
{
    struct pmud_set *pool = &set->thread->pool;
    struct pmud_member members[PMUD_MAX_EVENTS];
    struct pmud_request request = {.options = set->config->request.options, .members = members};
    const struct pmud_set *other;
    size_t most = 0;

    LIST_FOREACH(other, &set->thread->recent, recent_link)
        most += other->state == PMUD_SET_WARM ? other->config->request.count : 0;
    struct pmud_event *events =
        most > 0 ? malloc((most + set->config->request.count) * sizeof *events) : NULL;
    bool fits = events != NULL && add_events(&request, events, &set->config->request);
    LIST_FOREACH(other, &set->thread->recent, recent_link)
        if (fits && other->state == PMUD_SET_WARM && (other != pool || keeps_all) &&
            may_share(other->config) && go_together(set->config, other->config))
            fits = add_events(&request, events, &other->config->request);
    if (!fits || pmud_set_configure(pool, &request) != PMUD_OK) {
        free(events);
        return false;
    }
    pool->config->events = events;
    return true;
}

static bool is_counting(const struct pmud_set *pool, enum pmud_moment moment)
{
    uint64_t counts[PMUD_MAX_EVENTS];

    return pmud_read_parts(pool, moment, counts) == PMUD_OK;
}

static bool warm_up(struct pmud_thread *thread)
{
    struct pmud_set *pool = &thread->pool;
    struct pmud_start start = {.thread = &thread->counted, .cpu = pmud_cpu_to_count(pool->config)};

    if (pool->state == PMUD_SET_WARM &&
        (best_route(pool->config) == NULL || start.cpu == pool->config->chosen_on) &&
        is_counting(pool, PMUD_AT_WARM_START))
        return true;
    if (pmud_is_busy(pool) || pmud_lock_as_own(pool) != PMUD_OK)
        return false;
    pmud_cool_sets(thread);
    if (pmud_start_parts(pool, &start) == PMUD_OK && is_counting(pool, PMUD_AT_BASELINE)) {
        pmud_set_change(pool, PMUD_ON_RUN_WARM);
        pmud_set_change(pool, PMUD_ON_STOP);
    } else {
        pmud_set_clear(pool);
    }
    pmud_unlock(thread);
    return pool->state == PMUD_SET_WARM;
}

/* There is no reader for events in two parts. */
static struct pmud_reader select_events(const struct pmud_config *config,
                                        const struct pmud_config *pool)
{
    struct pmud_part *software = config->software != NULL ? pmud_software_part(pool) : NULL;
    struct pmud_part *part = software != NULL ? software : pool->hardware;

    if (software != NULL && best_route(config) != NULL)
        return (struct pmud_reader){0};
    return part->route->select(part, config->positions, config->request.count);
}

/* Joining allocates, which a signal handler must not. All that shows of one is that a handled
 * signal is blocked. With SIGILL blocked too, it is more likely a thread that blocks them all. */
static bool is_in_handler(void)
{
    sigset_t blocked;
    struct sigaction action;

    sigemptyset(&blocked);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (sigisemptyset(&blocked) || sigismember(&blocked, SIGILL))
        return false;
    for (int signal = 1; signal < NSIG; signal++)
        if (sigismember(&blocked, signal) == 1 && sigaction(signal, NULL, &action) == 0 &&
            action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
            return true;
    return false;
}

/* Only a set that comes back takes turns. A pool is dear to build and may not fit, so the tries
 * grow rarer: at its 2nd, 4th, 8th start. Every other one drops the events of sets now cold. */
static bool tries_to_rebuild(const struct pmud_set *set)
{
    const unsigned start = set->config->warm_starts + 1;

    return start > 1 && (start & (start - 1)) == 0 && !pmud_is_busy(&set->thread->pool) &&
           !is_in_handler() && rebuild(set, __builtin_ctz(start) % 2 == 1);
}

static bool join(struct pmud_set *set)
{
    struct pmud_thread *thread = set->thread;
    struct pmud_config *config = set->config;
    const struct pmud_set *pool = &thread->pool;
    const bool has_pool = pool->config != NULL && !pool->config->is_outdated &&
                          thread->pool_users > 0 &&
                          (best_route(pool->config) == NULL || best_route(config) != NULL ||
                           thread->pool_hardware_users > 0);

    if (!may_share(config))
        return false;
    if (!has_pool || !find_in_pool(config, pool->config)) {
        if (!tries_to_rebuild(set))
            return false;
        if (!find_in_pool(config, pool->config)) {
            pmud_set_clear(&thread->pool);
            return false;
        }
        config->warm_starts++;
    } else if (is_in_handler()) {
        return false;
    }
    if (!warm_up(thread))
        return false;
    pmud_release(set);
    if (!config->uses_pool) {
        thread->pool_users++;
        thread->pool_hardware_users += best_route(config) != NULL;
        pmud_explain("the set shares %u counters with the sets that it takes turns with",
                     pool->config->request.count);
    }
    config->is_pooled = config->uses_pool = true;
    config->chosen_on = pool->config->chosen_on;
    free((void *)config->selection.source);
    config->selection = select_events(config, pool->config);
    return true;
}

bool pmud_join_pool(struct pmud_set *set)
{
    const bool has_joined = join(set);

    set->config->warm_starts += !has_joined;
    return has_joined;
}

struct pmud_set *pmud_trim_pool(struct pmud_thread *thread)
{
    struct pmud_set *set, *pool = &thread->pool;
    bool is_needed[PMUD_MAX_EVENTS] = {false};
    unsigned needed = 0;

    if (pool->config == NULL)
        return NULL;
    LIST_FOREACH(set, &thread->recent, recent_link)
        if (set->config != NULL && set->config->is_pooled)
            for (unsigned i = 0; i < set->config->request.count; i++) {
                needed += !is_needed[set->config->positions[i]];
                is_needed[set->config->positions[i]] = true;
            }
    if (needed == 0 || needed == pool->config->request.count || pmud_is_busy(pool))
        return needed > 0 ? NULL : pool;
    LIST_FOREACH(set, &thread->recent, recent_link)
        if (set->config != NULL)
            pmud_forget_pool_tries(set->config);
    pool->config->is_outdated = true;
    pmud_release(pool);
    return pool;
}

void pmud_end_pool(struct pmud_thread *thread)
{
    pmud_set_clear(&thread->pool);
}
