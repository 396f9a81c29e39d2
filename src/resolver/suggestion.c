#include "src/resolver/suggestion.h"

#include <string.h>

#include "src/base/spelling.h"
#include "src/catalog/imported.h"
#include "src/catalog/perf_syntax.h"
#include "src/catalog/tables.h"
#include "src/resolver/listing.h"

static void consider_listed(struct pmud_guess *guess, const struct pmud_machine *machine)
{
    struct pmud_cursor cursor = PMUD_BEFORE_FIRST;
    struct pmud_listed listed;

    while (pmud_list_next_event(machine, &cursor, &listed)) {
        struct pmud_cursor mask = cursor;

        if (pmud_guess_consider(guess, listed.name))
            while (pmud_list_next_attribute(machine, &mask, &listed) &&
                   strchr(listed.name, '=') == NULL)
                pmud_guess_consider(guess, listed.name);
    }
}

static void consider_all(struct pmud_guess *guess, const struct pmud_resolver *resolver)
{
    for (unsigned i = 0; i < resolver->preset_count; i++)
        pmud_guess_consider(guess, resolver->presets[i].name);
    for (unsigned i = 0; i < resolver->user_event_count; i++)
        pmud_guess_consider(guess, resolver->user_events[i].name);
    for (const struct pmud_event_row *row = NULL;
         (row = pmud_next_row(resolver->cpu->chip, row)) != NULL;) {
        pmud_guess_consider(guess, row->name);
        if (row->alias != NULL)
            pmud_guess_consider(guess, row->alias);
    }
    for (const struct pmud_event_row *row = NULL;
         (row = pmud_imported_next(resolver->cpu, row)) != NULL;) {
        char name[PMUD_NAME_SIZE];

        pmud_imported_spell(row, name);
        pmud_guess_consider(guess, name);
    }
    pmud_consider_perf_names(resolver->cpu, guess);
    if (resolver->machine != NULL)
        consider_listed(guess, resolver->machine);
}

void pmud_suggest_name(const struct pmud_resolver *resolver, const char *name)
{
    const struct pmud_reason reason = *pmud_last_refusal();
    struct pmud_guess guess = {.typed = name};

    /* perf's syntax makes its own suggestions. */
    if ((reason.status != PMUD_UNKNOWN_EVENT && reason.status != PMUD_BAD_MODIFIER) ||
        strchr(name, '/') != NULL)
        return;
    consider_all(&guess, resolver);
    /* Where the event itself was found, only a misspelt unit mask is worth a guess. */
    if (reason.status == PMUD_UNKNOWN_EVENT ? guess.words > 0 : guess.words > 1 && guess.slips > 0)
        pmud_record_refusal(reason.status, "there is no such event here; did you mean %s?",
                            guess.best);
    else
        pmud_repeat_reason(&reason);
}
