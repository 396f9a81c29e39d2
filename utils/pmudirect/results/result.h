/* What was counted: by one run of stat, in one stored file, or in many files together.
 *
 * A result is a table. Its columns are events and metrics, and its rows are parts of the run: the
 * whole of it, a thread, an interval, a region or a function. Every text in it is kept (see
 * command.h), so equal texts are equal pointers. */
#ifndef PMUD_UTILS_RESULTS_RESULT_H
#define PMUD_UTILS_RESULTS_RESULT_H

#include "utils/pmudirect/common/named_formula.h"
#include "utils/pmudirect/results/origin.h"

#define MOST_COLUMNS 256 /* events, and as many metrics */
#define MOST_VALUES 20000000
#define SHOWN_REMARKS 20
#define WAITING_NAME "MPI and OpenMP"
#define DEEPEST_CALL 4000

/* How the values of several ranks, threads or intervals make one. */
enum merging {
    MERGE_SUM,
    MERGE_READING, /* such as a temperature, which has a mean but no sum */
    MERGE_FORMULA, /* such as a ratio, which is computed again from the sums of its terms */
};
extern const char *const merging_names[MERGE_FORMULA + 1];

struct column {
    const char *name, *unit, *note;
    const char *group; /* of a metric */
    enum merging merging;
    const struct named_formula *formula;
    size_t index;        /* of an event's value in a part */
    bool is_metric;      /* it has no stored values, and keeps its fraction */
    bool is_term;        /* counted only for another event's formula */
    bool is_clock;       /* the high-level API's own measures of time */
    bool is_of_host;     /* it counts other programs too */
    bool is_once_a_host; /* and all of them, so every rank there has the same count */
    size_t files;        /* of a merge, those that have a value */
    double mean, stddev; /* a metric's, over stat's repeats; else NaN */
};

struct range {
    long double min, max, sum;
    size_t count;
};

/* How a value differs among the members of a merge, or among a sensor's readings. */
struct spread {
    struct range range;
    const char *max_at;
    struct bars *bars;
};

struct value {
    long double total; /* NaN if it was not counted */
    double variance;   /* over stat's repeats; else NaN */
    double counted;    /* the share of the time; under 1, the total is an estimate */
    struct spread *spread;
};

enum part_kind {
    WHOLE,
    REGION,
    FUNCTION,
    CALL,      /* a region or function, where it stands in the tree of calls */
    INCLUSIVE, /* a function with all that it calls */
    CALLER,    /* what a function's calls of its parent, an INCLUSIVE, came to */
    WAITING,   /* in MPI and OpenMP, on the simulator; the whole is without it */
    RUN,       /* in a merge, a file that names no rank */
    THREAD,
    INTERVAL,
    PART_KINDS
};

struct part {
    enum part_kind kind;
    const char *name, *file;
    long id; /* a thread's */
    /* A call's is the call around it, or the whole. A thread's counts are its share of its parent.
     */
    struct part *parent;
    size_t position; /* among those of its kind, when it was added */
    size_t records;  /* how many were summed into it */
    long double calls;
    size_t threads; /* that entered a region; in the whole, that entered any */
    struct part *first_call, *last_call, *next_call; /* those within it, and the one after it; a
                                                        region's first is where it first stands */
    double seconds, end; /* NaN if unknown; only intervals have an end */
    double weight;       /* for sorting */
    struct value *values;
    size_t value_count;
};

struct parts {
    struct part **each;
    size_t count;
    bool is_wanted; /* stat was asked for them, so its forms have a place for them even if empty */
};

/* Each is kept once. The text and the page show only the first SHOWN_REMARKS. */
struct remarks {
    const char **each;
    size_t count;
    void *seen;
    bool are_told, tells_unshown; /* on stderr, as they come: all, or those past the first */
};

struct result {
    struct origin origin;
    struct column events[MOST_COLUMNS], metrics[MOST_COLUMNS];
    size_t event_count, metric_count, value_count;
    struct part whole;
    struct parts parts[PART_KINDS];
    void *parts_by_name;
    const struct column *order;     /* of --sort, or NULL */
    struct remarks notices, faults; /* a fault makes the counts incomplete */
    bool is_repeated;               /* by stat -r, so the values are means */
    double seconds_stddev;

    /* These are 0 unless it is a merge. Its members are what min, max and mean are taken over. */
    size_t files, hosts, members;
    const char *member_kind; /* "ranks", "threads" or "files" */
};

#define FOR_EACH_EVENT(event, result) FOR_EACH(event, (result)->events, (result)->event_count)
#define FOR_EACH_METRIC(metric, result) FOR_EACH(metric, (result)->metrics, (result)->metric_count)

/* result.c: filling one */

struct result *result_new(void);
void result_free(struct result *result);
const char *kept_or_empty(const char *text);
/* These give the column of that name, and add it if it is new. NULL if there is no room. */
struct column *add_event_column(struct result *result, struct column event);
struct column *add_metric_column(struct result *result, struct column metric);
const struct column *find_event(const struct result *result, const char *name);
const struct column *find_metric(const struct result *result, const char *name);

/* Of the operations per byte, that of the level nearest to memory; or NULL. */
const struct column *find_intensity(const struct result *result);

struct part *append_part(struct result *result, struct part part);
/* The part of that kind, name, file and parent. The second adds it if it is new. */
struct part *find_part(const struct result *result, struct part key);
struct part *named_part(struct result *result, struct part key);

/* The tree of calls from the top down, beginning with the whole and ending with NULL. */
const struct part *next_in_tree(const struct part *part);
unsigned depth_of(const struct part *call);

/* Where the part keeps that event's value. */
struct value *place_of(struct result *result, struct part *part, const struct column *event);
void add_value(struct result *result, struct part *part, const struct column *event,
               struct value value);
/* Whether its totals leave out waiting, where the other's would include it. */
bool lacks_waiting_of(const struct result *result, const struct result *other);
/* Counts the waiting as part of the whole after all. */
void absorb_waiting(struct result *result);
void widen(struct range *range, struct range more);
struct spread *spread_of(struct value *value);

/* True only the first time that it is asked of that kept text. */
bool is_first_mention(struct remarks *remarks, const char *text);
/* The text is a kept one, or NULL for none. */
void add_remark(struct remarks *remarks, const char *text);
#define add_notice(result, ...) add_remark(&(result)->notices, kept(__VA_ARGS__))
#define add_fault(result, ...) add_remark(&(result)->faults, kept(__VA_ARGS__))
/* NULL if there are none. */
const char *joined_remarks(const struct remarks *remarks);

/* values.c: reading one. NaN stands for what is not known, as for a column that is NULL. */

struct summary {
    long double value, min, max, mean;
    double stddev, counted, imbalance;
    const char *max_at;
};

struct value stored_value(const struct part *part, const struct column *event);
long double value_of(const struct result *result, const struct part *part,
                     const struct column *column);
struct summary summarise(const struct result *result, const struct part *part,
                         const struct column *column);
/* NaN if the formula needs an event that the part, or some of the files, lack. */
double formula_value(const struct result *result, const struct part *part,
                     const struct named_formula *formula);
bool has_events_of(const struct result *result, const struct named_formula *formula);
/* Counts are whole, but a scaled one, such as joules, is not. */
int decimals_of(long double value);

/* ranking.c */

/* Quits unless the result has an event or a metric of that name. */
void choose_order(struct result *result, const char *name);
/* What ranks the functions: that of --sort, or cycles. Otherwise NULL, and each function's largest
 * share of any event does. */
const struct column *order_of(const struct result *result);
/* Regions go by their time, unless there is --sort. */
void sort_parts(struct result *result);
/* Whether the functions' counts of it add up to the whole. */
bool is_shared_out(const struct result *result, const struct column *event);
/* The event that the functions' shares are of, or NULL. */
const struct column *share_event_of(const struct result *result);
/* Of the whole. The part may be NULL. */
double share_of(const struct result *result, const struct part *part, const struct column *event);
/* Of the event that ranks the functions, or else of any. */
double largest_share(const struct result *result, const struct part *part);

#endif
