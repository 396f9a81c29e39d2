#include "utils/pmudirect/results/html/html.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/common/text.h"

const char *escaped(const char *text)
{
    text = printable(text);
    char *copy = allocated(calloc(strlen(text) + 1, sizeof "&#00")), *end = copy;

    for (; *text != '\0'; text++)
        end += sprintf(end, strchr("<>&\"'", *text) != NULL ? "&#%d;" : "%c", *text);
    text = intern(copy);
    free(copy);
    return text;
}

void html_table(struct table table, FILE *out)
{
    table_trim(&table);
    for (size_t i = 0; i < table.cell_count; i++) {
        const char *tag = i < table.heading_rows * table.columns ? "th" : "td";
        const size_t column = i % table.columns;

        if (i == 0)
            fprintf(out, "<div class=\"%s\"><table>\n", table.heading_rows > 0 ? "rows" : "facts");
        fprintf(out, "%s<%s%s>%s</%s>%s", column == 0 ? "<tr>" : "", tag,
                table.cells[column].is_right ? " class=\"r\"" : "", escaped(table.cells[i].text),
                tag, column + 1 == table.columns ? "</tr>\n" : "");
    }
    fputs(table.cell_count > 0 ? "</table></div>\n" : "", out);
    free(table.cells);
}

const char *shortened(double value)
{
    static const char *const suffixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t power = 0;

    for (; fabs(value) >= 999.5 && power < LENGTH(suffixes) - 1; power++)
        value /= 1000;
    return kept("%.3g%s", value, suffixes[power]);
}
