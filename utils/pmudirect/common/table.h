/* Aligned tables, Markdown and CSV. Any bytes may be given, and NULL is an empty cell. */
#ifndef PMUD_UTILS_COMMON_TABLE_H
#define PMUD_UTILS_COMMON_TABLE_H

#include <stdio.h>

#include "utils/pmudirect/command.h"

enum colour {
    PLAIN,
    RED,
    GREEN,
    YELLOW,
};

/* In colour only on a terminal, and unless NO_COLOR or TERM says otherwise. */
void print_in_colour(FILE *out, enum colour colour, const char *text);

/* A count with commas. */
const char *grouped(long double value);
/* 0.25 gives "25.0%", and NaN gives "". */
const char *percent(double share);

struct cell {
    const char *text;
    enum colour colour;
    bool is_right; /* in a heading: its column is aligned to the right */
};

/* It starts as all zeros, or with only `columns` if it has no heading. */
struct table {
    size_t columns, heading_rows;
    struct cell *cells;
    size_t cell_count;
};

void table_add_column(struct table *table, const char *title, bool is_right);
/* Such as "event,>count", where > aligns a column to the right. */
void table_add_heading(struct table *table, const char *titles);
/* Cells fill the rows from the left. */
void table_add_cells(struct table *table, const char *const *texts, size_t count);
#define table_add(table, ...)                                                                      \
    table_add_cells(table, (const char *[]){__VA_ARGS__}, LENGTH(((const char *[]){__VA_ARGS__})))
void table_colour_last(struct table *table, enum colour colour);
/* Not counting the heading. */
size_t table_rows(const struct table *table);
/* For those who print it: drops the columns that have only a title, and so all of an empty table.
 */
void table_trim(struct table *table);

/* These free the table. */
void table_print(struct table *table, FILE *out);
void table_print_markdown(struct table *table, FILE *out);
void table_print_csv(struct table *table, FILE *out);

/* So that it shows as it is. */
void print_markdown(const char *text, FILE *out);
/* A comma and a field. NaN gives an empty one. */
void csv_text(const char *text, FILE *out);
void csv_number(int decimals, long double value, FILE *out);

#endif
