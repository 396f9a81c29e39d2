#include "utils/pmudirect/measure/units.h"

#include <ctype.h>
#include <linux/perf_event.h>
#include <string.h>

#include "src/catalog/tables.h"
#include "utils/pmudirect/command.h"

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
const char *unit_of(const struct quantity *quantity, bool is_preset, const struct pmud_cpu *cpu)
{
    const enum pmud_shape shape = quantity->formula->shape;
    const char *unit = unit_of_term(term_of(quantity, 0), cpu);

    if (is_preset && term_of(quantity, 0)->event.kind == PMUD_HARDWARE)
        return unit_in(quantity->name);
    /* Such a formula may give bytes, a rate or a ratio. */
    if (shape == PMUD_WEIGHTED_SUM || shape == PMUD_GENERAL)
        return "";
    for (unsigned i = 1; i < quantity->formula->term_count && shape != PMUD_FIRST_TERM; i++)
        if (strcmp(unit_of_term(term_of(quantity, i), cpu), unit) != 0)
            return "";
    return unit;
}
