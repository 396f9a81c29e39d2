/* The sums of any number of reports. Nothing here is kept for each file. */
#ifndef PMUD_UTILS_RESULTS_MERGE_H
#define PMUD_UTILS_RESULTS_MERGE_H

#include "utils/pmudirect/results/merging.h"
#include "utils/pmudirect/simulate/geometry.h"

#define MOST_EVENTS 256
#define MOST_METRICS 256
#define MOST_TALLIES 20000000
#define MOST_BARS 256
#define MOST_REMARKS 20
#define LABEL_SIZE 48
#define CLOCK_NOTE "elapsed, summed over the threads"

/* What min, max and mean are taken over: a rank, a thread or a file. */
struct member {
    size_t position; /* among the bars */
    char label[LABEL_SIZE], tick[LABEL_SIZE];
};

struct range {
    long double min, max, sum;
    size_t count;
};

struct bar {
    struct range range;
    struct member first, last;
};

/* Each covers `width` positions, which doubles whenever a member lies beyond them. */
struct bars {
    size_t width;
    struct bar each[MOST_BARS];
};

/* One event in one part. */
struct sum {
    long double total, share; /* the second is the present member's */
    struct range range;
    double variance;
    struct bars *bars;
    bool has_total, has_share;
    char max_at[LABEL_SIZE];
};

enum part_kind {
    WHOLE,
    REGION,
    FUNCTION,
    INTERVAL,
    RUN, /* a file that names no rank */
    PART_KINDS
};

struct part {
    enum part_kind kind;
    char *name, *file;
    double seconds, end; /* NaN if unknown; only intervals have an end */
    double own_seconds;  /* in the thread of the number below */
    double weight;       /* for sorting */
    long double calls;
    struct sum *sums; /* by the event's index */
    size_t sum_count, first_file, own_thread;
    bool has_bars, has_share;
    struct part *next_with_share;
};

struct parts {
    struct part **each;
    size_t count;
};

struct merged_event {
    char *name, *unit, *note;
    enum merging merging;
    char *formula;       /* for MERGE_FORMULA, over the names of other events */
    bool is_clock;       /* the high-level API's own measures of time */
    bool is_of_host;     /* it counts other programs too */
    bool is_once_a_host; /* and all of them, so every rank there has the same count */
    double counted;
    size_t files, last_file;
};

struct merged_metric {
    char *name, *group, *unit, *formula;
    double stddev; /* of the only file */
};

/* How a file was counted. Texts are on the heap, or NULL. */
struct origin {
    char *path, **command, *route, *host, *cpu;
    bool is_high_level, is_simulated, has_geometry;
    struct geometry geometry;
    long rank, ranks, repeats, exit_status; /* -1 if unknown */
};

/* The first few, each once. */
struct remarks {
    char *each[MOST_REMARKS];
    size_t count, dropped;
};

struct merge {
    bool is_over_threads, keeps_bars;
    bool tells_faults;   /* on stderr, because the report's form does not show them */
    bool is_rank_enough; /* a single file need not be a whole job */
    unsigned line_bytes; /* for the files that do not say; 0 if the user did not either */

    struct origin origin; /* the first file's */
    size_t files, ranked_files, members, threads, host_count;
    struct merged_event events[2 * MOST_EVENTS];
    struct merged_metric metrics[MOST_METRICS];
    size_t event_count, metric_count, sum_count;
    struct part whole;
    struct parts parts[PART_KINDS];
    struct remarks notices, faults; /* a fault makes the sums incomplete */

    void *parts_by_name;
    struct part *with_share, *run;
    size_t interval_cursor;
    bool is_host_counted; /* an earlier rank ran on the present file's */
};

/* The remark takes the text, which is on the heap. */
void merge_notice(struct merge *merge, char *text);
void merge_fault(struct merge *merge, char *text);

/* The index, or -1. */
int find_event(const struct merge *merge, const char *name);
/* The same, but adds one that is new while there is room. */
int merge_event(struct merge *merge, const char *name, const char *unit, const char *note);
const struct merged_metric *find_metric(const struct merge *merge, const char *name);
void merge_metric(struct merge *merge, const struct merged_metric *metric);
struct part *find_part(const struct merge *merge, enum part_kind kind, const char *name,
                       const char *file);
struct part *merge_part(struct merge *merge, enum part_kind kind, const char *name,
                        const char *file);

/* These ignore NaN. A share belongs to the member that the next end_member names. */
void add_total(struct merge *merge, struct part *part, int event, long double value, double stddev);
void add_share(struct merge *merge, struct part *part, int event, long double value);
void add_seconds(struct merge *merge, struct part *part, double seconds);
void end_member(struct merge *merge, const struct member *member);
/* A file's intervals come in order. `values` is by the event's index. */
void add_interval(struct merge *merge, double start, double end, const long double *values);

/* Counts are whole, but a scaled one, such as joules, is not. */
int decimals_of(long double value);

/* NaN stands for what is not known. */
struct summary {
    long double value, min, max, mean;
    double stddev, imbalance;
    const char *max_at;
};

struct summary summarise(const struct merge *merge, const struct part *part, size_t event);
/* NaN if the formula needs an event that the part, or some of the files, lack. */
double formula_value(const struct merge *merge, const struct part *part, const char *formula);
bool has_events_of(const struct merge *merge, const char *formula);
/* Puts the longest regions first, and the functions with the largest shares of the events. */
void sort_parts(struct merge *merge);

void merge_free(struct merge *merge);

#endif
