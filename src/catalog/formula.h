/* The terms of a preset's formula. */
#ifndef PMUD_CATALOG_FORMULA_H
#define PMUD_CATALOG_FORMULA_H

#include <stdbool.h>

#define PMUD_MAX_TERMS 4

struct pmud_formula {
    unsigned count;
    bool subtracts; /* the first term less the others, rather than their sum */
    char terms[PMUD_MAX_TERMS][80];
};

void pmud_formula_parse(const char *text, struct pmud_formula *formula);

#endif
