#include "utils/pmudirect/simulate/profile.h"

#include <string.h>

/* What has no debugging information has this name, as in Valgrind's own tools. */
#define UNKNOWN_NAME "???"

static int compare_names(const void *one, const void *other)
{
    const struct function *a = one, *b = other;
    const int order = a->name != b->name ? strcmp(a->name, b->name) : strcmp(a->file, b->file);

    return order != 0 ? order : strcmp(a->object, b->object);
}

static int compare_lines(const void *one, const void *other)
{
    const struct source_line *a = one, *b = other;

    return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                  : strcmp(a->file, b->file);
}

static const char *known_name(const char *name)
{
    return intern(*name != '\0' ? name : UNKNOWN_NAME);
}

void profile_add(struct profile *profile, const struct pmud_sim_record *record,
                 const char *const *names)
{
    static const uint64_t nothing[PMUD_SIM_EVENTS];
    bool is_new;

    if (memcmp(record->counts, nothing, sizeof nothing) == 0)
        return;
    struct function *function =
        find_or_add(&profile->tree,
                    &(struct function){known_name(names[PMUD_SIM_OBJECT]),
                                       known_name(names[PMUD_SIM_FUNCTIONS_FILE]),
                                       .name = known_name(names[PMUD_SIM_FUNCTION])},
                    sizeof *function, compare_names, &is_new);
    if (is_new)
        *PUSH(profile->functions, profile->count) = function;

    struct source_line *line =
        find_or_add(&function->line_tree,
                    &(struct source_line){known_name(names[PMUD_SIM_LINES_FILE]), record->line,
                                          .next = function->lines},
                    sizeof *line, compare_lines, &is_new);
    function->lines = is_new ? line : function->lines;
    for (unsigned event = 0; event < PMUD_SIM_EVENTS; event++)
        line->events[event] += record->counts[event];
}

void take_simulated(const struct counts *counts, const uint64_t *events, struct reading *readings)
{
    for (unsigned i = 0; i < counts->term_count; i++)
        if (is_hardware(&counts->terms[i]))
            readings[i] =
                (struct reading){.count = events[counts->terms[i].event.selector], .share = 1};
}

void profile_record(const struct profile *profile, struct counts *counts)
{
    struct reading readings[PMUD_MAX_EVENTS] = {0};

    FOR_EACH(each, profile->functions, profile->count) {
        const struct function *function = *each;
        const bool has_source = strcmp(function->file, UNKNOWN_NAME) != 0;
        uint64_t events[PMUD_SIM_EVENTS] = {0};

        for (const struct source_line *line = function->lines; line != NULL; line = line->next)
            for (unsigned event = 0; event < PMUD_SIM_EVENTS; event++)
                events[event] += line->events[event];
        take_simulated(counts, events, readings);
        record_part(
            counts,
            named_part(counts->result,
                       (struct part){FUNCTION, function->name,
                                     .file = has_source ? function->file : function->object}),
            readings);
    }
    sort_parts(counts->result);
}
