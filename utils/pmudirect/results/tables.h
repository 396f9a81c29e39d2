/* A result as tables, which the text and the page both show. */
#ifndef PMUD_UTILS_RESULTS_TABLES_H
#define PMUD_UTILS_RESULTS_TABLES_H

#include "utils/pmudirect/common/table.h"
#include "utils/pmudirect/results/result.h"

/* names.c: a function's name as its source has it, such as solver::step for __solver_MOD_step. */
const char *readable_name(const struct part *part);
/* The name that tells a function from its namesakes, cut to fit a table. */
const char *title_of(const struct part *part);

/* tables.c */

/* Such as "3 calls, 0.5 s". */
const char *visits_to(const struct result *result, const struct part *region);
/* NaN gives "not counted" for an event, and "undefined" for a metric. */
const char *value_as_text(const struct column *column, long double value);
/* The events that the user asked for, and then the metrics. It begins and ends with NULL. */
const struct column *next_shown(const struct result *result, const struct column *previous);
bool has_estimates(const struct result *result);

struct table facts_table(const struct result *result);
struct table events_table(const struct result *result, const struct part *part);
struct table metrics_table(const struct result *result, const struct part *part);
struct table threads_table(const struct result *result);
/* The tree of regions, in the order of the program. */
struct table regions_table(const struct result *result, size_t most);
struct table waiting_table(const struct result *result);
/* Says how the next is ordered. */
const char *functions_caption(const struct result *result);
struct table functions_table(const struct result *result, size_t most);

#endif
