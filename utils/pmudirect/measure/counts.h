/* What pmudirect stat is to count, and the readings from which it fills its result. */
#ifndef PMUD_UTILS_MEASURE_COUNTS_H
#define PMUD_UTILS_MEASURE_COUNTS_H

#include "src/resolver/grouping.h"
#include "utils/pmudirect/common/target.h"
#include "utils/pmudirect/measure/machine_events.h"
#include "utils/pmudirect/results/result.h"

#define CACHE_LEVELS 3
#define THREAD_NAME_SIZE 16

/* A native event. Presets that share one count it once. */
struct term {
    const char *name;
    struct pmud_event event;
    struct outside *outside; /* in its place, or NULL */
};

/* A preset, a user's event or a native event, as the user named it. The nth is the result's nth. */
struct quantity {
    const struct pmud_formula *formula;
    int positions[PMUD_MAX_TERMS]; /* among the terms */
};

struct thread_row {
    pid_t tid;
    char name[THREAD_NAME_SIZE];
    struct reading *readings; /* one for each term */
};

/* A value over repeated runs. */
struct mean {
    unsigned runs;
    long double mean, squares; /* the sum of the squared distances from the mean */
};

struct counts {
    struct target target; /* the simulator, or this machine */
    bool is_for_papi;     /* the program will count them itself */
    struct result *result;
    unsigned line_sizes[CACHE_LEVELS]; /* L1 first; 0 if unknown */

    struct term terms[PMUD_MAX_EVENTS];
    unsigned term_count;
    struct pmud_grouping grouping; /* of the terms */
    struct quantity quantities[PMUD_MAX_EVENTS];

    /* Of the present run */
    struct reading totals[PMUD_MAX_EVENTS];
    struct reading waiting[PMUD_MAX_EVENTS]; /* beside the totals, if `has_waiting` */
    bool has_waiting;
    double seconds;
    struct thread_row *threads;
    size_t thread_count;

    struct {
        struct mean seconds, events[PMUD_MAX_EVENTS], shares[PMUD_MAX_EVENTS],
            waiting[PMUD_MAX_EVENTS], metrics[MOST_COLUMNS];
    } runs;
};

#define FOR_EACH_TERM(term, counts) FOR_EACH(term, (counts)->terms, (counts)->term_count)

/* counts.c: choosing the events */

/* The geometry is the simulator's, or NULL for this machine. */
void counts_open(struct counts *counts, const struct geometry *simulated);
/* On failure nothing is added. */
enum pmud_status counts_add(struct counts *counts, const char *name, bool asks_components);
/* A user's ratio is merged from its terms. This adds those as events, and comes last. */
enum pmud_status counts_add_terms(struct counts *counts);
/* Forgets what was added since there were so many. */
void counts_cut_back(struct counts *counts, unsigned term_count, size_t event_count);
/* For an event that is refused so: misuse, or a failure to count. */
int exit_status_of(enum pmud_status status);
const struct quantity *counts_find(const struct counts *counts, const char *name);
bool is_hardware(const struct term *term);
/* Whether an event set counts it, as an event of that kind. */
bool is_on_cores(const struct counts *counts, const struct term *term, enum pmud_kind kind);
/* Those terms, and their positions among all. Gives their number. */
unsigned list_members(const struct counts *counts, enum pmud_kind kind, struct pmud_member *members,
                      unsigned *positions);

/* describe.c: the event's unit and note, and how it merges */
struct column describe_event(const struct counts *counts, const struct quantity *quantity,
                             const char *name, const struct pmud_expansion *expansion);

/* record.c: from readings to the result */

/* A new row, all zeros. It moves when the next is added. */
struct thread_row *add_thread_row(struct counts *counts, pid_t tid, const char *name);
void clear_thread_rows(struct counts *counts);
/* Adds the value of each event to the part. There is a reading for each term. */
void record_part(struct counts *counts, struct part *part, const struct reading *readings);
/* Adds the totals to the means of the runs, and makes those the whole's values. */
void record_run(struct counts *counts);

#endif
