#include "utils/pmudirect/simulate/callgrind.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/simulate/simulation.h"

/* A sum of the simulator's events, so that the lines add up to the total. */
struct cost {
    const char *name;
    uint64_t weights[PMUD_SIM_EVENTS];
};

struct columns {
    struct cost of[2 * PMUD_MAX_EVENTS];
    unsigned count;
};

static struct cost *column_named(struct columns *columns, const char *name)
{
    struct cost *column = columns->of;

    while (column < columns->of + columns->count && strcasecmp(column->name, name) != 0)
        column++;
    columns->count += column == columns->of + columns->count;
    *column = (struct cost){.name = name};
    return column;
}

static bool adds_up(const struct counts *counts, const struct quantity *quantity)
{
    for (unsigned i = 0; i < quantity->formula->term_count; i++)
        if (!is_hardware(&counts->terms[quantity->positions[i]]) ||
            quantity->formula->weights[i] < 0)
            return false;
    return quantity->formula->shape != PMUD_GENERAL;
}

/* A user's ratio or difference cannot be a column, so each of its terms is one. */
static void add_columns(struct columns *columns, const struct counts *counts, size_t index)
{
    const struct quantity *quantity = &counts->quantities[index];
    struct cost *sum = adds_up(counts, quantity)
                           ? column_named(columns, counts->result->events[index].name)
                           : NULL;

    for (unsigned i = 0; i < quantity->formula->term_count; i++) {
        const struct term *term = &counts->terms[quantity->positions[i]];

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
    fprintf(out, "%s%s\n", key, printable(name));
}

/* callgrind_annotate cuts its working folder off a function's file, but not off a callee's, and
 * then loses the call. A second slash keeps the two alike. */
static void print_file(const char *key, const char *file, FILE *out)
{
    fprintf(out, "%s%s%s\n", key, *file == '/' ? "/" : "", printable(file));
}

/* A call that began before the counting did stands as one. */
static void print_callee(const struct source_line *line, FILE *out)
{
    print_name("cob=", line->callee->object, out);
    print_file("cfi=", line->callee->file, out);
    print_name("cfn=", line->callee->name, out);
    fprintf(out, "calls=%" PRIu64 " 0\n", MAX(line->calls, 1));
}

static void print_function(const struct columns *columns, const struct function *function,
                           FILE *out)
{
    const char *file = function->file;

    print_name("\nob=", function->object, out);
    print_file("fl=", file, out);
    print_name("fn=", function->name, out);
    for (const struct source_line *line = function->lines; line != NULL; line = line->next) {
        if (strcmp(line->file, file) != 0)
            print_file(strcmp(line->file, function->file) != 0 ? "fi=" : "fe=", line->file, out);
        file = line->file;
        if (line->callee != NULL)
            print_callee(line, out);
        fprintf(out, "%" PRIu32, line->number);
        print_costs(columns, line->events, out);
    }
}

void write_for_callgrind(const struct counts *counts, const struct profile *profile, FILE *out)
{
    const struct result *result = counts->result;
    struct columns *columns = allocated(calloc(1, sizeof *columns));
    uint64_t totals[PMUD_SIM_EVENTS] = {0};

    FOR_EACH_EVENT(event, result)
        if (!event->is_term)
            add_columns(columns, counts, event->index);
    FOR_EACH_TERM(term, counts)
        if (is_hardware(term))
            totals[term->event.selector] = counts->totals[term - counts->terms].count;

    fprintf(out, "# callgrind format\nversion: 1\ncreator: pmudirect %s\ncmd: %s\n", PMUD_VERSION,
            result->origin.command_line);
    print_name("desc: Note: ", SIMULATED_NOTICE, out);
    FOR_EACH(notice, result->notices.each, result->notices.count)
        print_name("desc: Note: ", *notice, out);
    FOR_EACH(fault, result->faults.each, result->faults.count)
        print_name("desc: Incomplete: ", *fault, out);
    print_heading(columns, out);
    fputs("summary:", out);
    print_costs(columns, totals, out);
    FOR_EACH(function, profile->functions, profile->count)
        print_function(columns, *function, out);
    free(columns);
}
