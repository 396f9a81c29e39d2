#include <ctype.h>
#include <linux/perf_event.h>
#include <string.h>

#include "src/catalog/tables.h"
#include "utils/pmudirect/measure/counts.h"

/* The first that is a whole word of a preset's or a vendor's name decides. */
static const struct {
    const char *word, *unit;
} words[] = {
    {"CYC", "cycles"},        {"CYCLES", "cycles"},
    {"CYCLE", "cycles"},      {"BYTES", "bytes"},
    {"SLOT", "events"},       {"SLOTS", "events"},
    {"OPS", "operations"},    {"INS", "instructions"},
    {"INST", "instructions"}, {"INSTRUCTIONS", "instructions"},
};

static bool has_word(const char *name, const char *word)
{
    for (const char *at = name; (at = strcasestr(at, word)) != NULL; at++)
        if ((at == name || !isalpha((unsigned char)at[-1])) &&
            !isalpha((unsigned char)at[strlen(word)]))
            return true;
    return false;
}

static const char *unit_in(const char *name)
{
    for (size_t i = 0; i < LENGTH(words); i++)
        if (has_word(name, words[i].word))
            return words[i].unit;
    return "events";
}

static const char *unit_of_term(const struct term *term, const struct pmud_cpu *cpu)
{
    const struct pmud_event *event = &term->event;

    if (term->outside != NULL)
        return term->outside->unit;
    if (event->kind == PMUD_SOFTWARE)
        return event->perf.type == PERF_TYPE_SOFTWARE &&
                       (event->perf.config == PERF_COUNT_SW_CPU_CLOCK ||
                        event->perf.config == PERF_COUNT_SW_TASK_CLOCK)
                   ? "ns"
                   : "events";
    if (pmud_event_is_generic(cpu, event, PMUD_GENERIC_CYCLES))
        return "cycles";
    if (pmud_event_is_generic(cpu, event, PMUD_GENERIC_INSTRUCTIONS))
        return "instructions";
    return unit_in(event->row != NULL ? event->row->name : term->name);
}

/* A user's name for an event says nothing of what it counts. Its terms do. */
static const char *unit_of(const struct counts *counts, const struct quantity *quantity)
{
    const enum pmud_shape shape = quantity->formula->shape;
    const struct pmud_cpu *cpu = &counts->target.machine.cpu;
    const char *unit = unit_of_term(&counts->terms[quantity->positions[0]], cpu);

    /* Such a formula may give bytes, a rate or a ratio. */
    if (shape == PMUD_WEIGHTED_SUM || shape == PMUD_GENERAL)
        return "";
    for (unsigned i = 1; i < quantity->formula->term_count && shape != PMUD_FIRST_TERM; i++)
        if (strcmp(unit_of_term(&counts->terms[quantity->positions[i]], cpu), unit) != 0)
            return "";
    return unit;
}

static const char *note_of(const struct counts *counts, const struct term *first, const char *own)
{
    if (first->outside != NULL)
        return first->outside->note;
    if (counts->target.is_this_machine || (own != NULL && *own != '\0'))
        return own;
    if (first->event.kind == PMUD_SOFTWARE)
        return "real, and includes the simulator's own";
    return first->event.selector < PMUD_SIM_CYCLES ? "simulated" : "simulated, modelled";
}

struct column describe_event(const struct counts *counts, const struct quantity *quantity,
                             const char *name, const struct pmud_expansion *expansion)
{
    const struct pmud_definition *definition = expansion->definition;
    const struct term *first = &counts->terms[quantity->positions[0]];
    struct column event = {
        definition != NULL ? definition->name : name, unit_of(counts, quantity),
        note_of(counts, first, definition != NULL ? definition->remarks[PMUD_NOTE] : NULL),
        .is_of_host = first->outside != NULL || counts->result->origin.cpus != NULL};
    bool is_preset = false;

    /* Users' own events may begin with PAPI_ too. */
    FOR_EACH(preset, counts->target.resolver.presets, counts->target.resolver.standard_count)
        is_preset |= definition == preset;
    if (is_preset && is_hardware(first))
        event.unit = unit_in(event.name);
    if (!is_preset && quantity->formula->shape == PMUD_GENERAL)
        event.formula = compile_formula(formula_as_text(quantity->formula, expansion->terms, true));
    if (event.formula != NULL)
        event.merging = MERGE_FORMULA;
    else if (first->outside != NULL && first->outside->is_level)
        event.merging = MERGE_READING;
    return event;
}
