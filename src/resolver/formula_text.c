/* The notations of formulas: infix, and the postfix that event files may also use. */
#include <string.h>

#include "src/resolver/formula.h"

#define BLANKS " \t"
#define TOO_LARGE UINT64_C(10000000000000000)
#define MOST_OPEN 64

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static enum pmud_status refuse_at(const char *at, const char *wanted)
{
    if (*at == '\0')
        return pmud_refuse(PMUD_BAD_ARGUMENT, "the formula ends where %s is due", wanted);
    if (*at == ',')
        return pmud_refuse(PMUD_BAD_ARGUMENT,
                           "the formula holds a comma" PMUD_FIX "write numbers as 1.5 and 1000");
    return pmud_refuse(PMUD_BAD_ARGUMENT, "the formula has \"%.20s\" where %s is due", at, wanted);
}

/* Adds the digits to the number, which stays at TOO_LARGE or more once it gets there. */
static int read_digits(const char **at, uint64_t *number)
{
    int count = 0;

    for (; is_digit(**at); ++*at, count++)
        if (*number < TOO_LARGE)
            *number = *number * 10 + (uint64_t)(**at - '0');
    return count;
}

/* Not strtod, whose decimal point is the program's to choose. 1.5 becomes 15 / 10. */
static enum pmud_status read_number(const char **at, struct pmud_formula *formula)
{
    const char *const start = *at;
    uint64_t digits = 0, exponent = 0, scale = 1;
    int64_t shift = 0;

    read_digits(at, &digits);
    if (**at == '.') {
        ++*at;
        shift = -read_digits(at, &digits);
    }
    if (**at == 'e' || **at == 'E') {
        const char sign = *++*at;

        *at += sign == '-' || sign == '+';
        if (read_digits(at, &exponent) == 0)
            return refuse_at(*at, "an exponent");
        shift += sign == '-' ? -(int64_t)exponent : (int64_t)exponent;
    }
    for (int64_t left = shift < 0 ? -shift : shift; left > 0 && scale <= TOO_LARGE; left--)
        scale *= 10;
    if (digits >= TOO_LARGE || scale > TOO_LARGE)
        return pmud_refuse(PMUD_BAD_ARGUMENT, "the formula's number %.*s takes over 16 digits",
                           *at - start < 40 ? (int)(*at - start) : 40, start);
    pmud_formula_append(formula, PMUD_PUSH_NUMBER, digits);
    if (shift != 0) {
        pmud_formula_append(formula, PMUD_PUSH_NUMBER, scale);
        pmud_formula_append(formula, shift < 0 ? PMUD_DIVIDE : PMUD_MULTIPLY, 0);
    }
    return PMUD_OK;
}

static enum pmud_status read_numbered_term(const char **at, struct pmud_formula *formula)
{
    const char *const start = *at;
    uint64_t term = 0;

    if (*start != '#' && !((*start == 'N' || *start == 'n') && is_digit(start[1])))
        return refuse_at(start, "an operand such as N0 or 1.5");
    ++*at;
    if (*start != '#')
        read_digits(at, &term);
    pmud_formula_append(formula, *start == '#' ? PMUD_PUSH_HERTZ : PMUD_PUSH_TERM,
                        term < TOO_LARGE ? term : TOO_LARGE);
    return PMUD_OK;
}

static enum pmud_status read_operand(const char **at, pmud_operand_reader *read_term,
                                     struct pmud_formula *formula)
{
    return is_digit((*at)[**at == '.']) ? read_number(at, formula) : read_term(at, formula);
}

#define NEGATE '~'

/* 0 for what is no operator. */
static int precedence(char sign)
{
    return sign == NEGATE ? 3 : sign == '*' || sign == '/' ? 2 : sign == '+' || sign == '-';
}

static bool is_binary(char sign)
{
    return precedence(sign) > 0 && sign != NEGATE;
}

enum pmud_status pmud_formula_from_postfix(const char *text, unsigned term_count,
                                           struct pmud_formula *formula)
{
    enum pmud_status status = PMUD_OK;

    formula->length = 0;
    while (status == PMUD_OK && *(text += strspn(text, "|" BLANKS)) != '\0') {
        if (is_binary(*text))
            pmud_formula_append(formula, (enum pmud_operation)text++[0], 0);
        else if ((status = read_operand(&text, read_numbered_term, formula)) == PMUD_OK &&
                 *text == '.')
            status = refuse_at(text, "a |");
    }
    return status == PMUD_OK ? pmud_formula_finish(formula, term_count) : status;
}

/* The operators and open brackets that still wait for their right side. */
struct pending {
    char signs[MOST_OPEN];
    unsigned count;
};

static void apply_pending(struct pending *pending, int least, struct pmud_formula *formula)
{
    while (pending->count > 0 && precedence(pending->signs[pending->count - 1]) >= least) {
        const char sign = pending->signs[--pending->count];

        pmud_formula_append(formula, sign == NEGATE ? PMUD_SUBTRACT : (enum pmud_operation)sign, 0);
    }
}

enum pmud_status pmud_formula_parse(const char *text, pmud_operand_reader *read_term,
                                    struct pmud_formula *formula)
{
    struct pending pending = {0};
    bool wants_operand = true;

    formula->length = 0;
    while (*(text += strspn(text, BLANKS)) != '\0' || wants_operand) {
        if (pending.count == MOST_OPEN)
            return pmud_refuse(PMUD_BAD_ARGUMENT, "the formula nests over %d deep", MOST_OPEN);
        if (wants_operand && (*text == '(' || *text == '-')) {
            if (*text == '-')
                pmud_formula_append(formula, PMUD_PUSH_NUMBER, 0);
            pending.signs[pending.count++] = *text++ == '-' ? NEGATE : '(';
        } else if (wants_operand) {
            const enum pmud_status status = read_operand(&text, read_term, formula);

            if (status != PMUD_OK)
                return status;
            wants_operand = false;
        } else if (is_binary(*text)) {
            apply_pending(&pending, precedence(*text), formula);
            pending.signs[pending.count++] = *text++;
            wants_operand = true;
        } else {
            apply_pending(&pending, 1, formula);
            if (*text != ')' || pending.count == 0)
                return refuse_at(text, "one of + - * /");
            pending.count--;
            text++;
        }
    }
    apply_pending(&pending, 1, formula);
    return pending.count > 0 ? refuse_at(text, "a )") : PMUD_OK;
}

enum pmud_status pmud_formula_from_infix(const char *text, unsigned term_count,
                                         struct pmud_formula *formula)
{
    const enum pmud_status status = pmud_formula_parse(text, read_numbered_term, formula);

    return status == PMUD_OK ? pmud_formula_finish(formula, term_count) : status;
}
