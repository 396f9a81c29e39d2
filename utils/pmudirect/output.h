/* Aligned tables and CSV. */
#ifndef PMUD_UTILS_OUTPUT_H
#define PMUD_UTILS_OUTPUT_H

#include <stdio.h>

#include "src/base/status.h"

struct table {
    const char *alignment; /* 'l' or 'r' for each column */
    char **cells;
    size_t cell_count;
};

/* Cells fill the rows from the left; the first row is the heading. */
PMUD_PRINTF(2, 3) void table_add(struct table *table, const char *format, ...);
void table_add_heading(struct table *table, const char *comma_separated);
void table_empty(struct table *table);

/* Both empty the table. */
void table_print(struct table *table, FILE *out);
void table_print_csv(struct table *table, FILE *out);

#endif
