#include "utils/pmudirect/measure/region_events.h"

#include "src/base/job.h"
#include "src/counting/set.h"
#include "utils/pmudirect/measure/groups.h"

static bool fit_together(struct counts *counts)
{
    struct pmud_member members[PMUD_MAX_EVENTS];
    const struct pmud_request request = {
        {.domain = PMUD_USER, .cpu = PMUD_ANY_CPU},
        list_members(counts, PMUD_HARDWARE, members, (unsigned[PMUD_MAX_EVENTS]){0}),
        members};
    struct pmud_set set = {0};

    if (request.count == 0 || pmud_counting_begin(&counts->target.machine) != PMUD_OK)
        return true;
    const enum pmud_status status = pmud_set_configure(&set, &request);
    pmud_counting_end();
    return status != PMUD_NO_COUNTER && status != PMUD_WATCHDOG;
}

/* The formulas depend on the chip, which `report` may not run on. */
static void pass_metrics_on(const struct result *result)
{
    json_object *list = allocated(json_object_new_array());

    FOR_EACH_METRIC(metric, result) {
        json_object *object = json_add_object(list, NULL);

        json_text(object, "name", metric->name);
        json_text(object, "group", metric->group);
        json_text(object, "unit", metric->unit);
        json_text(object, "formula", metric->formula->text);
    }
    set_variable(PMUD_METRICS_VARIABLE,
                 json_object_to_json_string_ext(list, JSON_C_TO_STRING_PLAIN));
    json_object_put(list);
}

void set_events_of_groups(struct items groups, const struct simulation *simulation)
{
    static struct counts counts = {.is_for_papi = true};
    const char *events = NULL;

    counts_open(&counts, simulation->is_wanted ? &simulation->geometry : NULL);
    add_groups(&counts, groups);
    FOR_EACH(notice, counts.result->notices.each, counts.result->notices.count)
        complain("%s", *notice);
    FOR_EACH_EVENT(event, counts.result)
        events = joined(events, ",", event->name);
    set_variable("PAPI_EVENTS", joined(events, ",", getenv("PAPI_EVENTS")));
    pass_metrics_on(counts.result);
    if (fit_together(&counts))
        return;
    complain(
        "the events do not fit together, so PAPI_MULTIPLEX is set, and their counts are estimates");
    set_variable("PAPI_MULTIPLEX", "1");
}
