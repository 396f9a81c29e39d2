#include "components/pmudirect/high_level/log.h"

#include <limits.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "components/pmudirect/component.h"

#define FEW_ROWS 255

void pmud_hl_log_init(struct pmud_hl_log *log, size_t most_records)
{
    const size_t values = pmud_hl_columns.count * sizeof(long long);

    *log = (struct pmud_hl_log){.records.row_size = sizeof(struct pmud_hl_record) + values,
                                .readings.row_size = sizeof(struct pmud_hl_reading) + values,
                                .most_records = MIN(most_records, (size_t)INT_MAX)};
}

void pmud_hl_log_free(struct pmud_hl_log *log)
{
    tdestroy(log->nodes_by_name, free);
    free(log->records.bytes);
    free(log->readings.bytes);
}

/* Many threads make few calls. The others get room for the usual limit in one step, since copying
 * would be much of their calls' cost, and pages cost nothing until they are used. */
static PMUD_NOINLINE bool grow(struct pmud_hl_rows *rows, size_t most)
{
    const size_t doubled = 2 * rows->room + 1,
                 room =
                     MIN(most, doubled <= FEW_ROWS ? doubled
                                                   : MAX(doubled, (size_t)PMUD_HL_USUAL_RECORDS));
    char *bytes =
        room < SIZE_MAX / 2 / rows->row_size ? realloc(rows->bytes, room * rows->row_size) : NULL;

    if (bytes == NULL)
        return false;
    rows->bytes = bytes;
    rows->room = room;
    return true;
}

/* NULL if there would be more than `most`, or there is no memory. */
static inline void *add_row(struct pmud_hl_rows *rows, size_t most)
{
    return rows->count < rows->room || (rows->count < most && grow(rows, most))
               ? pmud_hl_row(rows, rows->count++)
               : NULL;
}

static int compare_nodes(const void *first, const void *second)
{
    const struct pmud_hl_node *a = first, *b = second;

    if (a->parent != b->parent)
        return (uintptr_t)a->parent < (uintptr_t)b->parent ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void clear_sums(struct pmud_hl_node *node)
{
    node->calls = 0;
    memset(node->flawed, 0, sizeof node->flawed);
    for (unsigned i = 0; i < pmud_hl_columns.count; i++)
        node->sums[i] = (struct pmud_hl_sum){0, LLONG_MAX, LLONG_MIN};
}

static PMUD_NOINLINE struct pmud_hl_node *find_node(struct pmud_hl_log *log,
                                                    struct pmud_hl_node *parent, const char *name)
{
    const unsigned depth = parent != NULL ? parent->depth + 1 : 1, count = pmud_hl_columns.count;
    const struct pmud_hl_node key = {
        .parent = parent, .name = name, .depth = depth, .id = PMUD_HL_NONE};
    struct pmud_hl_node **found = tfind(&key, &log->nodes_by_name, compare_nodes);

    if (found != NULL)
        return *found;
    const size_t size = sizeof key + count * (sizeof *key.sums + sizeof *key.beginning);
    struct pmud_hl_node *node = depth <= PMUD_HL_DEEPEST ? malloc(size + strlen(name) + 1) : NULL;
    if (node == NULL)
        return NULL;
    *node = key;
    node->beginning = (long long *)(node->sums + count);
    node->name = memcpy((char *)node + size, name, strlen(name) + 1);
    clear_sums(node);
    if (tsearch(node, &log->nodes_by_name, compare_nodes) == NULL) {
        free(node);
        return NULL;
    }
    *(log->last != NULL ? &log->last->next : &log->first) = node;
    return log->last = node;
}

/* NULL if there is no room, then and until that call has ended. */
static PMUD_NOINLINE struct pmud_hl_node *find_follower(struct pmud_hl_log *log, const char *name)
{
    struct pmud_hl_node *node = log->unplaced_depth == 0 ? find_node(log, log->open, name) : NULL;

    if (node == NULL) {
        log->unplaced_depth++;
        log->unplaced++;
    } else if (log->last_begun != NULL) {
        log->last_begun->follower = node;
    }
    return log->last_begun = node;
}

static inline int add_record(struct pmud_hl_log *log, struct pmud_hl_node *node)
{
    const size_t index = log->records.count;

    if (index >= log->most_records)
        return PMUD_HL_NONE;
    struct pmud_hl_record *record = add_row(&log->records, log->most_records);
    if (record == NULL) {
        /* Memory ran out. No later record may have a summed call for its parent. */
        log->most_records = index;
        return PMUD_HL_NONE;
    }
    *record =
        (struct pmud_hl_record){node, node->parent != NULL ? node->parent->record : PMUD_HL_NONE,
                                PMUD_HL_NONE, PMUD_HL_NONE, false};
    return (int)index;
}

struct pmud_hl_node *pmud_hl_enter(struct pmud_hl_log *log, const char *name)
{
    struct pmud_hl_node *node = log->last_begun != NULL ? log->last_begun->follower : NULL;

    if (__builtin_expect(node == NULL || node->parent != log->open || strcmp(node->name, name) != 0,
                         false))
        node = find_follower(log, name);
    if (node == NULL)
        return NULL;
    log->last_begun = log->open = node;
    node->flaw = PMUD_HL_WHOLE;
    node->record = add_record(log, node);
    return node;
}

/* The innermost of that name, or NULL. */
static inline struct pmud_hl_node *find_open(const struct pmud_hl_log *log, const char *name)
{
    struct pmud_hl_node *node = log->open;

    while (node != NULL && __builtin_expect(strcmp(node->name, name) != 0, false))
        node = node->parent;
    return node;
}

/* These wrap, since another component's values may be anything. */
static inline long long plus(long long a, long long b)
{
    return (long long)((unsigned long long)a + (unsigned long long)b);
}

static inline long long minus(long long a, long long b)
{
    return (long long)((unsigned long long)a - (unsigned long long)b);
}

/* After this, every column's value is `now` less `beginning`. */
static PMUD_NOINLINE void treat_levels_as_deltas(long long *now, const long long *beginning)
{
    for (unsigned i = PMUD_HL_CLOCKS; i < pmud_hl_columns.count; i++) {
        if (pmud_hl_columns.each[i].type == PMUD_HL_AVERAGE)
            now[i] = plus(now[i], beginning[i]) / 2;
        if (pmud_hl_columns.each[i].type != PMUD_HL_DELTA)
            now[i] = plus(now[i], beginning[i]);
    }
}

static inline void store_values(long long *values, const long long *now, const long long *beginning)
{
    for (size_t i = pmud_hl_columns.count; i-- > 0;)
        values[i] = minus(now[i], beginning[i]);
}

static inline void add_to_sums(struct pmud_hl_node *node, const long long *now)
{
    const long long *beginning = node->beginning;
    struct pmud_hl_sum *sum = node->sums;

    node->calls++;
    for (size_t i = 0, count = pmud_hl_columns.count; i < count; i++, sum++) {
        const long long value = minus(now[i], beginning[i]);

        sum->total = plus(sum->total, value);
        if (__builtin_expect(value < sum->min, false))
            sum->min = value;
        if (__builtin_expect(value > sum->max, false))
            sum->max = value;
    }
}

static PMUD_NOINLINE void abandon_within(struct pmud_hl_log *log, const struct pmud_hl_node *outer)
{
    for (struct pmud_hl_node *node; (node = log->open) != outer; log->open = node->parent)
        node->flawed[node->flaw == PMUD_HL_INHERITED || node->flaw == PMUD_HL_UNSTARTED
                         ? node->flaw
                         : PMUD_HL_UNENDED]++;
}

static PMUD_NOINLINE int refuse_stray_end(struct pmud_hl_log *log, const char *name)
{
    struct pmud_hl_node *node = find_node(log, NULL, name);

    *(node != NULL ? &node->flawed[PMUD_HL_UNBEGUN] : &log->unplaced) += 1;
    return PAPI_EINVAL;
}

int pmud_hl_leave(struct pmud_hl_log *log, const char *name, long long *now)
{
    if (log->unplaced_depth > 0) {
        log->unplaced_depth--;
        return PAPI_ENOMEM;
    }
    struct pmud_hl_node *node = find_open(log, name);
    if (node == NULL)
        return refuse_stray_end(log, name);
    if (node != log->open)
        abandon_within(log, node);
    log->open = node->parent;
    if (__builtin_expect(node->flaw != PMUD_HL_WHOLE, false)) {
        node->flawed[node->flaw]++;
        return node->flaw == PMUD_HL_INHERITED ? PAPI_OK : PAPI_ECLOST;
    }
    if (!pmud_hl_columns.are_all_deltas)
        treat_levels_as_deltas(now, node->beginning);
    if (node->record == PMUD_HL_NONE) {
        add_to_sums(node, now);
        return PAPI_OK;
    }
    struct pmud_hl_record *record = pmud_hl_row(&log->records, (size_t)node->record);
    record->is_whole = true;
    store_values(record->values, now, node->beginning);
    return PAPI_OK;
}

/* As in PAPI, a reading of a region that is not open is no error. */
int pmud_hl_note_reading(struct pmud_hl_log *log, const char *name, long long *now)
{
    const struct pmud_hl_node *node = find_open(log, name);

    if (node == NULL || node->flaw != PMUD_HL_WHOLE)
        return node != NULL && node->flaw != PMUD_HL_INHERITED ? PAPI_ECLOST : PAPI_OK;
    struct pmud_hl_reading *reading =
        node->record != PMUD_HL_NONE ? add_row(&log->readings, log->most_records) : NULL;
    if (reading == NULL) {
        log->dropped_readings++;
        return PAPI_OK;
    }
    struct pmud_hl_record *record = pmud_hl_row(&log->records, (size_t)node->record);
    const int index = (int)log->readings.count - 1;

    treat_levels_as_deltas(now, node->beginning);
    reading->next = PMUD_HL_NONE;
    store_values(reading->values, now, node->beginning);
    if (record->last_reading == PMUD_HL_NONE)
        record->first_reading = index;
    else
        ((struct pmud_hl_reading *)pmud_hl_row(&log->readings, (size_t)record->last_reading))
            ->next = index;
    record->last_reading = index;
    return PAPI_OK;
}

void pmud_hl_spoil_open_calls(struct pmud_hl_log *log)
{
    for (struct pmud_hl_node *node = log->open; node != NULL; node = node->parent)
        node->flaw = node->flaw == PMUD_HL_WHOLE ? PMUD_HL_UNCOUNTED : node->flaw;
}

void pmud_hl_abandon_open_calls(struct pmud_hl_log *log)
{
    abandon_within(log, NULL);
}

void pmud_hl_log_begin_anew(struct pmud_hl_log *log)
{
    for (struct pmud_hl_node *node = log->open; node != NULL; node = node->parent) {
        node->record = PMUD_HL_NONE;
        node->flaw = PMUD_HL_INHERITED;
    }
    for (struct pmud_hl_node *node = log->first; node != NULL; node = node->next)
        clear_sums(node);
    log->records.count = log->readings.count = 0;
    log->unplaced = log->dropped_readings = 0;
}
