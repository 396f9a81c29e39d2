#include "src/counting/threads.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "src/base/libc.h"

#define SWEPT_PER_EXIT 4

struct pmud_threads pmud_threads;
const struct pmud_machine *pmud_threads_machine;

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned depth;
static _Thread_local int cancel_state;
static pthread_key_t own_record;
/* Rises when a shutdown frees every record. list_lock guards it, and the two counts. */
static unsigned generation;
static _Thread_local unsigned own_generation;
static unsigned record_count, exits_since_sweep;
static void (*at_thread_exit)(struct pmud_thread *thread);

static void acquire(struct pmud_thread *thread)
{
    pthread_mutex_lock(&thread->turnstile);
    pthread_mutex_lock(&thread->lock);
    pthread_mutex_unlock(&thread->turnstile);
}

/* True unless nested. A thread that was cancelled under a lock would keep it for ever. */
static bool enter(void)
{
    if (depth++ > 0)
        return false;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    return true;
}

static void leave(pthread_mutex_t *lock)
{
    if (depth == 1) {
        pthread_mutex_unlock(lock);
        pthread_setcancelstate(cancel_state, NULL);
    }
    depth--;
}

void pmud_lock(struct pmud_thread *thread)
{
    if (enter())
        acquire(thread);
}

void pmud_unlock(struct pmud_thread *thread)
{
    leave(&thread->lock);
}

static void lock_list(void)
{
    if (enter())
        pthread_mutex_lock(&list_lock);
}

/* Turnstiles first, so that the threads all come to a halt at once, and not one after another. */
void pmud_lock_all(void)
{
    struct pmud_thread *thread;

    lock_list();
    if (depth > 1)
        return;
    LIST_FOREACH(thread, &pmud_threads, link)
        pthread_mutex_lock(&thread->turnstile);
    LIST_FOREACH(thread, &pmud_threads, link)
        pthread_mutex_lock(&thread->lock);
}

void pmud_unlock_all(void)
{
    struct pmud_thread *thread;

    if (depth == 1)
        LIST_FOREACH(thread, &pmud_threads, link) {
            pthread_mutex_unlock(&thread->lock);
            pthread_mutex_unlock(&thread->turnstile);
        }
    leave(&list_lock);
}

bool pmud_holds_lock(void)
{
    return depth > 0;
}

void pmud_visit_threads_at_exit(void (*visit)(struct pmud_thread *thread))
{
    struct timespec deadline;
    struct pmud_thread *thread;

    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    if (depth > 0 || pthread_mutex_timedlock(&list_lock, &deadline) != 0)
        return;
    enter();
    LIST_FOREACH(thread, &pmud_threads, link) {
        if (pthread_mutex_timedlock(&thread->turnstile, &deadline) != 0)
            continue;
        if (pthread_mutex_timedlock(&thread->lock, &deadline) == 0) {
            visit(thread);
            pthread_mutex_unlock(&thread->lock);
        }
        pthread_mutex_unlock(&thread->turnstile);
    }
    leave(&list_lock);
}

struct pmud_thread *pmud_thread_find(void)
{
    return pthread_getspecific(own_record);
}

struct pmud_thread *pmud_thread_find_or_add(void)
{
    struct pmud_thread *thread = pmud_thread_find();

    if (thread != NULL)
        return thread;
    thread = malloc(sizeof *thread);
    if (thread == NULL)
        return NULL;
    *thread = (struct pmud_thread){.counted.id = gettid(),
                                   .pointer = pmud_thread_pointer(),
                                   .turnstile = PTHREAD_MUTEX_INITIALIZER,
                                   .lock = PTHREAD_MUTEX_INITIALIZER};
    if (pthread_setspecific(own_record, thread) != 0) {
        free(thread);
        return NULL;
    }
    lock_list();
    LIST_INSERT_HEAD(&pmud_threads, thread, link);
    record_count++;
    own_generation = generation;
    leave(&list_lock);
    return thread;
}

static void free_record(struct pmud_thread *thread)
{
    LIST_REMOVE(thread, link);
    record_count--;
    pthread_mutex_destroy(&thread->turnstile);
    pthread_mutex_destroy(&thread->lock);
    free(thread);
}

static void free_if_empty(struct pmud_thread *thread)
{
    acquire(thread);
    const bool is_empty = LIST_EMPTY(&thread->sets);
    pthread_mutex_unlock(&thread->lock);
    if (is_empty)
        free_record(thread);
}

/* Frees the records of ended threads whose sets have gone since. The more records there are, the
 * more exits pass between two sweeps, so that each exit pays for only a few. */
static void sweep_when_due(void)
{
    if (++exits_since_sweep * SWEPT_PER_EXIT < record_count)
        return;
    exits_since_sweep = 0;
    for (struct pmud_thread *thread = LIST_FIRST(&pmud_threads), *next; thread; thread = next) {
        next = LIST_NEXT(thread, link);
        if (thread->pointer == NULL)
            free_if_empty(thread);
    }
}

static void on_thread_exit(void *record)
{
    struct pmud_thread *thread = record;

    lock_list();
    /* A shutdown in another thread may have freed the record. */
    if (own_generation == generation) {
        acquire(thread);
        at_thread_exit(thread);
        thread->pointer = NULL;
        thread->counted.has_ended = true;
        pthread_mutex_unlock(&thread->lock);
        free_if_empty(thread);
        sweep_when_due();
    }
    leave(&list_lock);
}

enum pmud_status pmud_threads_begin(const struct pmud_machine *machine,
                                    void (*at_exit)(struct pmud_thread *thread))
{
    errno = pthread_key_create(&own_record, on_thread_exit);
    if (errno != 0)
        return pmud_refuse_errno("watching for thread exits");
    at_thread_exit = at_exit;
    pmud_threads_machine = machine;
    return PMUD_OK;
}

void pmud_threads_end(void)
{
    lock_list();
    for (struct pmud_thread *thread = LIST_FIRST(&pmud_threads), *next; thread; thread = next) {
        next = LIST_NEXT(thread, link);
        free_record(thread);
    }
    generation++;
    pthread_key_delete(own_record);
    pmud_threads_machine = NULL;
    leave(&list_lock);
}
