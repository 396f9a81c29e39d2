#include "utils/pmudirect/measure/restart.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "src/base/files.h"
#include "utils/pmudirect/command.h"
#include "utils/pmudirect/measure/system_call.h"

/* A call with a timeout that was made again. Its timeout began anew, and must not for ever. */
struct wait {
    pid_t thread;
    long number;
    double since;
    LIST_ENTRY(wait) link;
};

static LIST_HEAD(, wait) waits;
static bool has_missed;

static bool has_signal(const char *status, const char *field, int number)
{
    const char *mask = pmud_find_field(status, field);

    return mask != NULL && (strtoull(mask, NULL, 16) >> (number - 1) & 1) != 0;
}

static bool ignores(pid_t thread, int number)
{
    static char status[1 << 16];

    if (!pmud_read_text(status, sizeof status, "/proc/%d/status", thread))
        return false;
    if (number == SIGCHLD || number == SIGWINCH || number == SIGURG || number == SIGCONT)
        return !has_signal(status, "SigCgt", number);
    return has_signal(status, "SigIgn", number);
}

/* True if the call is made again, and has a timeout. `wait` is NULL the first time. */
static bool restart(pid_t thread, struct system_call call, const struct wait *wait)
{
    if (wait != NULL && call.milliseconds >= 0 &&
        1e3 * seconds_on(CLOCK_MONOTONIC) - wait->since >= call.milliseconds) {
        system_call_time_out(thread);
        return false;
    }
    const bool is_restarted =
        (wait == NULL || call.milliseconds >= 0) && system_call_restart(thread);
    has_missed |= !is_restarted;
    return is_restarted && !call.is_endless;
}

bool restart_needless_failure(pid_t thread, int number)
{
    const struct system_call call = system_call_of(thread);
    struct wait *wait;
    bool goes_on;

    LIST_FOREACH(wait, &waits, link)
        if (wait->thread == thread)
            break;
    /* At an entry the result is ENOSYS. It is another call's if the last one ended unseen. */
    if (number == SYSTEM_CALL_STOP)
        goes_on = wait != NULL && call.number == wait->number &&
                  (call.result == -ENOSYS || call.result == -EINTR);
    else if (call.is_restarting)
        goes_on = wait != NULL && ignores(thread, number);
    else
        goes_on = call.result == -EINTR && ignores(thread, number) && restart(thread, call, wait);

    if (goes_on && wait == NULL) {
        wait = allocated(malloc(sizeof *wait));
        *wait = (struct wait){
            .thread = thread, .number = call.number, .since = 1e3 * seconds_on(CLOCK_MONOTONIC)};
        LIST_INSERT_HEAD(&waits, wait, link);
    } else if (!goes_on && wait != NULL) {
        LIST_REMOVE(wait, link);
        free(wait);
    }
    return goes_on;
}

bool restarted_all(void)
{
    return !has_missed;
}
