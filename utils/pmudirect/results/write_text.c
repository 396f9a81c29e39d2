#include <sys/param.h>

#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/results/forms.h"
#include "utils/pmudirect/results/tables.h"

#define MOST_PRINTED 20
#define MOST_IN_TREE 200

static void write_table(struct table table, FILE *out)
{
    if (table_rows(&table) > 0)
        fputc('\n', out);
    table_print(&table, out);
}

static void write_remarks(const struct remarks *remarks, enum colour colour, const char *label,
                          FILE *out)
{
    for (size_t i = 0; i < MIN(remarks->count, SHOWN_REMARKS); i++) {
        fputs(i == 0 ? "\n" : "", out);
        print_in_colour(out, colour, label);
        fprintf(out, "%s\n", printable(remarks->each[i]));
    }
    if (remarks->count > SHOWN_REMARKS)
        fprintf(out, "%sand %zu more\n", label, remarks->count - SHOWN_REMARKS);
}

/* The widths are fixed, since later rows are not known yet. */
static void write_interval(const struct result *result, const struct part *interval, FILE *out)
{
    if (interval->position == 0)
        fprintf(out, "\n%12s  %19s  %s\n", "time", "value", "event or metric");
    for (const struct column *column = NULL; (column = next_shown(result, column)) != NULL;)
        fprintf(out, "%12.3f  %19s  %s\n", interval->end,
                value_as_text(column, value_of(result, interval, column)), printable(column->name));
}

static void write_functions(const struct result *result, FILE *out)
{
    const struct table table = functions_table(result, MOST_PRINTED);
    const size_t more = result->parts[FUNCTION].count - table_rows(&table);

    if (table_rows(&table) > 0)
        fprintf(out, "\n%s", printable(functions_caption(result)));
    write_table(table, out);
    if (more > 0)
        fprintf(out, "\n%s %zu more functions.\n",
                result->files > 0 ? "--csv and --json have" : "--json has", more);
}

static void write_text(const struct result *result, bool has_begun, FILE *out)
{
    const struct parts *regions = &result->parts[REGION], *intervals = &result->parts[INTERVAL];
    struct table origin = facts_table(result);

    FOR_EACH(interval, intervals->each, has_begun || result->files > 0 ? 0 : intervals->count)
        write_interval(result, *interval, out);
    /* stat's follows the command's own output. */
    fputs(result->files == 0 ? "\n" : "", out);
    table_print(&origin, out);
    write_table(events_table(result, &result->whole), out);
    if (has_estimates(result))
        fputs("\nA count under 100% is an estimate, scaled to the whole run.\n", out);
    write_table(metrics_table(result, &result->whole), out);
    write_table(waiting_table(result), out);
    write_table(threads_table(result), out);
    write_table(regions_table(result, MOST_IN_TREE), out);
    if (regions->count > 0 && result->parts[CALL].count > MOST_IN_TREE)
        fprintf(out, "--json has %zu more of the tree.\n",
                result->parts[CALL].count - MOST_IN_TREE);
    FOR_EACH(region, regions->each, MIN(regions->count, MOST_PRINTED)) {
        fprintf(out, "\nregion %s: %s\n", printable((*region)->name), visits_to(result, *region));
        write_table(events_table(result, *region), out);
        write_table(metrics_table(result, *region), out);
    }
    if (regions->count > MOST_PRINTED)
        fprintf(out, "\n--csv and --json have %zu more regions.\n", regions->count - MOST_PRINTED);
    write_functions(result, out);
    write_remarks(&result->notices, PLAIN, "Note: ", out);
    write_remarks(&result->faults, RED, "Incomplete: ", out);
}

const struct form text_form = {write_text, write_interval};

const struct form *choose_form(const struct form *so_far, int option)
{
    const struct form *form = option == 'c' ? &csv_form : &json_form;

    if (so_far != &text_form && so_far != form)
        misuse("give --csv or --json, not both");
    return form;
}
