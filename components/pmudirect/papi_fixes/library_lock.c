/* Keeps PAPI_library_init and PAPI_shutdown apart from each other, and from the threads that start
 * or destroy the sets of their regions: a program cannot time those. */
#include <pthread.h>
#include <stdatomic.h>

#include "components/pmudirect/control.h"
#include "components/pmudirect/papi_fixes/overrides.h"

/* Threads that keep coming must not starve a shutdown. */
#define UNLOCKED PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP

static pthread_rwlock_t lock = UNLOCKED;
/* Others see it only in a child that was forked meanwhile, or if the shutdown gave up waiting. */
static atomic_bool is_half_down;
static _Thread_local struct {
    volatile unsigned depth;
    enum pmud_library_use use;
    bool has_lock;
    int cancel_state;
} own;

static int take(enum pmud_library_use use)
{
    struct timespec deadline;

    if (use == PMUD_FOR_REGIONS)
        return pthread_rwlock_rdlock(&lock);
    if (use == PMUD_FOR_INIT)
        return pthread_rwlock_wrlock(&lock);
    /* A tool may shut down as the program dies, when the holder will never run again. */
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    return pthread_rwlock_timedwrlock(&lock, &deadline);
}

bool pmud_lock_library(enum pmud_library_use use)
{
    if (own.depth++ > 0)
        return false;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &own.cancel_state);
    own.use = use;
    own.has_lock = take(use) == 0;
    if (use != PMUD_FOR_REGIONS)
        is_half_down = use == PMUD_FOR_SHUTDOWN;
    return !is_half_down;
}

void pmud_unlock_library(void)
{
    if (own.depth == 1) {
        if (own.use == PMUD_FOR_SHUTDOWN)
            is_half_down = false;
        if (own.has_lock)
            pthread_rwlock_unlock(&lock);
        pthread_setcancelstate(own.cancel_state, NULL);
    }
    own.depth--;
}

/* The threads that held the lock, or were in a handler, are not in the child. */
static void forget_other_threads(void)
{
    lock = (pthread_rwlock_t)UNLOCKED;
    own.has_lock = false;
    pmud_overflow_forget_other_threads();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_other_threads);
}
