/* Formulas over the names of events, as stat -m takes them and as reports give them. */
#ifndef PMUD_UTILS_COMMON_NAMED_FORMULA_H
#define PMUD_UTILS_COMMON_NAMED_FORMULA_H

#include "src/resolver/formula.h"
#include "utils/pmudirect/command.h"

/* In a formula, the elapsed seconds. The name is perf's. */
#define DURATION_NAME "duration_time"
#define MOST_NAMES (PMUD_MAX_STEPS / 2)

struct named_formula {
    struct pmud_formula steps; /* first, for the sake of the parser's callback */
    const char *text;
    const char *names[MOST_NAMES]; /* of the steps' terms, from left to right */
    unsigned name_count;
};

/* Each text is compiled once, and kept. NULL, and a refusal, if it is no formula. */
const struct named_formula *compile_formula(const char *text);
/* A group's formula has #1 to #4 for the constants that events/metrics.h lists. It is refused if it
 * needs one that is 0. */
#define METRIC_CONSTANTS 4
const struct named_formula *compile_with_constants(const char *text,
                                                   const unsigned constants[METRIC_CONSTANTS]);
/* The same where all caches have one size of line, and the reference clock is unknown. */
const struct named_formula *compile_with_line(const char *text, unsigned line_bytes);

/* The way back, such as "A + 2 * B". Braces make any name safe to compile again. */
const char *formula_as_text(const struct pmud_formula *formula, const char *const *names,
                            bool with_braces);

#endif
