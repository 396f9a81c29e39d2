/* Formulas over the counts of native events: compiled once, then evaluated at every read. */
#ifndef PMUD_RESOLVER_FORMULA_H
#define PMUD_RESOLVER_FORMULA_H

#include <stddef.h>
#include <stdint.h>

#include "src/base/status.h"

#define PMUD_MAX_TERMS 12
#define PMUD_MAX_STEPS 256

enum pmud_operation {
    PMUD_PUSH_TERM = 'N',
    PMUD_PUSH_NUMBER = '0',
    PMUD_PUSH_HERTZ = '#', /* the resolver fills in its operand */
    PMUD_ADD = '+',
    PMUD_SUBTRACT = '-',
    PMUD_MULTIPLY = '*',
    PMUD_DIVIDE = '/',
    PMUD_AT_LEAST_ZERO = '>',
};

struct pmud_step {
    uint64_t operation : 8, operand : 56;
};

enum pmud_shape {
    PMUD_FIRST_TERM,
    PMUD_SUM,
    PMUD_DIFFERENCE,   /* the first term less the others */
    PMUD_WEIGHTED_SUM, /* any other sum of whole multiples */
    PMUD_GENERAL,
};

struct pmud_formula {
    unsigned term_count, length;
    /* All shapes but the general one are computed from the weights, in integers. */
    enum pmud_shape shape;
    int64_t weights[PMUD_MAX_TERMS];
    int64_t least;
    uint64_t safe_below; /* smaller counts cannot overflow the sum; 0 for the general shape */
    struct pmud_step steps[PMUD_MAX_STEPS]; /* in postfix order */
};

/* An operand is N0 to N(term_count - 1), a number, or # for the clock rate in hertz. */
enum pmud_status pmud_formula_from_infix(const char *text, unsigned term_count,
                                         struct pmud_formula *formula);
enum pmud_status pmud_formula_from_postfix(const char *text, unsigned term_count,
                                           struct pmud_formula *formula);

/* Infix with other operands than N0 and #. The reader appends the step of the one at `*at`, and
 * moves past it. It is not asked for numbers. The caller finishes the formula. */
typedef enum pmud_status pmud_operand_reader(const char **at, struct pmud_formula *formula);
enum pmud_status pmud_formula_parse(const char *text, pmud_operand_reader *read_term,
                                    struct pmud_formula *formula);

/* To build one: start from length 0, append, and finish. Only finishing reports an overflow. */
void pmud_formula_append(struct pmud_formula *formula, enum pmud_operation operation,
                         uint64_t operand);
/* Appends the terms from `first` to before `end`, joined by the operation. */
void pmud_formula_append_chain(struct pmud_formula *formula, enum pmud_operation operation,
                               unsigned first, unsigned end);
enum pmud_status pmud_formula_finish(struct pmud_formula *formula, unsigned term_count);

bool pmud_formula_has(const struct pmud_formula *formula, enum pmud_operation operation);

/* In the notation of event files, such as "N0|4|*|". It is on the heap, or NULL. */
char *pmud_formula_to_postfix(const struct pmud_formula *formula);

bool pmud_formula_run_steps(const struct pmud_formula *formula, const uint64_t *counts,
                            const int *positions, int64_t *value);

/* Keeps the fraction. The n-th term is terms[n]. NaN after a division by zero. */
double pmud_formula_of_reals(const struct pmud_formula *formula, const double *terms);

/* Takes 1 to PMUD_MAX_TERMS terms, of which the n-th is counts[positions[n]]. Drops the fraction,
 * and saturates. After a division by zero, it gives false and a value of 0. Safe in a signal
 * handler. */
static inline bool pmud_formula_evaluate(const struct pmud_formula *formula, const uint64_t *counts,
                                         const int *positions, int64_t *value)
{
    uint64_t sum = 0, bits = 0;
    size_t term = formula->term_count;

    do {
        const uint64_t count = counts[positions[--term]];

        bits |= count;
        sum += count * (uint64_t)formula->weights[term];
    } while (term > 0);
    if (bits >= formula->safe_below)
        return pmud_formula_run_steps(formula, counts, positions, value);
    *value = (int64_t)sum < formula->least ? formula->least : (int64_t)sum;
    return true;
}

#endif
