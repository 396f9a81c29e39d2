#include "utils/pmudirect/results/report_forms.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/results/files.h"
#include "utils/pmudirect/results/tables.h"

#define MOST_PRINTED 20

static void print_table(struct table table, FILE *out)
{
    if (table.cell_count > 0)
        fputc('\n', out);
    table_print(&table, out);
}

static void print_remarks(const struct remarks *remarks, enum colour colour, const char *label,
                          FILE *out)
{
    for (size_t i = 0; i < remarks->count; i++) {
        char *line = printable(remarks->each[i]);

        fputs(i == 0 ? "\n" : "", out);
        print_in_colour(out, colour, label);
        fprintf(out, "%s\n", line);
        free(line);
    }
    if (remarks->dropped > 0)
        fprintf(out, "%sand %zu more\n", label, remarks->dropped);
}

void merge_as_text(const struct merge *merge, FILE *out)
{
    const struct parts *regions = &merge->parts[REGION];
    struct table facts = facts_table(merge);

    table_print(&facts, out);
    print_table(events_table(merge, &merge->whole), out);
    print_table(metrics_table(merge, &merge->whole), out);
    for (size_t i = 0; i < MIN(regions->count, MOST_PRINTED); i++) {
        const struct part *region = regions->each[i];
        char *name = printable(region->name);

        fprintf(out, "\nregion %s: %.0Lf call%s, %.4g s\n", name, region->calls,
                region->calls == 1 ? "" : "s", region->seconds);
        free(name);
        print_table(events_table(merge, region), out);
        print_table(metrics_table(merge, region), out);
    }
    print_table(functions_table(merge, MOST_PRINTED), out);
    for (enum part_kind kind = REGION; kind <= FUNCTION; kind++)
        if (merge->parts[kind].count > MOST_PRINTED)
            fprintf(out, "\n--csv and --json have %zu more %s.\n",
                    merge->parts[kind].count - MOST_PRINTED,
                    kind == REGION ? "regions" : "functions");
    print_remarks(&merge->notices, PLAIN, "Note: ", out);
    print_remarks(&merge->faults, RED, "Incomplete: ", out);
}

/* A metric's spread over repeats cannot be had from sums. */
static double stddev_of(const struct merge *merge, const struct part *part,
                        const struct merged_metric *metric)
{
    return merge->files == 1 && part->kind == WHOLE ? metric->stddev : NAN;
}

struct csv {
    const struct merge *merge;
    const struct part *part;
    char *command;
    FILE *out;
};

static struct summary only_value(long double value, double stddev)
{
    return (struct summary){value, NAN, NAN, NAN, stddev, NAN, ""};
}

/* The kinds of a region's or a function's rows differ, so that they are not summed with the rest.
 */
static void print_csv_row(const struct csv *csv, const char *kind, const char *name,
                          struct summary summary, const char *unit, double counted,
                          const char *note)
{
    static const char *const prefixes[] = {"", [REGION] = "region_", [FUNCTION] = "function_"};
    const char *route = csv->merge->origin.route;
    const bool is_whole = csv->part->kind == WHOLE;
    struct table row = {.alignment = "llllllllllllllll"};

    table_add(&row, "%s%s", prefixes[csv->part->kind], kind);
    table_add(&row, "%s", name);
    table_add_number(&row, strcmp(kind, "event") == 0 ? decimals_of(summary.value) : 6,
                     summary.value);
    table_add(&row, "%s", unit);
    table_add_number(&row, 4, counted);
    table_add(&row, "%s", route != NULL ? route : "");
    table_add(&row, "%s", note);
    table_add(&row, "%s", csv->command != NULL ? csv->command : "");
    table_add_number(&row, 6, summary.stddev);
    table_add_number(&row, decimals_of(summary.min), summary.min);
    table_add_number(&row, decimals_of(summary.max), summary.max);
    table_add_number(&row, 3, summary.mean);
    table_add_number(&row, 6, summary.imbalance);
    table_add(&row, "%s", summary.max_at);
    table_add(&row, "%s", is_whole ? "" : csv->part->name);
    table_add(&row, "%s", is_whole ? "" : csv->part->file);
    table_print_csv(&row, csv->out);
}

static void print_csv_part(struct csv csv, const struct part *part)
{
    const struct merge *merge = csv.merge;

    csv.part = part;
    for (size_t i = 0; i < merge->event_count; i++) {
        const struct merged_event *event = &merge->events[i];

        print_csv_row(&csv, "event", event->name, summarise(merge, part, i), event->unit,
                      event->counted, event->note);
    }
    for (size_t i = 0; i < merge->metric_count; i++) {
        const struct merged_metric *metric = &merge->metrics[i];

        print_csv_row(
            &csv, "metric", metric->name,
            only_value(formula_value(merge, part, metric->formula), stddev_of(merge, part, metric)),
            metric->unit, NAN, "");
    }
    if (!isnan(part->seconds))
        print_csv_row(&csv, "run", "elapsed", only_value(part->seconds, NAN), "s", NAN, "");
}

static void print_csv_text(const struct csv *csv, const char *name, const char *text)
{
    if (text != NULL)
        print_csv_row(csv, "run", name, only_value(NAN, NAN), "", NAN, text);
}

/* On the heap; NULL if there are none. */
static char *join_faults(const struct remarks *faults)
{
    char *text = NULL;
    size_t size;

    if (faults->count == 0)
        return NULL;
    FILE *out = allocated(open_memstream(&text, &size));
    for (size_t i = 0; i < faults->count; i++)
        fprintf(out, "%s%s", i > 0 ? "; " : "", faults->each[i]);
    if (faults->dropped > 0)
        fprintf(out, "; and %zu more", faults->dropped);
    fclose(out);
    return allocated(text);
}

void merge_as_csv(const struct merge *merge, FILE *out)
{
    const struct csv csv = {merge, &merge->whole, command_of(&merge->origin), out};
    char *model = model_of(&merge->origin), *faults = join_faults(&merge->faults);

    fputs("kind,name,value,unit,counted,route,note,command,stddev,min,max,mean,imbalance,max_at,"
          "part,file\n",
          out);
    print_csv_part(csv, &merge->whole);
    for (enum part_kind kind = REGION; kind <= FUNCTION; kind++)
        for (size_t i = 0; i < merge->parts[kind].count; i++)
            print_csv_part(csv, merge->parts[kind].each[i]);
    print_csv_text(&csv, "geometry", model);
    for (size_t i = 0; i < merge->notices.count; i++)
        print_csv_text(&csv, "notice", merge->notices.each[i]);
    print_csv_text(&csv, "incomplete", faults);
    free(faults);
    free(model);
    free(csv.command);
}

static void json_event(json_object *object, const struct merged_event *event,
                       const struct summary *summary, enum part_kind kind)
{
    json_text(object, "name", event->name);
    json_decimal(object, "value", decimals_of(summary->value), summary->value);
    if (kind == INTERVAL)
        return;
    json_decimal(object, "min", decimals_of(summary->min), summary->min);
    json_decimal(object, "max", decimals_of(summary->max), summary->max);
    json_real(object, "mean", (double)summary->mean);
    json_real(object, "imbalance", summary->imbalance);
    json_text(object, "max_at", summary->max_at);
    if (kind != WHOLE)
        return;
    json_real(object, "stddev", summary->stddev);
    json_text(object, "unit", event->unit);
    json_real(object, "counted", event->counted);
    json_text(object, "scope", event->is_of_host ? "host" : "command");
    json_text(object, "merge", merging_names[event->merging]);
    if (event->formula != NULL)
        json_text(object, "formula", event->formula);
    json_text(object, "note", event->note);
}

static void json_counts(json_object *parent, const struct merge *merge, const struct part *part)
{
    json_object *events = json_add_array(parent, "events");
    json_object *metrics = json_add_array(parent, "metrics");

    for (size_t i = 0; i < merge->event_count; i++) {
        const struct summary summary = summarise(merge, part, i);

        json_event(json_add_object(events, NULL), &merge->events[i], &summary, part->kind);
    }
    for (size_t i = 0; i < merge->metric_count; i++) {
        const struct merged_metric *metric = &merge->metrics[i];
        json_object *object = json_add_object(metrics, NULL);

        json_text(object, "name", metric->name);
        json_real(object, "value", formula_value(merge, part, metric->formula));
        if (part->kind != WHOLE)
            continue;
        json_text(object, "group", metric->group);
        json_real(object, "stddev", stddev_of(merge, part, metric));
        json_text(object, "unit", metric->unit);
        json_text(object, "formula", metric->formula);
    }
}

struct list {
    const struct merge *merge;
    enum part_kind kind;
};

static void json_part(json_object *object, const void *context, size_t n)
{
    const struct list *list = context;
    const struct part *part = list->merge->parts[list->kind].each[n];

    if (part->kind == INTERVAL)
        json_real(object, "time", part->end);
    else
        json_string(object, "name", part->name);
    if (part->kind == FUNCTION)
        json_text(object, "file", part->file);
    if (part->kind == REGION) {
        json_integer(object, "calls", part->calls);
        json_real(object, "elapsed_seconds", part->seconds);
    }
    json_counts(object, list->merge, part);
}

static void print_parts(const char *key, const struct merge *merge, enum part_kind kind, FILE *out)
{
    if (merge->parts[kind].count > 0)
        json_print_list(key, merge->parts[kind].count, json_part, &(struct list){merge, kind}, out);
}

static void json_index(json_object *parent, const char *key, long value)
{
    json_integer(parent, key, value >= 0 ? (long double)value : NAN);
}

void merge_as_json(const struct merge *merge, FILE *out)
{
    const struct origin *origin = &merge->origin;
    json_object *top = json_new_report();
    char *faults = join_faults(&merge->faults);

    json_object *command = json_add_array(top, "command");
    for (char *const *word = origin->command; word != NULL && *word != NULL; word++)
        json_string(command, NULL, *word);
    json_index(top, "exit_status", origin->exit_status);
    json_text(top, "host", merge->host_count == 1 ? origin->host : NULL);
    if (origin->cpu != NULL)
        json_text(json_add_object(top, "machine"), "cpu", origin->cpu);
    json_index(top, "rank", merge->files == 1 ? origin->rank : -1);
    json_index(top, "ranks", origin->ranks);
    json_index(top, "repeats", origin->repeats);
    json_text(top, "route", origin->route);
    json_flag(top, "simulated", origin->is_simulated);
    if (origin->has_geometry)
        geometry_as_json(top, "geometry", &origin->geometry);
    json_object *merged = json_add_object(top, "merged");
    json_integer(merged, "files", (long double)merge->files);
    json_integer(merged, "hosts", merge->host_count > 0 ? (long double)merge->host_count : NAN);
    json_text(merged, "over", members_of(merge));
    json_integer(merged, "count", (long double)merge->members);
    json_real(top, "elapsed_seconds", merge->whole.seconds);
    json_text(top, "incomplete", faults);
    json_object *notices = json_add_array(top, "notices");
    for (size_t i = 0; i < merge->notices.count; i++)
        json_text(notices, NULL, merge->notices.each[i]);
    json_counts(top, merge, &merge->whole);
    json_begin_report(top, out);
    print_parts("regions", merge, REGION, out);
    print_parts("functions", merge, FUNCTION, out);
    print_parts("intervals", merge, INTERVAL, out);
    json_end_report(out);
    free(faults);
}
