#include "utils/pmudirect/results/html/html.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/common/text.h"

void html_text(FILE *out, const char *format, ...)
{
    va_list arguments;
    char *raw;

    va_start(arguments, format);
    const int length = vasprintf(&raw, format, arguments);
    va_end(arguments);
    char *text = printable(allocated(length >= 0 ? raw : NULL));
    for (const char *at = text; *at != '\0'; at++)
        if (strchr("<>&\"'", *at) != NULL)
            fprintf(out, "&#%d;", *at);
        else
            fputc(*at, out);
    free(text);
    free(raw);
}

void html_table(struct table table, bool has_heading, FILE *out)
{
    const size_t columns = strlen(table.alignment);

    if (table.cell_count == 0 || columns == 0)
        return;
    fprintf(out, "<div class=\"%s\"><table>\n", has_heading ? "rows" : "facts");
    for (size_t i = 0; i < table.cell_count; i++) {
        const char *tag = has_heading && i < columns ? "th" : "td";

        fprintf(out, "%s<%s%s>", i % columns == 0 ? "<tr>" : "", tag,
                table.alignment[i % columns] == 'r' ? " class=\"r\"" : "");
        html_text(out, "%s", table.cells[i].text);
        fprintf(out, "</%s>%s", tag, (i + 1) % columns == 0 ? "</tr>\n" : "");
    }
    fputs("</table></div>\n", out);
    table_empty(&table);
}

struct short_number shortened(double value)
{
    static const char *const suffixes[] = {"", "k", "M", "G", "T", "P", "E"};
    struct short_number number;
    size_t power = 0;

    for (; fabs(value) >= 999.5 && power < LENGTH(suffixes) - 1; power++)
        value /= 1000;
    snprintf(number.text, sizeof number.text, "%.3g%s", value, suffixes[power]);
    return number;
}
