#include "utils/pmudirect/measure/counts.h"

#include <string.h>
#include <unistd.h>

#include "utils/pmudirect/launch/child.h"

#define MODULE_CANNOT "the kernel module counts only inside programs that call PAPI, and "

/* On Arm, the C library knows only the one size that the architecture reports. */
static void find_line_sizes(unsigned sizes[CACHE_LEVELS])
{
    static const int names[] = {_SC_LEVEL1_DCACHE_LINESIZE, _SC_LEVEL2_CACHE_LINESIZE,
                                _SC_LEVEL3_CACHE_LINESIZE};

    for (unsigned level = 0; level < CACHE_LEVELS; level++) {
        const long size = sysconf(names[level]);

        sizes[level] = size > 0 ? (unsigned)size : sizes[0];
    }
}

/* The module counts only a thread that asks for it, and so none of a command's. */
static void do_without_module(struct pmud_machine *machine)
{
    const struct pmud_reason *perf = &machine->perf.hardware;

    if (!pmud_has_module(machine) || pmud_has_grant(machine))
        return;
    if (pmud_has_perf_hardware(machine))
        pmud_perf_probe_hardware(&machine->perf, &machine->cpu);
    if (pmud_has_perf_hardware(machine))
        return;
    pmud_keep_reason(&machine->hardware,
                     perf->fix_at != 0
                         ? pmud_refuse_because(perf->status, perf, MODULE_CANNOT)
                         : pmud_refuse(perf->status,
                                       MODULE_CANNOT
                                       "%.200s" PMUD_FIX
                                       "call PAPI in the program, or count its CPU under a grant "
                                       "such as msr-safe",
                                       perf->text));
}

void counts_open(struct counts *counts, const struct geometry *simulated)
{
    static const enum pmud_sim_cache caches[] = {PMUD_SIM_L1D, PMUD_SIM_L2, PMUD_SIM_L3};

    counts->result = result_new();
    if (simulated != NULL) {
        target_open_simulated(&counts->target, EXIT_NOT_RUN);
        for (unsigned level = 0; level < CACHE_LEVELS; level++)
            counts->line_sizes[level] = (unsigned)simulated->caches[caches[level]].line_size;
        return;
    }
    target_open(&counts->target, NULL, EXIT_NOT_RUN);
    find_line_sizes(counts->line_sizes);
    if (!counts->is_for_papi)
        do_without_module(&counts->target.machine);
}

static enum pmud_status refuse_too_many(void)
{
    return pmud_refuse(PMUD_NO_COUNTER, "one run counts at most %d events", PMUD_MAX_EVENTS);
}

static enum pmud_status open_term(struct counts *counts, const char *name, bool asks_components,
                                  struct term *term)
{
    const struct pmud_resolver *resolver = &counts->target.resolver;
    const bool is_uncore = is_uncore_name(name), has_prefix = strstr(name, ":::") != NULL;
    enum pmud_status status = PMUD_UNKNOWN_EVENT;

    if (strcmp(name, DURATION_NAME) == 0)
        return pmud_refuse(PMUD_BAD_ARGUMENT,
                           "this is no event, and a report gives the elapsed time unasked" PMUD_FIX
                           "leave it out, or use it in a formula of -m");
    if (!counts->target.is_this_machine && (is_uncore || has_prefix))
        return pmud_refuse(PMUD_UNSUPPORTED,
                           "the simulator has no other component or PMU than the CPU's" PMUD_FIX
                           "leave out --sim, or choose from 'pmudirect events --pmu sim'");
    if (is_uncore && counts->is_for_papi)
        return pmud_refuse(PMUD_UNSUPPORTED, "it counts the whole machine, and no region" PMUD_FIX
                                             "use pmudirect stat");
    if (is_uncore)
        return uncore_open(&counts->target.machine, name, &term->outside);
    if (!has_prefix)
        status = resolver->find_native(resolver, name, PMUD_FOR_USER, &term->event);
    if (status == PMUD_OK || !asks_components || !counts->target.is_this_machine)
        return status;
    const enum pmud_status elsewhere = component_open(name, &term->outside);
    return elsewhere == PMUD_UNKNOWN_EVENT ? status : elsewhere;
}

static enum pmud_status add_term(struct counts *counts, const char *name, bool asks_components,
                                 int *position)
{
    struct term *term = counts->terms, *const end = term + counts->term_count;

    while (term < end && strcasecmp(term->name, name) != 0)
        term++;
    *position = (int)(term - counts->terms);
    if (term < end)
        return PMUD_OK;
    if (counts->term_count == PMUD_MAX_EVENTS)
        return refuse_too_many();
    *term = (struct term){0};
    const enum pmud_status status = open_term(counts, name, asks_components, term);
    if (status != PMUD_OK)
        return status;
    term->name = intern(name);
    counts->term_count++;
    return PMUD_OK;
}

void counts_cut_back(struct counts *counts, unsigned term_count, size_t event_count)
{
    FOR_EACH(term, counts->terms + term_count, counts->term_count - term_count)
        if (term->outside != NULL && term->outside->destroy != NULL)
            term->outside->destroy(term->outside);
    counts->term_count = term_count;
    counts->result->event_count = event_count;
}

enum pmud_status counts_add(struct counts *counts, const char *name, bool asks_components)
{
    const unsigned term_count = counts->term_count;
    const size_t event_count = counts->result->event_count;
    struct pmud_expansion expansion;

    if (counts_find(counts, name) != NULL)
        return PMUD_OK;
    if (event_count == PMUD_MAX_EVENTS)
        return refuse_too_many();
    struct quantity *quantity = &counts->quantities[event_count];
    enum pmud_status status = pmud_expand(&counts->target.resolver, name, &expansion);
    for (unsigned i = 0; status == PMUD_OK && i < expansion.formula->term_count; i++)
        status = add_term(counts, expansion.terms[i], asks_components, &quantity->positions[i]);
    if (status != PMUD_OK) {
        counts_cut_back(counts, term_count, event_count);
        return status;
    }
    quantity->formula = expansion.formula;
    add_event_column(counts->result, describe_event(counts, quantity, name, &expansion));
    return PMUD_OK;
}

enum pmud_status counts_add_terms(struct counts *counts)
{
    struct result *result = counts->result;
    const size_t shown = result->event_count;
    enum pmud_status status = PMUD_OK;

    FOR_EACH(event, result->events, shown)
        for (unsigned i = 0;
             event->formula != NULL && i < event->formula->name_count && status == PMUD_OK; i++)
            status = counts_add(counts, event->formula->names[i], true);
    FOR_EACH(event, result->events + shown, result->event_count - shown)
        event->is_term = true;
    return status;
}

int exit_status_of(enum pmud_status status)
{
    return status == PMUD_UNKNOWN_EVENT || status == PMUD_BAD_MODIFIER ||
                   status == PMUD_BAD_ARGUMENT
               ? EXIT_MISUSE
               : EXIT_NOT_RUN;
}

const struct quantity *counts_find(const struct counts *counts, const char *name)
{
    const struct column *event = find_event(counts->result, name);

    return event != NULL ? &counts->quantities[event->index] : NULL;
}

bool is_hardware(const struct term *term)
{
    return term->outside == NULL && term->event.kind == PMUD_HARDWARE;
}

bool is_on_cores(const struct counts *counts, const struct term *term, enum pmud_kind kind)
{
    return term->outside == NULL && term->event.kind == kind &&
           (kind == PMUD_SOFTWARE || counts->target.is_this_machine);
}

unsigned list_members(const struct counts *counts, enum pmud_kind kind, struct pmud_member *members,
                      unsigned *positions)
{
    unsigned count = 0;

    FOR_EACH_TERM(term, counts)
        if (is_on_cores(counts, term, kind)) {
            positions[count] = (unsigned)(term - counts->terms);
            members[count++] = (struct pmud_member){
                .event = &term->event,
                .formulas = counts->grouping.events[term - counts->terms].formulas};
        }
    return count;
}
