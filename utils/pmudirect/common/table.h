/* Aligned tables and CSV. */
#ifndef PMUD_UTILS_COMMON_TABLE_H
#define PMUD_UTILS_COMMON_TABLE_H

#include <stdio.h>

#include "src/base/status.h"

enum colour {
    PLAIN,
    RED,
    GREEN,
    YELLOW,
};

/* In colour only on a terminal, and unless NO_COLOR or TERM says otherwise. */
void print_in_colour(FILE *out, enum colour colour, const char *text);

/* A count with commas, or "not counted". The text lasts until the next call. */
const char *grouped(long double value);

struct cell {
    char *text;
    enum colour colour;
};

struct table {
    const char *alignment; /* 'l' or 'r' for each column */
    struct cell *cells;
    size_t cell_count;
};

/* Cells fill the rows from the left; the first row is the heading. Any bytes may be given. */
PMUD_PRINTF(2, 3) void table_add(struct table *table, const char *format, ...);
/* With its digits grouped. NaN gives "not counted". */
void table_add_count(struct table *table, long double value);
/* NaN gives an empty cell. */
void table_add_number(struct table *table, int decimals, long double value);
void table_add_heading(struct table *table, const char *comma_separated);
void table_empty(struct table *table);
void table_colour_last(struct table *table, enum colour colour);

/* Both empty the table. */
void table_print(struct table *table, FILE *out);
void table_print_csv(struct table *table, FILE *out);

#endif
