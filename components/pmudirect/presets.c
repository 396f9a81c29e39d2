#include "components/pmudirect/presets.h"

#include <stdlib.h>
#include <string.h>

#include "components/pmudirect/natives.h"
#include "components/pmudirect/versions.h"
#include "papi/tables.h"
#include "src/base/log.h"
#include "src/resolver/suggestion.h"

_Static_assert(PMUD_MAX_PRESETS == PAPI_MAX_PRESET_EVENTS &&
                   PMUD_MAX_USER_EVENTS == PAPI_MAX_USER_EVENTS &&
                   PMUD_MAX_TERMS >= PAPI_EVENTS_IN_DERIVED_EVENT,
               "the resolver's limits are PAPI's");

extern hwi_presets_t user_defined_events[];
extern int user_defined_events_count;

static struct pmud_resolver resolver;

/* PAPI never frees these of a preset, so ours are only lent, and its own come back afterwards. */
static struct labels {
    char *symbol, *short_descr, *long_descr;
} papis_labels[PAPI_MAX_PRESET_EVENTS];
static unsigned labelled_count;

/* The presets' and the users' events', where a read finds them quickly. */
static const struct pmud_formula *formulas[2][PAPI_MAX_PRESET_EVENTS];

void pmud_presets_suggest_name(const char *name)
{
    _papi_hwi_lock(NAMELIB_LOCK);
    pmud_suggest_name(&resolver, name);
    _papi_hwi_unlock(NAMELIB_LOCK);
}

bool pmud_preset_code_of(const char *name, int *code)
{
    const struct pmud_definition *found = pmud_find_definition(&resolver, name);

    if (found == NULL || found >= resolver.presets + resolver.standard_count)
        return false;
    *code = PAPI_PRESET_MASK | (int)(found - resolver.presets);
    return true;
}

const struct pmud_formula *pmud_formula_of(int code)
{
    return formulas[(code & PAPI_NATIVE_MASK) != 0][(unsigned)code % PAPI_MAX_PRESET_EVENTS];
}

static enum pmud_status find_native(const struct pmud_resolver *unused, const char *name,
                                    enum pmud_asker asker, struct pmud_event *event)
{
    const struct pmud_native *native;
    const enum pmud_status status = pmud_native_find(name, asker, &native);

    (void)unused;
    if (status == PMUD_OK)
        *event = native->event;
    return status;
}

static uint64_t find_clock_rate(void)
{
    return pmud_hertz_of(_papi_hwi_system_info.hw_info.cpu_max_mhz);
}

static bool copy(char **to, const char *text)
{
    *to = text != NULL ? strdup(text) : NULL;
    return text == NULL || *to != NULL;
}

/* The type and the postfix text are for PAPI_get_event_info: derived.c does the computing. */
static bool publish(const struct pmud_definition *definition, hwi_presets_t *entry, bool is_preset)
{
    static const int types[] = {[PMUD_FIRST_TERM] = DERIVED_CMPD,
                                [PMUD_SUM] = DERIVED_ADD,
                                [PMUD_DIFFERENCE] = DERIVED_SUB,
                                [PMUD_WEIGHTED_SUM] = DERIVED_POSTFIX,
                                [PMUD_GENERAL] = DERIVED_POSTFIX};
    const struct pmud_formula *formula = definition->formula;

    if (!copy(&entry->note, pmud_note_of(&resolver, definition)))
        return false;
    if (formula == NULL)
        return true;
    entry->derived_int = formula->shape == PMUD_FIRST_TERM && formula->term_count == 1
                             ? NOT_DERIVED
                             : types[formula->shape];
    if (entry->derived_int == DERIVED_POSTFIX &&
        (entry->postfix = pmud_formula_to_postfix(formula)) == NULL)
        return false;
    for (unsigned term = 0; term < formula->term_count; term++) {
        const struct pmud_native *native;

        if (pmud_native_find(definition->terms[term], PMUD_FOR_LISTING, &native) != PMUD_OK)
            return false;
        entry->code[term] = (unsigned)native->papi_code;
        entry->count = term + 1;
        if (!copy(&entry->name[term], native->name) ||
            (is_preset && !pmud_preset_qualify_term(entry, term)))
            return false;
    }
    return true;
}

static bool publish_preset(const struct pmud_definition *definition)
{
    hwi_presets_t *preset = &_papi_hwi_presets[labelled_count];
    char *const *remarks = definition->remarks;

    formulas[0][labelled_count] = definition->formula;
    papis_labels[labelled_count++] =
        (struct labels){preset->symbol, preset->short_descr, preset->long_descr};
    preset->symbol = (char *)definition->name;
    if (remarks[PMUD_SHORT_DESCRIPTION] != NULL)
        preset->short_descr = remarks[PMUD_SHORT_DESCRIPTION];
    if (remarks[PMUD_LONG_DESCRIPTION] != NULL)
        preset->long_descr = remarks[PMUD_LONG_DESCRIPTION];
    if (definition->absence == PMUD_WATCHDOG)
        pmud_explain("no %s: %s", definition->name, pmud_note_of(&resolver, definition));
    return publish(definition, preset, true);
}

static bool publish_user_event(const struct pmud_definition *definition)
{
    hwi_presets_t *event = &user_defined_events[user_defined_events_count];

    formulas[1][user_defined_events_count++] = definition->formula;
    /* PAPI ends the codes with PAPI_NULL where it adds an event, and with 0 where it removes one.
     */
    if (definition->formula->term_count < PAPI_MAX_INFO_TERMS)
        event->code[definition->formula->term_count] = (unsigned)PAPI_NULL;
    return copy(&event->symbol, definition->name) &&
           copy(&event->short_descr, definition->remarks[PMUD_SHORT_DESCRIPTION]) &&
           copy(&event->long_descr, definition->remarks[PMUD_LONG_DESCRIPTION]) &&
           publish(definition, event, false);
}

enum pmud_status pmud_presets_define(int *count)
{
    static const char *names[PAPI_MAX_PRESET_EVENTS + 1];

    for (unsigned i = 0; i < PAPI_MAX_PRESET_EVENTS; i++)
        names[i] = _papi_hwi_presets[i].symbol;
    resolver.cpu = &pmud_machine.cpu;
    resolver.machine = &pmud_machine;
    resolver.find_native = find_native;
    resolver.preset_names = names;
    resolver.most_terms = PAPI_MOST_TERMS;
    resolver.papis_table = papi_events_table;
    resolver.find_clock_rate = find_clock_rate;

    const enum pmud_status status = pmud_resolver_load(&resolver);
    bool is_whole = true;
    *count = 0;
    if (status != PMUD_OK)
        return status;
    for (unsigned i = 0; i < resolver.preset_count && is_whole; i++) {
        is_whole = publish_preset(&resolver.presets[i]);
        *count += resolver.presets[i].formula != NULL;
    }
    for (unsigned i = 0; i < resolver.user_event_count && is_whole; i++)
        is_whole = publish_user_event(&resolver.user_events[i]);
    return is_whole ? PMUD_OK : pmud_refuse(PMUD_NO_MEMORY, "defining the presets: out of memory");
}

void pmud_presets_explain_absent(const char *reason)
{
    for (unsigned i = 0; i < PAPI_MAX_PRESET_EVENTS && _papi_hwi_presets[i].symbol != NULL; i++)
        copy(&_papi_hwi_presets[i].note, reason);
}

void pmud_presets_clear(bool owned)
{
    for (unsigned i = 0; i < PAPI_MAX_PRESET_EVENTS; i++)
        pmud_preset_clear(&_papi_hwi_presets[i], owned);
    while (labelled_count > 0) {
        hwi_presets_t *preset = &_papi_hwi_presets[--labelled_count];

        preset->symbol = papis_labels[labelled_count].symbol;
        preset->short_descr = papis_labels[labelled_count].short_descr;
        preset->long_descr = papis_labels[labelled_count].long_descr;
    }
    /* When PAPI frees the users' events, it forgets them too. */
    while (user_defined_events_count > 0) {
        hwi_presets_t *event = &user_defined_events[--user_defined_events_count];

        free(event->symbol);
        free(event->short_descr);
        free(event->long_descr);
        pmud_preset_clear(event, true);
        memset(event, 0, sizeof *event);
    }
    pmud_resolver_clear(&resolver);
}
