#include "src/catalog/formula.h"

#include <stdio.h>
#include <string.h>

void pmud_formula_parse(const char *text, struct pmud_formula *formula)
{
    *formula = (struct pmud_formula){.subtracts = strchr(text, '-') != NULL};
    while (*text != '\0' && formula->count < PMUD_MAX_TERMS) {
        const size_t length = strcspn(text, "+-");

        snprintf(formula->terms[formula->count++], sizeof *formula->terms, "%.*s", (int)length,
                 text);
        text += length + (text[length] != '\0');
    }
}
