/* Keeps PAPI_shutdown apart from PAPI_library_init, and from the threads that start or destroy the
 * sets of their regions: a program cannot time those. */
#include <pthread.h>
#include <stdatomic.h>

#include "components/pmudirect/control.h"
#include "components/pmudirect/papi_fixes/overrides.h"

/* Only a shutdown has it alone. */
static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t init_lock = PTHREAD_MUTEX_INITIALIZER;
/* Others see it only in a child that was forked meanwhile, or if the shutdown gave up waiting. */
static atomic_bool is_half_down;
static _Thread_local struct {
    volatile unsigned depth;
    bool has_lock;
    int cancel_state;
} own;

/* True unless nested. */
static bool enter(void)
{
    if (own.depth++ > 0)
        return false;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &own.cancel_state);
    return true;
}

bool pmud_share_library(void)
{
    if (!enter())
        return false;
    own.has_lock = pthread_rwlock_rdlock(&lock) == 0;
    return !is_half_down;
}

void pmud_release_library(void)
{
    if (own.depth == 1) {
        if (own.has_lock)
            pthread_rwlock_unlock(&lock);
        pthread_setcancelstate(own.cancel_state, NULL);
    }
    own.depth--;
}

int pmud_init_in_turn(int version)
{
    pmud_share_library();
    pthread_mutex_lock(&init_lock);
    const int result = pmud_papis_library_init(version);
    is_half_down = false;
    pthread_mutex_unlock(&init_lock);
    pmud_release_library();
    return result;
}

PMUD_EXPORTED void PAPI_shutdown(void)
{
    struct timespec deadline;

    /* A tool may shut down as the program dies, when a holder will never run again. */
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    /* Helgrind sees only the first of these. */
    if (enter())
        own.has_lock = pthread_rwlock_trywrlock(&lock) == 0 ||
                       pthread_rwlock_timedwrlock(&lock, &deadline) == 0;
    is_half_down = true;
    pmud_papis_shutdown();
    is_half_down = false;
    pmud_release_library();
}

/* The threads that held the locks, or were in a handler, are not in the child. */
static void forget_other_threads(void)
{
    lock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    init_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    own.has_lock = false;
    pmud_overflow_forget_other_threads();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_other_threads);
}
