#include "components/pmudirect/subtract.h"

#include <linux/perf_event.h>
#include <signal.h>
#include <sys/param.h>

#include "components/pmudirect/control.h"
#include "components/pmudirect/natives.h"
#include "components/pmudirect/papi_fixes/overrides.h"

/* A cost stays at this if a loss cuts the rehearsal short. */
#define UNMEASURED UINT64_MAX

/* Their terms count what a piece of code does, whatever the state of the core. */
static const int fixed_presets[] = {PAPI_TOT_INS, PAPI_BR_INS, PAPI_BR_CN,
                                    PAPI_BR_UCN,  PAPI_BR_TKN, PAPI_BR_NTK,
                                    PAPI_LD_INS,  PAPI_SR_INS, PAPI_LST_INS};

static bool counts_alike(const struct pmud_event *one, const struct pmud_event *other)
{
    return pmud_event_has_same_code(one, other) ||
           (one->has_selector && other->has_selector && one->selector == other->selector &&
            one->perf.config1 == other->perf.config1);
}

static bool has_fixed_cost(const struct pmud_event *event, unsigned set_domain)
{
    if (pmud_event_domain(event, set_domain) != PMUD_USER || event->cpu != PMUD_ANY_CPU)
        return false;
    if (event->perf.type == PERF_TYPE_HARDWARE &&
        (event->perf.config == PERF_COUNT_HW_INSTRUCTIONS ||
         event->perf.config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS))
        return event->kind == PMUD_HARDWARE;
    for (size_t i = 0; i < sizeof fixed_presets / sizeof *fixed_presets; i++)
        for (unsigned n = 0; pmud_term_of(fixed_presets[i], n) != PAPI_NULL; n++) {
            const struct pmud_native *term = pmud_native_of_code(pmud_term_of(fixed_presets[i], n));

            if (term != NULL && counts_alike(&term->event, event))
                return true;
        }
    return false;
}

static void begin_from_zero(struct pmud_subtraction *subtraction, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        subtraction->totals[i] = subtraction->events[i].last = subtraction->events[i].ours = 0;
}

/* A handler's call would be taken for one of the rehearsal's. Faults cannot wait. */
static void rehearse(struct pmud_control *control)
{
    static const int faults[] = {SIGILL, SIGSEGV, SIGBUS, SIGSYS, SIGTRAP};
    sigset_t blocked, before;

    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    for (unsigned i = 0; i < pmud_set_request(&control->set)->count; i++)
        for (unsigned call = 0; call < PMUD_READING_CALLS; call++)
            control->subtraction->events[i].cost[call] = UNMEASURED;
    control->subtraction->is_calibrating = true;
    pmud_rehearse_calls(control->papi_set->EventSetIndex);
    control->subtraction->is_calibrating = false;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* False if the set has no event that needs it. */
static bool calibrate(struct pmud_control *control, const struct pmud_request *request)
{
    struct pmud_subtraction *subtraction = control->subtraction;
    bool has_any = false;

    subtraction->calibrated_for = control->set.readers;
    for (unsigned i = 0; i < request->count; i++) {
        struct pmud_subtracted *event = &subtraction->events[i];

        event->is_fixed = has_fixed_cost(request->members[i].event, request->options.domain);
        has_any |= event->is_fixed;
    }
    if (has_any)
        rehearse(control);
    return has_any;
}

/* A loss is for PAPI's own read to report. */
static bool take_reading(struct pmud_set *set)
{
    if (pmud_set_read(set) == PMUD_OK)
        return true;
    pmud_set_defer_loss(set);
    return false;
}

/* A signal handler may have read the set meanwhile, so a reading can be older than the last. */
static uint64_t gain_of(struct pmud_subtracted *event, uint64_t now)
{
    const uint64_t before = event->last;

    event->last = MAX(now, before);
    return event->last - before;
}

static void end_interval(struct pmud_control *control, unsigned count, enum pmud_call call)
{
    struct pmud_subtraction *subtraction = control->subtraction;
    const bool is_counted = pmud_set_counts_caller(&control->set);

    for (unsigned i = 0; i < count; i++) {
        struct pmud_subtracted *event = &subtraction->events[i];
        const uint64_t gain = gain_of(event, control->set.totals[i]);

        if (subtraction->is_calibrating && is_counted) {
            event->cost[call] = MIN(event->cost[call], gain);
            event->ours += gain;
            continue;
        }
        if (is_counted && event->cost[call] != UNMEASURED)
            event->ours += MIN(gain, event->cost[call]);
        const uint64_t left_out = event->is_fixed ? MIN(event->ours, event->last) : 0;
        subtraction->totals[i] = MAX(subtraction->totals[i], event->last - left_out);
    }
}

/* Leaves out all since the call's first reading, its baseline, or its recovery from a loss. */
static void begin_interval(struct pmud_control *control, bool is_from_zero)
{
    struct pmud_subtraction *subtraction = control->subtraction;
    struct pmud_set *set = &control->set;
    const struct pmud_request *request = pmud_set_request(set);

    /* The reset keeps the calibration out of the events that stay as counted. */
    if (subtraction->calibrated_for != set->readers && !subtraction->is_calibrating &&
        calibrate(control, request) && is_from_zero) {
        if (pmud_set_reset(set) != PMUD_OK)
            pmud_set_defer_loss(set);
        begin_from_zero(subtraction, request->count);
    }
    if (take_reading(set))
        for (unsigned i = 0; i < request->count; i++)
            subtraction->events[i].ours += gain_of(&subtraction->events[i], set->totals[i]);
}

/* Other sets count more than this thread, or not all the time, or run a handler in our calls. */
static struct pmud_control *find_control(int handle)
{
    const EventSetInfo_t *set = pmud_find_set(handle);
    struct pmud_control *control =
        set != NULL && (set->state == PAPI_RUNNING || set->state == PAPI_STOPPED)
            ? pmud_control_of(set)
            : NULL;
    const struct pmud_request *request = control != NULL ? pmud_set_request(&control->set) : NULL;

    return request != NULL && pmud_request_counts_caller(request) &&
                   pmud_request_needs_kernel(request) == NULL
               ? control
               : NULL;
}

/* Nothing before the first reading or after the last may depend on `is_calibrating`. */
int pmud_call_subtracting(int handle, long long *values, long long *cycles, enum pmud_call call,
                          pmud_call_fn *make)
{
    struct pmud_control *control = find_control(handle);

    if (control == NULL)
        return make(handle, values, cycles, call);
    struct pmud_subtraction *subtraction = control->subtraction;
    struct pmud_set *set = &control->set;
    const unsigned count = pmud_set_request(set)->count;
    const bool is_second_start = call == PMUD_CALL_START && pmud_is_running(set->state);
    const bool is_from_zero = call >= PMUD_READING_CALLS && !is_second_start;
    int result = PAPI_OK;

    /* As after a fork. */
    if (set->totals == pmud_zeros)
        begin_from_zero(subtraction, count);
    const bool has_reading = call < PMUD_READING_CALLS &&
                             (pmud_is_counting(set->state) || set->state == PMUD_SET_FINAL) &&
                             take_reading(set);
    if (has_reading)
        end_interval(control, count, call);

    if (!subtraction->is_calibrating || !pmud_set_counts_caller(set)) {
        const bool had_totals = subtraction->has_totals;

        subtraction->has_totals = has_reading;
        result = make(handle, values, cycles, call);
        subtraction->has_totals = had_totals && pmud_is_running(set->state);
        if (is_from_zero)
            begin_from_zero(subtraction, count);
    }
    if (!is_second_start && pmud_is_counting(set->state) && pmud_set_counts_caller(set))
        begin_interval(control, is_from_zero);
    return result;
}
