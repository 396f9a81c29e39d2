/* Formulas over the names of events, as stat -m takes them and as reports give them. */
#ifndef PMUD_UTILS_COMMON_NAMED_FORMULA_H
#define PMUD_UTILS_COMMON_NAMED_FORMULA_H

#include "src/resolver/formula.h"

/* In a formula, the elapsed seconds. The name is perf's. */
#define DURATION_NAME "duration_time"

/* Gives the value of a name, which may be NaN. False if it has none. It is also asked for
 * DURATION_NAME. */
typedef bool metric_lookup(const char *name, void *context, double *value);

/* The value is NaN after a division by zero. Refuses with PMUD_BAD_ARGUMENT if the text is no
 * formula, and with PMUD_ABSENT_EVENT if a lookup fails, whose refusal it leaves as the last.
 * Names are looked up from left to right, and only in a well-formed formula. */
enum pmud_status metric_evaluate(const char *formula, metric_lookup *lookup, void *context,
                                 double *value);

/* The formula in this notation, on the heap. */
char *formula_over_names(const struct pmud_formula *formula, const char *const *names);

/* A group's formula, on the heap, with the size of a line in place of #1, #2 or #3. NULL if that
 * size is 0. */
char *metric_with_lines(const char *formula, const unsigned line_sizes[3]);

#endif
