/* The JSON of PAPI's high-level API: for each thread, an entry for every visit to a region. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "events/metrics.h"
#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/results/reader.h"

#define SIMULATED_MARK "Simulated by pmudirect"
/* Every rank on a host sees the same energy, memory controllers and network. */
#define HOST_COMPONENTS "rapl powercap perf_event_uncore net infiniband"
#define DEEPEST_NESTING 64
#define USUAL_LINE 64

/* A visit that others may name as their parent. */
struct visit {
    const struct part *region; /* NULL until it has been read */
    long parent;
};

/* One whose parent comes later, as in a file whose keys were sorted. */
struct early_visit {
    long id;
    json_object *record;
};

struct thread {
    struct part *share;   /* of the whole */
    struct visit *visits; /* by their ids */
    struct early_visit *early;
    size_t visit_count, early_count;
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

void read_regions_rest(struct reader *reader)
{
    struct origin *origin = &reader->result->origin;
    const char *cpu = get_text(reader, reader->top, "cpu_info");

    if (!origin->is_high_level)
        flaw(reader, "it lacks the \"threads\" of PAPI 7");
    origin->rank = rank_in(basename(origin->path));
    origin->cpu = cpu != NULL ? kept("%.1000s", cpu) : NULL;
    origin->is_simulated = cpu != NULL && strstr(cpu, SIMULATED_MARK) != NULL;
    origin->route = origin->is_simulated ? "sim" : NULL;
}

static void read_definitions(struct reader *reader)
{
    json_object *definitions =
        get_field(reader, reader->top, "event_definitions", json_type_object);

    if (definitions == NULL) {
        flaw(reader, "it lacks the \"event_definitions\" of PAPI 7, before its threads");
        return;
    }
    json_object_object_foreach(definitions, name, definition) {
        const char *type = get_text(reader, definition, "type");
        const bool is_level = type != NULL && strcmp(type, "instant") == 0;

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

/* After PAPI_hl_read, an object holds the value and the readings on the way. */
static long double value_in(struct reader *reader, json_object *record, const char *key)
{
    json_object *field = json_object_object_get(record, key);
    const long double value = json_object_is_type(field, json_type_object)
                                  ? get_number(reader, field, "region_value")
                                  : get_number(reader, record, key);

    if (isnan(value))
        flaw(reader, "a region lacks %.100s", key);
    return value;
}

/* A thread's visits follow one another, and the threads run side by side. */
static void add_to_share(struct reader *reader, struct part *share, json_object *record)
{
    FOR_EACH_EVENT(event, reader->result) {
        const struct value value = {value_in(reader, record, event->name), NAN, .counted = 1};

        add_value(reader->result, share, event, value);
        add_value(reader->result, share->parent, event, value);
    }
    share->seconds =
        fmax(share->seconds, 0) + (double)value_in(reader, record, "real_time_nsec") / 1e9;
    share->parent->seconds = fmax(share->parent->seconds, share->seconds);
}

/* False if its parent has not been read yet. */
static bool add_visit(struct reader *reader, struct thread *thread, long id, json_object *record)
{
    const long double number = get_number(reader, record, "parent_region_id");
    const long parent = number >= 0 ? (long)fminl(number, INT32_MAX) : -1;
    bool is_recursive = false;
    int depth = 0;

    if (parent >= 0 &&
        ((size_t)parent >= thread->visit_count || thread->visits[parent].region == NULL))
        return false;
    struct part *region =
        named_part(reader->result, (struct part){REGION, .name = get_name(reader, record)});
    for (long outer = parent; outer >= 0 && can_go_on(reader);
         outer = thread->visits[outer].parent) {
        is_recursive |= thread->visits[outer].region == region;
        if (++depth > DEEPEST_NESTING)
            flaw(reader, "its regions nest over %d deep", DEEPEST_NESTING);
    }
    while (thread->visit_count <= (size_t)id)
        *PUSH(thread->visits, thread->visit_count) = (struct visit){0};
    thread->visits[id] = (struct visit){region, parent};
    region->calls++;
    /* The outer visit's counts include those of a recursive one. */
    if (!is_recursive)
        add_to_share(reader,
                     named_part(reader->result, (struct part){THREAD, "", .id = thread->share->id,
                                                              .parent = region}),
                     record);
    if (parent < 0)
        add_to_share(reader, thread->share, record);
    json_object_put(record);
    return true;
}

static void add_early_visits(struct reader *reader, struct thread *thread)
{
    for (int pass = 0; pass < DEEPEST_NESTING; pass++)
        FOR_EACH(early, thread->early, thread->early_count)
            if (early->record != NULL && add_visit(reader, thread, early->id, early->record))
                early->record = NULL;
    FOR_EACH(early, thread->early, thread->early_count) {
        if (early->record != NULL)
            flaw(reader, "the parent of region %ld is missing, or lies within it", early->id);
        json_object_put(early->record);
    }
}

static void read_visits(struct reader *reader, struct thread *thread)
{
    const char *key;

    for (size_t n = 0; can_go_on(reader) && input_next(&reader->input, n, &key); n++) {
        char *end;
        const long id = strtol(key, &end, 10);

        if (end == key || *end != '\0' || id < 0 || (size_t)id > n + MOST_RANKS)
            flaw(reader, "a region's id is \"%.40s\"", key);
        json_object *record = next_element(reader);
        if (!can_go_on(reader))
            json_object_put(record);
        else if (!add_visit(reader, thread, id, record))
            *PUSH(thread->early, thread->early_count) = (struct early_visit){id, record};
    }
    add_early_visits(reader, thread);
    free(thread->visits);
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

        for (size_t i = 0; input_next(&reader->input, i, &key); i++) {
            const bool is_regions = strcmp(key, "regions") == 0;

            if (is_regions)
                read_visits(reader, &(struct thread){.share = share});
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
    const unsigned line = line_bytes != 0 ? line_bytes : USUAL_LINE;

    for (const struct pmud_metric *row = pmud_metrics(); row->group != NULL; row++) {
        const struct named_formula *formula =
            compile_with_lines(row->formula, (unsigned[]){line, line, line});

        if (row->chips != NULL || row->is_estimate || find_metric(result, row->name) != NULL ||
            !has_events_of(result, formula))
            continue;
        add_metric_column(
            result, (struct column){row->name, row->unit, .group = row->group, .formula = formula});
        if (line_bytes == 0 && strcmp(formula->text, row->formula) != 0)
            add_notice(result,
                       "PAPI's files do not give the size of a cache line, so it is taken as "
                       "%u bytes; see --line-bytes",
                       line);
    }
}
