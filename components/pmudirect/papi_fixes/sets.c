/* Overrides of PAPI's calls that change an event set. overrides.h says why. */
#include <string.h>

#include "components/pmudirect/control.h"
#include "components/pmudirect/papi_fixes/overrides.h"

#include "cpus.h"

PMUD_EXPORTED int PAPI_write(int EventSet, long long *values)
{
    const EventSetInfo_t *set = pmud_find_set(EventSet);

    /* Nothing ever reads what PAPI would copy. */
    if (set != NULL && set->CmpIdx >= 0 && values != NULL && (set->state & PAPI_RUNNING) == 0)
        return PAPI_OK;
    return pmud_papis_write(EventSet, values);
}

int pmud_add_event(EventSetInfo_t *set, int code)
{
    const int result = _papi_hwi_add_event(set, code);
    const unsigned index = (unsigned)code & PAPI_PRESET_AND_MASK;

    if (result != PAPI_OK && IS_PRESET(code) && index < PAPI_MAX_PRESET_EVENTS) {
        const hwi_presets_t *preset = &_papi_hwi_presets[index];

        if (preset->count == 0 && preset->note != NULL)
            pmud_report(pmud_refuse(PMUD_ABSENT_EVENT, "%s", preset->note), preset->symbol);
    }
    pmud_control_note_change(set);
    /* One of its terms overflows. PAPI has this answer for a preset. */
    if (result == PAPI_EBUG && IS_USER_DEFINED(code) && (set->state & PAPI_OVERFLOWING))
        return PAPI_ECNFLCT;
    return result;
}

int pmud_remove_event(EventSetInfo_t *set, int code)
{
    if (set->CmpIdx < 0)
        return PAPI_EINVAL;
    const int index = _papi_hwi_lookup_EventCodeIndex(set, (unsigned)code);
    const int result = _papi_hwi_remove_event(set, code);

    if (result == PAPI_OK) {
        memmove(&set->sw_stop[index], &set->sw_stop[index + 1],
                (size_t)(set->NumberOfEvents - index) * sizeof *set->sw_stop);
        set->sw_stop[set->NumberOfEvents] = 0;
        for (int i = 0; i < set->overflow.event_counter; i++)
            set->overflow.EventIndex[i] -= set->overflow.EventIndex[i] > index;
        for (int i = 0; i < set->profile.event_counter; i++)
            set->profile.EventIndex[i] -= set->profile.EventIndex[i] > index;
        pmud_control_note_change(set);
    }
    return result;
}

/* Thresholds, and the hidden sets of PAPI's own multiplexing, need every step to be applied. */
static bool may_change_at_once(EventSetInfo_t *set, int number)
{
    return set != NULL && number > 1 &&
           (set->state & (PAPI_RUNNING | PAPI_OVERFLOWING | PAPI_PROFILING)) == 0 &&
           !_papi_hwi_is_sw_multiplex(set);
}

PMUD_EXPORTED int PAPI_add_events(int EventSet, int *Events, int number)
{
    EventSetInfo_t *set = pmud_find_set(EventSet);

    if (may_change_at_once(set, number)) {
        pmud_control_defer(set);
        const int result = pmud_papis_add_events(EventSet, Events, number);
        if (pmud_control_catch_up(set))
            return result;
        /* Take them out again. Adding them one by one then finds the first that does not fit. */
        pmud_control_defer(set);
        for (int added = result == PAPI_OK ? number : result; added > 0; added--)
            pmud_remove_event(set, Events[added - 1]);
        pmud_control_catch_up(set);
    }
    return pmud_papis_add_events(EventSet, Events, number);
}

PMUD_EXPORTED int PAPI_remove_events(int EventSet, int *Events, int number)
{
    EventSetInfo_t *set = pmud_find_set(EventSet);

    if (!may_change_at_once(set, number))
        return pmud_papis_remove_events(EventSet, Events, number);
    pmud_control_defer(set);
    const int result = pmud_papis_remove_events(EventSet, Events, number);
    /* If the events that are left cannot be opened now, the next start tries again and says why. */
    pmud_control_catch_up(set);
    return result;
}

int pmud_cleanup_set(EventSetInfo_t *set)
{
    const bool was_attached = set->state & PAPI_ATTACHED;
    const int result = _papi_hwi_cleanup_eventset(set);

    if (result != PAPI_OK)
        return result;
    set->state = PAPI_STOPPED;
    return was_attached ? pmud_adopt(set) : PAPI_OK;
}

static int attach(PAPI_option_t *value)
{
    const int result = pmud_papis_set_opt(PAPI_ATTACH, value);

    if (result == PAPI_OK)
        pmud_list_under_master(pmud_find_set(value->attach.eventset));
    if (result != PAPI_ENOMEM)
        return result;
    /* PAPI leaves the set attached if it cannot make a record for the target. */
    pmud_papis_set_opt(PAPI_DETACH, value);
    return pmud_fail(result);
}

static int detach(PAPI_option_t *value)
{
    const int result = pmud_papis_set_opt(PAPI_DETACH, value);

    return result == PAPI_OK ? pmud_adopt(pmud_find_set(value->attach.eventset)) : result;
}

/* PAPI gives the set the new CPU's record before it asks the component, and drops the old one. */
static int attach_to_cpu(PAPI_option_t *value)
{
    EventSetInfo_t *set = pmud_find_set(value->cpu.eventset);

    if (set == NULL)
        return pmud_fail(PAPI_ENOEVST);
    if (set->state & PAPI_RUNNING)
        return pmud_fail(PAPI_EISRUN);
    CpuInfo_t *unused = set->CpuInfo;
    set->CpuInfo = NULL;
    const int result = pmud_papis_set_opt(PAPI_CPU_ATTACH, value);
    if (result != PAPI_OK) {
        CpuInfo_t *refused = set->CpuInfo;

        set->CpuInfo = unused;
        unused = refused;
    }
    if (unused != NULL)
        _papi_hwi_shutdown_cpu(unused);
    return result;
}

PMUD_EXPORTED int PAPI_set_opt(int option, PAPI_option_t *ptr)
{
    if (ptr == NULL || init_level == PAPI_NOT_INITED)
        return pmud_papis_set_opt(option, ptr);
    switch (option) {
    case PAPI_ATTACH:
        return attach(ptr);
    case PAPI_DETACH:
        return detach(ptr);
    case PAPI_CPU_ATTACH:
        return attach_to_cpu(ptr);
    case PAPI_DEF_MPX_NS: /* Both options set one interval. */
        return pmud_papis_set_opt(PAPI_DEF_ITIMER_NS,
                                  &(PAPI_option_t){.itimer = {.ns = ptr->multiplex.ns}});
    default:
        return pmud_papis_set_opt(option, ptr);
    }
}

PMUD_EXPORTED int PAPI_get_opt(int option, PAPI_option_t *ptr)
{
    if (option == PAPI_CPU_ATTACH && ptr != NULL) {
        const EventSetInfo_t *set = pmud_find_set(ptr->cpu.eventset);

        if (set != NULL && set->CpuInfo == NULL)
            return false;
    }
    return pmud_papis_get_opt(option, ptr);
}
