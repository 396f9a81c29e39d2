#include "utils/pmudirect/common/named_formula.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/command.h"

#define LONGEST_FORMULA 4096
#define MOST_NAMES (PMUD_MAX_STEPS / 2)

/* The formula in the notation of event files, and the names that N0, N1... stand for. */
struct translation {
    char text[LONGEST_FORMULA + MOST_NAMES * sizeof " N128 "];
    char storage[LONGEST_FORMULA + MOST_NAMES];
    const char *names[MOST_NAMES];
    unsigned count;
};

/* A hyphen belongs to page-faults and to perf::TASK-CLOCK, but not to PAPI_L1_DCA-PAPI_L1_DCM. */
static size_t length_of_name(const char *name)
{
    bool has_underscore = false;
    const char *at = name;

    for (;; at++) {
        if (*at == '_' || *at == ':')
            has_underscore = *at == '_';
        else if (*at == '-' ? has_underscore || !isalpha((unsigned char)at[1])
                            : !isalnum((unsigned char)*at) && *at != '.' && *at != '=')
            return (size_t)(at - name);
    }
}

static enum pmud_status translate(const char *at, struct translation *result)
{
    char *text = result->text, *storage = result->storage;
    bool follows_operand = false;

    if (strlen(at) >= LONGEST_FORMULA)
        return pmud_refuse(PMUD_BAD_ARGUMENT, "the formula is over %d characters long",
                           LONGEST_FORMULA - 1);
    for (result->count = 0; *at != '\0';) {
        const char first = *at;
        const bool is_braced = first == '{';

        if (isdigit((unsigned char)*at) || *at == '.') {
            const size_t length = strspn(at, "0123456789.eE");

            text = mempcpy(text, at, length);
            at += length;
        } else if (is_braced || isalpha((unsigned char)*at) || *at == '_') {
            const char *name = at + is_braced;
            const size_t length = is_braced ? strcspn(name, "}") : length_of_name(name);

            if (is_braced && (length == 0 || name[length] != '}'))
                return pmud_refuse(PMUD_BAD_ARGUMENT, "the formula's { needs a name and a }");
            if (follows_operand)
                return pmud_refuse(PMUD_BAD_ARGUMENT, "the formula lacks an operator before %.*s",
                                   length < 80 ? (int)length : 80, name);
            if (result->count == MOST_NAMES)
                return pmud_refuse(PMUD_BAD_ARGUMENT, "the formula has over %d names", MOST_NAMES);
            text += sprintf(text, " N%u ", result->count);
            result->names[result->count++] = storage;
            storage = mempcpy(storage, name, length);
            *storage++ = '\0';
            at = name + length + is_braced;
        } else if (strchr("+-*/() \t", *at) != NULL) {
            *text++ = *at++;
        } else {
            return pmud_refuse(PMUD_BAD_ARGUMENT,
                               "the formula cannot hold \"%.20s\"" PMUD_FIX
                               "use names, numbers, + - * / and brackets, and write an odd name "
                               "as {cpu/event=0xc0,umask=0/}",
                               at);
        }
        if (!isblank((unsigned char)first))
            follows_operand = strchr("+-*/(", first) == NULL;
    }
    *text = '\0';
    return PMUD_OK;
}

enum pmud_status metric_evaluate(const char *formula, metric_lookup *lookup, void *context,
                                 double *value)
{
    struct translation translation;
    struct pmud_formula steps;
    double values[MOST_NAMES];

    *value = NAN;
    if (translate(formula, &translation) != PMUD_OK ||
        pmud_formula_from_infix(translation.text, translation.count, &steps) != PMUD_OK)
        return PMUD_BAD_ARGUMENT;
    for (unsigned i = 0; i < translation.count; i++)
        if (!lookup(translation.names[i], context, &values[i]))
            return PMUD_ABSENT_EVENT;
    *value = pmud_formula_of_reals(&steps, values);
    return PMUD_OK;
}

char *formula_over_names(const struct pmud_formula *formula, const char *const *names)
{
    char *stack[PMUD_MAX_STEPS] = {NULL};
    unsigned depth = 0;

    for (unsigned i = 0; i < formula->length; i++) {
        const struct pmud_step step = formula->steps[i];

        if (step.operation == PMUD_PUSH_TERM) {
            stack[depth++] = formatted("{%s}", names[step.operand]);
        } else if (step.operation == PMUD_PUSH_NUMBER || step.operation == PMUD_PUSH_HERTZ) {
            stack[depth++] = formatted("%llu", (unsigned long long)step.operand);
        } else if (step.operation != PMUD_AT_LEAST_ZERO && depth >= 2) {
            char *left = stack[depth - 2], *right = stack[--depth];

            stack[depth - 1] = formatted("(%s %c %s)", left, (char)step.operation, right);
            free(left);
            free(right);
        }
    }
    return stack[0];
}

char *metric_with_lines(const char *formula, const unsigned line_sizes[3])
{
    const char *mark = strchr(formula, '#');

    if (mark == NULL)
        return formatted("%s", formula);
    const unsigned size = line_sizes[mark[1] - '1'];
    return size != 0 ? formatted("%.*s%u%s", (int)(mark - formula), formula, size, mark + 2) : NULL;
}
