/* Overrides of PAPI's calls that start, read, reset and stop a set. overrides.h says why.
 *
 * Each first tries a short cut, for a set of ours that the calling thread can read in one step. */
#include "components/pmudirect/control.h"
#include "components/pmudirect/papi_fixes/overrides.h"

#define NO_SLOT (-2)

/* The component whose sets take the short cuts. One comparison then covers every reason not to. */
static int quick_slot = NO_SLOT;

void pmud_allow_short_cuts(bool allowed)
{
    quick_slot = allowed ? PMUD_CPU_SLOT : NO_SLOT;
}

EventSetInfo_t *pmud_find_set(int handle)
{
    const DynamicArray_t *sets = &_papi_hwi_system_info.global_eventset_map;

    return (unsigned)handle < (unsigned)sets->totalSlots ? sets->dataSlotArray[handle] : NULL;
}

static inline bool is_quick(const EventSetInfo_t *set)
{
    return __builtin_expect(set != NULL && set->CmpIdx == quick_slot, true);
}

static inline struct pmud_control *control_of(const EventSetInfo_t *set)
{
    return set->ctl_state;
}

static inline void copy(long long *to, const long long *from, int count)
{
    long left = count;

    /* The empty assembly keeps this from becoming a call of memcpy, which is dear for a few events.
     */
    do {
        left--;
        to[left] = from[left];
        __asm__("" : "+r"(left));
    } while (left != 0);
}

static inline int give_values(const EventSetInfo_t *set, long long *values)
{
    const struct pmud_control *control = control_of(set);

    if (!control->is_plain)
        return pmud_evaluate_events(set, control->set.totals, values);
    copy(values, (const long long *)control->set.totals, set->NumberOfEvents);
    return PAPI_OK;
}

/* Software overflow would wait for the count that was reached before. */
static void restart_deadlines(EventSetInfo_t *set)
{
    for (int i = 0; i < set->overflow.event_counter; i++)
        set->overflow.deadline[i] = set->overflow.threshold[i];
}

static int refuse_second_set(const EventSetInfo_t *running)
{
    pmud_record_refusal(PMUD_BUSY,
                        "set %d is running, and PAPI runs one set a thread and component" PMUD_FIX
                        "stop it, or put the events in one set",
                        running->EventSetIndex);
    pmud_report(PMUD_BUSY, "PAPI_start");
    return pmud_fail(PAPI_EISRUN);
}

static int start_any_set(int handle)
{
    EventSetInfo_t *set = pmud_find_set(handle);

    if (set != NULL && set->CmpIdx >= 0) {
        if (set->state & PAPI_RUNNING)
            return pmud_fail(PAPI_EISRUN);
        /* Signals go to the thread that starts the set, and must find it in that one's record. */
        const bool changes_thread = pmud_is_orphan(set) || (set->state & PAPI_OVERFLOWING);
        const int result = changes_thread ? pmud_adopt(set) : PAPI_OK;
        if (result != PAPI_OK)
            return pmud_fail(result);
        if (set->master->running_eventset[set->CmpIdx] != NULL)
            return refuse_second_set(set->master->running_eventset[set->CmpIdx]);
        if (set->state & PAPI_OVERFLOWING)
            pmud_control_expect_overflow(set);
        restart_deadlines(set);
    }
    return pmud_papis_start(handle);
}

static int stop_any_set(int handle, long long *values)
{
    int result = pmud_papis_stop(handle, values);
    struct pmud_control *control =
        result == PAPI_ECNFLCT ? pmud_control_of(pmud_find_set(handle)) : NULL;

    /* A multiplexed event has no estimate. The set still stops, and gives the other counts. */
    if (control != NULL) {
        control->must_stop = true;
        result = pmud_papis_stop(handle, values);
        control->must_stop = false;
        if (result == PAPI_OK)
            return pmud_fail(PAPI_ECNFLCT);
    }
    if (result != PAPI_ECLOST || !pmud_control_fail_stop(pmud_find_set(handle)))
        return result;
    result = pmud_papis_stop(handle, NULL);
    return result == PAPI_OK && values != NULL ? pmud_fail(PAPI_ECLOST) : result;
}

static int reset_any_set(int handle)
{
    const int result = pmud_papis_reset(handle);
    EventSetInfo_t *set = pmud_find_set(handle);

    if (set != NULL)
        restart_deadlines(set);
    return result;
}

static int call_papi(int handle, long long *values, long long *cycles, enum pmud_call call)
{
    switch (call) {
    case PMUD_CALL_START:
        return start_any_set(handle);
    case PMUD_CALL_RESET:
        return reset_any_set(handle);
    case PMUD_CALL_STOP:
        return stop_any_set(handle, values);
    case PMUD_CALL_ACCUM:
        return pmud_papis_accum(handle, values);
    case PMUD_CALL_READ_TS:
        return pmud_papis_read_ts(handle, values, cycles);
    default:
        return pmud_papis_read(handle, values);
    }
}

static PMUD_NOINLINE int go_long_way(int handle, long long *values, long long *cycles,
                                     enum pmud_call call)
{
    if (pmud_machine.settings.subtract)
        return pmud_call_subtracting(handle, values, cycles, call, call_papi);
    return call_papi(handle, values, cycles, call);
}

static PMUD_COLD int start_again(EventSetInfo_t *set)
{
    set->state = PAPI_STOPPED;
    set->master->running_eventset[PMUD_CPU_SLOT] = NULL;
    return go_long_way(set->EventSetIndex, NULL, NULL, PMUD_CALL_START);
}

PMUD_EXPORTED int PAPI_start(int EventSet)
{
    EventSetInfo_t *set = pmud_find_set(EventSet);

    if (!is_quick(set) || set->state != PAPI_STOPPED ||
        set->master->running_eventset[PMUD_CPU_SLOT] != NULL)
        return go_long_way(EventSet, NULL, NULL, PMUD_CALL_START);
    set->state = PAPI_RUNNING;
    set->master->running_eventset[PMUD_CPU_SLOT] = set;
    return pmud_set_start_quickly(&control_of(set)->set) ? PAPI_OK : start_again(set);
}

static inline bool read_quickly(const EventSetInfo_t *set, const long long *values)
{
    return is_quick(set) && values != NULL && pmud_is_running(control_of(set)->set.state) &&
           pmud_set_read_quickly(&control_of(set)->set);
}

PMUD_EXPORTED int PAPI_read(int EventSet, long long *values)
{
    const EventSetInfo_t *set = pmud_find_set(EventSet);

    if (!read_quickly(set, values))
        return go_long_way(EventSet, values, NULL, PMUD_CALL_READ);
    return give_values(set, values);
}

PMUD_EXPORTED int PAPI_read_ts(int EventSet, long long *values, long long *cyc)
{
    const EventSetInfo_t *set = pmud_find_set(EventSet);

    if (!read_quickly(set, values))
        return go_long_way(EventSet, values, cyc, PMUD_CALL_READ_TS);
    *cyc = _papi_os_vector.get_real_cycles();
    return give_values(set, values);
}

PMUD_EXPORTED int PAPI_reset(int EventSet)
{
    const EventSetInfo_t *set = pmud_find_set(EventSet);

    if (!is_quick(set) || set->state != PAPI_RUNNING)
        return go_long_way(EventSet, NULL, NULL, PMUD_CALL_RESET);
    const enum pmud_status status = pmud_set_reset(&control_of(set)->set);
    return status == PMUD_OK ? PAPI_OK : pmud_fail(pmud_report(status, "PAPI_reset"));
}

/* Follows the set's last reading, and its own stop. */
static inline int finish_stop(EventSetInfo_t *set, long long *values)
{
    set->state ^= PAPI_RUNNING | PAPI_STOPPED;
    set->master->running_eventset[PMUD_CPU_SLOT] = NULL;
    give_values(set, set->sw_stop);
    if (values != NULL)
        copy(values, set->sw_stop, set->NumberOfEvents);
    return PAPI_OK;
}

/* The reading comes first, so that the region counts little more than in a hot loop. */
static PMUD_NOINLINE int stop_cold(EventSetInfo_t *set, long long *values)
{
    struct pmud_set *own = &control_of(set)->set;

    if (set->state != PAPI_RUNNING || own->state != PMUD_SET_RUNNING || !pmud_set_read_quickly(own))
        return go_long_way(set->EventSetIndex, values, NULL, PMUD_CALL_STOP);
    pmud_set_stop_slowly(own);
    return finish_stop(set, values);
}

PMUD_EXPORTED int PAPI_stop(int EventSet, long long *values)
{
    EventSetInfo_t *set = pmud_find_set(EventSet);

    if (!is_quick(set))
        return go_long_way(EventSet, values, NULL, PMUD_CALL_STOP);
    struct pmud_set *own = &control_of(set)->set;
    if (own->state != PMUD_SET_RUNNING_WARM)
        return stop_cold(set, values);
    /* PAPI lists a set that is attached to a CPU elsewhere. */
    if (!pmud_set_read_quickly(own) || (set->state & PAPI_CPU_ATTACHED))
        return go_long_way(set->EventSetIndex, values, NULL, PMUD_CALL_STOP);
    pmud_set_stop_warm(own);
    return finish_stop(set, values);
}

PMUD_EXPORTED int PAPI_accum(int EventSet, long long *values)
{
    return go_long_way(EventSet, values, NULL, PMUD_CALL_ACCUM);
}
