/* The JSON of PAPI's high-level API: for each thread, an entry for every visit to a region. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "events/metrics.h"
#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/results/reader.h"

#define SIMULATED_MARK "Simulated by pmudirect"
/* Every rank on a host sees the same energy, memory controllers and network. */
#define HOST_COMPONENTS "rapl powercap perf_event_uncore net infiniband"
#define MOST_PASSES 64
#define USUAL_LINE 64

/* One whose parent comes later, as in a file whose keys were sorted. */
struct early_visit {
    long id;
    json_object *record;
};

struct thread {
    struct part *share;  /* of the whole */
    struct part **calls; /* by the ids of the visits; NULL for one that has not been read */
    struct early_visit *early;
    size_t call_count, early_count;
    size_t earlier_calls; /* in the tree, when this thread began */
};

/* The rank stands only in the name, rank_000012.json. */
static long rank_in(const char *name)
{
    char *end;

    if (!starts_with(name, "rank_"))
        return -1;
    const char *digits = name + strlen("rank_");
    const long rank = strtol(digits, &end, 10);
    return end > digits && strcmp(end, ".json") == 0 && rank >= 0 && rank < MOST_RANKS ? rank : -1;
}

/* What our library adds to PAPI's file. */
static void read_our_part(struct reader *reader, json_object *ours)
{
    struct result *result = reader->result;
    const char *text = get_text(reader, ours, "metrics");
    json_object *metrics = text != NULL ? json_tokener_parse(text) : NULL;

    result->origin.host = get_kept(reader, ours, "host");
    result->origin.rank = get_index(reader, ours, "rank");
    result->origin.ranks = get_index(reader, ours, "ranks");
    result->origin.line_bytes = MAX(get_index(reader, ours, "line_bytes"), 0);
    read_remarks(get_field(reader, ours, "lacks", json_type_array), &result->faults, "it lacks ");
    read_remarks(get_field(reader, ours, "notices", json_type_array), &result->notices, "");
    for (size_t i = 0; json_object_is_type(metrics, json_type_array) && i < length_of(metrics); i++)
        read_metric(reader, json_object_array_get_idx(metrics, i));
    json_object_put(metrics);
    FOR_EACH_EVENT(event, result)
        event->is_once_a_host = event->is_of_host;
}

void read_regions_rest(struct reader *reader)
{
    struct origin *origin = &reader->result->origin;
    json_object *ours = get_field(reader, reader->top, "pmudirect", json_type_object);

    if (!origin->is_high_level)
        flaw(reader, "it lacks the \"threads\" of PAPI 7");
    origin->rank = rank_in(basename(origin->path));
    origin->cpu = get_kept(reader, reader->top, "cpu_info");
    origin->is_simulated = origin->cpu != NULL && strstr(origin->cpu, SIMULATED_MARK) != NULL;
    origin->route = origin->is_simulated ? "sim" : NULL;
    reader->has_only_name = ours == NULL;
    if (ours != NULL)
        read_our_part(reader, ours);
}

static void read_definitions(struct reader *reader)
{
    json_object *definitions =
        get_field(reader, reader->top, "event_definitions", json_type_object);

    if (definitions == NULL) {
        flaw(reader, "it lacks the \"event_definitions\" of PAPI 7");
        return;
    }
    json_object_object_foreach(definitions, name, definition) {
        const char *type = get_text(reader, definition, "type");
        const bool is_level = is_among(type, "instant region-average");

        take_event(reader,
                   (struct column){name, .note = is_level ? "the mean of its readings" : NULL,
                                   .merging = is_level ? MERGE_READING : MERGE_SUM,
                                   .is_of_host = is_among(get_text(reader, definition, "component"),
                                                          HOST_COMPONENTS)});
    }
    /* A user's event named "cycles" comes later in the region, and takes the clock's place. */
    take_event(reader, (struct column){"cycles", "cycles", CLOCK_NOTE, .is_clock = true});
    take_event(reader, (struct column){"real_time_nsec", "ns", CLOCK_NOTE, .is_clock = true});
}

/* A visit's values. It stands for several if it has "calls". */
struct visit {
    long double calls;
    double seconds;
    struct value values[MOST_COLUMNS];
    struct spread readings[MOST_COLUMNS];
};

/* After PAPI_hl_read, and for summed calls, an object holds the value and more. */
static void read_visit(struct reader *reader, json_object *record, struct visit *visit)
{
    const long double calls = get_number(reader, record, "calls");

    visit->calls = calls >= 1 ? calls : 1;
    FOR_EACH_EVENT(event, reader->result) {
        json_object *field = json_object_object_get(record, event->name);
        const bool is_object = json_object_is_type(field, json_type_object);
        struct value *value = &visit->values[event->index];

        *value = (struct value){get_number(reader, is_object ? field : record,
                                           is_object ? "region_value" : event->name),
                                NAN, .counted = 1};
        if (isnan(value->total))
            flaw(reader, "a region lacks %.100s", event->name);
        if (is_object && calls >= 1 && event->merging == MERGE_READING) {
            value->spread = &visit->readings[event->index];
            value->spread->range =
                (struct range){get_number(reader, field, "min"), get_number(reader, field, "max"),
                               value->total, (size_t)fminl(calls, UINT32_MAX)};
        }
    }
    visit->seconds =
        (double)visit->values[find_event(reader->result, "real_time_nsec")->index].total / 1e9;
}

/* A thread's visits follow one another, and the threads run side by side. */
static void add_to(struct result *result, const struct thread *thread, struct part *part,
                   const struct visit *visit)
{
    struct part *share = part->kind == WHOLE
                             ? thread->share
                             : named_part(result, (struct part){THREAD, "", .id = thread->share->id,
                                                                .parent = part});

    FOR_EACH_EVENT(event, result) {
        add_value(result, share, event, visit->values[event->index]);
        add_value(result, part, event, visit->values[event->index]);
    }
    part->threads += part->kind != WHOLE && isnan(share->seconds);
    share->seconds = fmax(share->seconds, 0) + visit->seconds;
    part->seconds = fmax(part->seconds, share->seconds);
}

/* An OpenMP worker enters only the regions within the loop. They go where an earlier thread has
 * them, so that the tree shows each once. */
static struct part *call_for(struct result *result, const struct thread *thread, struct part *outer,
                             struct part *region)
{
    const struct part key = {CALL, region->name, .parent = outer != NULL ? outer : &result->whole};
    struct part *call = find_part(result, key);

    if (call == NULL && outer == NULL && region->first_call != NULL &&
        region->first_call->position < thread->earlier_calls)
        return region->first_call;
    call = call != NULL ? call : named_part(result, key);
    region->first_call = region->first_call != NULL ? region->first_call : call;
    return call;
}

/* False if its parent has not been read yet. */
static bool add_visit(struct reader *reader, struct thread *thread, long id, json_object *record)
{
    static struct visit visit;
    struct result *result = reader->result;
    const long double parent = get_number(reader, record, "parent_region_id");
    struct part *outer =
        parent >= 0 && parent < thread->call_count ? thread->calls[(size_t)parent] : NULL;
    bool is_recursive = false;

    if (parent >= 0 && outer == NULL)
        return false;
    struct part *region =
        named_part(result, (struct part){REGION, .name = get_name(reader, record)});
    for (const struct part *around = outer; around != NULL; around = around->parent)
        is_recursive |= around->kind == CALL && around->name == region->name;
    if (outer != NULL && depth_of(outer) >= DEEPEST_CALL)
        flaw(reader, "its regions nest over %d deep", DEEPEST_CALL);
    while (thread->call_count <= (size_t)id)
        *PUSH(thread->calls, thread->call_count) = NULL;
    struct part *call = thread->calls[id] = call_for(result, thread, outer, region);
    read_visit(reader, record, &visit);
    json_object_put(record);
    region->calls += visit.calls;
    call->calls += visit.calls;
    add_to(result, thread, call, &visit);
    /* The outer visit's counts include those of a recursive one. */
    if (!is_recursive)
        add_to(result, thread, region, &visit);
    if (outer == NULL)
        add_to(result, thread, &result->whole, &visit);
    return true;
}

static void add_early_visits(struct reader *reader, struct thread *thread)
{
    for (int pass = 0; pass < MOST_PASSES; pass++)
        FOR_EACH(early, thread->early, thread->early_count)
            if (early->record != NULL && add_visit(reader, thread, early->id, early->record))
                early->record = NULL;
    FOR_EACH(early, thread->early, thread->early_count) {
        if (early->record != NULL)
            flaw(reader, "the parent of region %ld is missing, or lies within it", early->id);
        json_object_put(early->record);
    }
}

/* The readings of PAPI_hl_read are passed over, since one region may have millions. */
// NOLINTNEXTLINE(misc-no-recursion): it calls itself only for the objects of the outer one
static json_object *read_record(struct reader *reader, bool is_outer)
{
    json_object *record = allocated(json_object_new_object());
    const char *key;

    for (size_t n = 0; input_next(&reader->input, n, &key); n++) {
        if (!is_outer && starts_with(key, "read_")) {
            json_object_put(next_element(reader));
            continue;
        }
        char name[LONGEST_EVENT_TEXT + 1];
        snprintf(name, sizeof name, "%s", key);
        if (json_object_object_length(record) > 2 * MOST_COLUMNS)
            flaw(reader, "a region has over %d fields", 2 * MOST_COLUMNS);
        json_object_object_add(record, name,
                               is_outer && input_peek(&reader->input) == '{'
                                   ? read_record(reader, false)
                                   : next_element(reader));
    }
    return record;
}

static void read_visits(struct reader *reader, struct thread *thread)
{
    const char *key;

    for (size_t n = 0; can_go_on(reader) && input_next(&reader->input, n, &key); n++) {
        char *end;
        const long id = strtol(key, &end, 10);

        if (end == key || *end != '\0' || id < 0 || (size_t)id > n + MOST_RANKS)
            flaw(reader, "a region's id is \"%.40s\"", key);
        json_object *record = read_record(reader, true);
        if (!can_go_on(reader))
            json_object_put(record);
        else if (!add_visit(reader, thread, id, record))
            *PUSH(thread->early, thread->early_count) = (struct early_visit){id, record};
    }
    add_early_visits(reader, thread);
    free(thread->calls);
    free(thread->early);
}

void read_regions_threads(struct reader *reader)
{
    struct result *result = reader->result;
    const char *key;

    result->origin.is_high_level = true;
    read_definitions(reader);
    for (size_t n = 0; input_next(&reader->input, n, &key); n++) {
        struct part *share = append_part(
            result, (struct part){THREAD, .id = strtol(key, NULL, 10), .parent = &result->whole});
        bool has_regions = false;

        result->whole.threads++;
        for (size_t i = 0; input_next(&reader->input, i, &key); i++) {
            const bool is_regions = strcmp(key, "regions") == 0;

            if (is_regions)
                read_visits(reader,
                            &(struct thread){share, .earlier_calls = result->parts[CALL].count});
            else
                json_object_put(next_element(reader));
            has_regions |= is_regions;
        }
        if (!has_regions)
            flaw(reader, "a thread has no \"regions\"");
    }
}

void add_group_metrics(struct result *result, unsigned line_bytes)
{
    line_bytes = line_bytes != 0 ? line_bytes : (unsigned)result->origin.line_bytes;
    const unsigned line = line_bytes != 0 ? line_bytes : USUAL_LINE;

    for (const struct pmud_metric *row = pmud_metrics(); row->group != NULL; row++) {
        const struct named_formula *formula = compile_with_line(row->formula, line);

        if (row->chips != NULL || row->is_only_asked || find_metric(result, row->name) != NULL ||
            !has_events_of(result, formula))
            continue;
        const struct column metric = named_for_its_events(
            result, (struct column){row->name, row->unit, .group = row->group, .formula = formula});
        if (find_metric(result, metric.name) != NULL)
            continue;
        add_metric_column(result, metric);
        if (line_bytes == 0 && strcmp(formula->text, row->formula) != 0)
            add_notice(result,
                       "PAPI's files do not give the size of a cache line, so it is taken as "
                       "%u bytes; see --line-bytes",
                       line);
    }
}
