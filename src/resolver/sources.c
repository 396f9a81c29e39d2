/* Where definitions come from, and which source outranks which. */
#include <stdlib.h>
#include <string.h>

#include "src/base/log.h"
#include "src/catalog/imported.h"
#include "src/catalog/libpfm.h"
#include "src/catalog/terms.h"
#include "src/resolver/resolver.h"

/* Of each preset: whether lesser sources must leave it alone. A lesser definition does not step in
 * for the watchdog's sake, or the sysctl would change what the preset means. */
static bool settles(enum pmud_status status)
{
    return status == PMUD_OK || status == PMUD_WATCHDOG;
}

static struct pmud_definition *find(struct pmud_resolver *resolver, const char *name)
{
    return (struct pmud_definition *)pmud_find_definition(resolver, name);
}

/* Our tables */

static void append_term(struct pmud_formula *formula, unsigned term, int weight)
{
    pmud_formula_append(formula, PMUD_PUSH_TERM, term);
    if (abs(weight) != 1) {
        pmud_formula_append(formula, PMUD_PUSH_NUMBER, (uint64_t)abs(weight));
        pmud_formula_append(formula, PMUD_MULTIPLY, 0);
    }
    if (term > 0)
        pmud_formula_append(formula, weight < 0 ? PMUD_SUBTRACT : PMUD_ADD, 0);
}

static enum pmud_status define_row(struct pmud_resolver *resolver,
                                   const struct pmud_preset_row *row,
                                   struct pmud_definition *preset)
{
    struct pmud_terms terms;
    struct pmud_entry entry;

    pmud_terms_parse(row->formula, &terms);
    entry.name = row->name;
    entry.is_users = false;
    entry.is_count = true;
    for (unsigned i = 0; i < PMUD_REMARKS; i++)
        entry.remarks[i] = i == PMUD_NOTE ? row->note : NULL;
    for (unsigned i = 0; i < terms.count; i++)
        entry.events[i] = terms.names[i];
    entry.formula.length = 0;
    for (unsigned i = 0; i < terms.count; i++)
        append_term(&entry.formula, i,
                    terms.weights[i] * (terms.scales[i] ? (int)resolver->cpu->sve_bits / 128 : 1));
    const enum pmud_status status = pmud_formula_finish(&entry.formula, terms.count);
    return status == PMUD_OK ? pmud_define(resolver, &entry, true, preset) : status;
}

/* `settled` marks the presets that these rows must leave alone, and gains those that they settle.
 */
static enum pmud_status define_rows(struct pmud_resolver *resolver,
                                    const struct pmud_preset_row *rows, bool may_withdraw,
                                    bool *settled)
{
    for (const struct pmud_preset_row *row = rows; row != NULL && row->name != NULL; row++) {
        struct pmud_definition *preset = find(resolver, row->name);

        if (preset == NULL || settled[preset - resolver->presets] ||
            (row->formula == NULL && !may_withdraw))
            continue;
        const enum pmud_status status =
            row->formula != NULL ? define_row(resolver, row, preset) : PMUD_OK;
        const bool is_first_reason = preset->formula == NULL && preset->absence == PMUD_OK &&
                                     status != PMUD_UNKNOWN_EVENT && status != PMUD_ABSENT_EVENT;

        if (status == PMUD_NO_MEMORY)
            return status;
        if (row->formula == NULL)
            pmud_record_refusal(PMUD_ABSENT_EVENT, "%s", row->note);
        if (row->formula == NULL || status == PMUD_WATCHDOG ||
            (status != PMUD_OK && is_first_reason))
            pmud_withdraw(preset, pmud_last_refusal());
        settled[preset - resolver->presets] = settles(status);
    }
    return PMUD_OK;
}

static enum pmud_status define_chips_rows(struct pmud_resolver *resolver, bool *settled)
{
    const struct pmud_chip *chip = resolver->cpu->chip;
    enum pmud_status status = PMUD_OK;

    for (unsigned i = 0; i < PMUD_CHIP_PRESET_LISTS && status == PMUD_OK; i++)
        status = define_rows(resolver, chip->presets[i],
                             !chip->architectural || resolver->machine == NULL, settled);
    return status;
}

/* Event files, and PAPI's table */

/* A later line replaces an earlier one, even if it fails: the old meaning is not what was asked. */
static enum pmud_status take_entry(struct pmud_resolver *resolver, const struct pmud_entry *entry,
                                   enum pmud_status syntax, bool is_preset)
{
    struct pmud_definition *const all = is_preset ? resolver->presets : resolver->user_events;
    unsigned *const count = is_preset ? &resolver->preset_count : &resolver->user_event_count;
    const unsigned room = is_preset ? PMUD_MAX_PRESETS : PMUD_MAX_USER_EVENTS;
    struct pmud_definition *old = find(resolver, entry->name), added = {0};

    if (!is_preset && old >= resolver->presets && old < resolver->presets + resolver->preset_count)
        return pmud_refuse(PMUD_BAD_ARGUMENT, "that is a preset's name" PMUD_FIX
                                              "choose another, or define it in " PMUD_PRESET_FILE);
    if (old == NULL && syntax == PMUD_OK && *count == room)
        return pmud_refuse(PMUD_BAD_ARGUMENT, "PAPI has room for only %u %s", room,
                           is_preset ? "presets" : "user events");

    const enum pmud_status status =
        syntax == PMUD_OK ? pmud_define(resolver, entry, is_preset, old != NULL ? old : &added)
                          : syntax;
    if (old == NULL && status == PMUD_OK) {
        added.name = strdup(entry->name);
        if (added.name == NULL) {
            pmud_withdraw(&added, NULL);
            return pmud_refuse(PMUD_NO_MEMORY, "defining %.80s: out of memory", entry->name);
        }
        all[(*count)++] = added;
    } else if (old != NULL && status != PMUD_OK && is_preset) {
        /* A name in PAPI's table is not for the user to spell. */
        pmud_withdraw(old,
                      entry->is_users || status != PMUD_UNKNOWN_EVENT ? pmud_last_refusal() : NULL);
    } else if (old != NULL && status != PMUD_OK) {
        pmud_withdraw(old, NULL);
        free((char *)old->name);
        memmove(old, old + 1, (size_t)(all + --*count - old) * sizeof *old);
    }
    return status;
}

static const char *architecture_of(const struct pmud_chip *chip)
{
    for (const struct pmud_chip *row = pmud_chips; row->name != NULL; row++)
        if (row->architectural && row->interface == chip->interface)
            return row->name;
    return NULL;
}

static enum pmud_status define_text(struct pmud_resolver *resolver, const char *text,
                                    const char *path, const struct pmud_libpfm_pmu *pmu,
                                    bool is_preset)
{
    struct pmud_event_file file = {.rest = text, .pmu = pmu->name, .pmu_number = pmu->id};
    struct pmud_entry entry;
    enum pmud_status status;

    /* A user's file may be older than the chip's own row. */
    if (!pmu->is_core)
        file.architecture = architecture_of(resolver->cpu->chip);
    entry.is_users = true;
    while (pmud_event_file_next(&file, &entry, &status)) {
        if (entry.name != NULL)
            status = take_entry(resolver, &entry, status, is_preset);
        if (status == PMUD_NO_MEMORY)
            return status;
        if (status != PMUD_OK)
            pmud_warn(
                "%.300s:%u: %.80s%s: %s", path, file.line, entry.name != NULL ? entry.name : "",
                entry.name != NULL ? " is not defined" : "skipped", pmud_last_refusal()->text);
    }
    if (!file.had_section)
        pmud_warn("%.300s has no section for this machine" PMUD_FIX
                  "put its definitions under the line CPU,%s",
                  path, pmu->name);
    return PMUD_OK;
}

/* PAPI's table supplies each preset that has neither a formula nor a reason for its absence yet, so
 * a PAPI that is newer than our rows loses none. Its flaws are not the user's, and get no warning.
 */
static enum pmud_status define_papis(struct pmud_resolver *resolver,
                                     const struct pmud_libpfm_pmu *pmu)
{
    struct pmud_event_file file = {
        .rest = resolver->papis_table, .pmu = pmu->name, .pmu_number = pmu->id, .is_papis = true};
    bool is_ours[PMUD_MAX_PRESETS] = {false};
    struct pmud_entry entry;
    enum pmud_status syntax;

    for (unsigned i = 0; i < resolver->preset_count; i++)
        is_ours[i] =
            resolver->presets[i].formula != NULL || resolver->presets[i].absence != PMUD_OK;
    entry.is_users = false;
    while (pmu->is_core && pmud_event_file_next(&file, &entry, &syntax)) {
        struct pmud_definition *preset = entry.name != NULL ? find(resolver, entry.name) : NULL;

        if (entry.name == NULL || (preset != NULL && is_ours[preset - resolver->presets]))
            continue;
        if (!resolver->cpu->hybrid) {
            if (take_entry(resolver, &entry, syntax, true) == PMUD_NO_MEMORY)
                return PMUD_NO_MEMORY;
        } else if (preset != NULL) {
            pmud_record_refusal(
                PMUD_ABSENT_EVENT,
                "PAPI's definition for %.40s would miss the other kinds of core" PMUD_FIX
                "pin the program to one kind, and count its native events",
                pmu->name);
            pmud_withdraw(preset, pmud_last_refusal());
        }
    }
    return PMUD_OK;
}

/* A set-uid program ignores the variable. */
static enum pmud_status define_file(struct pmud_resolver *resolver, const char *variable,
                                    const struct pmud_libpfm_pmu *pmu, bool is_preset)
{
    const char *path = resolver->ignores_files ? NULL : secure_getenv(variable);
    char *text;

    if (path == NULL || *path == '\0')
        return PMUD_OK;
    pmud_explain("reading the definitions under CPU,%s in %s", pmu->name, path);
    enum pmud_status status = pmud_event_file_load(path, &text);
    if (status == PMUD_OK)
        status = define_text(resolver, text, path, pmu, is_preset);
    else if (status != PMUD_NO_MEMORY && status != PMUD_NO_DESCRIPTOR)
        status =
            pmud_refuse(PMUD_BAD_SETTING, "%s names %.200s: %.150s" PMUD_FIX "correct or unset it",
                        variable, path, pmud_last_refusal()->text);
    free(text);
    return status;
}

/* From the highest rank to the lowest: each source fills the gaps that those before it left. */
static enum pmud_status define_built_in(struct pmud_resolver *resolver,
                                        const struct pmud_libpfm_pmu *pmu)
{
    const struct pmud_cpu *cpu = resolver->cpu;
    bool settled[PMUD_MAX_PRESETS] = {false};
    enum pmud_status status = PMUD_OK;

    if (resolver->machine == NULL || pmud_is_simulated(resolver->machine))
        return define_chips_rows(resolver, settled);
    if (!cpu->chip->architectural)
        status = define_chips_rows(resolver, settled);
    if (status == PMUD_OK && !cpu->hybrid)
        status = define_papis(resolver, pmu);
    for (unsigned i = 0; i < resolver->preset_count; i++)
        settled[i] |=
            resolver->presets[i].formula != NULL || resolver->presets[i].absence == PMUD_WATCHDOG;
    if (status == PMUD_OK && cpu->chip->architectural)
        status = define_chips_rows(resolver, settled);
    if (status == PMUD_OK)
        status = define_rows(resolver, pmud_generic_presets, false, settled);
    /* On a hybrid, PAPI's table only tells which absent presets need a reason. */
    return status == PMUD_OK && cpu->hybrid ? define_papis(resolver, pmu) : status;
}

enum pmud_status pmud_resolver_load(struct pmud_resolver *resolver)
{
    const struct pmud_machine *machine = resolver->machine;
    struct pmud_libpfm_pmu pmu;
    enum pmud_status status = PMUD_OK;
    unsigned count = 0;

    for (; count < PMUD_MAX_PRESETS && resolver->preset_names[count] != NULL; count++)
        resolver->presets[count] = (struct pmud_definition){.name = resolver->preset_names[count]};
    resolver->preset_count = resolver->standard_count = count;
    /* The search takes hundreds of calls, and serves only to pick sections of event files. */
    const bool has_hardware = machine == NULL || machine->hardware.status == PMUD_OK;
    const bool reads_sections = has_hardware || secure_getenv(PMUD_PRESET_FILE) != NULL ||
                                secure_getenv(PMUD_USER_EVENTS_FILE) != NULL;
    if (machine == NULL || pmud_is_simulated(machine) || !reads_sections ||
        !pmud_libpfm_core_pmu(&pmu))
        pmu = (struct pmud_libpfm_pmu){.name = resolver->cpu->chip->name};

    /* An import changes no preset, and adds nothing to the cost of starting. */
    pmud_imported_set_aside(true);
    if (has_hardware)
        status = define_built_in(resolver, &pmu);
    pmud_imported_set_aside(false);
    if (status == PMUD_OK)
        status = define_file(resolver, PMUD_PRESET_FILE, &pmu, true);
    return status == PMUD_OK ? define_file(resolver, PMUD_USER_EVENTS_FILE, &pmu, false) : status;
}
