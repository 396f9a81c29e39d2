/* Adds results together. Nothing here is kept for each file. */
#ifndef PMUD_UTILS_RESULTS_MERGE_H
#define PMUD_UTILS_RESULTS_MERGE_H

#include "utils/pmudirect/results/result.h"

#define MOST_BARS 256
#define LABEL_SIZE 48

/* What min, max and mean are taken over: a rank, a thread or a file. */
struct member {
    size_t position; /* among the bars */
    char label[LABEL_SIZE], tick[LABEL_SIZE];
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

struct merge_options {
    bool is_over_threads, keeps_bars;
    bool is_one_file, with_waiting;
    bool omits_callers;  /* and inclusive counts, to save memory */
    const char *order;   /* of --sort, or NULL */
    bool tells_faults;   /* on stderr, because the report's form does not show them */
    bool is_rank_enough; /* a single file need not be a whole job */
    unsigned line_bytes; /* for the files that do not say; 0 if the user did not either */
    long ranks;          /* the size of the job, or -1 to go by the files */
};

/* merge.c. `is_host_counted`: an earlier rank ran on this file's host. The sum must have room for
 * its events. */
void merge_result(struct result *sum, const struct result *file, struct merge_options options,
                  bool is_host_counted);

/* files.c: merges the files of one job, and names those that do not belong. A folder stands for the
 * JSON files in it. A single file is always merged over its threads. */
struct result *merge_files(char *const *paths, size_t count, struct merge_options options);

#endif
