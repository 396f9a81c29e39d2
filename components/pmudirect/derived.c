/* Reading a set that holds derived events. PAPI's own evaluator lets a count go negative, and ends
 * the program on a deep formula or a rate over no cycles. */
#include "components/pmudirect/control.h"
#include "components/pmudirect/papi_fixes/overrides.h"
#include "components/pmudirect/presets.h"

int pmud_evaluate_events(const EventSetInfo_t *papi_set, const uint64_t *totals, long long *values)
{
    const EventInfo_t *event = papi_set->EventInfoArray;

    for (int left = papi_set->NumberOfEvents; left > 0; left--, event++, values++) {
        int64_t value;

        if (event->pos[0] == PAPI_NULL)
            continue;
        if (event->derived == NOT_DERIVED)
            value = (int64_t)totals[event->pos[0]];
        else
            pmud_formula_evaluate(pmud_formula_of((int)event->event_code), totals, event->pos,
                                  &value);
        *values = value;
    }
    return PAPI_OK;
}

int pmud_read_derived(hwd_context_t *context, EventSetInfo_t *papi_set, long long *values)
{
    struct pmud_control *control = pmud_control_of(papi_set);

    if (control == NULL)
        return _papi_hwi_read(context, papi_set, values);
    if (pmud_machine.settings.subtract && control->subtraction->has_totals)
        return pmud_evaluate_events(papi_set, control->subtraction->totals, values);
    const enum pmud_status status = pmud_set_read(&control->set);
    if (!pmud_gives_counts(status))
        return pmud_report(status, "reading a set");
    pmud_evaluate_events(papi_set, control->set.totals, values);
    return control->must_stop ? PAPI_OK : pmud_to_papi(status, "reading a set");
}
