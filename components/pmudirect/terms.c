/* The native events behind a set's events, as PAPI's core keeps them. */
#include "components/pmudirect/control.h"
#include "components/pmudirect/natives.h"
#include "components/pmudirect/presets.h"
#include "src/resolver/grouping.h"

extern hwi_presets_t user_defined_events[];
extern int user_defined_events_count;

static const hwi_presets_t *definition_of(int code)
{
    if (IS_PRESET(code))
        return &_papi_hwi_presets[code & (int)PAPI_PRESET_AND_MASK];
    return IS_USER_DEFINED(code) ? &user_defined_events[code & (int)PAPI_UE_AND_MASK] : NULL;
}

int pmud_term_of(int code, unsigned n)
{
    const hwi_presets_t *definition = definition_of(code);

    if (definition == NULL)
        return n == 0 ? code : PAPI_NULL;
    return n < definition->count ? (int)definition->code[n] : PAPI_NULL;
}

/* The set's number of native events, if that one is not among them. */
static int position_of(const EventSetInfo_t *papi_set, int code)
{
    int position = 0;

    while (position < papi_set->NativeCount &&
           papi_set->NativeInfoArray[position].ni_papi_code != code)
        position++;
    return position;
}

/* If it is a derived event, and the set has all its terms. */
static void group_terms(const EventSetInfo_t *papi_set, int code, struct pmud_grouping *grouping)
{
    const hwi_presets_t *definition = definition_of(code);
    int positions[PMUD_MAX_TERMS];

    if (definition == NULL || definition->count < 2 || pmud_formula_of(code) == NULL)
        return;
    for (unsigned n = 0; n < definition->count; n++) {
        positions[n] = position_of(papi_set, (int)definition->code[n]);
        if (positions[n] == papi_set->NativeCount)
            return;
    }
    pmud_group_event(grouping, pmud_formula_of(code), positions);
}

/* PAPI records an event only after we have accepted its terms, and does not call us at all if the
 * set has them already. So after the set's own events comes every other that they could serve. */
void pmud_mark_formulas(const EventSetInfo_t *papi_set, struct pmud_member *members)
{
    struct pmud_grouping grouping = {0};

    for (int i = 0; i < papi_set->NumberOfEvents; i++) {
        const int code = (int)papi_set->EventInfoArray[i].event_code;

        if (code != PAPI_NULL)
            group_terms(papi_set, code, &grouping);
    }
    for (int i = 0; i < user_defined_events_count; i++)
        group_terms(papi_set, (int)PAPI_UE_MASK | i, &grouping);
    for (int i = 0; i < PAPI_MAX_PRESET_EVENTS; i++)
        group_terms(papi_set, (int)PAPI_PRESET_MASK | i, &grouping);
    for (int i = 0; i < papi_set->NativeCount; i++)
        members[i].formulas = grouping.events[i].formulas;
}

static bool add_owner(EventSetInfo_t *papi_set, int code)
{
    const int position = position_of(papi_set, code);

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
    return PMUD_OK;
}
