#include "utils/pmudirect/measure/counts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/common/named_formula.h"
#include "utils/pmudirect/launch/child.h"
#include "utils/pmudirect/measure/units.h"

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

void counts_open(struct counts *counts, bool simulated)
{
    if (simulated) {
        target_open_simulated(&counts->target, EXIT_NOT_RUN);
    } else {
        target_open(&counts->target, NULL, EXIT_NOT_RUN);
        do_without_module(&counts->target.machine);
    }
    find_line_sizes(counts->line_sizes);
}

static enum pmud_status refuse_too_many(void)
{
    return pmud_refuse(PMUD_NO_COUNTER, "one run counts at most %d events", PMUD_MAX_EVENTS);
}

static enum pmud_status find_event(struct counts *counts, const char *name, bool asks_components,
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
    const enum pmud_status status = find_event(counts, name, asks_components, term);
    if (status != PMUD_OK)
        return status;
    term->name = formatted("%s", name);
    counts->term_count++;
    return PMUD_OK;
}

void counts_cut_back(struct counts *counts, unsigned term_count, unsigned quantity_count)
{
    while (counts->term_count > term_count) {
        const struct term *term = &counts->terms[--counts->term_count];

        free(term->name);
        if (term->outside != NULL)
            term->outside->destroy(term->outside);
    }
    while (counts->quantity_count > quantity_count) {
        free(counts->quantities[--counts->quantity_count].name);
        free(counts->quantities[counts->quantity_count].over_terms);
    }
}

/* Users' own events may begin with PAPI_ too. */
static bool is_standard_preset(const struct pmud_resolver *resolver,
                               const struct pmud_definition *definition)
{
    for (unsigned i = 0; i < resolver->standard_count; i++)
        if (definition == &resolver->presets[i])
            return true;
    return false;
}

static enum pmud_status add_quantity(struct counts *counts, const char *name, bool asks_components)
{
    const unsigned term_count = counts->term_count;
    struct quantity quantity = {.terms = counts->terms};
    struct pmud_expansion expansion;

    if (counts_find(counts, name) != NULL)
        return PMUD_OK;
    if (counts->quantity_count == PMUD_MAX_EVENTS)
        return refuse_too_many();
    enum pmud_status status = pmud_expand(&counts->target.resolver, name, &expansion);
    for (unsigned i = 0; status == PMUD_OK && i < expansion.formula->term_count; i++)
        status = add_term(counts, expansion.terms[i], asks_components, &quantity.positions[i]);
    if (status != PMUD_OK) {
        counts_cut_back(counts, term_count, counts->quantity_count);
        return status;
    }
    const struct pmud_definition *definition = expansion.definition;
    quantity.name = formatted("%s", definition != NULL ? definition->name : name);
    quantity.note = definition != NULL && definition->remarks[PMUD_NOTE] != NULL
                        ? definition->remarks[PMUD_NOTE]
                        : "";
    quantity.formula = expansion.formula;
    const bool is_standard = is_standard_preset(&counts->target.resolver, definition);
    quantity.unit = unit_of(&quantity, is_standard, &counts->target.machine.cpu);
    if (!is_standard && quantity.formula->shape == PMUD_GENERAL)
        quantity.over_terms = formula_over_names(quantity.formula, expansion.terms);
    counts->quantities[counts->quantity_count++] = quantity;
    return PMUD_OK;
}

enum pmud_status counts_add(struct counts *counts, const char *name)
{
    return add_quantity(counts, name, false);
}

enum pmud_status counts_add_any(struct counts *counts, const char *name)
{
    return add_quantity(counts, name, true);
}

enum pmud_status counts_add_terms(struct counts *counts)
{
    const unsigned shown = counts->quantity_count;
    enum pmud_status status = PMUD_OK;

    FOR_EACH_QUANTITY(quantity, counts)
        for (unsigned i = 0; i < quantity->formula->term_count && status == PMUD_OK; i++)
            if (quantity->over_terms != NULL)
                status = counts_add_any(counts, term_of(quantity, i)->name);
    counts->hidden_count = counts->quantity_count - shown;
    counts->quantity_count = shown;
    return status;
}

int exit_status_of(enum pmud_status status)
{
    return status == PMUD_UNKNOWN_EVENT || status == PMUD_BAD_MODIFIER ||
                   status == PMUD_BAD_ARGUMENT
               ? EXIT_MISUSE
               : EXIT_NOT_RUN;
}

void counts_add_notice(struct counts *counts, char *text)
{
    for (size_t i = 0; i < counts->notice_count; i++)
        if (strcmp(counts->notices[i], text) == 0) {
            free(text);
            return;
        }
    counts->notices =
        allocated(reallocarray(counts->notices, counts->notice_count + 1, sizeof text));
    counts->notices[counts->notice_count++] = text;
}

struct sample *samples_add(struct samples *samples, const struct counts *counts)
{
    /* The room doubles. */
    if ((samples->count & (samples->count - 1)) == 0)
        samples->all =
            allocated(reallocarray(samples->all, 2 * samples->count + 1, sizeof *samples->all));
    samples->all[samples->count] =
        (struct sample){.readings = allocated(calloc(counts->term_count, sizeof(struct reading)))};
    return &samples->all[samples->count++];
}

void samples_clear(struct samples *samples)
{
    while (samples->count > 0)
        free(samples->all[--samples->count].readings);
    free(samples->all);
    samples->all = NULL;
}

const struct counts *counts_of_sample(const struct counts *whole, const struct sample *sample)
{
    static struct counts part;

    part = *whole;
    for (unsigned i = 0; i < part.quantity_count + part.hidden_count; i++)
        part.quantities[i].terms = part.terms;
    for (unsigned i = 0; i < part.term_count; i++) {
        part.terms[i].count = sample->readings[i].count;
        part.terms[i].amount = sample->readings[i].amount;
        part.terms[i].share = sample->readings[i].share;
    }
    if (sample->tid == 0)
        part.seconds = sample->seconds;
    return &part;
}

const struct quantity *counts_find(const struct counts *counts, const char *name)
{
    for (unsigned i = 0; i < counts->quantity_count; i++)
        if (strcasecmp(counts->quantities[i].name, name) == 0)
            return &counts->quantities[i];
    return NULL;
}

const struct term *term_of(const struct quantity *quantity, unsigned n)
{
    return &quantity->terms[quantity->positions[n]];
}

static double share_in_run(const struct quantity *quantity)
{
    double least = 1;

    for (unsigned i = 0; i < quantity->formula->term_count; i++)
        least = term_of(quantity, i)->share < least ? term_of(quantity, i)->share : least;
    return least;
}

static long double value_in_run(const struct quantity *quantity)
{
    uint64_t totals[PMUD_MAX_EVENTS];
    int64_t value;

    if (share_in_run(quantity) == 0)
        return NAN;
    if (term_of(quantity, 0)->outside != NULL)
        return term_of(quantity, 0)->amount;
    for (unsigned i = 0; i < quantity->formula->term_count; i++)
        totals[quantity->positions[i]] = term_of(quantity, i)->count;
    return pmud_formula_evaluate(quantity->formula, totals, quantity->positions, &value)
               ? (long double)value
               : NAN;
}

long double value_of(const struct quantity *quantity)
{
    return quantity->spread.runs > 0 ? quantity->spread.mean : value_in_run(quantity);
}

double share_of(const struct quantity *quantity)
{
    return quantity->shares.runs > 0 ? (double)quantity->shares.mean : share_in_run(quantity);
}

enum merging merging_of(const struct quantity *quantity)
{
    const struct outside *outside = term_of(quantity, 0)->outside;

    if (quantity->over_terms != NULL)
        return MERGE_FORMULA;
    return outside != NULL && outside->is_level ? MERGE_READING : MERGE_SUM;
}

static bool look_up(const char *name, void *context, double *value)
{
    const struct counts *counts = context;
    const struct quantity *quantity = counts_find(counts, name);

    *value = quantity != NULL ? (double)value_in_run(quantity) : counts->seconds;
    return true;
}

static double metric_in_run(const struct counts *counts, const struct metric *metric)
{
    double value;

    metric_evaluate(metric->formula, look_up, (void *)counts, &value);
    return value;
}

double metric_value(const struct counts *counts, const struct metric *metric)
{
    return metric->spread.runs > 0 ? (double)metric->spread.mean : metric_in_run(counts, metric);
}

/* By Welford's method. */
static void add_to_spread(struct spread *spread, long double value)
{
    const long double distance = value - spread->mean;

    spread->mean += distance / ++spread->runs;
    spread->squares += distance * (value - spread->mean);
}

/* Short runs each give other events a turn, so a mean is over the runs that have a value. */
void counts_end_run(struct counts *counts)
{
    bool lacks_turn = false;

    add_to_spread(&counts->runs, counts->seconds);
    for (struct quantity *quantity = counts->quantities;
         quantity < counts->quantities + counts->quantity_count + counts->hidden_count;
         quantity++) {
        if (share_in_run(quantity) > 0)
            add_to_spread(&quantity->spread, value_in_run(quantity));
        add_to_spread(&quantity->shares, share_in_run(quantity));
        lacks_turn |= share_in_run(quantity) == 0;
    }
    for (size_t i = 0; i < counts->metric_count; i++) {
        const double value = metric_in_run(counts, &counts->metrics[i]);

        if (!isnan(value) || !lacks_turn)
            add_to_spread(&counts->metrics[i].spread, value);
    }
}

double deviation_of(const struct spread *spread)
{
    return spread->runs > 1 ? sqrt((double)(spread->squares / (spread->runs - 1))) : NAN;
}
