/* The JSON of pmudirect stat, of any release, and that of pmudirect report. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "events/metrics.h"
#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/results/forms.h"
#include "utils/pmudirect/results/reader.h"

#define KNOWN_SCHEMA 1

static void read_geometry(struct reader *reader, json_object *top, struct geometry *geometry)
{
    geometry->machine = get_kept(reader, top, "machine");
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

static void read_origin(struct reader *reader, json_object *top, struct origin *origin)
{
    json_object *words = get_field(reader, top, "command", json_type_array);
    json_object *geometry = get_field(reader, top, "geometry", json_type_object);
    json_object *simulated = get_field(reader, top, "simulated", json_type_boolean);

    if (simulated == NULL || get_field(reader, top, "events", json_type_array) == NULL)
        flaw(reader, "it lacks \"events\" or \"simulated\", and so is no report of stat's");
    origin->command = allocated(calloc(length_of(words) + 1, sizeof *origin->command));
    for (size_t i = 0; i < length_of(words); i++) {
        json_object *word = json_object_array_get_idx(words, i);

        if (json_object_is_type(word, json_type_string))
            origin->command[i] = intern(json_object_get_string(word));
        else
            flaw(reader, "a word of \"command\" is no string");
    }
    origin->command_line = shell_line(origin->command);
    FOR_EACH_FACT(fact)
        if (fact->name != NULL && fact->is_number)
            *PLACE_OF_FACT(long, origin, fact) = get_index(reader, top, fact->name);
        else if (fact->name != NULL)
            *PLACE_OF_FACT(const char *, origin, fact) = get_kept(reader, top, fact->name);
    origin->cpu = get_kept(reader, get_field(reader, top, "machine", json_type_object), "cpu");
    origin->is_simulated = json_object_get_boolean(simulated);
    if (origin->rank >= MOST_RANKS || origin->ranks >= MOST_RANKS)
        flaw(reader, "its job has %ld ranks or more, which is too many", MOST_RANKS);
    if (origin->ranks >= 0 && origin->rank >= origin->ranks)
        flaw(reader, "a job of %ld has no rank %ld", origin->ranks, origin->rank);
    origin->has_geometry = geometry != NULL;
    if (geometry != NULL)
        read_geometry(reader, geometry, &origin->geometry);
}

/* Before 0.2.0 only the note told a reading: that of another component's, or of a region's. */
static enum merging merging_of(struct reader *reader, json_object *row, const char *note)
{
    const char *word = get_text(reader, row, "merge");

    if (word == NULL)
        return (starts_with(note, "by ") && strstr(note, "; the last reading") != NULL) ||
                       strcmp(note, "the mean of its readings") == 0
                   ? MERGE_READING
                   : MERGE_SUM;
    for (enum merging merging = MERGE_SUM; merging <= MERGE_FORMULA; merging++)
        if (strcmp(word, merging_names[merging]) == 0)
            return merging;
    flaw(reader, "\"merge\" is %.40s, which this release does not know", word);
    return MERGE_SUM;
}

/* A function's row gives only the name and the value. It may come before the row of the whole run,
 * as in a file whose keys were sorted, so the latter describes the event anew. */
static const struct column *event_of(struct reader *reader, json_object *row, bool is_of_whole)
{
    const char *name = get_name(reader, row);
    const struct column *known = find_event(reader->result, name);

    if (known != NULL && !is_of_whole)
        return known;
    const char *scope = get_text(reader, row, "scope"), *formula = get_text(reader, row, "formula");
    const char *unit = get_text(reader, row, "unit"), *note = get_text(reader, row, "note");
    struct column *event = take_event(reader, (struct column){name, unit, .note = note});

    if (event == NULL)
        return NULL;
    event->unit = kept_or_empty(unit);
    event->note = kept_or_empty(note);
    event->merging = merging_of(reader, row, event->note);
    event->is_clock = strcmp(event->note, CLOCK_NOTE) == 0;
    event->is_of_host = scope != NULL && strcmp(scope, "host") == 0;
    event->formula =
        event->merging == MERGE_FORMULA ? compile_formula(kept_or_empty(formula)) : NULL;
    if (event->merging == MERGE_FORMULA && event->formula == NULL)
        flaw(reader, "%.100s: %s", name, pmud_last_refusal()->text);
    return event;
}

/* stat may be given an event twice, which then counts once here. */
static void read_counts(struct reader *reader, json_object *holder, struct part *part)
{
    json_object *events = get_field(reader, holder, "events", json_type_array);
    json_object *terms = get_field(reader, holder, "terms", json_type_array);
    const double seconds = (double)get_number(reader, holder, "elapsed_seconds");
    bool is_seen[MOST_COLUMNS] = {false};

    for (size_t n = 0; n < length_of(events) + length_of(terms) && can_go_on(reader); n++) {
        json_object *row = n < length_of(events)
                               ? json_object_array_get_idx(events, n)
                               : json_object_array_get_idx(terms, n - length_of(events));
        const struct column *event = event_of(reader, row, false);
        const double stddev = (double)get_number(reader, row, "stddev");

        if (event == NULL || is_seen[event->index])
            continue;
        is_seen[event->index] = true;
        if (!json_object_object_get_ex(row, "value", NULL))
            flaw(reader, "an event has no \"value\"");
        add_value(reader->result, part, event,
                  (struct value){get_number(reader, row, "value"), stddev * stddev,
                                 .counted = (double)get_number(reader, row, "counted")});
    }
    if (seconds < 0)
        flaw(reader, "\"elapsed_seconds\" is negative");
    part->seconds = fmax(part->seconds, seconds);
    part->calls += fmaxl(0, get_number(reader, holder, "calls"));
    part->threads += (size_t)MAX(get_index(reader, holder, "entered_by"), 0);
    part->records++;
}

/* Before any list, so that the events keep the order of the whole run. */
static void take_columns(struct reader *reader)
{
    const long schema = get_index(reader, reader->top, "schema");

    if (schema >= 0 && schema != KNOWN_SCHEMA)
        flaw(reader, "its schema is %ld, and this release reads %d", schema, KNOWN_SCHEMA);
    for (size_t i = 0; i < 2; i++) {
        json_object *rows =
            get_field(reader, reader->top, i == 0 ? "events" : "terms", json_type_array);

        for (size_t n = 0; n < length_of(rows); n++)
            event_of(reader, json_object_array_get_idx(rows, n), true);
    }
}

static struct part *part_for(struct reader *reader, enum part_kind kind, json_object *object)
{
    struct result *result = reader->result;

    if (kind == THREAD)
        return append_part(result, (struct part){THREAD, get_text(reader, object, "name"),
                                                 .id = get_index(reader, object, "tid"),
                                                 .parent = &result->whole});
    if (kind == CALL) {
        const long index = get_index(reader, object, "parent");
        const bool is_known = index >= 0 && (size_t)index < result->parts[CALL].count;
        struct part *parent = is_known ? result->parts[CALL].each[index] : &result->whole;

        if ((index >= 0 && !is_known) || depth_of(parent) >= DEEPEST_CALL)
            flaw(reader, "a call comes before its parent, or lies over %d deep", DEEPEST_CALL);
        return append_part(result,
                           (struct part){CALL, get_name(reader, object),
                                         get_text(reader, object, "file"), .parent = parent});
    }
    struct part *callee =
        kind == CALLER
            ? named_part(result,
                         (struct part){INCLUSIVE, kept_or_empty(get_text(reader, object, "callee")),
                                       .file = get_text(reader, object, "callee_file")})
            : NULL;
    if (kind != INTERVAL)
        return named_part(result,
                          (struct part){kind, get_name(reader, object),
                                        get_text(reader, object, "file"), .parent = callee});
    struct part *interval = append_part(result, (struct part){.kind = INTERVAL});
    const size_t n = interval->position;

    interval->end = (double)get_number(reader, object, "time");
    interval->seconds = interval->end - (n > 0 ? result->parts[INTERVAL].each[n - 1]->end : 0);
    if (!(interval->seconds >= 0))
        flaw(reader, "the \"time\" of interval %zu is missing, or goes back", n + 1);
    return interval;
}

bool read_stat_list(struct reader *reader, const char *key)
{
    enum part_kind kind = WHOLE;

    while (kind < PART_KINDS && (list_names[kind] == NULL || strcmp(key, list_names[kind]) != 0))
        kind++;
    if (kind == PART_KINDS || strchr("n{", input_peek(&reader->input)) != NULL)
        return false;
    take_columns(reader);
    for (size_t n = 0; can_go_on(reader) && input_next(&reader->input, n, NULL); n++) {
        json_object *object = next_element(reader);

        read_counts(reader, object, part_for(reader, kind, object));
        json_object_put(object);
    }
    return true;
}

/* Those of 0.1.0 have no formula, nor the size of a line. It is the one that gives their value. */
static const struct named_formula *guess_formula(const struct result *result, const char *name,
                                                 double value)
{
    static const unsigned sizes[] = {64, 128, 256, 32, 16, 512, 1024};

    for (const struct pmud_metric *row = pmud_metrics(); row->group != NULL; row++)
        for (size_t i = 0; i < LENGTH(sizes) && strcmp(row->name, name) == 0; i++) {
            const struct named_formula *formula = compile_with_line(row->formula, sizes[i]);

            if (formula != NULL && has_events_of(result, formula) &&
                !(fabs(formula_value(result, &result->whole, formula) - value) >
                  1e-6 * fabs(value)))
                return formula;
        }
    return NULL;
}

/* Before 0.2.0 these names had several meanings, which a part of the unit tells apart. */
static const struct renaming {
    const char *old_name, *in_unit, *name, *unit;
} renamings[] = {
    {"intensity", "that L3 missed", "intensity_l3", "operations per byte that L3 missed"},
    {"intensity", "that L2 missed", "intensity_l2", "operations per byte that L2 missed"},
    {"memory_bytes", "from L3's misses", "l3_miss_bytes", "bytes that L3 missed"},
    {"memory_bytes", "from L2's misses", "l2_miss_bytes", "bytes that L2 missed"},
    {"memory_bytes", "from L1's fills", "l1_fill_bytes", "bytes that L1 fetched from memory"},
    {"memory_bandwidth", "from L3's misses", "l3_miss_bandwidth", "MB/s that L3 missed"},
    {"memory_bandwidth", "from L2's misses", "l2_miss_bandwidth", "MB/s that L2 missed"},
    {"memory_bandwidth", "from L1's fills", "l1_fill_bandwidth",
     "MB/s that L1 fetched from memory"},
    {"frontend_bound", "% of cycles", "frontend_stalled", "% of cycles"},
    {"backend_bound", "% of cycles", "backend_stalled", "% of cycles"},
};

static struct column named_as_today(const char *name, const char *unit)
{
    FOR_EACH(row, renamings, unit != NULL ? LENGTH(renamings) : 0)
        if (strcmp(name, row->old_name) == 0 && strstr(unit, row->in_unit) != NULL)
            return (struct column){row->name, .unit = row->unit};
    return (struct column){name, .unit = unit};
}

/* Where a preset has only a part of a cache's misses, what is made of it has another name. stat's
 * files tell such a preset by its note, and those of regions by the name of the CPU. */
static const struct narrowing {
    const char *wide_name, *presets, *in_note, *in_cpu, *name, *unit;
} narrowings[] = {
    {"intensity_l2", "PAPI_L2_", "own prefetcher", "AMD", "intensity_l2_demand",
     "operations per byte that L2 missed, without its prefetches"},
    {"l2_misses", "PAPI_L2_", "own prefetcher", "AMD", "l2_demand_misses",
     "per 1000 instructions, without L2's prefetches"},
    {"intensity_l1", "PAPI_L1_DCM", "Only loads", NULL, "intensity_l1_loads",
     "operations per byte that loads missed in L1"},
};

static bool is_narrow(const struct result *result, const struct named_formula *formula,
                      const struct narrowing *row)
{
    const bool is_such_cpu = row->in_cpu != NULL && !result->origin.is_simulated &&
                             strstr(kept_or_empty(result->origin.cpu), row->in_cpu) != NULL;
    bool has_preset = false;

    FOR_EACH(term, formula->names, formula->name_count) {
        if (starts_with(*term, "L2_PF_"))
            return false;
        has_preset |= starts_with(*term, row->presets) &&
                      (is_such_cpu || strstr(kept_or_empty(find_event(result, *term)->note),
                                             row->in_note) != NULL);
    }
    return has_preset;
}

struct column named_for_its_events(const struct result *result, struct column metric)
{
    FOR_EACH(row, narrowings, LENGTH(narrowings))
        if (strcmp(metric.name, row->wide_name) == 0 && is_narrow(result, metric.formula, row)) {
            metric.name = row->name;
            metric.unit = row->unit;
        }
    return metric;
}

void read_metric(struct reader *reader, json_object *row)
{
    const char *stored_name = get_name(reader, row), *text = get_text(reader, row, "formula");
    struct column today = named_as_today(stored_name, get_text(reader, row, "unit"));
    const char *name = today.name;
    const struct named_formula *formula =
        text != NULL
            ? compile_formula(text)
            : guess_formula(reader->result, name, (double)get_number(reader, row, "value"));

    if (formula == NULL || !has_events_of(reader->result, formula)) {
        add_notice(reader->result, "no %.100s: it cannot be computed from the events", name);
        return;
    }
    today.group = get_text(reader, row, "group");
    today.formula = formula;
    struct column *metric =
        add_metric_column(reader->result, named_for_its_events(reader->result, today));
    if (metric == NULL)
        flaw(reader, "it has over %d metrics", MOST_COLUMNS);
    else
        metric->stddev = (double)get_number(reader, row, "stddev");
}

void read_stat_rest(struct reader *reader)
{
    struct result *result = reader->result;
    const struct origin *origin = &result->origin;
    json_object *metrics = get_field(reader, reader->top, "metrics", json_type_array);
    json_object *notices = get_field(reader, reader->top, "notices", json_type_array);

    take_columns(reader);
    read_origin(reader, reader->top, &result->origin);
    /* Release 0.1.0 took all for work. */
    if (origin->is_simulated && origin->totals == NULL &&
        starts_with(kept_or_empty(get_text(reader, reader->top, "version")), "0.1."))
        result->origin.totals = WITH_WAITING;
    read_counts(reader, reader->top, &result->whole);
    /* Ranks may have counted different CPUs. */
    const bool is_by_cpu =
        origin->cpus != NULL || (origin->route != NULL && strcmp(origin->route, "direct") == 0);
    FOR_EACH_EVENT(event, result)
        event->is_once_a_host = event->is_of_host && origin->host != NULL &&
                                (!is_by_cpu || strstr(event->note, "whole machine") != NULL);
    for (size_t i = 0; i < length_of(metrics) && can_go_on(reader); i++)
        read_metric(reader, json_object_array_get_idx(metrics, i));
    read_remarks(notices, &result->notices, "");
    reader->is_saved_sum = json_object_object_get_ex(reader->top, "merged", NULL);
}
