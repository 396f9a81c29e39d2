/* Which regions and functions come first, and which are too small to show. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/results/result.h"

bool is_shared_out(const struct result *result, const struct column *event)
{
    const struct parts *functions = &result->parts[FUNCTION];

    return event != NULL && event->merging == MERGE_SUM &&
           stored_value(&result->whole, event).total > 0 && functions->count > 0 &&
           !isnan(stored_value(functions->each[0], event).total);
}

static const struct column *cycles_of(const struct result *result)
{
    static const char *const names[] = {"PAPI_TOT_CYC", "cycles", "cpu-cycles"};

    FOR_EACH(name, names, LENGTH(names))
        if (is_shared_out(result, find_event(result, *name)))
            return find_event(result, *name);
    return NULL;
}

const struct column *order_of(const struct result *result)
{
    return result->order != NULL ? result->order : cycles_of(result);
}

void choose_order(struct result *result, const char *name)
{
    const char *names = NULL;

    result->order =
        find_event(result, name) != NULL ? find_event(result, name) : find_metric(result, name);
    FOR_EACH_EVENT(event, result)
        names = joined(names, " ", event->name);
    FOR_EACH_METRIC(metric, result)
        names = joined(names, " ", metric->name);
    if (result->order == NULL)
        misuse("--sort takes an event or a metric of the run, not '%s'; it has: %s", name, names);
}

const struct column *share_event_of(const struct result *result)
{
    if (is_shared_out(result, result->order))
        return result->order;
    if (cycles_of(result) != NULL)
        return cycles_of(result);
    FOR_EACH_EVENT(event, result)
        if (is_shared_out(result, event))
            return event;
    return NULL;
}

double share_of(const struct result *result, const struct part *part, const struct column *event)
{
    return part != NULL ? (double)(stored_value(part, event).total /
                                   stored_value(&result->whole, event).total)
                        : NAN;
}

double largest_share(const struct result *result, const struct part *part)
{
    double largest = 0;

    if (is_shared_out(result, order_of(result)))
        return share_of(result, part, order_of(result));
    FOR_EACH_EVENT(event, result)
        if (is_shared_out(result, event))
            largest = fmax(largest, share_of(result, part, event));
    return largest;
}

static double weight_of(const struct result *result, const struct part *part)
{
    const struct column *order = part->kind == FUNCTION ? order_of(result) : result->order;
    const double weight = order != NULL          ? (double)value_of(result, part, order)
                          : part->kind == REGION ? part->seconds
                                                 : largest_share(result, part);

    return isnan(weight) ? -INFINITY : weight;
}

static int compare_weights(const void *first, const void *second)
{
    const struct part *a = *(struct part *const *)first, *b = *(struct part *const *)second;
    const int order = a->name != b->name ? strcmp(a->name, b->name) : strcmp(a->file, b->file);

    return a->weight != b->weight ? a->weight < b->weight ? 1 : -1 : order;
}

void sort_parts(struct result *result)
{
    for (struct parts *parts = result->parts + REGION; parts <= result->parts + FUNCTION; parts++) {
        FOR_EACH(part, parts->each, parts->count)
            (*part)->weight = weight_of(result, *part);
        if (parts->count > 0)
            qsort(parts->each, parts->count, sizeof(struct part *), compare_weights);
    }
}
