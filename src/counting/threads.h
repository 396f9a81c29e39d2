/* Which sets each thread holds, and the locks on them. Locks nest, because a timer's handler
 * switches sets in PAPI's software multiplexing. */
#ifndef PMUD_COUNTING_THREADS_H
#define PMUD_COUNTING_THREADS_H

#include <pthread.h>

#include "src/counting/set.h"

/* A record outlives its thread for as long as it holds a set. */
struct pmud_thread {
    struct pmud_counted_thread counted;
    void *pointer; /* NULL once the thread is gone */
    LIST_HEAD(, pmud_set) sets;
    LIST_HEAD(, pmud_set) recent; /* the others among them have nothing open */
    unsigned uses;                /* how often a cold start or a change was of another set */
    /* These three are only for the functions of pool.h. The pool is never more than warm. */
    struct pmud_set pool;
    unsigned pool_users, pool_hardware_users;
    /* A waiter holds the turnstile, so that a busy owner cannot keep taking the lock first. */
    pthread_mutex_t turnstile, lock;
    LIST_ENTRY(pmud_thread) link;
};

extern LIST_HEAD(pmud_threads, pmud_thread) pmud_threads;
extern const struct pmud_machine *pmud_threads_machine;

/* `at_exit` runs in each thread that ends, under that thread's lock. */
enum pmud_status pmud_threads_begin(const struct pmud_machine *machine,
                                    void (*at_exit)(struct pmud_thread *thread));
/* The threads hold no sets. */
void pmud_threads_end(void);

/* The calling thread's record; NULL if it has none, or there is no memory to make one. */
struct pmud_thread *pmud_thread_find(void);
struct pmud_thread *pmud_thread_find_or_add(void);

/* Guards the thread's list, and its sets' states and parts. */
void pmud_lock(struct pmud_thread *thread);
void pmud_unlock(struct pmud_thread *thread);
/* Guards pmud_threads too. */
void pmud_lock_all(void);
void pmud_unlock_all(void);
/* True in a handler that has interrupted this thread's work under a lock. */
bool pmud_holds_lock(void);

/* exit() may come while a lock's holder is held up for good, so this gives up on it. */
void pmud_visit_threads_at_exit(void (*visit)(struct pmud_thread *thread));

#endif
