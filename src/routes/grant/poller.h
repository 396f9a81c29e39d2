/* A sleeping thread that reads narrow counters often enough for no wrap to go unseen. On x86 it
 * also checks the selectors, which takes system calls.
 *
 * A timer signal would make the application's system calls fail with EINTR, and a CPU-time timer
 * would miss what other tasks count while the thread sleeps. */
#ifndef PMUD_ROUTES_GRANT_POLLER_H
#define PMUD_ROUTES_GRANT_POLLER_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>

#include "src/base/status.h"

struct pmud_session;

struct pmud_poller {
    pthread_t thread;
    bool is_running;
    clockid_t clock;
    sem_t wake, ready;
    pthread_mutex_t lock; /* held to poll, and to reprogram; readers never take it */
    atomic_bool quit;
    uint64_t safe_ns;       /* the least time to a wrap; 0 while there is nothing to keep */
    uint64_t safe_ticks;    /* the same, on the deadline's clock */
    uint64_t period_ns;     /* of its present sleep; 0 is for ever */
    atomic_bool has_failed; /* published after `failure` */
    struct pmud_reason failure;
};

void pmud_poller_init(struct pmud_poller *poller);

/* Holds the poller off the view until pmud_poller_resume. */
void pmud_poller_suspend(struct pmud_poller *poller);
/* Makes the view's first poll, sets its deadline, and starts the thread if one is needed. */
enum pmud_status pmud_poller_resume(struct pmud_session *session);

/* Makes every read fail with the last refusal, until the next start. */
void pmud_poller_fail(struct pmud_session *session, enum pmud_status status);

/* Safe in a signal handler. */
void pmud_poller_dismiss(struct pmud_poller *poller);
void pmud_poller_join(struct pmud_poller *poller);

#endif
