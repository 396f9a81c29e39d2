#include "utils/pmudirect/results/origin.h"

#include <string.h>

#include "utils/pmudirect/command.h"

#define TEXT(field) offsetof(struct origin, field), false
#define NUMBER(field) offsetof(struct origin, field), true

/* Those with no name have a form of their own in the JSON, and with an empty label in the text. */
const struct fact facts[] = {
    {NULL, "command", TEXT(command_line), .on_difference = KEEP_FIRST_AND_TELL},
    {"exit_status", "status", NUMBER(exit_status), TAKE_LARGEST, .usual = 0},
    {"route", "route", TEXT(route), .on_difference = KEEP_FIRST_AND_TELL},
    {NULL, "CPU", TEXT(cpu), .on_difference = KEEP_FIRST_AND_TELL},
    {"cpus", "", TEXT(cpus), LEAVE_OUT, .is_optional = true},
    {"part", "", TEXT(part), LEAVE_OUT, .is_optional = true},
    {"totals", "", TEXT(totals), LEAVE_OUT, .is_optional = true},
    {"host", "host", TEXT(host), .on_difference = LEAVE_OUT},
    {"rank", "rank", NUMBER(rank), LEAVE_OUT, .usual = -1},
    {"ranks", "ranks", NUMBER(ranks), TAKE_LARGEST, .usual = -1},
    {"repeats", "repeats", NUMBER(repeats), TAKE_LEAST, .usual = 1},
    {0},
};

const struct origin unknown_origin = {.rank = -1, .ranks = -1, .repeats = -1, .exit_status = -1};

static bool is_left_out(const struct origin *origin, const struct fact *fact)
{
    return (origin->differing >> (fact - facts) & 1) != 0;
}

const char *text_of_fact(const struct origin *origin, const struct fact *fact)
{
    return fact->is_number || is_left_out(origin, fact)
               ? NULL
               : *PLACE_OF_FACT(const char *, origin, fact);
}

long number_of_fact(const struct origin *origin, const struct fact *fact)
{
    return !fact->is_number || is_left_out(origin, fact) ? -1 : *PLACE_OF_FACT(long, origin, fact);
}

const char *scope_of(const struct origin *origin)
{
    const char *ids = NULL;

    if (origin->cpus != NULL)
        return kept("all that ran on CPUs %s", origin->cpus);
    FOR_EACH(pid, origin->pids, origin->pid_count)
        ids = joined(ids, ", ", kept("%d", *pid));
    return ids != NULL ? kept("process %s", ids) : NULL;
}

const char *model_of(const struct origin *origin)
{
    return origin->has_geometry ? geometry_as_text(&origin->geometry) : NULL;
}

const char *part_of(const struct origin *origin)
{
    return origin->part != NULL ? origin->part : "the whole run";
}

bool includes_waiting(const struct origin *origin)
{
    return origin->totals != NULL && strcmp(origin->totals, WITH_WAITING) == 0;
}

bool texts_differ(const char *first, const char *second)
{
    return first != NULL && second != NULL && strcmp(first, second) != 0;
}
