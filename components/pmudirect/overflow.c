/* PAPI_overflow, and with it PAPI_profil, which PAPI's core builds on top. */
#include <errno.h>
#include <stdatomic.h>
#include <time.h>

#include "components/pmudirect/control.h"
#include "components/pmudirect/papi_fixes/overrides.h"
#include "src/base/libc.h"

#include "extras.h"

/* The bits of PAPI's overflow vector. */
#define MAX_OVERFLOW_POSITION 63
/* A shutdown's wait must end, since a handler may block, or have left by a jump. */
#define MAX_WAIT_MS 1000

static atomic_bool is_suspended;
static atomic_int threads_in_handler;
/* The signal of this thread's outermost handler, or 0. */
static _Thread_local atomic_int outer_signal;

static void note_handler(int signal)
{
    threads_in_handler += (signal != 0) - (atomic_exchange(&outer_signal, signal) != 0);
}

static void leave_handler(void *unused)
{
    (void)unused;
    note_handler(0);
}

/* By event code, since PAPI's indices go stale when an event is removed. */
uint64_t pmud_overflow_period(const EventSetInfo_t *papi_set, int native_code)
{
    const EventSetOverflowInfo_t *overflow = &papi_set->overflow;

    for (int i = 0; i < overflow->event_counter && !(overflow->flags & PAPI_OVERFLOW_FORCE_SW); i++)
        if (pmud_term_of(overflow->EventCode[i], 0) == native_code)
            return (uint64_t)overflow->threshold[i];
    return 0;
}

/* PAPI leaves the handler in place when its count of users falls to zero, and signals that are
 * still queued after a stop need that. So there is no count for us to hold. */
static enum pmud_status install_handler(int signal)
{
    const enum pmud_status status =
        _papi_hwi_start_signal(signal, NEED_CONTEXT, PMUD_CPU_SLOT) == PAPI_OK
            ? PMUD_OK
            : pmud_refuse_errno("installing the overflow handler");

    /* PAPI counts a user even when it fails, and would then install nothing for the next. */
    _papi_hwi_stop_signal(signal);
    return status;
}

int pmud_overflow_set(EventSetInfo_t *papi_set, int index, int threshold)
{
    struct pmud_control *control = papi_set->ctl_state;
    const int signal = control->options.overflow_signal;
    enum pmud_status status = PMUD_OK;

    if (threshold > 0 && papi_set->EventInfoArray[index].pos[0] > MAX_OVERFLOW_POSITION)
        status = pmud_refuse(PMUD_UNSUPPORTED, "only a set's first 64 native events can overflow");
    if (status == PMUD_OK && threshold > 0)
        status = install_handler(signal);
    if (status == PMUD_OK)
        status = pmud_control_apply(control, &control->options);
    return pmud_to_papi(status, "PAPI_overflow");
}

struct interruption {
    _papi_hwi_context_t context;
    ThreadInfo_t *thread;
};

static _Thread_local long long overflowed;

static void note_overflow(int set, void *address, long long vector, void *context)
{
    (void)set;
    (void)address;
    (void)context;
    overflowed = vector;
}

/* PAPI writes to the set after its handler, which may have destroyed it. So we make that call. */
static int dispatch(struct interruption *interruption, long long vector)
{
    EventSetInfo_t *set = interruption->thread->running_eventset[PMUD_CPU_SLOT];
    const PAPI_overflow_handler_t handler = set->overflow.handler;
    void *address = GET_OVERFLOW_ADDRESS(interruption->context);

    overflowed = 0;
    set->overflow.handler = note_overflow;
    const int result = _papi_hwi_dispatch_overflow_signal(
        &interruption->context, address, NULL, vector, 0, &interruption->thread, PMUD_CPU_SLOT);
    set->overflow.handler = handler;
    if (overflowed != 0)
        handler(set->EventSetIndex, address, overflowed, interruption->context.ucontext);
    return result;
}

static void deliver(unsigned position, void *interruption)
{
    struct _pthread_cleanup_buffer on_jump;

    /* Not for the timer's handlers, which may leave by setcontext: glibc would keep this buffer. */
    _pthread_cleanup_push(&on_jump, leave_handler, NULL);
    dispatch(interruption, (long long)PMUD_BIT(position));
    _pthread_cleanup_pop(&on_jump, false);
}

/* PAPI reads the set, and drops any error. A loss has to wait for the program's next call.
 * Another thread's set keeps the timer going while this one starts. */
static void tick(struct pmud_control *control, struct interruption *interruption)
{
    struct pmud_set *set = &control->set;

    if (!set->is_starting && pmud_is_counting(set->state) &&
        dispatch(interruption, 0) == PAPI_ECLOST)
        pmud_set_defer_loss(set);
}

static void handle(int signal, hwd_siginfo_t *info, void *context)
{
    struct interruption interruption = {{.si = info, .ucontext = context}, pmud_this_thread()};
    const EventSetInfo_t *papi_set =
        interruption.thread != NULL ? interruption.thread->running_eventset[PMUD_CPU_SLOT] : NULL;

    if (papi_set == NULL || (papi_set->state & PAPI_OVERFLOWING) == 0)
        return;
    struct pmud_control *control = papi_set->ctl_state;
    if (signal == control->options.overflow_signal)
        pmud_set_overflowed(&control->set, info, deliver, &interruption);
    else if ((papi_set->overflow.flags & PAPI_OVERFLOW_HARDWARE) == 0)
        tick(control, &interruption);
}

/* Both the kernel's overflow signal and PAPI's timer signal come here. */
void pmud_overflow_dispatch(int signal, hwd_siginfo_t *info, void *context)
{
    const int saved_errno = errno;
    /* A handler that still runs has its signal blocked, unlike one that was left by a jump. */
    const bool is_nested =
        outer_signal != 0 && sigismember(&((ucontext_t *)context)->uc_sigmask, outer_signal) == 1;

    if (!is_nested)
        note_handler(signal);
    if (!is_suspended)
        handle(signal, info, context);
    if (!is_nested)
        note_handler(0);
    errno = saved_errno;
}

void pmud_overflow_suspend(void)
{
    is_suspended = true;
    note_handler(0);
    for (int ms = 0; threads_in_handler > 0 && ms < MAX_WAIT_MS; ms++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

void pmud_overflow_resume(void)
{
    is_suspended = false;
}

void pmud_overflow_forget_other_threads(void)
{
    threads_in_handler = outer_signal != 0;
}
