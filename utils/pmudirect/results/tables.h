/* A merge as tables, which the text and the page both show. */
#ifndef PMUD_UTILS_RESULTS_TABLES_H
#define PMUD_UTILS_RESULTS_TABLES_H

#include "utils/pmudirect/common/table.h"
#include "utils/pmudirect/results/merge.h"

/* Such as "ranks": what min, max and mean are taken over. */
const char *members_of(const struct merge *merge);
/* The name that tells a function from its namesakes, cut to fit a table; on the heap. */
char *title_of(const struct part *part);

/* Two columns and no heading. */
struct table facts_table(const struct merge *merge);
/* These are empty if they would have only a heading. */
struct table events_table(const struct merge *merge, const struct part *part);
struct table metrics_table(const struct merge *merge, const struct part *part);
struct table functions_table(const struct merge *merge, size_t most);

/* An event's value. NaN gives "not counted". */
void table_add_value(struct table *table, long double value);
/* A metric's value. NaN gives "undefined". */
void table_add_real(struct table *table, double value);

#endif
