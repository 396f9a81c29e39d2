#include "components/pmudirect/high_level/log.h"

#include <limits.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "components/pmudirect/component.h"

void pmud_hl_log_init(struct pmud_hl_log *log, size_t most_records)
{
    const size_t values = pmud_hl_columns.count * sizeof(long long);

    *log = (struct pmud_hl_log){.visits.row_size = sizeof(struct pmud_hl_visit) + values,
                                .records.row_size = sizeof(struct pmud_hl_record) + values,
                                .readings.row_size = sizeof(struct pmud_hl_reading) + values,
                                .most_records = most_records};
}

static PMUD_COLD bool grow(struct pmud_hl_rows *rows)
{
    char *bytes = rows->room < SIZE_MAX / 4 / rows->row_size
                      ? realloc(rows->bytes, (2 * rows->room + 1) * rows->row_size)
                      : NULL;

    if (bytes == NULL)
        return false;
    rows->bytes = bytes;
    rows->room = 2 * rows->room + 1;
    return true;
}

/* NULL if there would be more than `most`, or there is no memory. */
static inline void *add_row(struct pmud_hl_rows *rows, size_t most)
{
    return rows->count < most && (rows->count < rows->room || grow(rows))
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
    const struct pmud_hl_node key = {.parent = parent, .name = name, .id = PMUD_HL_NONE};
    struct pmud_hl_node **found = tfind(&key, &log->nodes_by_name, compare_nodes);

    if (found != NULL)
        return *found;
    const size_t size = sizeof key + pmud_hl_columns.count * sizeof *key.sums;
    struct pmud_hl_node *node = malloc(size + strlen(name) + 1);
    if (node == NULL)
        return NULL;
    *node = key;
    node->name = memcpy((char *)node + size, name, strlen(name) + 1);
    clear_sums(node);
    if (tsearch(node, &log->nodes_by_name, compare_nodes) == NULL) {
        free(node);
        return NULL;
    }
    *(log->last != NULL ? &log->last->next : &log->first) = node;
    return log->last = node;
}

static inline struct pmud_hl_node *node_for(struct pmud_hl_log *log, struct pmud_hl_node *parent,
                                            const char *name)
{
    struct pmud_hl_node *before = log->last_begun, *node = before != NULL ? before->follower : NULL;

    if (node == NULL || node->parent != parent || strcmp(node->name, name) != 0) {
        node = find_node(log, parent, name);
        if (before != NULL)
            before->follower = node;
    }
    return log->last_begun = node;
}

struct pmud_hl_visit *pmud_hl_enter(struct pmud_hl_log *log, const char *name)
{
    const struct pmud_hl_visit *outer =
        log->visits.count > 0 ? pmud_hl_row(&log->visits, log->visits.count - 1) : NULL;
    const long parent = outer != NULL ? outer->record : PMUD_HL_NONE;
    struct pmud_hl_node *node =
        log->unplaced_depth == 0 ? node_for(log, outer != NULL ? outer->node : NULL, name) : NULL;
    struct pmud_hl_visit *visit = node != NULL ? add_row(&log->visits, PMUD_HL_DEEPEST) : NULL;

    if (visit == NULL) {
        log->unplaced_depth++;
        log->unplaced++;
        return NULL;
    }
    *visit = (struct pmud_hl_visit){node, PMUD_HL_NONE, PMUD_HL_WHOLE};
    struct pmud_hl_record *record = add_row(&log->records, log->most_records);
    if (record != NULL) {
        *record = (struct pmud_hl_record){node, parent, PMUD_HL_NONE, PMUD_HL_NONE, false};
        visit->record = (long)log->records.count - 1;
    } else if (log->records.count < log->most_records) {
        /* Memory ran out. No later record may have a summed call for its parent. */
        log->most_records = log->records.count;
    }
    return visit;
}

/* The depth of the innermost open call of that name, from 1; or 0. */
static inline size_t find_visit(const struct pmud_hl_log *log, const char *name)
{
    size_t depth = log->visits.count;

    while (depth > 0 &&
           strcmp(((struct pmud_hl_visit *)pmud_hl_row(&log->visits, depth - 1))->node->name,
                  name) != 0)
        depth--;
    return depth;
}

/* Unsigned, since another component's values may be anything. */
static inline void turn_into_values(long long *now, const long long *beginning)
{
    const struct pmud_hl_columns columns = pmud_hl_columns;

    for (unsigned i = 0; i < columns.count; i++)
        if (columns.are_all_deltas || columns.each[i].type == PMUD_HL_DELTA)
            now[i] = (long long)((unsigned long long)now[i] - (unsigned long long)beginning[i]);
        else if (columns.each[i].type == PMUD_HL_AVERAGE)
            now[i] = (long long)((unsigned long long)now[i] + (unsigned long long)beginning[i]) / 2;
}

static PMUD_COLD void abandon_from(struct pmud_hl_log *log, size_t depth)
{
    while (log->visits.count > depth) {
        const struct pmud_hl_visit *visit = pmud_hl_row(&log->visits, --log->visits.count);

        visit->node
            ->flawed[visit->flaw == PMUD_HL_INHERITED ? PMUD_HL_INHERITED : PMUD_HL_UNENDED]++;
    }
}

static PMUD_COLD int refuse_stray_end(struct pmud_hl_log *log, const char *name)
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
    const size_t depth = find_visit(log, name);
    if (depth == 0)
        return refuse_stray_end(log, name);
    if (depth < log->visits.count)
        abandon_from(log, depth);

    const struct pmud_hl_visit *visit = pmud_hl_row(&log->visits, --log->visits.count);
    struct pmud_hl_node *node = visit->node;
    const unsigned count = pmud_hl_columns.count;
    if (visit->flaw != PMUD_HL_WHOLE) {
        node->flawed[visit->flaw]++;
        return visit->flaw == PMUD_HL_INHERITED ? PAPI_OK : PAPI_ECLOST;
    }
    turn_into_values(now, visit->beginning);
    if (visit->record != PMUD_HL_NONE) {
        struct pmud_hl_record *record = pmud_hl_row(&log->records, (size_t)visit->record);

        record->is_whole = true;
        memcpy(record->values, now, count * sizeof *now);
        return PAPI_OK;
    }
    node->calls++;
    for (unsigned i = 0; i < count; i++) {
        struct pmud_hl_sum *sum = &node->sums[i];

        sum->total = (long long)((unsigned long long)sum->total + (unsigned long long)now[i]);
        if (now[i] < sum->min)
            sum->min = now[i];
        if (now[i] > sum->max)
            sum->max = now[i];
    }
    return PAPI_OK;
}

/* As in PAPI, a reading of a region that is not open is no error. */
int pmud_hl_note_reading(struct pmud_hl_log *log, const char *name, long long *now)
{
    const size_t depth = find_visit(log, name);
    const struct pmud_hl_visit *visit = depth > 0 ? pmud_hl_row(&log->visits, depth - 1) : NULL;

    if (visit == NULL || visit->flaw != PMUD_HL_WHOLE)
        return visit != NULL && visit->flaw == PMUD_HL_UNCOUNTED ? PAPI_ECLOST : PAPI_OK;
    struct pmud_hl_reading *reading =
        visit->record != PMUD_HL_NONE ? add_row(&log->readings, log->most_records) : NULL;
    if (reading == NULL) {
        log->dropped_readings++;
        return PAPI_OK;
    }
    struct pmud_hl_record *record = pmud_hl_row(&log->records, (size_t)visit->record);
    const long index = (long)log->readings.count - 1;

    turn_into_values(now, visit->beginning);
    reading->next = PMUD_HL_NONE;
    memcpy(reading->values, now, pmud_hl_columns.count * sizeof *now);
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
    for (size_t i = 0; i < log->visits.count; i++) {
        struct pmud_hl_visit *visit = pmud_hl_row(&log->visits, i);

        visit->flaw = visit->flaw == PMUD_HL_WHOLE ? PMUD_HL_UNCOUNTED : visit->flaw;
    }
}

void pmud_hl_abandon_open_calls(struct pmud_hl_log *log)
{
    abandon_from(log, 0);
}

void pmud_hl_log_begin_anew(struct pmud_hl_log *log)
{
    for (size_t i = 0; i < log->visits.count; i++) {
        struct pmud_hl_visit *visit = pmud_hl_row(&log->visits, i);

        visit->record = PMUD_HL_NONE;
        visit->flaw = PMUD_HL_INHERITED;
    }
    for (struct pmud_hl_node *node = log->first; node != NULL; node = node->next)
        clear_sums(node);
    log->records.count = log->readings.count = 0;
    log->unplaced = log->dropped_readings = 0;
}
