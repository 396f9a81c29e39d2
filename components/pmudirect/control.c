#include "components/pmudirect/control.h"

#include <string.h>
#include <sys/time.h>

#include "components/pmudirect/natives.h"
#include "components/pmudirect/papi_fixes/overrides.h"

/* The set whose changes this thread is collecting. */
static _Thread_local const EventSetInfo_t *deferred;

int pmud_control_init(hwd_control_state_t *state)
{
    struct pmud_control *control = state;

    *control = (struct pmud_control){
        .options = {.cpu = PMUD_ANY_CPU,
                    .overflow_signal = pmud_cpu_vector.cmp_info.hardware_intr_sig}};
    if (pmud_machine.settings.subtract)
        memset(control->subtraction, 0, sizeof *control->subtraction);
    pmud_options_set_granularity(&control->options, pmud_cpu_vector.cmp_info.default_granularity);
    return PAPI_OK;
}

/* PAPI calls this before each event is added, and it is the only call then that names the set. */
int pmud_control_note_owner(EventSetInfo_t *papi_set)
{
    ((struct pmud_control *)papi_set->ctl_state)->papi_set = papi_set;
    return PAPI_OK;
}

enum pmud_status pmud_control_apply(struct pmud_control *control,
                                    const struct pmud_options *options)
{
    const EventSetInfo_t *papi_set = control->papi_set;
    struct pmud_member members[PMUD_MAX_EVENTS];
    struct pmud_request request = {
        .options = *options,
        .count = papi_set != NULL ? (unsigned)papi_set->NativeCount : 0,
        .members = members,
    };

    request.options.timer_overflow = papi_set != NULL && (papi_set->state & PAPI_OVERFLOWING) &&
                                     (papi_set->overflow.flags & PAPI_OVERFLOW_FORCE_SW);
    for (unsigned i = 0; i < request.count; i++) {
        const struct pmud_native *native =
            pmud_native_at((unsigned)papi_set->NativeInfoArray[i].ni_event);

        if (!native->is_countable) {
            const enum pmud_status status = pmud_native_find(native->name, PMUD_FOR_USER, &native);

            if (status != PMUD_OK)
                return status;
        }
        members[i] = (struct pmud_member){
            .event = &native->event, .period = pmud_overflow_period(papi_set, native->papi_code)};
    }
    if (options->multiplex && request.count > 0)
        pmud_mark_formulas(papi_set, members);
    const enum pmud_status status = pmud_set_configure(&control->set, &request);
    if (status == PMUD_OK)
        control->options = *options;
    return status;
}

int pmud_control_update(hwd_control_state_t *state, NativeInfo_t *natives, int count,
                        hwd_context_t *context)
{
    struct pmud_control *control = state;
    const struct pmud_request *before = pmud_set_request(&control->set);

    (void)context;
    control->lost_a_native |= before != NULL && (unsigned)count < before->count;
    if (count == 0) {
        pmud_set_clear(&control->set);
        return PAPI_OK;
    }
    for (int i = 0; i < count; i++) {
        natives[i].ni_position = i;
        /* When PAPI fills the gap that a removed event left, it forgets to move this field. */
        natives[i].ni_papi_code = pmud_native_at((unsigned)natives[i].ni_event)->papi_code;
    }
    if (control->papi_set == deferred)
        return PAPI_OK;
    return pmud_to_papi(pmud_control_apply(control, &control->options), "adding an event");
}

void pmud_control_defer(const EventSetInfo_t *papi_set)
{
    deferred = papi_set;
}

/* PAPI's software multiplexing starts hidden sets from its timer's handler, where the direct route
 * cannot be set up. All that shows of it is that the timer runs and its signal is blocked. */
static bool is_inside_multiplex_timer(void)
{
    struct itimerval timer;
    sigset_t blocked;

    return pmud_has_grant(&pmud_machine) && pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 &&
           sigismember(&blocked, _papi_os_info.itimer_sig) && !sigismember(&blocked, SIGILL) &&
           getitimer(_papi_os_info.itimer_num, &timer) == 0 && timerisset(&timer.it_interval);
}

static bool is_plain(const EventSetInfo_t *papi_set)
{
    for (int i = 0; i < papi_set->NumberOfEvents; i++)
        if (papi_set->EventInfoArray[i].derived != NOT_DERIVED ||
            papi_set->EventInfoArray[i].pos[0] != i)
            return false;
    return papi_set->NumberOfEvents == papi_set->NativeCount;
}

static enum pmud_status mend(struct pmud_control *control)
{
    if (!control->lost_a_native)
        return PMUD_OK;
    enum pmud_status status = pmud_mend_after_removal(control->papi_set);
    /* The flag stays, for the catching up. */
    if (control->papi_set == deferred)
        return status;
    if (status == PMUD_OK)
        status = pmud_control_apply(control, &control->options);
    control->lost_a_native = status != PMUD_OK;
    return status;
}

/* Later options are checked against the events that are left. After a failure, a start mends. */
void pmud_control_note_change(const EventSetInfo_t *papi_set)
{
    struct pmud_control *control = pmud_control_of(papi_set);

    if (control == NULL)
        return;
    mend(control);
    control->is_plain = is_plain(papi_set);
}

bool pmud_control_catch_up(const EventSetInfo_t *papi_set)
{
    struct pmud_control *control = pmud_control_of(papi_set);

    deferred = NULL;
    if (control == NULL)
        return true;
    return (control->lost_a_native ? mend(control)
                                   : pmud_control_apply(control, &control->options)) == PMUD_OK;
}

static PMUD_NOINLINE int start_cold(struct pmud_control *control)
{
    const bool polled =
        (control->papi_set->state & PAPI_OVERFLOWING) || is_inside_multiplex_timer();
    enum pmud_status status = mend(control);

    control->is_plain = is_plain(control->papi_set);
    if (status == PMUD_OK)
        status = pmud_set_start_cold(&control->set, polled);
    return pmud_to_papi(status, "PAPI_start");
}

int pmud_control_start(hwd_context_t *context, hwd_control_state_t *state)
{
    struct pmud_control *control = state;

    (void)context;
    return pmud_set_start_warm(&control->set) ? PAPI_OK : start_cold(control);
}

int pmud_control_read(hwd_context_t *context, hwd_control_state_t *state, long long **counts,
                      int flags)
{
    struct pmud_set *set = &((struct pmud_control *)state)->set;
    const enum pmud_status status = pmud_set_read(set);

    (void)context;
    (void)flags;
    *counts = (long long *)set->totals;
    return pmud_to_papi(status, "reading a set");
}

int pmud_control_reset(hwd_context_t *context, hwd_control_state_t *state)
{
    (void)context;
    return pmud_to_papi(pmud_set_reset(&((struct pmud_control *)state)->set), "PAPI_reset");
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type is PAPI's
int pmud_control_write(hwd_context_t *context, hwd_control_state_t *state, long long *counts)
{
    (void)context;
    (void)state;
    (void)counts;
    return pmud_report(pmud_refuse(PMUD_UNSUPPORTED, "a running set's counts cannot be set" PMUD_FIX
                                                     "add the offset to what PAPI_read gives"),
                       "PAPI_write");
}

int pmud_control_stop(hwd_context_t *context, hwd_control_state_t *state)
{
    (void)context;
    return pmud_to_papi(pmud_set_stop(&((struct pmud_control *)state)->set), "PAPI_stop");
}

void pmud_control_expect_overflow(const EventSetInfo_t *papi_set)
{
    struct pmud_control *control = pmud_control_of(papi_set);

    if (control != NULL)
        pmud_set_cool(&control->set);
}

bool pmud_control_fail_stop(const EventSetInfo_t *papi_set)
{
    struct pmud_control *control = pmud_control_of(papi_set);

    return control != NULL && !_papi_hwi_is_sw_multiplex((EventSetInfo_t *)papi_set) &&
           pmud_set_fail_stop(&control->set);
}
