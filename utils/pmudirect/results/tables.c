#include "utils/pmudirect/results/tables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/results/files.h"
#include "utils/pmudirect/simulate/simulation.h"

#define LONGEST_TITLE 70
#define EVENTS_OF_FUNCTIONS 6

const char *members_of(const struct merge *merge)
{
    return merge->is_over_threads && merge->threads > 0 ? "threads"
           : merge->ranked_files == merge->files        ? "ranks"
                                                        : "files";
}

char *title_of(const struct part *part)
{
    const char *file = basename(part->file);

    return formatted("%.*s%s%s%.40s%s", LONGEST_TITLE, part->name,
                     strlen(part->name) > LONGEST_TITLE ? "..." : "", *file != '\0' ? " (" : "",
                     file, *file != '\0' ? ")" : "");
}

static void add_fact(struct table *table, const char *name, char *text)
{
    if (text != NULL) {
        table_add(table, "%s:", name);
        table_add(table, "%s", text);
    }
    free(text);
}

struct table facts_table(const struct merge *merge)
{
    const struct origin *origin = &merge->origin;
    struct table table = {.alignment = "ll"};

    add_fact(&table, "command", command_of(origin));
    if (origin->route != NULL)
        add_fact(&table, "route",
                 formatted("%s%s", origin->route,
                           origin->is_simulated ? " (" SIMULATED_NOTICE ")" : ""));
    add_fact(&table, "model", model_of(origin));
    if (origin->cpu != NULL)
        add_fact(&table, "CPU", formatted("%s", origin->cpu));
    if (merge->host_count > 1)
        add_fact(&table, "hosts", formatted("%zu", merge->host_count));
    else if (origin->host != NULL)
        add_fact(&table, "host", formatted("%s", origin->host));
    if (merge->members > 1)
        add_fact(&table, "merged", formatted("%zu %s", merge->members, members_of(merge)));
    if (origin->repeats > 1)
        add_fact(&table, "repeats", formatted("%ld", origin->repeats));
    if (!isnan(merge->whole.seconds))
        add_fact(&table, "elapsed",
                 formatted("%.3f s%s%s", merge->whole.seconds,
                           origin->is_high_level ? " in regions" : "",
                           merge->members > 1 && merge->files > 1 ? ", the longest" : ""));
    return table;
}

void table_add_value(struct table *table, long double value)
{
    if (isnan(value) || decimals_of(value) == 0 || fabsl(value) >= 1e4L)
        table_add_count(table, value);
    else
        table_add_number(table, 3, value);
}

static void add_spread_count(struct table *table, long double value)
{
    if (isnan(value))
        table_add(table, "%s", "");
    else
        table_add_value(table, value);
}

static void add_imbalance(struct table *table, const struct summary *summary)
{
    if (isnan(summary->imbalance))
        table_add(table, "%s", "");
    else
        table_add(table, "%.1f%%", 100 * summary->imbalance);
    table_add(table, "%s", summary->max_at);
}

static void add_note(struct table *table, const struct merge *merge,
                     const struct merged_event *event, double stddev)
{
    char doubts[160] = "";

    if (event->files > 0 && event->files < merge->files)
        sprintf(doubts, "in only %zu of %zu files; ", event->files, merge->files);
    if (event->files > 0 && event->counted < 1)
        sprintf(strchr(doubts, '\0'), "scaled from %.1f%% of the time; ",
                100 * fmax(0, event->counted));
    if (stddev > 0)
        sprintf(strchr(doubts, '\0'), "stddev %.0f; ", stddev);
    if (*doubts != '\0' && *event->note == '\0')
        doubts[strlen(doubts) - strlen("; ")] = '\0';
    table_add(table, "%s%s", doubts, event->note);
}

struct table events_table(const struct merge *merge, const struct part *part)
{
    const bool has_spread = merge->members > 1;
    struct table table = {.alignment = has_spread ? "lrlrrrrll" : "lrll"};

    if (merge->event_count > 0)
        table_add_heading(&table, has_spread ? "event,count,unit,min,mean,max,imbalance,max at,note"
                                             : "event,count,unit,note");
    for (size_t i = 0; i < merge->event_count; i++) {
        const struct merged_event *event = &merge->events[i];
        const struct summary summary = summarise(merge, part, i);

        table_add(&table, "%s", event->name);
        table_add_value(&table, summary.value);
        table_add(&table, "%s", event->unit);
        if (has_spread) {
            add_spread_count(&table, summary.min);
            add_spread_count(&table,
                             decimals_of(summary.max) == 0 ? roundl(summary.mean) : summary.mean);
            add_spread_count(&table, summary.max);
            add_imbalance(&table, &summary);
        }
        if (part->kind == WHOLE)
            add_note(&table, merge, event, summary.stddev);
        else
            table_add(&table, "%s", "");
    }
    return table;
}

void table_add_real(struct table *table, double value)
{
    if ((fabs(value) >= 1e6 || (fabs(value) >= 1e3 && value == floor(value))) && fabs(value) < 1e30)
        table_add_count(table, value);
    else if (isfinite(value))
        table_add(table, "%.3f", value);
    else
        table_add(table, "undefined");
}

struct table metrics_table(const struct merge *merge, const struct part *part)
{
    struct table table = {.alignment = "lrl"};

    if (merge->metric_count > 0)
        table_add_heading(&table, "metric,value,unit");
    for (size_t i = 0; i < merge->metric_count; i++) {
        table_add(&table, "%s", merge->metrics[i].name);
        table_add_real(&table, formula_value(merge, part, merge->metrics[i].formula));
        table_add(&table, "%s", merge->metrics[i].unit);
    }
    return table;
}

/* The imbalance is that of the first event. */
struct table functions_table(const struct merge *merge, size_t most)
{
    static const char alignments[] = "rrrrrrrll", plain[] = "rrrrrrl";
    const struct parts *functions = &merge->parts[FUNCTION];
    const size_t columns = MIN(merge->event_count, EVENTS_OF_FUNCTIONS);
    const bool has_spread = merge->files > 1;
    struct table table = {.alignment =
                              (has_spread ? alignments : plain) + EVENTS_OF_FUNCTIONS - columns};

    if (functions->count == 0 || columns == 0)
        return table;
    for (size_t i = 0; i < columns; i++)
        table_add(&table, "%s", merge->events[i].name);
    table_add_heading(&table, has_spread ? "imbalance,max at,function" : "function");
    for (size_t n = 0; n < MIN(functions->count, most); n++) {
        const struct summary first = summarise(merge, functions->each[n], 0);
        char *title = title_of(functions->each[n]);

        for (size_t i = 0; i < columns; i++)
            add_spread_count(&table, summarise(merge, functions->each[n], i).value);
        if (has_spread)
            add_imbalance(&table, &first);
        table_add(&table, "%s", title);
        free(title);
    }
    return table;
}
