/* What follows from the stored values: metrics, ratios, means and the imbalance. */
#include <math.h>
#include <string.h>

#include "utils/pmudirect/results/result.h"

int decimals_of(long double value)
{
    return value == floorl(value) ? 0 : 6;
}

struct value stored_value(const struct part *part, const struct column *event)
{
    return event != NULL && !event->is_metric && event->index < part->value_count
               ? part->values[event->index]
               : (struct value){NAN, NAN, .counted = NAN};
}

static long double stored_or_mean(const struct part *part, const struct column *event)
{
    const struct value value = stored_value(part, event);

    return value.spread != NULL && event->merging == MERGE_READING
               ? value.spread->range.sum / value.spread->range.count
               : value.total;
}

/* A stored ratio holds only for its own record. A merge also cuts intervals into shares. */
static bool is_recomputed(const struct result *result, const struct part *part,
                          const struct column *column)
{
    return column != NULL && column->merging == MERGE_FORMULA &&
           (part->records > 1 || (part->kind == INTERVAL && result->files > 1));
}

/* The terms of a ratio are taken as they are stored, so that no file can make a circle of them. */
// NOLINTNEXTLINE(misc-no-recursion): a metric's ratios are evaluated with `takes_ratios` false
static double evaluate(const struct result *result, const struct part *part,
                       const struct named_formula *formula, bool takes_ratios)
{
    double terms[MOST_NAMES];

    for (unsigned i = 0; i < formula->name_count; i++) {
        const struct column *event = find_event(result, formula->names[i]);

        if (strcmp(formula->names[i], DURATION_NAME) == 0)
            terms[i] = part->seconds;
        else if (event == NULL || (event->files < result->files && part->kind != RUN))
            return NAN;
        else if (takes_ratios && is_recomputed(result, part, event))
            terms[i] = trunc(evaluate(result, part, event->formula, false));
        else
            terms[i] = (double)stored_or_mean(part, event);
    }
    return pmud_formula_of_reals(&formula->steps, terms);
}

double formula_value(const struct result *result, const struct part *part,
                     const struct named_formula *formula)
{
    return evaluate(result, part, formula, true);
}

bool has_events_of(const struct result *result, const struct named_formula *formula)
{
    FOR_EACH(name, formula->names, formula->name_count)
        if (strcmp(*name, DURATION_NAME) == 0 ? result->origin.is_simulated
                                              : find_event(result, *name) == NULL)
            return false;
    return true;
}

long double value_of(const struct result *result, const struct part *part,
                     const struct column *column)
{
    if (column != NULL && column->is_metric)
        return part == &result->whole && !isnan(column->mean)
                   ? column->mean
                   : formula_value(result, part, column->formula);
    const long double value = stored_or_mean(part, column);

    /* PAPI drops a ratio's fraction, and so do we. */
    return !isnan(value) && is_recomputed(result, part, column)
               ? trunc(evaluate(result, part, column->formula, false))
               : value;
}

struct summary summarise(const struct result *result, const struct part *part,
                         const struct column *column)
{
    const struct value value = stored_value(part, column);
    const struct value whole = stored_value(&result->whole, column);
    struct summary summary = {value_of(result, part, column),
                              NAN,
                              NAN,
                              NAN,
                              sqrt(value.variance),
                              result->files > 0 ? whole.counted : value.counted,
                              NAN,
                              ""};

    /* The spread of a ratio over repeats cannot be had from sums. */
    if (is_recomputed(result, part, column))
        summary.stddev = NAN;
    else if (column != NULL && column->is_metric && part->kind == WHOLE)
        summary.stddev = column->stddev;
    /* A single member needs no spread, which would double the memory of a large profile. */
    if (result->members == 1 && value.spread == NULL && part->kind == FUNCTION &&
        !isnan(value.total)) {
        summary.min = summary.max = summary.mean = summary.value;
        summary.imbalance = isnan(summary.value) ? NAN : 0;
    }
    if (result->files == 0 || value.spread == NULL)
        return summary;

    /* A member that never entered a region or a function counted nothing there. */
    struct range range = value.spread->range;
    if (column->merging == MERGE_SUM && whole.spread != NULL &&
        whole.spread->range.count > range.count)
        widen(&range, (struct range){.count = whole.spread->range.count - range.count});
    summary.min = range.min;
    summary.max = range.max;
    summary.mean = range.sum / range.count;
    if (column->merging != MERGE_READING && range.min >= 0)
        summary.imbalance = range.max > range.min ? (double)(range.max / summary.mean - 1) : 0;
    if (range.max > range.min && value.spread->max_at != NULL)
        summary.max_at = value.spread->max_at;
    return summary;
}
