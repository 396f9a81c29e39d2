#include "utils/pmudirect/results/tables.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "utils/pmudirect/simulate/simulation.h"

#define LEAST_SHARE 0.001
#define LONGEST_CALLER 50
#define DEEPEST_INDENT 20
#define EVENTS_OF_FUNCTIONS 6

static const char *entrants_of(const struct result *result, const struct part *region)
{
    return region->threads > 0 && region->threads < result->whole.threads
               ? kept("entered by %zu of %zu threads", region->threads, result->whole.threads)
               : NULL;
}

const char *visits_to(const struct result *result, const struct part *region)
{
    return joined(kept("%s call%s, %.4g s", grouped(region->calls), region->calls == 1 ? "" : "s",
                       region->seconds),
                  ", ", entrants_of(result, region));
}

const char *value_as_text(const struct column *column, long double value)
{
    const long double size = fabsl(value);

    if (!isfinite(value))
        return column->is_metric ? "undefined" : "not counted";
    if (size >= 1e30L)
        return kept("%.3Le", value);
    if (column->is_metric ? size >= 1e6L || (size >= 1e3L && decimals_of(value) == 0)
                          : size >= 1e4L || decimals_of(value) == 0)
        return grouped(value);
    return kept("%.3Lf", value);
}

static const char *value_or_blank(const struct column *column, long double value)
{
    return isnan(value) ? "" : value_as_text(column, value);
}

const struct column *next_shown(const struct result *result, const struct column *previous)
{
    const size_t next = previous != NULL ? previous->index + 1 : 0;
    const bool is_at_metrics = previous != NULL && previous->is_metric;

    if (!is_at_metrics && next < result->event_count && !result->events[next].is_term)
        return &result->events[next];
    return (is_at_metrics ? next : 0) < result->metric_count
               ? &result->metrics[is_at_metrics ? next : 0]
               : NULL;
}

bool has_estimates(const struct result *result)
{
    FOR_EACH_EVENT(event, result)
        if (stored_value(&result->whole, event).counted < 1)
            return true;
    return false;
}

static void add_fact(struct table *table, const char *label, const char *text)
{
    if (text != NULL && *label != '\0')
        table_add(table, kept("%s:", label), text);
}

static const char *fact_as_text(const struct result *result, const struct fact *fact)
{
    const char *text = text_of_fact(&result->origin, fact);
    const long number = number_of_fact(&result->origin, fact);

    if (text == NULL || text != result->origin.route)
        return number >= 0 && number != fact->usual ? kept("%ld", number) : text;
    return kept("%s%s", text,
                result->origin.is_simulated   ? " (" SIMULATED_NOTICE ")"
                : strcmp(text, "direct") == 0 ? " (all that ran on the pinned CPU)"
                                              : "");
}

struct table facts_table(const struct result *result)
{
    struct table table = {.columns = 2};

    FOR_EACH_FACT(fact)
        add_fact(&table, fact->label, fact_as_text(result, fact));
    add_fact(&table, "counted", scope_of(&result->origin));
    add_fact(&table, "model", model_of(&result->origin));
    if (result->hosts > 1)
        add_fact(&table, "hosts", kept("%zu", result->hosts));
    if (result->members > 1)
        add_fact(&table, "merged", kept("%zu %s", result->members, result->member_kind));
    if (!isnan(result->whole.seconds))
        add_fact(&table, "elapsed",
                 kept("%.3f s%s%s", result->whole.seconds,
                      result->origin.is_high_level ? " in regions" : "",
                      result->is_repeated
                          ? kept(", the mean, with a stddev of %.3f s", result->seconds_stddev)
                      : result->files > 1 ? ", the longest"
                                          : ""));
    return table;
}

static const char *deviation_as_text(const struct summary *summary)
{
    return isnan(summary->stddev)
               ? ""
               : kept("%.2f%%", summary->stddev > 0
                                    ? 100 * summary->stddev / fabs((double)summary->value)
                                    : 0);
}

/* A table leaves out the columns that stay empty. */
struct table events_table(const struct result *result, const struct part *part)
{
    const bool is_whole = part->kind == WHOLE, shows_counted = is_whole && has_estimates(result);
    struct table table = {0};

    table_add_heading(&table, result->origin.repeats > 1 ? "event,>mean" : "event,>count");
    table_add_heading(&table, ">stddev,unit,>counted,>min,>mean,>max,>imbalance,max at,note");
    for (const struct column *event = NULL;
         (event = next_shown(result, event)) != NULL && !event->is_metric;) {
        const struct summary summary = summarise(result, part, event);
        const bool is_partial = event->files > 0 && event->files < result->files;

        table_add(&table, event->name, value_as_text(event, summary.value),
                  deviation_as_text(&summary), event->unit,
                  shows_counted ? percent(summary.counted) : "");
        if (result->members > 1)
            table_add(&table, value_or_blank(event, summary.min),
                      value_or_blank(event, decimals_of(summary.max) == 0 ? roundl(summary.mean)
                                                                          : summary.mean),
                      value_or_blank(event, summary.max), percent(summary.imbalance),
                      summary.max_at);
        else
            table_add(&table, "", "", "", "", "");
        table_add(&table, !is_whole ? ""
                                    : joined(is_partial ? kept("in only %zu of %zu files",
                                                               event->files, result->files)
                                                        : NULL,
                                             "; ", event->note));
    }
    return table;
}

struct table metrics_table(const struct result *result, const struct part *part)
{
    struct table table = {0};

    table_add_heading(&table, result->origin.repeats > 1 ? "metric,>mean,>stddev,unit"
                                                         : "metric,>value,>stddev,unit");
    FOR_EACH_METRIC(metric, result) {
        const struct summary summary = summarise(result, part, metric);

        table_add(&table, metric->name, value_as_text(metric, summary.value),
                  deviation_as_text(&summary), metric->unit);
    }
    return table;
}

struct table threads_table(const struct result *result)
{
    struct table table = {0};

    table_add_heading(&table, ">tid,thread");
    for (const struct column *column = NULL; (column = next_shown(result, column)) != NULL;)
        table_add_column(&table, column->name, true);
    FOR_EACH(thread, result->parts[THREAD].each, result->parts[THREAD].count) {
        table_add(&table, kept("%ld", (*thread)->id), (*thread)->name);
        for (const struct column *column = NULL; (column = next_shown(result, column)) != NULL;)
            table_add(&table, value_as_text(column, value_of(result, *thread, column)));
    }
    return table;
}

struct table waiting_table(const struct result *result)
{
    struct table table = {0};

    table_add_heading(&table, "waiting in " WAITING_NAME ",>count,>of all,>min,>max,max at");
    FOR_EACH(waiting, result->parts[WAITING].each, result->parts[WAITING].count)
        FOR_EACH_EVENT(event, result) {
            const struct summary summary = summarise(result, *waiting, event);
            const bool has_spread = result->files > 1;

            if (event->merging == MERGE_SUM && !event->is_term && summary.value > 0)
                table_add(
                    &table, event->name, value_as_text(event, summary.value),
                    percent((double)(summary.value /
                                     (summary.value + value_of(result, &result->whole, event)))),
                    has_spread ? value_or_blank(event, summary.min) : "",
                    has_spread ? value_or_blank(event, summary.max) : "", summary.max_at);
        }
    return table;
}

/* Such as "solve, 80.0%". NULL if the profile names no caller of it. */
static const char *chief_caller(const struct result *result, const struct part *inclusive,
                                const struct column *event)
{
    const struct part *chief = NULL;
    long double most = 0;

    FOR_EACH(caller, result->parts[CALLER].each, result->parts[CALLER].count)
        if ((*caller)->parent == inclusive && stored_value(*caller, event).total > most) {
            chief = *caller;
            most = stored_value(chief, event).total;
        }
    if (chief == NULL)
        return NULL;
    const char *name = readable_name(chief);
    const long double all = stored_value(inclusive, event).total;

    return joined(kept("%.*s%s", LONGEST_CALLER, name, strlen(name) > LONGEST_CALLER ? "..." : ""),
                  ", ", most < all ? percent((double)(most / all)) : NULL);
}

const char *functions_caption(const struct result *result)
{
    const struct column *order = order_of(result), *shares = share_event_of(result);

    return kept("Functions by %s%s; those under %g%% are left out.",
                order != NULL ? order->name : "their largest share of an event",
                shares != NULL && shares != order ? kept(", with their shares of %s", shares->name)
                                                  : "",
                100 * LEAST_SHARE);
}

struct table functions_table(const struct result *result, size_t most)
{
    const struct column *shares = share_event_of(result), *intensity = find_intensity(result);
    const struct column *columns[EVENTS_OF_FUNCTIONS + 1] = {order_of(result)};
    struct table table = {0};
    size_t count = columns[0] != NULL;

    FOR_EACH_EVENT(event, result)
        if (result->parts[FUNCTION].count > 0 && count < EVENTS_OF_FUNCTIONS && !event->is_term &&
            event != columns[0] &&
            !isnan(stored_value(result->parts[FUNCTION].each[0], event).total))
            columns[count++] = event;
    if (intensity != NULL && intensity != columns[0])
        columns[count++] = intensity;
    table_add_heading(&table, ">share,>inclusive");
    FOR_EACH(column, columns, count)
        table_add_column(&table, (*column)->name, true);
    table_add_column(&table, shares != NULL ? kept("imbalance of %s", shares->name) : "", true);
    table_add_heading(&table, "max at,function,called by");
    FOR_EACH(each, result->parts[FUNCTION].each, result->parts[FUNCTION].count) {
        const struct part *function = *each;
        const struct summary summary =
            summarise(result, function, result->files > 1 ? shares : NULL);

        if (table_rows(&table) == most)
            break;
        if (!(largest_share(result, function) >= LEAST_SHARE))
            continue;
        const struct part *inclusive =
            find_part(result, (struct part){INCLUSIVE, function->name, .file = function->file});

        table_add(&table, percent(share_of(result, function, shares)),
                  percent(share_of(result, inclusive, shares)));
        FOR_EACH(column, columns, count)
            table_add(&table, value_or_blank(*column, value_of(result, function, *column)));
        table_add(&table, percent(summary.imbalance), summary.max_at, title_of(function),
                  chief_caller(result, inclusive, shares));
    }
    return table;
}

struct table regions_table(const struct result *result, size_t most)
{
    const struct column *events[EVENTS_OF_FUNCTIONS];
    struct table table = {0};
    size_t count = 0;

    table_add_heading(&table, "region,>calls,>seconds");
    FOR_EACH_EVENT(event, result)
        if (count < EVENTS_OF_FUNCTIONS && !event->is_clock)
            table_add_column(&table, (events[count++] = event)->name, true);
    table_add_heading(&table, "note");
    for (const struct part *call = &result->whole; result->parts[REGION].count > 0 &&
                                                   table_rows(&table) < most &&
                                                   (call = next_in_tree(call)) != NULL;) {
        table_add(
            &table,
            kept("%*s%s", 2 * (int)MIN(depth_of(call) - 1, DEEPEST_INDENT), "", title_of(call)),
            grouped(call->calls), kept("%.4g", call->seconds));
        FOR_EACH(event, events, count)
            table_add(&table, value_or_blank(*event, value_of(result, call, *event)));
        table_add(&table, entrants_of(result, call));
    }
    return table;
}
