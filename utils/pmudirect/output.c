#include "utils/pmudirect/output.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/command.h"

#define MAX_COLUMNS 8

void table_add(struct table *table, const char *format, ...)
{
    va_list arguments;
    char *cell;

    va_start(arguments, format);
    const int length = vasprintf(&cell, format, arguments);
    va_end(arguments);
    table->cells = allocated(reallocarray(table->cells, table->cell_count + 1, sizeof cell));
    table->cells[table->cell_count++] = allocated(length >= 0 ? cell : NULL);
}

void table_add_heading(struct table *table, const char *comma_separated)
{
    for (const char *title = comma_separated; *title != '\0';) {
        const size_t length = strcspn(title, ",");

        table_add(table, "%.*s", (int)length, title);
        title += length + (title[length] != '\0');
    }
}

void table_empty(struct table *table)
{
    for (size_t i = 0; i < table->cell_count; i++)
        free(table->cells[i]);
    free(table->cells);
    *table = (struct table){.alignment = table->alignment};
}

static void print_row(const struct table *table, char *const *cells, const int *widths, FILE *out)
{
    size_t count = strlen(table->alignment);

    while (count > 1 && *cells[count - 1] == '\0')
        count--;
    for (size_t i = 0; i < count; i++) {
        const int left_width = i + 1 < count ? -widths[i] : 0;

        fprintf(out, "%s%*s", i > 0 ? "  " : "",
                table->alignment[i] == 'r' ? widths[i] : left_width, cells[i]);
    }
    fputc('\n', out);
}

void table_print(struct table *table, FILE *out)
{
    const size_t columns = strlen(table->alignment);
    int widths[MAX_COLUMNS] = {0};

    for (size_t i = 0; i < table->cell_count; i++)
        if ((int)strlen(table->cells[i]) > widths[i % columns])
            widths[i % columns] = (int)strlen(table->cells[i]);
    for (size_t i = 0; i < table->cell_count; i += columns)
        print_row(table, table->cells + i, widths, out);
    table_empty(table);
}

static void print_csv_field(const char *text, FILE *out)
{
    if (strpbrk(text, ",\"\r\n") == NULL) {
        fputs(text, out);
        return;
    }
    fputc('"', out);
    for (; *text != '\0'; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputc('"', out);
}

void table_print_csv(struct table *table, FILE *out)
{
    const size_t columns = strlen(table->alignment);

    for (size_t i = 0; i < table->cell_count; i++) {
        print_csv_field(table->cells[i], out);
        fputc((i + 1) % columns == 0 ? '\n' : ',', out);
    }
    table_empty(table);
}
