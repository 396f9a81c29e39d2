#include "utils/pmudirect/simulate/profile.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/command.h"

static int compare_names(const void *one, const void *other)
{
    const struct function *a = one, *b = other;
    int order = strcmp(a->name, b->name);

    if (order == 0)
        order = strcmp(a->file, b->file);
    return order != 0 ? order : strcmp(a->object, b->object);
}

static int compare_lines(const void *one, const void *other)
{
    const struct source_line *a = one, *b = other;

    return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                  : strcmp(a->file, b->file);
}

static char *copy_of_name(const char *name)
{
    return formatted("%s", *name != '\0' ? name : UNKNOWN_NAME);
}

static void free_line(void *line)
{
    free(((struct source_line *)line)->file);
    free(line);
}

static void free_function(void *node)
{
    struct function *function = node;

    tdestroy(function->line_tree, free_line);
    free(function->object);
    free(function->file);
    free(function->name);
    free(function);
}

static struct function *find_function(struct profile *profile, const char *const *names)
{
    struct function *fresh = allocated(calloc(1, sizeof *fresh));

    fresh->object = copy_of_name(names[PMUD_SIM_OBJECT]);
    fresh->file = copy_of_name(names[PMUD_SIM_FUNCTIONS_FILE]);
    fresh->name = copy_of_name(names[PMUD_SIM_FUNCTION]);

    struct function **found = allocated(tsearch(fresh, &profile->tree, compare_names));
    if (*found != fresh) {
        free_function(fresh);
        return *found;
    }
    profile->functions =
        allocated(reallocarray(profile->functions, profile->count + 1, sizeof(struct function *)));
    return profile->functions[profile->count++] = fresh;
}

static struct source_line *find_line(struct function *function, const char *file, uint32_t number)
{
    struct source_line *fresh = allocated(calloc(1, sizeof *fresh));

    fresh->file = copy_of_name(file);
    fresh->number = number;

    struct source_line **found = allocated(tsearch(fresh, &function->line_tree, compare_lines));
    if (*found != fresh) {
        free_line(fresh);
        return *found;
    }
    fresh->next = function->lines;
    return function->lines = fresh;
}

void profile_add(struct profile *profile, const struct pmud_sim_record *record,
                 const char *const *names)
{
    static const uint64_t nothing[PMUD_SIM_EVENTS];

    if (memcmp(record->counts, nothing, sizeof nothing) == 0)
        return;
    struct function *function = find_function(profile, names);
    struct source_line *line = find_line(function, names[PMUD_SIM_LINES_FILE], record->line);

    for (unsigned event = 0; event < PMUD_SIM_EVENTS; event++) {
        function->events[event] += record->counts[event];
        line->events[event] += record->counts[event];
    }
}

static int compare_costs(const void *one, const void *other, void *context)
{
    const struct function *a = *(struct function *const *)one;
    const struct function *b = *(struct function *const *)other;
    const struct counts *counts = context;

    for (const struct term *term = counts->terms; term < counts->terms + counts->term_count;
         term++) {
        const uint64_t event = term->event.selector;

        if (term->event.kind == PMUD_HARDWARE && a->events[event] != b->events[event])
            return a->events[event] > b->events[event] ? -1 : 1;
    }
    return compare_names(a, b);
}

void profile_sort(struct profile *profile, const struct counts *counts)
{
    if (profile->count > 0)
        qsort_r(profile->functions, profile->count, sizeof(struct function *), compare_costs,
                (void *)counts);
}

void profile_empty(struct profile *profile)
{
    tdestroy(profile->tree, free_function);
    free(profile->functions);
    *profile = (struct profile){0};
}

const char *file_of(const struct function *function)
{
    return strcmp(function->file, UNKNOWN_NAME) != 0 ? function->file : function->object;
}

void counts_of_function(struct counts *part, const struct counts *whole,
                        const struct function *function)
{
    *part = *whole;
    for (unsigned i = 0; i < part->quantity_count + part->hidden_count; i++)
        part->quantities[i].terms = part->terms;
    for (struct term *term = part->terms; term < part->terms + part->term_count; term++) {
        term->share = term->event.kind == PMUD_HARDWARE;
        term->count =
            term->event.kind == PMUD_HARDWARE ? function->events[term->event.selector] : 0;
    }
}
