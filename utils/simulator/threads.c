// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/threads.h"

#include "utils/simulator/models.h"

static struct thread *threads, *running;
static struct counts of_ended;

static struct thread **link_to(ThreadId id)
{
    struct thread **link = &threads;

    while (*link != NULL && (*link)->valgrind_id != id)
        link = &(*link)->next;
    return link;
}

void threads_switch_to(ThreadId id)
{
    if (running != NULL && running->valgrind_id == id)
        return;
    struct thread **link = link_to(id);

    if (*link == NULL) {
        *link = VG_(calloc)("thread", 1, sizeof **link);
        (*link)->valgrind_id = id;
        (*link)->kernel_id = VG_(gettid)();
        (*link)->models = models_new(id);
        stacks_begin(&(*link)->stack, id);
    }
    if (running != NULL)
        running->saved = live;
    running = *link;
    live = running->saved;
    models_switch_to(id, running->models);
    alarms_switch_to(&running->alarms);
    stacks_switch_to(&running->stack);
}

const struct counts *counts_of_thread(const struct thread *thread)
{
    return thread == running ? &live : &thread->saved;
}

void threads_end(ThreadId id)
{
    struct thread **link = link_to(id), *thread = *link;

    if (thread == NULL)
        return;
    stacks_end(&thread->stack, counts_of_thread(thread));
    add_counts(&of_ended, counts_of_thread(thread));
    if (thread == running)
        running = NULL;
    *link = thread->next;
    models_free(id, thread->models);
    VG_(free)(thread);
}

void threads_keep_only(ThreadId forker)
{
    threads_switch_to(forker);
    running->kernel_id = VG_(gettid)();
    /* Like the kernel's events, alarms stay with the parent. */
    running->alarms = (struct alarms){0};
    alarms_switch_to(&running->alarms);
    for (struct thread *thread = threads, *next; thread != NULL; thread = next) {
        next = thread->next;
        if (thread != running)
            threads_end(thread->valgrind_id);
    }
}

void threads_empty_models(uint64_t counters)
{
    if (counters == 0)
        return;
    for (struct thread *thread = threads; thread != NULL; thread = thread->next)
        models_empty(thread->models, counters);
    models_empty_shared(counters);
    models_switch_to(running->valgrind_id, running->models);
}

struct thread *threads_first(void)
{
    return threads;
}

struct thread *threads_with_id(ThreadId id)
{
    return *link_to(id);
}

struct thread *threads_find(Int kernel_id)
{
    struct thread *thread = running->kernel_id == kernel_id ? running : threads;

    while (thread != NULL && thread->kernel_id != kernel_id)
        thread = thread->next;
    return thread;
}

struct counts threads_sum(void)
{
    struct counts sum = of_ended;

    for (const struct thread *thread = threads; thread != NULL; thread = thread->next)
        add_counts(&sum, counts_of_thread(thread));
    return sum;
}
