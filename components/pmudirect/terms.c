/* The native events behind a set's events, as PAPI's core keeps them. */
#include "components/pmudirect/control.h"
#include "components/pmudirect/natives.h"

extern hwi_presets_t user_defined_events[];

int pmud_term_of(int code, unsigned n)
{
    const hwi_presets_t *definition = NULL;

    if (IS_PRESET(code))
        definition = &_papi_hwi_presets[code & (int)PAPI_PRESET_AND_MASK];
    else if (IS_USER_DEFINED(code))
        definition = &user_defined_events[code & (int)PAPI_UE_AND_MASK];
    if (definition == NULL)
        return n == 0 ? code : PAPI_NULL;
    return n < definition->count ? (int)definition->code[n] : PAPI_NULL;
}

static bool add_owner(EventSetInfo_t *papi_set, int code)
{
    int position = 0;

    while (position < papi_set->NativeCount &&
           papi_set->NativeInfoArray[position].ni_papi_code != code)
        position++;
    if (position == PMUD_MAX_EVENTS)
        return false;
    NativeInfo_t *native = &papi_set->NativeInfoArray[position];
    if (position == papi_set->NativeCount) {
        *native = (NativeInfo_t){.ni_event = (int)pmud_native_of_code(code)->number,
                                 .ni_papi_code = code,
                                 .ni_position = papi_set->NativeCount++,
                                 .ni_bits = native->ni_bits};
    }
    native->ni_owners++;
    return true;
}

/* PAPI keeps the old positions, and releases a user's event's terms several times over. Either way
 * it would report one event's count as another's. */
enum pmud_status pmud_mend_after_removal(EventSetInfo_t *papi_set)
{
    for (int i = 0; i < papi_set->NativeCount; i++)
        papi_set->NativeInfoArray[i].ni_owners = 0;
    for (int i = 0; i < papi_set->NumberOfEvents; i++) {
        const int code = (int)papi_set->EventInfoArray[i].event_code;

        for (unsigned n = 0; pmud_term_of(code, n) != PAPI_NULL; n++)
            if (!add_owner(papi_set, pmud_term_of(code, n)))
                return pmud_refuse(PMUD_NO_COUNTER, "a set holds at most %d native events",
                                   PMUD_MAX_EVENTS);
    }
    _papi_hwi_map_events_to_native(papi_set);
    for (int i = 0; i < papi_set->overflow.event_counter; i++)
        papi_set->overflow.EventIndex[i] =
            _papi_hwi_lookup_EventCodeIndex(papi_set, (unsigned)papi_set->overflow.EventCode[i]);
    return PMUD_OK;
}
