#include "utils/pmudirect/simulate/profile.h"

#include <string.h>

/* What has no debugging information has this name, as in Valgrind's own tools. */
#define UNKNOWN_NAME "???"
/* The tree of calls and the list of callers leave out what has less than this share of every event.
 */
#define LEAST_SHARE 0.0005

/* What a process means by an id. */
struct id {
    int32_t sender;
    uint64_t number;
    struct function *function;
    struct context *context;
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_names(const void *one, const void *other)
{
    const struct function *a = one, *b = other;
    const int order = a->name != b->name ? strcmp(a->name, b->name) : strcmp(a->file, b->file);

    return order != 0 ? order : strcmp(a->object, b->object);
}

static int compare_lines(const void *one, const void *other)
{
    const struct source_line *a = one, *b = other;

    if (a->callee != b->callee)
        return COMPARE((uintptr_t)a->callee, (uintptr_t)b->callee);
    return a->number != b->number ? COMPARE(a->number, b->number) : strcmp(a->file, b->file);
}

static int compare_contexts(const void *one, const void *other)
{
    const struct context *a = one, *b = other;

    return a->parent != b->parent ? COMPARE((uintptr_t)a->parent, (uintptr_t)b->parent)
                                  : COMPARE((uintptr_t)a->function, (uintptr_t)b->function);
}

static int compare_ids(const void *one, const void *other)
{
    const struct id *a = one, *b = other;

    return a->sender != b->sender ? COMPARE(a->sender, b->sender) : COMPARE(a->number, b->number);
}

void add_events(uint64_t *sum, const uint64_t *events)
{
    for (unsigned event = 0; event < PMUD_SIM_EVENTS; event++)
        sum[event] += events[event];
}

bool has_events(const uint64_t *events)
{
    static const uint64_t nothing[PMUD_SIM_EVENTS];

    return memcmp(events, nothing, sizeof nothing) != 0;
}

static const char *known_name(const char *name)
{
    return intern(*name != '\0' ? name : UNKNOWN_NAME);
}

static struct function *function_named(struct profile *profile, const char *const *names)
{
    bool is_new;
    struct function *function =
        find_or_add(&profile->function_tree,
                    &(struct function){known_name(names[PMUD_SIM_OBJECT]),
                                       known_name(names[PMUD_SIM_FUNCTIONS_FILE]),
                                       .name = known_name(names[PMUD_SIM_FUNCTION])},
                    sizeof *function, compare_names, &is_new);

    if (is_new)
        *PUSH(profile->functions, profile->count) = function;
    return function;
}

static void add_line(struct function *function, const char *file, const struct function *callee,
                     const struct pmud_sim_record *record)
{
    bool is_new;
    struct source_line *line =
        find_or_add(&function->line_tree,
                    &(struct source_line){file, record->line, callee, .next = function->lines},
                    sizeof *line, compare_lines, &is_new);

    function->lines = is_new ? line : function->lines;
    line->calls += record->calls;
    add_events(line->events, record->counts);
}

/* One that was never given, such as 0, means nothing. */
static struct id *id_of(struct profile *profile, const struct pmud_sim_record *record,
                        uint64_t number)
{
    return find_or_add(&profile->id_tree, &(struct id){record->sender, .number = number},
                       sizeof(struct id), compare_ids, NULL);
}

static struct context *context_named(struct profile *profile, const struct pmud_sim_record *record)
{
    const struct context key = {id_of(profile, record, record->parent)->context,
                                .function = id_of(profile, record, record->callee)->function};
    bool is_new;

    if (key.function == NULL || (key.parent == NULL && record->parent != 0))
        return NULL;
    struct context *context =
        find_or_add(&profile->context_tree, &key, sizeof key, compare_contexts, &is_new);
    if (is_new)
        *PUSH(profile->contexts, profile->context_count) = context;
    return context;
}

static void add_calls(struct profile *profile, const struct pmud_sim_record *record,
                      const char *file)
{
    struct function *caller = id_of(profile, record, record->caller)->function;
    struct function *callee = id_of(profile, record, record->callee)->function;
    struct context *context = id_of(profile, record, record->id)->context;

    if (callee != NULL)
        add_events(callee->inclusive, record->counts);
    if (callee != NULL && caller != NULL)
        add_line(caller, *file != '\0' ? intern(file) : caller->file, callee, record);
    if (context != NULL)
        add_events(context->inclusive, record->counts);
    else
        profile->lacks_contexts |= has_events(record->counts);
}

void profile_add(struct profile *profile, const struct pmud_sim_record *record,
                 const char *const *names)
{
    if (record->kind == PMUD_SIM_FUNCTION_ID)
        id_of(profile, record, record->id)->function = function_named(profile, names);
    else if (record->kind == PMUD_SIM_CONTEXT_ID)
        id_of(profile, record, record->id)->context = context_named(profile, record);
    else if (record->kind == PMUD_SIM_CALLS)
        add_calls(profile, record, names[PMUD_SIM_LINES_FILE]);
    else if (record->kind == PMUD_SIM_OWN_WORK && has_events(record->counts))
        add_line(function_named(profile, names), known_name(names[PMUD_SIM_LINES_FILE]), NULL,
                 record);
}

void take_simulated(const struct counts *counts, const uint64_t *events, struct reading *readings)
{
    for (unsigned i = 0; i < counts->term_count; i++)
        if (is_hardware(&counts->terms[i]))
            readings[i] =
                (struct reading){.count = events[counts->terms[i].event.selector], .share = 1};
}

static struct part *part_of_function(struct counts *counts, enum part_kind kind,
                                     const struct function *function, struct part *parent)
{
    const char *file =
        strcmp(function->file, UNKNOWN_NAME) != 0 ? function->file : function->object;

    return named_part(counts->result, (struct part){kind, function->name, file, .parent = parent});
}

static struct part *record_function(struct counts *counts, enum part_kind kind,
                                    const struct function *function, struct part *parent,
                                    const uint64_t *events)
{
    struct part *part = part_of_function(counts, kind, function, parent);
    struct reading readings[PMUD_MAX_EVENTS] = {0};

    take_simulated(counts, events, readings);
    record_part(counts, part, readings);
    return part;
}

static bool matters(const struct counts *counts, const uint64_t *events)
{
    FOR_EACH_TERM(term, counts) {
        const uint64_t total = counts->totals[term - counts->terms].count;

        if (is_hardware(term) && total != 0 &&
            (double)events[term->event.selector] >= LEAST_SHARE * (double)total)
            return true;
    }
    return false;
}

/* The tree cannot tell a function's callers: a small one, such as malloc, is spread over many
 * branches that it lacks. */
static void record_callers(const struct profile *profile, struct counts *counts)
{
    FOR_EACH(caller, profile->functions, profile->count)
        for (const struct source_line *line = (*caller)->lines; line != NULL; line = line->next)
            if (line->callee != NULL && line->callee->lists_callers && has_events(line->events))
                record_function(counts, CALLER, *caller,
                                part_of_function(counts, INCLUSIVE, line->callee, NULL),
                                line->events);
}

void profile_record(const struct profile *profile, struct counts *counts)
{
    FOR_EACH(each, profile->functions, profile->count) {
        struct function *function = *each;
        uint64_t events[PMUD_SIM_EVENTS] = {0};

        for (const struct source_line *line = function->lines; line != NULL; line = line->next)
            if (line->callee == NULL)
                add_events(events, line->events);
        if (!has_events(events) && !has_events(function->inclusive))
            continue;
        function->lists_callers = matters(counts, events);
        record_function(counts, FUNCTION, function, NULL, events);
        record_function(counts, INCLUSIVE, function, NULL, function->inclusive);
    }
    record_callers(profile, counts);
    FOR_EACH(each, profile->contexts, profile->context_count) {
        struct context *context = *each;
        struct part *parent =
            context->parent != NULL ? context->parent->part : &counts->result->whole;

        if (parent != NULL && matters(counts, context->inclusive))
            context->part =
                record_function(counts, CALL, context->function, parent, context->inclusive);
    }
    if (profile->lacks_contexts)
        add_notice(counts->result, "there were too many paths of calls, so the tree of calls lacks "
                                   "some branches; each function's counts are whole");
    sort_parts(counts->result);
}
