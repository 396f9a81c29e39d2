/* The JSON of PAPI's high-level API: for each thread, an entry for every visit to a region. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "events/metrics.h"
#include "utils/pmudirect/command.h"
#include "utils/pmudirect/common/named_formula.h"
#include "utils/pmudirect/results/reader.h"

#define SIMULATED_MARK "Simulated by pmudirect"
#define DEEPEST_NESTING 64
#define USUAL_LINE 64

#define FOR_EACH_FIELD(at, object)                                                                 \
    for (struct lh_entry *at = /* NOLINT(bugprone-macro-parentheses) */                            \
         json_object_get_object(object)->head;                                                     \
         (at) != NULL; (at) = (at)->next)

/* The rank stands only in the name, rank_000012.json. */
static long rank_in(const char *name)
{
    char *end;

    if (strncmp(name, "rank_", strlen("rank_")) != 0)
        return -1;
    const char *digits = name + strlen("rank_");
    const long rank = strtol(digits, &end, 10);
    return end > digits && strcmp(end, ".json") == 0 && rank >= 0 && rank < MOST_RANKS ? rank : -1;
}

void read_regions_origin(struct reader *reader, json_object *top, struct origin *origin)
{
    origin->is_high_level = true;
    origin->rank = rank_in(basename(origin->path));
    origin->cpu = get_copy(reader, top, "cpu_info");
    if (origin->cpu != NULL && strstr(origin->cpu, SIMULATED_MARK) != NULL) {
        origin->is_simulated = true;
        origin->route = formatted("sim");
    }
    if (!json_object_is_type(json_object_object_get(top, "threads"), json_type_object) ||
        get_field(reader, top, "event_definitions", json_type_object) == NULL)
        flaw(reader, "it lacks the \"threads\" or \"event_definitions\" of PAPI 7");
}

/* This file's events, as indices of the merge's. The last is the time. */
struct columns {
    int events[MOST_EVENTS + 2];
    const char *keys[MOST_EVENTS + 2];
    size_t count;
};

static struct merged_event *add_column(struct reader *reader, struct columns *columns,
                                       const char *key, const char *unit, const char *note)
{
    const int event = take_event(reader, key, unit, note);

    for (size_t i = 0; i < columns->count; i++)
        if (columns->events[i] == event)
            return NULL;
    if (event < 0 || columns->count == LENGTH(columns->events))
        return NULL;
    columns->events[columns->count] = event;
    columns->keys[columns->count++] = key;
    return &reader->merge->events[event];
}

/* Every rank on a host sees the same energy, memory controllers and network. */
static bool is_of_host(const char *component)
{
    static const char *const names[] = {"rapl", "powercap", "perf_event_uncore", "net",
                                        "infiniband"};

    for (size_t i = 0; i < LENGTH(names) && component != NULL; i++)
        if (strcmp(component, names[i]) == 0)
            return true;
    return false;
}

static void read_definitions(struct reader *reader, json_object *definitions,
                             struct columns *columns)
{
    static const char *const clocks[][2] = {{"cycles", "cycles"}, {"real_time_nsec", "ns"}};

    FOR_EACH_FIELD(at, definitions) {
        const char *type = get_text(reader, lh_entry_v(at), "type");
        const bool is_level = type != NULL && strcmp(type, "instant") == 0;
        struct merged_event *event = add_column(reader, columns, lh_entry_k(at), NULL,
                                                is_level ? "the mean of its readings" : NULL);

        if (event != NULL && event->files == 0)
            event->merging = is_level ? MERGE_READING : MERGE_SUM;
        if (event != NULL)
            event->is_of_host |= is_of_host(get_text(reader, lh_entry_v(at), "component"));
    }
    /* A user's event named "cycles" comes later in the region, and takes the clock's place. */
    for (size_t i = 0; i < LENGTH(clocks); i++) {
        struct merged_event *event =
            add_column(reader, columns, clocks[i][0], clocks[i][1], CLOCK_NOTE);

        if (event != NULL)
            event->is_clock = true;
    }
}

/* After PAPI_hl_read, an object holds the value and the readings on the way. */
static long double value_in(struct reader *reader, json_object *visit, const char *key)
{
    json_object *field = json_object_object_get(visit, key);
    const long double value = json_object_is_type(field, json_type_object)
                                  ? get_number(reader, field, "region_value")
                                  : get_number(reader, visit, key);

    if (isnan(value))
        flaw(reader, "a region lacks %.100s", key);
    return value;
}

static json_object *parent_of(struct reader *reader, json_object *visits, json_object *visit)
{
    const long double id = get_number(reader, visit, "parent_region_id");
    char key[40];

    if (!(id >= 0))
        return NULL;
    snprintf(key, sizeof key, "%.0Lf", id);
    json_object *parent = json_object_object_get(visits, key);
    if (parent == NULL)
        flaw(reader, "region %s is a parent, but is missing", key);
    return parent;
}

/* The outer visit's counts include this one's. */
static bool is_recursive(struct reader *reader, json_object *visits, json_object *visit,
                         const char *name)
{
    for (int depth = 0; (visit = parent_of(reader, visits, visit)) != NULL; depth++) {
        const char *outer = get_name(reader, visit);

        if (depth == DEEPEST_NESTING)
            flaw(reader, "its regions nest over %d deep", DEEPEST_NESTING);
        if (reader->flaw != NULL || strcmp(outer, name) == 0)
            return true;
    }
    return false;
}

static void add_visit(struct reader *reader, const struct columns *columns, json_object *visit,
                      struct part *part)
{
    for (size_t i = 0; i < columns->count; i++) {
        const long double value = value_in(reader, visit, columns->keys[i]);

        add_total(reader->merge, part, columns->events[i], value, NAN);
        add_share(reader->merge, part, columns->events[i], value);
    }
    /* A thread's visits follow one another, and the threads run side by side. */
    if (part->own_thread != reader->merge->threads)
        part->own_seconds = 0;
    part->own_thread = reader->merge->threads;
    part->own_seconds += (double)value_in(reader, visit, "real_time_nsec") / 1e9;
    add_seconds(reader->merge, part, part->own_seconds);
}

static void read_thread(struct reader *reader, const struct columns *columns, json_object *visits)
{
    reader->merge->threads++;
    FOR_EACH_FIELD(at, visits) {
        json_object *visit = lh_entry_v(at);
        const char *name = get_name(reader, visit);

        if (!can_go_on(reader))
            return;
        struct part *region = merge_part(reader->merge, REGION, name, NULL);
        region->calls++;
        if (!is_recursive(reader, visits, visit, name))
            add_visit(reader, columns, visit, region);
        if (parent_of(reader, visits, visit) == NULL)
            add_visit(reader, columns, visit, &reader->merge->whole);
    }
}

void read_regions(struct reader *reader, json_object *top)
{
    struct columns columns = {.count = 0};

    read_definitions(reader, json_object_object_get(top, "event_definitions"), &columns);
    FOR_EACH_FIELD(at, json_object_object_get(top, "threads")) {
        json_object *visits = get_field(reader, lh_entry_v(at), "regions", json_type_object);

        if (visits == NULL) {
            flaw(reader, "a thread has no \"regions\"");
            return;
        }
        read_thread(reader, &columns, visits);
        if (reader->merge->is_over_threads)
            end_thread(reader, lh_entry_k(at), NULL);
    }
    if (!reader->merge->is_over_threads)
        end_file(reader);
}

void add_group_metrics(struct merge *merge)
{
    const unsigned line = merge->line_bytes != 0 ? merge->line_bytes : USUAL_LINE;

    for (const struct pmud_metric *row = pmud_metrics(); row->group != NULL; row++) {
        char *formula = metric_with_lines(row->formula, (unsigned[]){line, line, line});

        if (row->chips == NULL && !row->is_estimate && find_metric(merge, row->name) == NULL &&
            has_events_of(merge, formula)) {
            merge_metric(merge, &(struct merged_metric){(char *)row->name, (char *)row->group,
                                                        (char *)row->unit, formula, NAN});
            if (merge->line_bytes == 0 && strcmp(formula, row->formula) != 0)
                merge_notice(merge, formatted("PAPI's files do not give the size of a cache line, "
                                              "so it is taken as %u bytes; see --line-bytes",
                                              line));
        }
        free(formula);
    }
}
