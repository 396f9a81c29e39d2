#include "utils/pmudirect/results/result.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

const char *const merging_names[] = {"sum", "reading", "formula"};

struct result *result_new(void)
{
    struct result *result = allocated(calloc(1, sizeof *result));

    result->origin = unknown_origin;
    result->whole = (struct part){WHOLE, "", "", .seconds = NAN, .end = NAN};
    return result;
}

static void free_values(struct part *part)
{
    FOR_EACH(value, part->values, part->value_count) {
        if (value->spread != NULL)
            free(value->spread->bars);
        free(value->spread);
    }
    free(part->values);
}

static void leave(void *part)
{
    (void)part;
}

static void free_remarks(struct remarks *remarks)
{
    tdestroy(remarks->seen, leave);
    free(remarks->each);
}

void result_free(struct result *result)
{
    free_remarks(&result->notices);
    free_remarks(&result->faults);
    tdestroy(result->parts_by_name, leave);
    free_values(&result->whole);
    FOR_EACH(parts, result->parts, PART_KINDS) {
        FOR_EACH(part, parts->each, parts->count) {
            free_values(*part);
            free(*part);
        }
        free(parts->each);
    }
    free(result->origin.command);
    free(result);
}

const struct column *find_event(const struct result *result, const char *name)
{
    FOR_EACH_EVENT(event, result)
        if (strcasecmp(event->name, name) == 0)
            return event;
    return NULL;
}

const struct column *find_metric(const struct result *result, const char *name)
{
    FOR_EACH_METRIC(metric, result)
        if (strcmp(metric->name, name) == 0)
            return metric;
    return NULL;
}

const char *kept_or_empty(const char *text)
{
    return intern(text != NULL ? text : "");
}

static struct column *add_column(struct column *columns, size_t *count, struct column column)
{
    if (*count == MOST_COLUMNS)
        return NULL;
    column.name = intern(column.name);
    column.unit = kept_or_empty(column.unit);
    column.note = kept_or_empty(column.note);
    column.group = kept_or_empty(column.group);
    column.index = *count;
    column.mean = column.stddev = NAN;
    columns[*count] = column;
    return &columns[(*count)++];
}

struct column *add_event_column(struct result *result, struct column event)
{
    struct column *known = (struct column *)find_event(result, event.name);

    return known != NULL ? known : add_column(result->events, &result->event_count, event);
}

struct column *add_metric_column(struct result *result, struct column metric)
{
    struct column *known = (struct column *)find_metric(result, metric.name);

    metric.is_metric = true;
    metric.merging = MERGE_FORMULA;
    return known != NULL ? known : add_column(result->metrics, &result->metric_count, metric);
}

const struct column *find_intensity(const struct result *result)
{
    static const char *const names[] = {"intensity", "intensity_l3", "intensity_l2"};
    const struct column *metric = NULL;

    for (size_t i = 0; i < LENGTH(names) && metric == NULL; i++)
        metric = find_metric(result, names[i]);
    return metric;
}

struct part *append_part(struct result *result, struct part key)
{
    struct parts *parts = &result->parts[key.kind];
    struct part *part = allocated(malloc(sizeof *part));

    *part = (struct part){key.kind,
                          kept_or_empty(key.name),
                          kept_or_empty(key.file),
                          key.id,
                          key.parent,
                          parts->count,
                          .seconds = NAN,
                          .end = NAN};
    if (key.kind == CALL) {
        *(key.parent->last_call != NULL ? &key.parent->last_call->next_call
                                        : &key.parent->first_call) = part;
        key.parent->last_call = part;
    }
    return *PUSH(parts->each, parts->count) = part;
}

const struct part *next_in_tree(const struct part *part)
{
    if (part->first_call != NULL)
        return part->first_call;
    while (part != NULL && part->next_call == NULL)
        part = part->parent;
    return part != NULL ? part->next_call : NULL;
}

unsigned depth_of(const struct part *call)
{
    unsigned depth = 0;

    for (; call->kind == CALL; call = call->parent)
        depth++;
    return depth;
}

static int compare_parts(const void *first, const void *second)
{
    const struct part *a = first, *b = second;

    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->parent != b->parent || a->id != b->id)
        return (a->id != b->id ? a->id < b->id : (uintptr_t)a->parent < (uintptr_t)b->parent) ? -1
                                                                                              : 1;
    const int order = strcmp(a->name, b->name);
    return order != 0 ? order : strcmp(a->file, b->file);
}

struct part *find_part(const struct result *result, struct part key)
{
    key.file = key.file != NULL ? key.file : "";
    struct part **found = tfind(&key, &result->parts_by_name, compare_parts);

    return found != NULL ? *found : NULL;
}

struct part *named_part(struct result *result, struct part key)
{
    struct part *part = find_part(result, key);

    if (part == NULL)
        allocated(tsearch(part = append_part(result, key), &result->parts_by_name, compare_parts));
    return part;
}

struct value *place_of(struct result *result, struct part *part, const struct column *event)
{
    if (event->index >= part->value_count)
        part->values =
            allocated(reallocarray(part->values, result->event_count, sizeof *part->values));
    for (; event->index >= part->value_count; result->value_count++)
        part->values[part->value_count++] = (struct value){NAN, NAN, .counted = 1};
    return &part->values[event->index];
}

void widen(struct range *range, struct range more)
{
    if (range->count == 0 || more.min < range->min)
        range->min = more.min;
    if (range->count == 0 || more.max > range->max)
        range->max = more.max;
    range->sum += more.sum;
    range->count += more.count;
}

struct spread *spread_of(struct value *value)
{
    if (value->spread == NULL)
        value->spread = allocated(calloc(1, sizeof *value->spread));
    return value->spread;
}

void add_value(struct result *result, struct part *part, const struct column *event,
               struct value value)
{
    struct value *sum = place_of(result, part, event);
    const bool is_first = isnan(sum->total);

    sum->counted = fmin(sum->counted, value.counted);
    if (isnan(value.total))
        return;
    sum->total = is_first ? value.total : sum->total + value.total;
    sum->variance = is_first ? value.variance : sum->variance + value.variance;
    if (event->merging == MERGE_READING)
        widen(&spread_of(sum)->range,
              value.spread != NULL ? value.spread->range
                                   : (struct range){value.total, value.total, value.total, 1});
}

bool lacks_waiting_of(const struct result *result, const struct result *other)
{
    return result->parts[WAITING].count > 0 && includes_waiting(&other->origin);
}

void absorb_waiting(struct result *result)
{
    struct parts *all = &result->parts[WAITING];

    if (result->origin.totals != NULL || all->count > 0)
        result->origin.totals = WITH_WAITING;
    while (all->count > 0) {
        struct part *waiting = all->each[--all->count];

        FOR_EACH_EVENT(event, result)
            if (!isnan(stored_value(waiting, event).total))
                add_value(result, &result->whole, event, stored_value(waiting, event));
        result->whole.records++;
        tdelete(waiting, &result->parts_by_name, compare_parts);
        free_values(waiting);
        free(waiting);
    }
}

static int compare_addresses(const void *first, const void *second)
{
    return ((uintptr_t)first > (uintptr_t)second) - ((uintptr_t)first < (uintptr_t)second);
}

bool is_first_mention(struct remarks *remarks, const char *text)
{
    return tfind(text, &remarks->seen, compare_addresses) == NULL &&
           allocated(tsearch(text, &remarks->seen, compare_addresses)) != NULL;
}

void add_remark(struct remarks *remarks, const char *text)
{
    if (text == NULL || !is_first_mention(remarks, text))
        return;
    *PUSH(remarks->each, remarks->count) = text;
    if (remarks->are_told || (remarks->count > SHOWN_REMARKS && remarks->tells_unshown))
        complain("%s", text);
}

const char *joined_remarks(const struct remarks *remarks)
{
    const size_t shown = MIN(remarks->count, SHOWN_REMARKS);
    const char *text = NULL;

    FOR_EACH(remark, remarks->each, shown)
        text = joined(text, "; ", *remark);
    return remarks->count > shown ? kept("%s; and %zu more", text, remarks->count - shown) : text;
}
