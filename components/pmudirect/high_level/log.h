/* What one thread has counted in its regions. Its first calls each get a record. Later ones are
 * summed in a tree of regions, so that memory does not grow with their number. */
#ifndef PMUD_HIGH_LEVEL_LOG_H
#define PMUD_HIGH_LEVEL_LOG_H

#include <stddef.h>

#include "components/pmudirect/high_level/events.h"

#define PMUD_HL_USUAL_RECORDS 10000
#define PMUD_HL_DEEPEST 1000
#define PMUD_HL_NONE (-1)

/* Why a call of a region is not in the file. */
enum pmud_hl_flaw {
    PMUD_HL_WHOLE,
    PMUD_HL_INHERITED, /* it began before a fork, and is the parent's to report */
    PMUD_HL_UNCOUNTED, /* the counters were lost or stopped meanwhile */
    PMUD_HL_UNSTARTED, /* they could not start at its beginning */
    PMUD_HL_UNENDED,
    PMUD_HL_UNBEGUN,
    PMUD_HL_FLAWS
};

/* A region under one parent. Recursion makes a new node, so a node has at most one open call. */
struct pmud_hl_node {
    struct pmud_hl_node *parent; /* NULL for an outermost one */
    const char *name;
    struct pmud_hl_node *follower; /* what began next last time, and probably will again */
    struct pmud_hl_node *next;     /* in the order of their first calls */
    unsigned depth;                /* from 1 */

    /* Of the open call. */
    int record;
    enum pmud_hl_flaw flaw;
    long long *beginning;

    unsigned long long calls; /* in the sums */
    unsigned long long flawed[PMUD_HL_FLAWS];
    long id; /* for the writer: an entry of the file that stands for it */
    struct pmud_hl_sum {
        long long total, min, max;
    } sums[];
};

/* The next two end in a value for each column. Their indices are narrow, since fresh memory is much
 * of a call's cost. */

struct pmud_hl_record {
    struct pmud_hl_node *node;
    int parent, first_reading, last_reading;
    bool is_whole;
    long long values[];
};

/* By PAPI_hl_read. */
struct pmud_hl_reading {
    int next;
    long long values[];
};

struct pmud_hl_rows {
    char *bytes;
    size_t row_size, count, room;
};

struct pmud_hl_log {
    struct pmud_hl_rows records, readings;
    size_t most_records; /* and as many readings */
    struct pmud_hl_node *first, *last, *last_begun;
    struct pmud_hl_node *open; /* the innermost; its ancestors are the others */
    void *nodes_by_name;
    size_t unplaced_depth; /* open calls that were too deep, or found no memory */
    unsigned long long unplaced, dropped_readings;
};

static inline void *pmud_hl_row(const struct pmud_hl_rows *rows, size_t index)
{
    return rows->bytes + index * rows->row_size;
}

void pmud_hl_log_init(struct pmud_hl_log *log, size_t most_records);
void pmud_hl_log_free(struct pmud_hl_log *log);

/* The caller fills in its beginning. NULL if there is no room. */
struct pmud_hl_node *pmud_hl_enter(struct pmud_hl_log *log, const char *name);
/* These take a reading, and may change it. They give PAPI's code. */
int pmud_hl_leave(struct pmud_hl_log *log, const char *name, long long *now);
int pmud_hl_note_reading(struct pmud_hl_log *log, const char *name, long long *now);

/* The counts of the open calls have a gap. */
void pmud_hl_spoil_open_calls(struct pmud_hl_log *log);
/* At the end: the open calls will never end. */
void pmud_hl_abandon_open_calls(struct pmud_hl_log *log);
/* In a forked child: all so far is the parent's. */
void pmud_hl_log_begin_anew(struct pmud_hl_log *log);

#endif
