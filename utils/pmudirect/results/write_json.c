#include <math.h>

#include "utils/pmudirect/results/forms.h"

const char *const list_names[PART_KINDS] = {
    [REGION] = "regions", [FUNCTION] = "functions", [CALL] = "tree",      [INCLUSIVE] = "inclusive",
    [CALLER] = "callers", [WAITING] = "waiting",    [THREAD] = "threads", [INTERVAL] = "intervals"};

/* These lists of a profile are long, and have only the events' values. */
static bool is_bare(const struct result *result, const struct part *part)
{
    return part->kind == INCLUSIVE || part->kind == CALLER ||
           (part->kind == CALL && result->parts[REGION].count == 0);
}

static void add_column(json_object *list, const struct result *result, const struct part *part,
                       const struct column *column)
{
    const struct summary summary = summarise(result, part, column);
    const bool is_merge = result->files > 0, is_event = !column->is_metric;
    const bool is_profiled = part->kind >= FUNCTION && part->kind <= WAITING;

    /* Software events have no function. */
    if (!is_merge && is_event && is_profiled && isnan(summary.value))
        return;
    json_object *object = json_add_object(list, NULL);
    json_text(object, "name", column->name);
    if (is_event)
        json_decimal(object, "value", decimals_of(summary.value), summary.value);
    else
        json_real(object, "value", (double)summary.value);
    if (is_merge && is_event && part->kind != INTERVAL && !is_bare(result, part)) {
        json_decimal(object, "min", decimals_of(summary.min), summary.min);
        json_decimal(object, "max", decimals_of(summary.max), summary.max);
        json_real(object, "mean", (double)summary.mean);
        json_real(object, "imbalance", summary.imbalance);
        json_text(object, "max_at", summary.max_at);
    }
    if (is_merge ? part->kind != WHOLE : is_event && is_profiled)
        return;
    json_real(object, "stddev", summary.stddev);
    json_text(object, "unit", column->unit);
    if (column->formula != NULL)
        json_text(object, "formula", column->formula->text);
    if (!is_event) {
        json_text(object, "group", column->group);
        return;
    }
    json_real(object, "counted", summary.counted);
    json_text(object, "scope", column->is_of_host ? "host" : "command");
    json_text(object, "merge", merging_names[column->merging]);
    json_text(object, "note", column->note);
}

static void add_counts(json_object *parent, const struct result *result, const struct part *part)
{
    json_object *events = json_add_array(parent, "events"), *terms = NULL;

    FOR_EACH_EVENT(event, result) {
        if (event->is_term && terms == NULL)
            terms = json_add_array(parent, "terms");
        add_column(event->is_term ? terms : events, result, part, event);
    }
    if (is_bare(result, part))
        return;
    json_object *metrics = json_add_array(parent, "metrics");
    FOR_EACH_METRIC(metric, result)
        add_column(metrics, result, part, metric);
}

static json_object *part_as_json(const struct result *result, const struct part *part)
{
    json_object *object = allocated(json_object_new_object());

    if (part->kind == THREAD)
        json_integer(object, "tid", part->id);
    if (part->kind == INTERVAL)
        json_real(object, "time", part->end);
    else
        json_string(object, "name", part->name);
    if (part->kind == FUNCTION || *part->file != '\0')
        json_text(object, "file", part->file);
    if (part->kind == CALLER) {
        json_string(object, "callee", part->parent->name);
        json_text(object, "callee_file", part->parent->file);
    }
    if (part->kind == CALL)
        json_integer(object, "parent",
                     part->parent->kind == CALL ? (long double)part->parent->position : NAN);
    if (part->kind == REGION || (part->kind == CALL && !is_bare(result, part))) {
        json_integer(object, "calls", part->calls);
        json_integer(object, "entered_by", part->threads > 0 ? (long double)part->threads : NAN);
        json_real(object, "elapsed_seconds", part->seconds);
    }
    add_counts(object, result, part);
    return object;
}

static void add_origin(json_object *top, const struct origin *origin)
{
    json_object *command = json_add_array(top, "command");
    json_object *pids = origin->pid_count > 0 ? json_add_array(top, "pids") : NULL;

    for (const char **word = origin->command; word != NULL && *word != NULL; word++)
        json_string(command, NULL, *word);
    FOR_EACH(pid, origin->pids, origin->pid_count)
        json_integer(pids, NULL, *pid);
    FOR_EACH_FACT(fact)
        if (fact->name != NULL && number_of_fact(origin, fact) >= 0)
            json_integer(top, fact->name, number_of_fact(origin, fact));
        else if (fact->name != NULL && (!fact->is_optional || text_of_fact(origin, fact) != NULL))
            json_text(top, fact->name, text_of_fact(origin, fact));
    if (origin->cpu != NULL)
        json_text(json_add_object(top, "machine"), "cpu", origin->cpu);
    json_flag(top, "simulated", origin->is_simulated);
    if (origin->has_geometry)
        geometry_as_json(top, "geometry", &origin->geometry);
}

static void write_json(const struct result *result, bool has_begun, FILE *out)
{
    json_object *top = json_new_report();

    (void)has_begun;
    add_origin(top, &result->origin);
    if (result->files > 0) {
        json_object *merged = json_add_object(top, "merged");

        json_integer(merged, "files", result->files);
        json_integer(merged, "hosts", result->hosts > 0 ? (long double)result->hosts : NAN);
        json_text(merged, "over", result->member_kind);
        json_integer(merged, "count", result->members);
    }
    if (result->whole.threads > 0)
        json_integer(top, "entered_by", result->whole.threads);
    json_real(top, "elapsed_seconds", result->whole.seconds);
    json_text(top, "incomplete", joined_remarks(&result->faults));
    json_object *notices = json_add_array(top, "notices");
    FOR_EACH(notice, result->notices.each, result->notices.count)
        json_text(notices, NULL, *notice);
    add_counts(top, result, &result->whole);
    json_begin_report(top, out);
    /* A long list is made and printed one part at a time. */
    for (enum part_kind kind = WHOLE; kind < PART_KINDS; kind++) {
        const struct parts *parts = &result->parts[kind];

        if (list_names[kind] == NULL || (parts->count == 0 && !parts->is_wanted))
            continue;
        fprintf(out, ",\n  \"%s\": [", list_names[kind]);
        for (size_t n = 0; n < parts->count; n++)
            json_print_element(part_as_json(result, parts->each[n]), n, out);
        fputs("\n  ]", out);
    }
    json_end_report(out);
}

const struct form json_form = {.write = write_json};
