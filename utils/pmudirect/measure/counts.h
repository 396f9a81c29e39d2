/* What pmudirect stat is to count, and then what it has counted. */
#ifndef PMUD_UTILS_MEASURE_COUNTS_H
#define PMUD_UTILS_MEASURE_COUNTS_H

#include "utils/pmudirect/common/target.h"
#include "utils/pmudirect/measure/machine_events.h"
#include "utils/pmudirect/results/merging.h"
#include "utils/pmudirect/simulate/geometry.h"

#define CACHE_LEVELS 3
#define THREAD_NAME_SIZE 16

/* A native event. Presets that share one count it once. */
struct term {
    char *name;
    struct pmud_event event;
    struct outside *outside; /* in its place, or NULL */
    uint64_t formulas;       /* as in pmud_member */
    uint64_t count;
    long double amount; /* these three as in a reading */
    double share;
};

/* A value over repeated runs. */
struct spread {
    unsigned runs;
    long double mean, squares; /* the sum of the squared distances from the mean */
};

/* A preset, a user's event or a native event, as the user named it. */
struct quantity {
    char *name;
    const char *note, *unit;
    char *over_terms; /* its formula with the terms' names, unless it is a sum of them */
    const struct pmud_formula *formula;
    const struct term *terms; /* all of the run's */
    int positions[PMUD_MAX_TERMS];
    struct spread spread, shares;
};

struct metric {
    const char *name, *group, *unit;
    char *formula; /* see named_formula.h */
    struct spread spread;
};

/* One thread's or one interval's part of the counts. */
struct sample {
    pid_t tid;
    char name[THREAD_NAME_SIZE];
    double time, seconds;     /* an interval's end and length */
    struct reading *readings; /* one for each term */
};

struct samples {
    struct sample *all;
    size_t count;
};

struct counts {
    struct target target; /* the simulator, or this machine */

    struct term terms[PMUD_MAX_EVENTS];
    struct quantity quantities[PMUD_MAX_EVENTS];
    unsigned term_count, quantity_count;
    unsigned hidden_count; /* further quantities: the terms of ratios, which only the JSON has */
    struct metric *metrics;
    size_t metric_count;

    const char *route;
    double seconds;
    struct spread runs; /* of the seconds; with any, values are means */
    struct samples threads, intervals;
    unsigned line_sizes[CACHE_LEVELS]; /* L1 first; 0 if unknown */
    const struct geometry *geometry;   /* the simulator's, or NULL */

    char **notices; /* what could not be counted, and why */
    size_t notice_count;
};

#define FOR_EACH_QUANTITY(quantity, counts)                                                        \
    for (const struct quantity *quantity = /* NOLINT(bugprone-macro-parentheses) */                \
         (counts)->quantities;                                                                     \
         (quantity) < (counts)->quantities + (counts)->quantity_count; (quantity)++)

#define FOR_EACH_METRIC(metric, counts)                                                            \
    for (const struct metric *metric = /* NOLINT(bugprone-macro-parentheses) */                    \
         (counts)->metrics;                                                                        \
         (metric) != NULL && (metric) < (counts)->metrics + (counts)->metric_count; (metric)++)

#define FOR_EACH_SAMPLE(each, samples)                                                             \
    for (const struct sample *each = (samples).all; /* NOLINT(bugprone-macro-parentheses) */       \
         (each) != NULL && (each) < (samples).all + (samples).count; (each)++)

void counts_open(struct counts *counts, bool simulated);
/* On failure nothing is added. */
enum pmud_status counts_add(struct counts *counts, const char *name);
/* The same, but it also asks PAPI's other components. */
enum pmud_status counts_add_any(struct counts *counts, const char *name);
/* A user's ratio is merged from its terms. This adds those as hidden quantities, and comes last. */
enum pmud_status counts_add_terms(struct counts *counts);
/* Forgets what was added since there were so many. */
void counts_cut_back(struct counts *counts, unsigned term_count, unsigned quantity_count);
/* For an event that is refused so: misuse, or a failure to count. */
int exit_status_of(enum pmud_status status);
/* Takes the text, which is on the heap. */
void counts_add_notice(struct counts *counts, char *text);

/* For repeated runs: adds the present values to the means. */
void counts_end_run(struct counts *counts);

/* A new sample, all zeros. It moves when the next is added. */
struct sample *samples_add(struct samples *samples, const struct counts *counts);
void samples_clear(struct samples *samples);
/* The counts as that sample has them, until the next call. */
const struct counts *counts_of_sample(const struct counts *whole, const struct sample *sample);

const struct quantity *counts_find(const struct counts *counts, const char *name);
const struct term *term_of(const struct quantity *quantity, unsigned n);
/* NaN if one of its terms was never counted, or it divides by zero. */
long double value_of(const struct quantity *quantity);
double share_of(const struct quantity *quantity);
enum merging merging_of(const struct quantity *quantity);
double metric_value(const struct counts *counts, const struct metric *metric);
/* The standard deviation of a sample. NaN for fewer than two runs. */
double deviation_of(const struct spread *spread);

#endif
