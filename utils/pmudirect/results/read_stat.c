/* The JSON of pmudirect stat, of any release, and that of pmudirect report. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "events/metrics.h"
#include "utils/pmudirect/command.h"
#include "utils/pmudirect/common/named_formula.h"
#include "utils/pmudirect/results/reader.h"

#define KNOWN_SCHEMA 1

static void read_geometry(struct reader *reader, json_object *top, struct geometry *geometry)
{
    geometry->machine = get_copy(reader, top, "machine");
    for (enum pmud_sim_cache i = 0; i < PMUD_SIM_CACHES; i++) {
        struct pmud_sim_geometry *cache = &geometry->caches[i];
        const bool is_tlb = i > PMUD_SIM_L3;

        *cache = pmud_sim_default_geometry(i);
        json_object *object = get_field(reader, top, cache->name, json_type_object);
        const long double size = get_number(reader, object, is_tlb ? "entries" : "bytes"),
                          line = get_number(reader, object, is_tlb ? "page_bytes" : "line_bytes"),
                          ways = get_number(reader, object, "ways");

        if (!(size >= 1 && line >= 1 && ways >= 1 && size + line + ways < 0x1p62L)) {
            flaw(reader, "the geometry of %s makes no sense", cache->name);
            return;
        }
        cache->line_size = (uint64_t)line;
        cache->ways = (uint64_t)ways;
        cache->lines = (uint64_t)(is_tlb ? size : size / line);
    }
}

static char **read_command(struct reader *reader, json_object *words)
{
    char **command = allocated(calloc(length_of(words) + 1, sizeof *command));

    for (size_t i = 0; i < length_of(words) && can_go_on(reader); i++) {
        json_object *word = json_object_array_get_idx(words, i);

        if (json_object_is_type(word, json_type_string))
            command[i] = formatted("%s", json_object_get_string(word));
        else
            flaw(reader, "a word of \"command\" is no string");
    }
    return command;
}

void read_stat_origin(struct reader *reader, json_object *top, struct origin *origin)
{
    const long schema = get_index(reader, top, "schema");
    json_object *geometry = get_field(reader, top, "geometry", json_type_object);
    json_object *machine = get_field(reader, top, "machine", json_type_object);
    json_object *simulated = get_field(reader, top, "simulated", json_type_boolean);

    if (schema != KNOWN_SCHEMA)
        flaw(reader, "its schema is %ld, and this release reads %d", schema, KNOWN_SCHEMA);
    if (simulated == NULL || get_field(reader, top, "events", json_type_array) == NULL)
        flaw(reader, "it lacks \"events\" or \"simulated\", and so is no report of stat's");
    origin->command = read_command(reader, get_field(reader, top, "command", json_type_array));
    origin->route = get_copy(reader, top, "route");
    origin->host = get_copy(reader, top, "host");
    origin->cpu = machine != NULL ? get_copy(reader, machine, "cpu") : NULL;
    origin->is_simulated = json_object_get_boolean(simulated);
    origin->rank = get_index(reader, top, "rank");
    origin->ranks = get_index(reader, top, "ranks");
    origin->repeats = get_index(reader, top, "repeats");
    origin->exit_status = get_index(reader, top, "exit_status");
    if (origin->ranks >= 0 && origin->rank >= origin->ranks)
        flaw(reader, "a job of %ld has no rank %ld", origin->ranks, origin->rank);
    origin->has_geometry = geometry != NULL;
    if (geometry != NULL)
        read_geometry(reader, geometry, &origin->geometry);
}

/* A row of some "events". */
struct count {
    int event;
    long double value;
    double stddev;
};

struct row_cursor {
    json_object *rows, *terms, *row;
    size_t next;
    bool is_seen[2 * MOST_EVENTS];
};

static struct row_cursor events_of(struct reader *reader, json_object *holder)
{
    return (struct row_cursor){.rows = get_field(reader, holder, "events", json_type_array),
                               .terms = get_field(reader, holder, "terms", json_type_array)};
}

/* stat may be given an event twice, which then counts once here. */
static bool next_count(struct reader *reader, struct row_cursor *cursor, struct count *count)
{
    const size_t events = length_of(cursor->rows);

    while (cursor->next < events + length_of(cursor->terms)) {
        const size_t n = cursor->next++;
        json_object *row = cursor->row = n < events
                                             ? json_object_array_get_idx(cursor->rows, n)
                                             : json_object_array_get_idx(cursor->terms, n - events);

        count->event = take_event(reader, get_name(reader, row), get_text(reader, row, "unit"),
                                  get_text(reader, row, "note"));
        count->value = get_number(reader, row, "value");
        count->stddev = (double)get_number(reader, row, "stddev");
        if (count->event < 0)
            return false;
        if (!json_object_object_get_ex(row, "value", NULL))
            flaw(reader, "an event has no \"value\"");
        if (!cursor->is_seen[count->event])
            return cursor->is_seen[count->event] = true;
    }
    return false;
}

/* Before 0.2.0 only the note told a reading: that of another component's, or of a region's. */
static enum merging merging_of(struct reader *reader, json_object *row, const char *note)
{
    const char *word = get_text(reader, row, "merge");

    if (word == NULL)
        return (strncmp(note, "by ", 3) == 0 && strstr(note, "; the last reading") != NULL) ||
                       strcmp(note, "the mean of its readings") == 0
                   ? MERGE_READING
                   : MERGE_SUM;
    for (enum merging merging = MERGE_SUM; merging <= MERGE_FORMULA; merging++)
        if (strcmp(word, merging_names[merging]) == 0)
            return merging;
    flaw(reader, "\"merge\" is %.40s, which this release does not know", word);
    return MERGE_SUM;
}

static void describe_event(struct reader *reader, json_object *top, json_object *row,
                           struct merged_event *event)
{
    const char *scope = get_text(reader, row, "scope"), *route = reader->origin->route;
    const char *formula = get_text(reader, row, "formula");
    /* Ranks may have counted different CPUs. */
    const bool is_by_cpu = json_object_object_get(top, "cpus") != NULL ||
                           (route != NULL && strcmp(route, "direct") == 0);

    event->counted = fmin(event->counted, (double)get_number(reader, row, "counted"));
    event->is_clock |= strcmp(event->note, CLOCK_NOTE) == 0;
    if (event->merging == MERGE_SUM)
        event->merging = merging_of(reader, row, event->note);
    if (event->merging == MERGE_FORMULA && event->formula == NULL)
        event->formula = formatted("%s", formula != NULL ? formula : "");
    event->is_of_host |= scope != NULL && strcmp(scope, "host") == 0;
    event->is_once_a_host = event->is_of_host && reader->origin->host != NULL &&
                            (!is_by_cpu || strstr(event->note, "whole machine") != NULL);
}

static void read_counts(struct reader *reader, json_object *holder, struct part *part,
                        bool is_share)
{
    struct row_cursor cursor = events_of(reader, holder);
    struct merge *merge = reader->merge;
    const double seconds = (double)get_number(reader, holder, "elapsed_seconds");

    for (struct count count; next_count(reader, &cursor, &count);) {
        if (part->kind == WHOLE)
            describe_event(reader, holder, cursor.row, &merge->events[count.event]);
        add_total(merge, part, count.event, count.value, count.stddev);
        if (is_share)
            add_share(merge, part, count.event, count.value);
    }
    if (seconds < 0)
        flaw(reader, "\"elapsed_seconds\" is negative");
    add_seconds(merge, part, seconds);
}

static void read_parts(struct reader *reader, enum long_list list, enum part_kind kind,
                       bool are_shares)
{
    /* A trial only looks for flaws, and a profile's functions would take much memory. */
    const bool lumps = reader->is_trial && kind == FUNCTION;
    json_object *object;

    for (size_t i = 0; (object = get_element(reader, list, i)) != NULL; i++) {
        const char *file = get_text(reader, object, "file");
        const char *name = get_name(reader, object);

        if (name == NULL)
            return;
        struct part *part = merge_part(reader->merge, kind, lumps ? "" : name, lumps ? "" : file);
        part->calls += fmaxl(0, get_number(reader, object, "calls"));
        read_counts(reader, object, part, are_shares);
    }
}

static void read_threads(struct reader *reader)
{
    json_object *thread;

    for (size_t i = 0; (thread = get_element(reader, THREAD_LIST, i)) != NULL; i++) {
        struct row_cursor cursor = events_of(reader, thread);
        char id[24];

        for (struct count count; next_count(reader, &cursor, &count);)
            add_share(reader->merge, &reader->merge->whole, count.event, count.value);
        snprintf(id, sizeof id, "%ld", get_index(reader, thread, "tid"));
        reader->merge->threads++;
        end_thread(reader, id, get_text(reader, thread, "name"));
    }
}

static void read_intervals(struct reader *reader)
{
    json_object *interval;
    long double values[2 * MOST_EVENTS];
    double start = 0;

    reader->merge->interval_cursor = 0;
    for (size_t i = 0; (interval = get_element(reader, INTERVAL_LIST, i)) != NULL; i++) {
        struct row_cursor cursor = events_of(reader, interval);
        const double end = (double)get_number(reader, interval, "time");

        if (!(end >= start)) {
            flaw(reader, "the \"time\" of interval %zu is missing, or goes back", i + 1);
            return;
        }
        for (size_t event = 0; event < LENGTH(values); event++)
            values[event] = NAN;
        for (struct count count; next_count(reader, &cursor, &count);)
            values[count.event] = count.value;
        add_interval(reader->merge, start, end, values);
        start = end;
    }
}

/* Those of 0.1.0 have no formula, nor the size of a line. It is the one that gives their value. */
static char *guess_formula(const struct merge *alone, const struct merged_metric *metric,
                           double value)
{
    static const unsigned sizes[] = {64, 128, 256, 32, 16, 512, 1024};

    for (const struct pmud_metric *row = pmud_metrics(); row->group != NULL; row++)
        for (size_t i = 0; i < LENGTH(sizes) && strcmp(row->name, metric->name) == 0; i++) {
            char *formula =
                metric_with_lines(row->formula, (unsigned[]){sizes[i], sizes[i], sizes[i]});

            if (has_events_of(alone, formula) &&
                !(fabs(formula_value(alone, &alone->whole, formula) - value) > 1e-6 * fabs(value)))
                return formula;
            free(formula);
        }
    return NULL;
}

void read_stat_metrics(struct reader *reader, json_object *top)
{
    json_object *list = get_field(reader, top, "metrics", json_type_array);

    if (length_of(list) > MOST_METRICS)
        flaw(reader, "it has over %d metrics", MOST_METRICS);
    for (size_t i = 0; i < length_of(list) && can_go_on(reader); i++) {
        json_object *row = json_object_array_get_idx(list, i);
        struct merged_metric metric = {
            (char *)get_name(reader, row), (char *)get_text(reader, row, "group"),
            (char *)get_text(reader, row, "unit"), (char *)get_text(reader, row, "formula"),
            (double)get_number(reader, row, "stddev")};
        char *guess = NULL;

        if (metric.name == NULL)
            return;
        if (metric.formula == NULL)
            metric.formula = guess =
                guess_formula(reader->merge, &metric, (double)get_number(reader, row, "value"));
        if (metric.formula != NULL && has_events_of(reader->merge, metric.formula))
            merge_metric(reader->merge, &metric);
        else
            merge_notice(
                reader->merge,
                formatted("no %.100s: it cannot be computed from the events", metric.name));
        free(guess);
    }
}

void read_stat(struct reader *reader, json_object *top)
{
    json_object *notices = get_field(reader, top, "notices", json_type_array);
    const bool is_member =
        !reader->merge->is_over_threads || reader->document->lists[THREAD_LIST].count == 0;

    for (enum long_list list = 0; list < LONG_LISTS; list++)
        get_field(reader, top, long_list_names[list], json_type_array);
    read_counts(reader, top, &reader->merge->whole, is_member);
    read_parts(reader, REGION_LIST, REGION, is_member);
    read_parts(reader, FUNCTION_LIST, FUNCTION, is_member);
    if (is_member)
        end_file(reader);
    else
        read_threads(reader);
    read_intervals(reader);
    for (size_t i = 0; i < length_of(notices); i++) {
        const char *notice = json_object_get_string(json_object_array_get_idx(notices, i));

        if (notice != NULL)
            merge_notice(reader->merge, formatted("%.1000s", notice));
    }
}
