/* What the end of a thread, a fork, a shutdown and the exit do to the sets. */
#include <errno.h>
#include <unistd.h>

#include "src/base/libc.h"
#include "src/counting/sharing.h"

static void forget_thread(struct pmud_thread *thread, enum pmud_stop how)
{
    for (const struct pmud_route_ops *const *route = pmud_threads_machine->hardware_routes;
         *route != NULL; route++)
        if ((*route)->forget_thread != NULL)
            (*route)->forget_thread(&thread->counted, how);
}

static void outlive_thread(struct pmud_set *set)
{
    const struct pmud_part *hardware = set->config->hardware;

    if (pmud_is_counting(set->state) &&
        (pmud_is_pooled(set) || (hardware != NULL && !hardware->route->outlives_thread))) {
        /* A CPU's counts do not end with the thread, and a gap has yet to be reported. */
        const bool is_final = !set->config->request.options.whole_cpu &&
                              pmud_set_read(set) == PMUD_OK && !set->has_gap;

        pmud_set_change(set, is_final ? PMUD_ON_LAST_READING : PMUD_ON_NO_ROUTE);
        pmud_release(set);
    } else if (!pmud_is_running(set->state) && set->config->request.options.task == 0) {
        pmud_release(set);
    }
    pmud_set_change(set, PMUD_ON_COOL);
}

static void at_thread_exit(struct pmud_thread *thread)
{
    struct pmud_set *set;

    LIST_FOREACH(set, &thread->sets, link)
        if (set->config != NULL && !pmud_is_pool(set))
            outlive_thread(set);
    pmud_end_pool(thread);
    forget_thread(thread, PMUD_RELEASE);
}

/* The child will be pinned to the same CPU, and may want its counters. */
static void before_fork(void)
{
    struct pmud_set *set;

    pmud_lock_all();
    const struct pmud_thread *own = pmud_threads_machine != NULL ? pmud_thread_find() : NULL;
    if (own != NULL)
        LIST_FOREACH(set, &own->sets, link)
            if (set->config != NULL && pmud_holds_cpu(set->config) && !pmud_is_busy(set))
                pmud_release(set);
}

static void disown(struct pmud_thread *thread)
{
    const bool has_forked = thread->pointer == pmud_thread_pointer();
    struct pmud_set *set;

    forget_thread(thread, PMUD_DISOWN);
    /* The running sets of the threads that are not here go on to count whoever reads them. */
    thread->counted = (struct pmud_counted_thread){.id = has_forked ? gettid() : 0};
    if (!has_forked)
        thread->pointer = NULL;
    LIST_FOREACH(set, &thread->sets, link)
        if (set->config != NULL) {
            /* With a gap, the fork is not its only loss. */
            pmud_set_change(set, set->has_gap ? PMUD_ON_NO_ROUTE : PMUD_ON_FORK);
            set->totals = pmud_zeros;
            pmud_stop_parts(set->config, PMUD_DISOWN);
            set->config->hardware = NULL;
            pmud_disown_pool(set->config);
        }
}

static void after_fork_in_child(void)
{
    struct pmud_thread *thread;

    LIST_FOREACH(thread, &pmud_threads, link)
        disown(thread);
    pmud_unlock_all();
}

static void restore_registers(struct pmud_thread *thread)
{
    const struct pmud_set *set;

    LIST_FOREACH(set, &thread->sets, link) {
        struct pmud_part *best = set->config != NULL ? set->config->choices[0] : NULL;

        if (best != NULL && best->route->counts_cpu)
            best->route->stop(best, PMUD_RELEASE);
    }
}

/* The lowest priority runs last, after the exit code of tools that still read their sets. */
__attribute__((destructor(101))) static void at_exit(void)
{
    if (pmud_threads_machine != NULL && pmud_has_grant(pmud_threads_machine))
        pmud_visit_threads_at_exit(restore_registers);
}

enum pmud_status pmud_counting_begin(const struct pmud_machine *machine)
{
    static bool watches_forks;

    if (!watches_forks) {
        errno = pthread_atfork(before_fork, pmud_unlock_all, after_fork_in_child);
        if (errno != 0)
            return pmud_refuse_errno("watching for forks");
    }
    watches_forks = true;
    return pmud_threads_begin(machine, at_thread_exit);
}

void pmud_counting_end(void)
{
    const struct pmud_machine *machine = pmud_threads_machine;
    struct pmud_thread *thread;

    if (machine == NULL)
        return;
    pmud_lock_all();
    LIST_FOREACH(thread, &pmud_threads, link) {
        while (!LIST_EMPTY(&thread->sets))
            pmud_set_clear(LIST_FIRST(&thread->sets));
        forget_thread(thread, PMUD_RELEASE);
    }
    pmud_unlock_all();
    pmud_threads_end();
    pmud_machine_release(machine);
}
