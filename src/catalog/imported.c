#include "src/catalog/imported.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/log.h"
#include "src/catalog/imported_cores.h"
#include "src/catalog/tables.h"

#define FIRST_ARMV8_PART 0xd00
#define ARM_LIMITED 0x41

static bool is_set_aside, is_read;
static struct pmud_imported_cores imported;
/* The CPU that they were read for. */
static struct pmud_signature signature;
static const char *import_name;
static bool is_here;

void pmud_imported_set_aside(bool aside)
{
    is_set_aside = aside;
}

void pmud_imported_forget(void)
{
    pmud_imported_cores_free(&imported);
    is_read = false;
}

/* A set-uid program ignores the variable. */
static const char *find_folder(bool *is_default)
{
    const char *folder = secure_getenv(PMUD_EVENTS_VARIABLE);

    *is_default = folder == NULL || *folder == '\0';
    return *is_default ? PMUD_EVENTS_FOLDER : folder;
}

static void warn_of_store(enum pmud_status status)
{
    bool is_default;
    const char *folder = find_folder(&is_default);

    if (status != PMUD_OK && !(is_default && status == PMUD_ABSENT_EVENT))
        pmud_warn("no imported events from %.300s/" PMUD_STORE_FILE ": %s", folder,
                  pmud_last_refusal()->text);
}

static bool is_read_for(const struct pmud_cpu *cpu, const struct pmud_signature *wanted)
{
    return is_read && is_here == cpu->is_here && import_name == cpu->import_name &&
           signature.family == wanted->family && signature.model == wanted->model &&
           signature.stepping == wanted->stepping && strcmp(signature.vendor, wanted->vendor) == 0;
}

/* A bad store costs one warning and its own events. A shortage is tried again at the next call. */
static enum pmud_status read_for(const struct pmud_cpu *cpu)
{
    const struct pmud_signature wanted = pmud_signature_of(cpu);
    struct pmud_store store;
    bool is_default;

    if (is_set_aside || wanted.vendor[0] == '\0')
        return PMUD_UNKNOWN_EVENT;
    if (is_read_for(cpu, &wanted))
        return PMUD_OK;
    pmud_imported_forget();

    const char *folder = find_folder(&is_default);
    enum pmud_status status = pmud_store_open(&store, folder);
    if (status == PMUD_OK)
        status = pmud_imported_cores_read(&imported, &store, cpu);
    if (status == PMUD_OK)
        status = pmud_check_files_were_read();
    pmud_store_close(&store);
    if (status != PMUD_OK)
        pmud_imported_forget();
    if (status == PMUD_NO_MEMORY || status == PMUD_NO_DESCRIPTOR)
        return status;

    warn_of_store(status);
    if (status == PMUD_OK && imported.count == 0)
        pmud_explain("nothing that was imported into %s is for this CPU", folder);
    for (unsigned i = 0; i < imported.count; i++)
        pmud_explain("read %zu events of %s from %s", imported.cores[i].table.count,
                     imported.cores[i].name, folder);
    signature = wanted;
    import_name = cpu->import_name;
    is_here = cpu->is_here;
    is_read = true;
    return PMUD_OK;
}

static const struct pmud_chip *architecture_of(const struct pmud_signature *of)
{
    if (strcmp(of->vendor, PMUD_INTEL_VENDOR) == 0)
        return pmud_chip_named("intel_arch");
    if (strcmp(of->vendor, PMUD_AMD_VENDOR) == 0)
        return pmud_chip_named("amd_zen");
    return pmud_chip_named(of->family == ARM_LIMITED && of->model < FIRST_ARMV8_PART ? "armv7"
                                                                                     : "pmuv3");
}

/* Rows go through the encoder of our own tables, as those of a chip like this one. That chip is
 * "architectural", so that a row which names no counters falls under the cautious rules. */
static enum pmud_status encode_on(const struct pmud_cpu *cpu,
                                  const struct pmud_imported_core *cores, unsigned count,
                                  const struct pmud_name *name, struct pmud_event *event)
{
    const bool is_known = cpu->chip->interface != PMUD_INTERFACE_OTHER;
    struct pmud_table tables[PMUD_MAX_CORE_TYPES];
    struct pmud_chip chip = {
        .name = cpu->chip->name,
        .interface = (is_known ? cpu->chip : architecture_of(&signature))->interface,
        .architectural = true,
        .perf_cycle_code = cpu->chip->perf_cycle_code,
    };
    struct pmud_cpu stand_in = *cpu;

    for (unsigned i = 0; i < count; i++) {
        tables[i] = (struct pmud_table){
            .name = chip.name, .rows = cores[i].table.rows, .index = cores[i].table.by_name};
        chip.tables[i] = &tables[i];
        chip.table_kinds[i] = pmud_kind_named(cores[i].pmu);
    }
    stand_in.chip = &chip;
    event->row = NULL;
    const enum pmud_status status = pmud_tables_encode(&stand_in, name, event);
    if (event->row == NULL)
        return PMUD_UNKNOWN_EVENT;
    if (event->row->not_countable != NULL)
        return pmud_refuse(PMUD_ABSENT_EVENT, "%.160s", event->row->not_countable);
    event->has_selector &= is_known;
    return status;
}

/* On Intel's hybrids a bare name stands for a row of each kind, any of which may be refused. */
static enum pmud_status encode_on_all(const struct pmud_cpu *cpu, const struct pmud_name *name,
                                      struct pmud_event *event)
{
    const enum pmud_status status = encode_on(cpu, imported.cores, imported.count, name, event);
    struct pmud_event own;

    for (unsigned i = 0; status == PMUD_OK && event->kinds != 0 && i < imported.count; i++)
        if (encode_on(cpu, &imported.cores[i], 1, name, &own) == PMUD_ABSENT_EVENT)
            return PMUD_ABSENT_EVENT;
    return status;
}

static enum pmud_status encode_on_one_arm_kind(const struct pmud_cpu *cpu,
                                               const struct pmud_imported_core *core,
                                               const struct pmud_name *name,
                                               struct pmud_event *event)
{
    struct pmud_name bare = *name;

    bare.pmu = "";
    const enum pmud_status status = encode_on(cpu, core, 1, &bare, event);
    event->perf.type = core->perf_type;
    event->perf.one_core_type = event->perf_only = true;
    return status;
}

/* Arm's kinds of core are all given one code. */
static enum pmud_status encode_on_arm_hybrid(const struct pmud_cpu *cpu,
                                             const struct pmud_name *name, struct pmud_event *event)
{
    const struct pmud_imported_core *first = NULL;
    bool is_shared = !imported.lacks_a_kind;

    for (unsigned i = 0; i < imported.count; i++)
        if (strcasecmp(name->pmu, imported.cores[i].pmu) == 0)
            return encode_on_one_arm_kind(cpu, &imported.cores[i], name, event);
    for (unsigned i = 0; i < imported.count; i++) {
        struct pmud_event own;
        const enum pmud_status status = encode_on(cpu, &imported.cores[i], 1, name, &own);

        if (status != PMUD_OK && status != PMUD_UNKNOWN_EVENT)
            return status;
        if (status == PMUD_OK && first == NULL) {
            first = &imported.cores[i];
            *event = own;
        }
        is_shared = is_shared && status == PMUD_OK && own.perf.config == event->perf.config;
    }
    if (first == NULL)
        return PMUD_UNKNOWN_EVENT;
    return is_shared ? PMUD_OK
                     : pmud_refuse(PMUD_ABSENT_EVENT,
                                   "this event is not the same on every kind of core" PMUD_FIX
                                   "name one, as in %s::%s",
                                   first->pmu, event->row->name);
}

enum pmud_status pmud_imported_encode(const struct pmud_cpu *cpu, const struct pmud_name *name,
                                      struct pmud_event *event)
{
    /* The kernel's events are no reason to read a file. */
    const bool is_kernels =
        strcasecmp(name->pmu, "perf") == 0 || strcasecmp(name->pmu, "perf_raw") == 0;
    const enum pmud_status status = is_kernels ? PMUD_UNKNOWN_EVENT : read_for(cpu);

    if (status != PMUD_OK)
        return status;
    return imported.is_hybrid && strcmp(signature.vendor, PMUD_ARM_VENDOR) == 0
               ? encode_on_arm_hybrid(cpu, name, event)
               : encode_on_all(cpu, name, event);
}

static unsigned core_of(const struct pmud_event_row *row)
{
    unsigned place = 0;

    while (place + 1 < imported.count &&
           (uintptr_t)row - (uintptr_t)imported.cores[place].table.rows >=
               imported.cores[place].table.count * sizeof *row)
        place++;
    return place;
}

const struct pmud_event_row *pmud_imported_next(const struct pmud_cpu *cpu,
                                                const struct pmud_event_row *row)
{
    if (read_for(cpu) != PMUD_OK)
        return NULL;
    if (row != NULL && row[1].name != NULL)
        return row + 1;
    for (unsigned place = row != NULL ? core_of(row) + 1 : 0; place < imported.count; place++)
        if (imported.cores[place].table.count > 0)
            return imported.cores[place].table.rows;
    return NULL;
}

void pmud_imported_spell(const struct pmud_event_row *row, char name[PMUD_NAME_SIZE])
{
    snprintf(name, PMUD_NAME_SIZE, "%s%s%s",
             imported.is_hybrid ? imported.cores[core_of(row)].pmu : "",
             imported.is_hybrid ? "::" : "", row->name);
}

const char *pmud_imported_table_name(const struct pmud_event_row *row)
{
    return imported.cores[core_of(row)].name;
}

bool pmud_cpu_of_import(struct pmud_cpu *cpu, const char *name)
{
    static char kept_name[PMUD_STORE_LONGEST_NAME + 1];
    struct pmud_signature first = {0};
    struct pmud_store store;
    bool is_default;

    pmud_imported_forget();
    warn_of_store(pmud_store_open(&store, find_folder(&is_default)));
    for (size_t i = 0; i < store.count && first.vendor[0] == '\0'; i++) {
        const struct pmud_store_entry *entry = &store.entries[i];

        if (strcasecmp(entry->name, name) != 0)
            continue;
        first = (struct pmud_signature){.family = entry->family,
                                        .model = entry->first_model,
                                        .stepping = (unsigned)__builtin_ctz(entry->steppings)};
        snprintf(first.vendor, sizeof first.vendor, "%.12s", entry->vendor);
        snprintf(kept_name, sizeof kept_name, "%s", entry->name);
    }
    pmud_store_close(&store);
    if (first.vendor[0] == '\0')
        return false;

    pmud_cpu_of_chip(cpu, architecture_of(&first));
    cpu->signature = first;
    cpu->import_name = kept_name;
    snprintf(cpu->title, sizeof cpu->title, "%.70s, as imported", kept_name);
    /* It has at least the counters that its events name. The drivers reach eight. */
    for (const struct pmud_event_row *row = NULL; (row = pmud_imported_next(cpu, row)) != NULL;)
        cpu->counters |= row->counters & UINT8_MAX;
    cpu->hybrid = imported.is_hybrid;
    return true;
}
