/* Overrides of PAPI's use of the process's interval timer, for software overflow and multiplexing.
 */
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "components/pmudirect/component.h"
#include "components/pmudirect/papi_fixes/overrides.h"

#include "extras.h"

/* Under INTERNAL_LOCK. A forked child inherits these, but not the timer. */
static int running_sets;
static pid_t user; /* The process in which PAPI has taken the timer since its init, or 0. */

static void take_timer(void)
{
    if (user != getpid())
        running_sets = 0;
    user = getpid();
}

int pmud_start_timer(int timer, int signal, int ns)
{
    struct itimerval now;

    _papi_hwi_lock(INTERNAL_LOCK);
    take_timer();
    /* Each start would put off the next tick. Software multiplexing may have ended the timer. */
    const bool is_ticking =
        running_sets > 0 && getitimer(timer, &now) == 0 && timerisset(&now.it_interval);
    const int result = is_ticking ? PAPI_OK : _papi_hwi_start_timer(timer, signal, ns);
    running_sets += result == PAPI_OK;
    _papi_hwi_unlock(INTERNAL_LOCK);
    return result;
}

int pmud_stop_timer(int timer, int signal)
{
    _papi_hwi_lock(INTERNAL_LOCK);
    running_sets = user == getpid() && running_sets > 0 ? running_sets - 1 : 0;
    const int result = running_sets > 0 ? PAPI_OK : _papi_hwi_stop_timer(timer, signal);
    _papi_hwi_unlock(INTERNAL_LOCK);
    return result;
}

struct itimerval pmud_pause_timer(void)
{
    struct itimerval paused = {0};

    if (user == getpid())
        setitimer(_papi_os_info.itimer_num, &(struct itimerval){0}, &paused);
    return paused;
}

void pmud_resume_timer(const struct itimerval *paused)
{
    if (timerisset(&paused->it_value))
        setitimer(_papi_os_info.itimer_num, paused, NULL);
}

int pmud_start_multiplexing(MPX_EventSet *events)
{
    _papi_hwi_lock(INTERNAL_LOCK);
    take_timer();
    _papi_hwi_unlock(INTERNAL_LOCK);
    return MPX_start(events);
}

/* The next set from `first` on that PAPI multiplexes, of that thread or with null of any; or -1. */
static int next_multiplexed_set(int first, const ThreadInfo_t *thread)
{
    int found = -1;

    _papi_hwi_lock(INTERNAL_LOCK);
    for (int i = first; i < _papi_hwi_system_info.global_eventset_map.totalSlots && found < 0;
         i++) {
        const EventSetInfo_t *set = pmud_find_set(i);

        if (set != NULL && set->multiplex.mpx_evset != NULL &&
            (thread == NULL || set->master == thread))
            found = i;
    }
    _papi_hwi_unlock(INTERNAL_LOCK);
    return found;
}

/* PAPI leaves the timer and its signal alone when their numbers are PAPI_NULL, but other threads
 * read those numbers. So we put back what it changes. */
int pmud_begin_multiplexing(int ns)
{
    struct itimerval timer;
    sigset_t blocked;

    /* PAPI would forget those sets. */
    if (next_multiplexed_set(0, NULL) >= 0)
        return PAPI_OK;
    _papi_hwi_lock(INTERNAL_LOCK);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    const bool has_timer = getitimer(_papi_os_info.itimer_num, &timer) == 0;
    const int result = mpx_init(ns);
    if (has_timer)
        setitimer(_papi_os_info.itimer_num, &timer, NULL);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    _papi_hwi_unlock(INTERNAL_LOCK);
    return result;
}

void pmud_end_multiplexing(void)
{
    const ThreadInfo_t *thread = pmud_this_thread();
    const PAPI_os_info_t kept = _papi_os_info;

    for (int set = -1; thread != NULL && (set = next_multiplexed_set(set + 1, thread)) >= 0;) {
        PAPI_stop(set, NULL);
        PAPI_cleanup_eventset(set);
    }
    /* The timer may be the program's, as under gprof. */
    if (user != getpid())
        _papi_os_info.itimer_num = _papi_os_info.itimer_sig = PAPI_NULL;
    MPX_shutdown();
    _papi_os_info = kept;
    user = 0;
}
