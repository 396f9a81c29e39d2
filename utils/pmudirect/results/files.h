/* Merges the files of one job, and names those that do not belong. */
#ifndef PMUD_UTILS_RESULTS_FILES_H
#define PMUD_UTILS_RESULTS_FILES_H

#include "utils/pmudirect/results/merge.h"

/* A folder stands for the JSON files in it. The merge has its options, and is otherwise zero.
 * `ranks` is the size of the job, or -1 to go by the files. A single file is always merged over its
 * threads. */
void merge_files(struct merge *merge, char *const *paths, size_t count, long ranks);

/* NULL is unknown, and differs from nothing. */
bool texts_differ(const char *first, const char *second);
/* On the heap, or NULL if the files do not say. */
char *command_of(const struct origin *origin);
char *model_of(const struct origin *origin);

#endif
