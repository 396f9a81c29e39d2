#include "src/routes/perf/overflow.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include "src/base/libc.h"

/* A full queue of real-time signals turns into SIGIO, which kills. So the kernel is to stop the
 * event when this many are unhandled; the last one then says POLL_HUP. */
#define MAX_QUEUED_SIGNALS 512

/* The group that rests while this thread's handler runs, or a short period would feed on it. */
static _Thread_local struct {
    const struct pmud_perf_groups *groups;
    const struct pmud_perf_counter *counter;
} resting;

static uint64_t period_of(const struct pmud_perf_groups *groups, unsigned index)
{
    return groups->request->members[groups->counters[index].position].period;
}

enum pmud_status pmud_perf_direct_signal(const struct pmud_perf_groups *groups,
                                         struct pmud_perf_counter *counter)
{
    const struct f_owner_ex owner = {.type = F_OWNER_TID, .pid = groups->task};

    if (fcntl(counter->descriptor.number, F_SETOWN_EX, &owner) != 0 ||
        !pmud_descriptor_set_signal(&counter->descriptor,
                                    groups->request->options.overflow_signal) ||
        fcntl(counter->descriptor.number, F_SETFL, O_ASYNC) != 0)
        return pmud_refuse_errno("directing overflow signals");
    return PMUD_OK;
}

static bool allow_signals(const struct pmud_perf_counter *counter, int more)
{
    return ioctl(pmud_descriptor_checked(&counter->descriptor), PERF_EVENT_IOC_REFRESH, more) == 0;
}

static sighandler_t handler_of(const struct pmud_perf_groups *groups)
{
    struct sigaction action;

    return sigaction(groups->request->options.overflow_signal, NULL, &action) == 0
               ? action.sa_handler
               : SIG_ERR;
}

enum pmud_status pmud_perf_arm_signals(const struct pmud_perf_groups *groups,
                                       struct pmud_perf_signals *signals)
{
    *signals = (struct pmud_perf_signals){.handler = handler_of(groups)};
    /* Backwards, because this enables a leader, and its followers must be limited by then. */
    for (unsigned i = groups->count; i-- > 0;)
        if (period_of(groups, i) != 0 && !allow_signals(&groups->counters[i], MAX_QUEUED_SIGNALS))
            return pmud_refuse_errno("arming overflow signals");
    return PMUD_OK;
}

void pmud_perf_end_signals(const struct pmud_perf_groups *groups)
{
    if (resting.groups == groups)
        resting.groups = NULL;
}

/* Not the follower itself: the kernel may fail to put one back beside an unlike leader. */
static bool switch_group(const struct pmud_perf_counter *counter, unsigned long request)
{
    while (counter->group_size == 0)
        counter--;
    return ioctl(pmud_descriptor_checked(&counter->descriptor), request, 0) == 0;
}

static void resume(void *argument)
{
    struct pmud_perf_signals *signals = argument;
    const struct pmud_perf_counter *counter = resting.counter;

    if (resting.groups == NULL)
        return;
    resting.groups = NULL;
    if (!allow_signals(counter, 1) ||
        (counter->group_size == 0 && !switch_group(counter, PERF_EVENT_IOC_ENABLE)))
        signals->not_resumed = true;
}

bool pmud_perf_deliver(const struct pmud_perf_groups *groups, struct pmud_perf_signals *signals,
                       const siginfo_t *signal, pmud_deliver_fn *deliver, void *argument)
{
    const struct pmud_perf_counter *counter = NULL;
    struct _pthread_cleanup_buffer on_leaving;

    for (unsigned i = 0; i < groups->count && groups->is_enabled; i++)
        if (period_of(groups, i) != 0 && groups->counters[i].descriptor.number == signal->si_fd)
            counter = &groups->counters[i];
    if (counter == NULL)
        return false;
    signals->piled_up |= signal->si_code == POLL_HUP;
    signals->periods_answered++;
    /* The last handler was left by another way than a return or a longjmp. */
    if (resting.groups == groups)
        signals->not_resumed = true;
    if (!switch_group(counter, PERF_EVENT_IOC_DISABLE))
        return true;
    resting.groups = groups;
    resting.counter = counter;
    _pthread_cleanup_push(&on_leaving, resume, signals);
    deliver(counter->position, argument);
    _pthread_cleanup_pop(&on_leaving, true);
    return true;
}

static bool is_blocked(int signal)
{
    sigset_t blocked;

    return pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && sigismember(&blocked, signal);
}

/* While the signal stays blocked, as after a longjmp that restores no mask, POLL_HUP never comes.
 * Nor does it if the program has taken the signal over. Throttled events also pass periods
 * unanswered, but leave no signal pending. */
static bool has_full_queue(const struct pmud_perf_groups *groups, struct pmud_perf_signals *signals,
                           const uint64_t *counts)
{
    const struct pmud_request *request = groups->request;
    uint64_t periods = 0;
    sigset_t pending;

    for (unsigned i = 0; i < request->count; i++)
        if (request->members[i].period != 0 && request->members[i].event->kind == groups->kind)
            periods += counts[i] / request->members[i].period;
    if (periods < signals->periods_answered + MAX_QUEUED_SIGNALS)
        return false;
    if (sigpending(&pending) == 0 && sigismember(&pending, request->options.overflow_signal))
        return true;
    if (signals->handler == SIG_IGN || handler_of(groups) != signals->handler)
        return true;
    signals->periods_answered = periods;
    return false;
}

enum pmud_status pmud_perf_check_signals(const struct pmud_perf_groups *groups,
                                         struct pmud_perf_signals *signals, const uint64_t *counts,
                                         bool by_owner)
{
    if (signals->piled_up ||
        (by_owner && resting.groups == NULL && has_full_queue(groups, signals, counts)))
        return pmud_refuse(
            PMUD_LOST, "overflow signals piled up, so the kernel stopped the event" PMUD_FIX
                       "unblock the signal, leave its handler in place, or raise the threshold");
    if (signals->not_resumed ||
        (resting.groups == groups && !is_blocked(groups->request->options.overflow_signal)))
        return pmud_refuse(PMUD_LOST, "an event was not restarted after its overflow" PMUD_FIX
                                      "leave the handler by a return or by siglongjmp");
    return PMUD_OK;
}
