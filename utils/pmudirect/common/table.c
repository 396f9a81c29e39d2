#include "utils/pmudirect/common/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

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

const char *grouped(long double value)
{
    char digits[48], text[64], *next = text;
    const int length = MIN(snprintf(digits, sizeof digits, "%.0Lf", value), (int)sizeof digits - 1);

    for (int i = 0; i < length; i++) {
        if (i > (value < 0) && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    *next = '\0';
    return intern(text);
}

const char *percent(double share)
{
    return isnan(share) ? "" : kept("%.1f%%", 100 * share);
}

void table_add_cells(struct table *table, const char *const *texts, size_t count)
{
    FOR_EACH(text, texts, count)
        *PUSH(table->cells, table->cell_count) =
            (struct cell){.text = intern(printable(*text != NULL ? *text : ""))};
}

void table_add_column(struct table *table, const char *title, bool is_right)
{
    table_add(table, title);
    table->cells[table->columns++].is_right = is_right;
    table->heading_rows = 1;
}

void table_add_heading(struct table *table, const char *titles)
{
    for (size_t length; *titles != '\0'; titles += length + (titles[length] != '\0')) {
        const bool is_right = *titles == '>';

        length = strcspn(titles, ",");
        table_add_column(table, kept("%.*s", (int)length - is_right, titles + is_right), is_right);
    }
}

void table_colour_last(struct table *table, enum colour colour)
{
    table->cells[table->cell_count - 1].colour = colour;
}

size_t table_rows(const struct table *table)
{
    return table->columns > 0 ? table->cell_count / table->columns - table->heading_rows : 0;
}

void table_trim(struct table *table)
{
    const size_t columns = table->columns, count = table->cell_count;
    bool *is_filled = allocated(calloc(columns + 1, sizeof *is_filled));

    table->columns = table->cell_count = 0;
    for (size_t i = columns * table->heading_rows; i < count; i++)
        is_filled[i % columns] |= *table->cells[i].text != '\0';
    for (size_t i = 0; i < count; i++)
        if (is_filled[i % columns]) {
            table->cells[table->cell_count++] = table->cells[i];
            table->columns += i < columns;
        }
    free(is_filled);
}

static void print_row(const struct table *table, const struct cell *cells, const int *widths,
                      FILE *out)
{
    size_t count = table->columns;

    while (count > 1 && *cells[count - 1].text == '\0')
        count--;
    for (size_t i = 0; i < count; i++) {
        const int padding = widths[i] - display_width(cells[i].text);
        const bool to_right = table->cells[i].is_right;

        fprintf(out, "%s%*s", i > 0 ? "  " : "", to_right ? padding : 0, "");
        print_in_colour(out, cells[i].colour, cells[i].text);
        fprintf(out, "%*s", to_right || i + 1 == count ? 0 : padding, "");
    }
    fputc('\n', out);
}

void table_print(struct table *table, FILE *out)
{
    table_trim(table);
    const size_t columns = MAX(table->columns, 1);
    int *widths = allocated(calloc(columns, sizeof *widths));

    for (size_t i = 0; i < table->cell_count; i++)
        widths[i % columns] = MAX(widths[i % columns], display_width(table->cells[i].text));
    for (size_t i = 0; i < table->cell_count; i += columns)
        print_row(table, table->cells + i, widths, out);
    free(widths);
    free(table->cells);
}

void print_markdown(const char *text, FILE *out)
{
    for (text = printable(text); *text != '\0'; text++)
        fprintf(out, "%s%c", strchr("\\`*_[]<>|~&#$", *text) != NULL ? "\\" : "", *text);
}

void table_print_markdown(struct table *table, FILE *out)
{
    table_trim(table);
    for (size_t i = 0; table->columns > 0 && i < table->cell_count; i++) {
        const char *mark = table->cells[i].colour != PLAIN ? "**" : "";

        fprintf(out, "| %s", mark);
        print_markdown(table->cells[i].text, out);
        fprintf(out, "%s %s", mark, (i + 1) % table->columns == 0 ? "|\n" : "");
        for (size_t n = 0; i + 1 == table->columns && n <= i; n++)
            fprintf(out, "|%s%s", table->cells[n].is_right ? "--:" : "---", n == i ? "|\n" : "");
    }
    free(table->cells);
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

void csv_text(const char *text, FILE *out)
{
    fputc(',', out);
    print_csv_field(text != NULL ? printable(text) : "", out);
}

void csv_number(int decimals, long double value, FILE *out)
{
    fputc(',', out);
    if (isfinite(value))
        fprintf(out, "%.*Lf", decimals, value);
}

void table_print_csv(struct table *table, FILE *out)
{
    for (size_t i = 0; i < table->cell_count; i++) {
        print_csv_field(table->cells[i].text, out);
        fputc((i + 1) % table->columns == 0 ? '\n' : ',', out);
    }
    free(table->cells);
}
