#include "utils/pmudirect/common/named_formula.h"

#include <ctype.h>
#include <search.h>
#include <string.h>

/* A hyphen belongs to page-faults and to perf::TASK-CLOCK, but not to PAPI_L1_DCA-PAPI_L1_DCM. */
static size_t length_of_name(const char *name)
{
    bool has_underscore = false;
    const char *at = name;

    for (; isalpha((unsigned char)*name) || *name == '_'; at++) {
        if (*at == '_' || *at == ':')
            has_underscore = *at == '_';
        else if (*at == '-' ? has_underscore || !isalpha((unsigned char)at[1])
                            : !isalnum((unsigned char)*at) && *at != '.' && *at != '=')
            break;
    }
    return (size_t)(at - name);
}

static enum pmud_status read_name(const char **at, struct pmud_formula *steps)
{
    struct named_formula *formula = (struct named_formula *)steps;
    const bool is_braced = **at == '{';
    const char *name = *at + is_braced;
    const size_t length = is_braced ? strcspn(name, "}") : length_of_name(name);

    if (is_braced && (length == 0 || name[length] != '}'))
        return pmud_refuse(PMUD_BAD_ARGUMENT, "the formula's { needs a name and a }");
    if (length == 0)
        return pmud_refuse(PMUD_BAD_ARGUMENT, "the formula lacks a name or a number at \"%.20s\"",
                           name);
    if (formula->name_count == MOST_NAMES)
        return pmud_refuse(PMUD_BAD_ARGUMENT, "the formula has over %d names", MOST_NAMES);
    pmud_formula_append(steps, PMUD_PUSH_TERM, formula->name_count);
    formula->names[formula->name_count++] = kept("%.*s", (int)length, name);
    *at = name + length + is_braced;
    return PMUD_OK;
}

static int compare_formulas(const void *first, const void *second)
{
    return strcmp(((const struct named_formula *)first)->text,
                  ((const struct named_formula *)second)->text);
}

const struct named_formula *compile_formula(const char *text)
{
    static void *compiled;
    struct named_formula draft = {.text = text},
                         **found = tfind(&draft, &compiled, compare_formulas);

    if (found != NULL)
        return *found;
    if (pmud_formula_parse(text, read_name, &draft.steps) != PMUD_OK ||
        pmud_formula_finish(&draft.steps, draft.name_count) != PMUD_OK)
        return NULL;
    draft.text = intern(text);
    return find_or_add(&compiled, &draft, sizeof draft, compare_formulas, NULL);
}

const struct named_formula *compile_with_constants(const char *text,
                                                   const unsigned constants[METRIC_CONSTANTS])
{
    for (const char *mark; (mark = strchr(text, '#')) != NULL;) {
        if (constants[mark[1] - '1'] == 0) {
            pmud_record_refusal(PMUD_UNSUPPORTED, "the %s is unknown",
                                mark[1] == '4' ? "reference clock's rate" : "size of a cache line");
            return NULL;
        }
        text = kept("%.*s%u%s", (int)(mark - text), text, constants[mark[1] - '1'], mark + 2);
    }
    return compile_formula(text);
}

const struct named_formula *compile_with_line(const char *text, unsigned line_bytes)
{
    return compile_with_constants(text, (unsigned[]){line_bytes, line_bytes, line_bytes, 0});
}

const char *formula_as_text(const struct pmud_formula *formula, const char *const *names,
                            bool with_braces)
{
    struct {
        const char *text;
        int binding; /* 1 for a sum, 2 for a product, 3 for an operand */
    } stack[PMUD_MAX_STEPS] = {{"", 0}}, *top = stack;

    FOR_EACH(step, formula->steps, formula->length) {
        const int binding = step->operation == PMUD_ADD || step->operation == PMUD_SUBTRACT ? 1 : 2;

        if (step->operation == PMUD_PUSH_TERM || step->operation == PMUD_PUSH_NUMBER ||
            step->operation == PMUD_PUSH_HERTZ) {
            (++top)->binding = 3;
            top->text = step->operation != PMUD_PUSH_TERM
                            ? kept("%llu", (unsigned long long)step->operand)
                        : with_braces ? kept("{%s}", names[step->operand])
                                      : names[step->operand];
        } else if (step->operation != PMUD_AT_LEAST_ZERO && top >= stack + 2) {
            top--;
            top->text =
                kept("%s %c %s", top->binding < binding ? kept("(%s)", top->text) : top->text,
                     (char)step->operation,
                     top[1].binding <= binding ? kept("(%s)", top[1].text) : top[1].text);
            top->binding = binding;
        }
    }
    return top->text;
}
