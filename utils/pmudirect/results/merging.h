/* Part of every report, so that `report` need not guess it. */
#ifndef PMUD_UTILS_RESULTS_MERGING_H
#define PMUD_UTILS_RESULTS_MERGING_H

/* How the values of several ranks, threads or intervals make one. */
enum merging {
    MERGE_SUM,
    MERGE_READING, /* such as a temperature, which has a mean but no sum */
    MERGE_FORMULA, /* such as a ratio, which is computed again from the sums of its terms */
};

static const char *const merging_names[] = {"sum", "reading", "formula"};

#endif
