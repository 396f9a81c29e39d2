#include "utils/pmudirect/simulate/callgrind.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/common/text.h"

/* A sum of the simulator's events, so that the lines add up to the total. */
struct column {
    const char *name;
    uint64_t weights[PMUD_SIM_EVENTS];
};

struct columns {
    struct column of[2 * PMUD_MAX_EVENTS];
    unsigned count;
};

static struct column *column_named(struct columns *columns, const char *name)
{
    struct column *column = columns->of;

    while (column < columns->of + columns->count && strcasecmp(column->name, name) != 0)
        column++;
    columns->count += column == columns->of + columns->count;
    *column = (struct column){.name = name};
    return column;
}

static bool adds_up(const struct quantity *quantity)
{
    for (unsigned i = 0; i < quantity->formula->term_count; i++)
        if (term_of(quantity, i)->event.kind != PMUD_HARDWARE || quantity->formula->weights[i] < 0)
            return false;
    return quantity->formula->shape != PMUD_GENERAL;
}

/* A user's ratio or difference cannot be a column, so each of its terms is one. */
static void add_columns(struct columns *columns, const struct quantity *quantity)
{
    struct column *sum = adds_up(quantity) ? column_named(columns, quantity->name) : NULL;

    for (unsigned i = 0; i < quantity->formula->term_count; i++) {
        const struct term *term = term_of(quantity, i);

        if (sum != NULL)
            sum->weights[term->event.selector] += (uint64_t)quantity->formula->weights[i];
        else if (term->event.kind == PMUD_HARDWARE)
            column_named(columns, term->name)->weights[term->event.selector] = 1;
    }
}

/* callgrind_annotate gives a colon a meaning in --sort. */
static void print_heading(const struct columns *columns, FILE *out)
{
    fputs("positions: line\nevents:", out);
    for (unsigned i = 0; i < columns->count; i++) {
        fputc(' ', out);
        for (const char *at = columns->of[i].name; *at != '\0'; at++)
            fputc(isalnum((unsigned char)*at) ? *at : '_', out);
    }
    fputc('\n', out);
}

static void print_costs(const struct columns *columns, const uint64_t *events, FILE *out)
{
    for (unsigned i = 0; i < columns->count; i++) {
        uint64_t cost = 0;

        for (unsigned event = 0; event < PMUD_SIM_EVENTS; event++)
            cost += columns->of[i].weights[event] * events[event];
        fprintf(out, " %" PRIu64, cost);
    }
    fputc('\n', out);
}

static void print_name(const char *key, const char *name, FILE *out)
{
    char *line = printable(name);

    fprintf(out, "%s%s\n", key, line);
    free(line);
}

static void print_function(const struct columns *columns, const struct function *function,
                           FILE *out)
{
    const char *file = function->file;

    print_name("\nob=", function->object, out);
    print_name("fl=", file, out);
    print_name("fn=", function->name, out);
    for (const struct source_line *line = function->lines; line != NULL; line = line->next) {
        if (strcmp(line->file, file) != 0)
            print_name(strcmp(line->file, function->file) != 0 ? "fi=" : "fe=", line->file, out);
        file = line->file;
        fprintf(out, "%" PRIu32, line->number);
        print_costs(columns, line->events, out);
    }
}

void report_for_callgrind(const struct report *report, FILE *out)
{
    const struct counts *counts = report->counts;
    struct columns *columns = allocated(calloc(1, sizeof *columns));
    uint64_t totals[PMUD_SIM_EVENTS] = {0};
    char *command = shell_line(report->command);

    for (unsigned i = 0; i < counts->quantity_count; i++)
        add_columns(columns, &counts->quantities[i]);
    for (const struct term *term = counts->terms; term < counts->terms + counts->term_count; term++)
        if (term->event.kind == PMUD_HARDWARE)
            totals[term->event.selector] = term->count;

    fprintf(out, "# callgrind format\nversion: 1\ncreator: pmudirect %s\ncmd: %s\n", PMUD_VERSION,
            command);
    print_name("desc: Note: ", SIMULATED_NOTICE, out);
    for (size_t i = 0; i < counts->notice_count; i++)
        print_name("desc: Note: ", counts->notices[i], out);
    if (report->outcome.shortfall != NULL)
        print_name("desc: Incomplete: ", report->outcome.shortfall, out);
    print_heading(columns, out);
    fputs("summary:", out);
    print_costs(columns, totals, out);
    for (size_t i = 0; i < report->profile->count; i++)
        print_function(columns, report->profile->functions[i], out);
    free(command);
    free(columns);
}
