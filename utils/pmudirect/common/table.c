#include "utils/pmudirect/common/table.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/common/text.h"

static bool shows_colour(FILE *out)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

    return isatty(fileno(out)) && (refusal == NULL || *refusal == '\0') && terminal != NULL &&
           strcmp(terminal, "dumb") != 0;
}

void print_in_colour(FILE *out, enum colour colour, const char *text)
{
    static const int codes[] = {[RED] = 31, [GREEN] = 32, [YELLOW] = 33};

    if (colour != PLAIN && shows_colour(out))
        fprintf(out, "\033[%dm%s\033[0m", codes[colour], text);
    else
        fputs(text, out);
}

void table_add(struct table *table, const char *format, ...)
{
    va_list arguments;
    char *cell;

    va_start(arguments, format);
    const int length = vasprintf(&cell, format, arguments);
    va_end(arguments);
    allocated(length >= 0 ? cell : NULL);
    table->cells =
        allocated(reallocarray(table->cells, table->cell_count + 1, sizeof *table->cells));
    table->cells[table->cell_count++] = (struct cell){.text = printable(cell)};
    free(cell);
}

const char *grouped(long double value)
{
    static char text[64];
    char digits[48], *next = text;
    const int length = snprintf(digits, sizeof digits, "%.0Lf", value);

    if (!isfinite(value) || length >= (int)sizeof digits)
        return "not counted";
    for (int i = 0; i < length; i++) {
        if (i > (value < 0) && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    *next = '\0';
    return text;
}

void table_add_count(struct table *table, long double value)
{
    table_add(table, "%s", grouped(value));
}

void table_add_number(struct table *table, int decimals, long double value)
{
    if (isfinite(value))
        table_add(table, "%.*Lf", decimals, value);
    else
        table_add(table, "%s", "");
}

void table_colour_last(struct table *table, enum colour colour)
{
    table->cells[table->cell_count - 1].colour = colour;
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
        free(table->cells[i].text);
    free(table->cells);
    *table = (struct table){.alignment = table->alignment};
}

static void print_row(const struct table *table, const struct cell *cells, const int *widths,
                      FILE *out)
{
    size_t count = strlen(table->alignment);

    while (count > 1 && *cells[count - 1].text == '\0')
        count--;
    for (size_t i = 0; i < count; i++) {
        const int padding = widths[i] - display_width(cells[i].text);
        const bool to_right = table->alignment[i] == 'r';

        fprintf(out, "%s%*s", i > 0 ? "  " : "", to_right ? padding : 0, "");
        print_in_colour(out, cells[i].colour, cells[i].text);
        fprintf(out, "%*s", to_right || i + 1 == count ? 0 : padding, "");
    }
    fputc('\n', out);
}

void table_print(struct table *table, FILE *out)
{
    const size_t columns = strlen(table->alignment);
    int *widths = allocated(calloc(columns, sizeof *widths));

    for (size_t i = 0; i < table->cell_count; i++)
        widths[i % columns] = MAX(widths[i % columns], display_width(table->cells[i].text));
    for (size_t i = 0; i < table->cell_count; i += columns)
        print_row(table, table->cells + i, widths, out);
    free(widths);
    table_empty(table);
}

static bool looks_like_formula(const char *text)
{
    const char *start = text + strspn(text, " ");
    char *end;

    (void)strtod(start, &end);
    return strspn(start, "=+-@") > 0 && (*start != '-' || *end != '\0');
}

static void print_csv_field(const char *text, FILE *out)
{
    /* A spreadsheet takes what follows an apostrophe as text. */
    const char *guard = looks_like_formula(text) ? "'" : "";

    if (strpbrk(text, ",;\"") == NULL) {
        fprintf(out, "%s%s", guard, text);
        return;
    }
    fprintf(out, "\"%s", guard);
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
        print_csv_field(table->cells[i].text, out);
        fputc((i + 1) % columns == 0 ? '\n' : ',', out);
    }
    table_empty(table);
}
