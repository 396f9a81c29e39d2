#include "src/catalog/imported_cores.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/arch/arch.h"
#include "src/catalog/identify.h"

#define LEAF_CORE_TYPE 0x1a
#define ATOM_CORE_TYPE 0x20

struct pmud_signature pmud_signature_of(const struct pmud_cpu *cpu)
{
    const struct pmud_chip *chip = cpu->chip;
    struct pmud_signature signature = {0};

    if (cpu->signature.vendor[0] != '\0' || cpu->is_here)
        return cpu->signature;
    if (chip->midr_mask != 0)
        return pmud_signature_of_midr(chip->midr);
    if (chip->vendor != NULL && (chip->models != NULL || chip->first_family == chip->last_family)) {
        snprintf(signature.vendor, sizeof signature.vendor, "%s", chip->vendor);
        signature.family = chip->first_family;
        signature.model = chip->models != NULL ? chip->models[0].first : 0;
    }
    return signature;
}

/* The first, and so the latest, that is for this CPU. A name or PMU that is NULL stands for any. */
static const struct pmud_store_entry *find_entry(const struct pmud_store *store,
                                                 const struct pmud_signature *signature,
                                                 const char *name, const char *pmu)
{
    for (size_t i = 0; i < store->count; i++) {
        const struct pmud_store_entry *entry = &store->entries[i];

        if (entry->family == signature->family && entry->first_model <= signature->model &&
            signature->model <= entry->last_model &&
            (entry->steppings >> signature->stepping & 1) != 0 &&
            strcmp(entry->vendor, signature->vendor) == 0 &&
            (name == NULL || strcmp(entry->name, name) == 0) &&
            (pmu == NULL || strcmp(entry->pmu, pmu) == 0))
            return entry;
    }
    return NULL;
}

/* A kernel that does not know these bits of a selector drops them, and counts another event. */
static void refuse_what_linux_drops(struct pmud_imported_core *core)
{
    char bits[64];

    if (!pmud_read_text(bits, sizeof bits, PMUD_PMU_FOLDER "/%s/format/umask", core->pmu))
        return;
    const bool drops_umask = pmud_drops_second_umask(core->pmu);
    const bool has_equal =
        pmud_read_text(bits, sizeof bits, PMUD_PMU_FOLDER "/%s/format/eq", core->pmu);

    for (size_t i = 0; i < core->table.count; i++) {
        struct pmud_event_row *row = &core->table.rows[i];

        if ((row->umask > UINT8_MAX && drops_umask) || (row->equal && !has_equal))
            row->not_countable = "it needs the second unit mask or the equal bit, which this "
                                 "kernel does not set on this CPU";
    }
}

static enum pmud_status add_core(struct pmud_imported_cores *found, const struct pmud_store *store,
                                 const struct pmud_store_entry *entry,
                                 const struct pmud_core_pmu *pmu)
{
    if (entry == NULL) {
        found->lacks_a_kind = true;
        return PMUD_OK;
    }
    struct pmud_imported_core *core = &found->cores[found->count++];

    snprintf(core->name, sizeof core->name, "%s", entry->name);
    memcpy(core->pmu, pmu->name, sizeof core->pmu);
    core->perf_type = pmu->perf_type;
    return pmud_store_read_table(store, entry, &core->table);
}

/* Each PMU of a big.LITTLE system has cores of one part. */
static enum pmud_status read_arm_hybrid(struct pmud_imported_cores *found,
                                        const struct pmud_store *store, const struct pmud_cpu *cpu)
{
    struct pmud_core_pmus here;
    enum pmud_status status = PMUD_OK;

    found->is_hybrid = true;
    pmud_find_core_pmus(cpu, &here);
    for (unsigned i = 0; i < here.count && status == PMUD_OK; i++) {
        const struct pmud_signature signature = pmud_identify_arm_cores(here.pmus[i].cpus);

        status = add_core(found, store, find_entry(store, &signature, NULL, NULL), &here.pmus[i]);
    }
    return status;
}

static enum pmud_status read_intel_hybrid(struct pmud_imported_cores *found,
                                          const struct pmud_store *store,
                                          const struct pmud_cpu *cpu)
{
    const struct pmud_signature signature = pmud_signature_of(cpu);
    struct pmud_core_pmus pmus = {0};
    enum pmud_status status = PMUD_OK;

    found->is_hybrid = true;
    pmud_find_core_pmus(cpu, &pmus);
    for (enum pmud_core_kind kind = PMUD_P_CORE; kind < PMUD_CORE_KINDS && !cpu->is_here; kind++)
        snprintf(pmus.pmus[pmus.count++].name, PMUD_PMU_NAME_SIZE, "%s", pmud_kind_name(kind));
    for (unsigned i = 0; i < pmus.count && status == PMUD_OK; i++)
        status = add_core(found, store,
                          find_entry(store, &signature, cpu->import_name, pmus.pmus[i].name),
                          &pmus.pmus[i]);
    return status;
}

/* Some parts of a hybrid's model have only one kind of core, whose PMU Linux calls "cpu". A
 * hypervisor hides which kind it is, and may move a virtual CPU from one to another. */
static const struct pmud_store_entry *find_only_kind(const struct pmud_store *store,
                                                     const struct pmud_cpu *cpu)
{
    const struct pmud_signature signature = pmud_signature_of(cpu);
    struct pmud_cpuid type = {0};

    if (cpu->virtualised)
        return NULL;
    if (cpu->is_here)
        pmud_cpuid(LEAF_CORE_TYPE, &type);
    return find_entry(store, &signature, NULL,
                      pmud_kind_name(type.eax >> 24 == ATOM_CORE_TYPE ? PMUD_E_CORE : PMUD_P_CORE));
}

enum pmud_status pmud_imported_cores_read(struct pmud_imported_cores *found,
                                          const struct pmud_store *store,
                                          const struct pmud_cpu *cpu)
{
    static const struct pmud_core_pmu only = {.name = "cpu"};
    const struct pmud_signature signature = pmud_signature_of(cpu);
    const struct pmud_store_entry *entry = find_entry(store, &signature, cpu->import_name, NULL);
    const bool is_arm = strcmp(signature.vendor, PMUD_ARM_VENDOR) == 0;
    const bool is_of_a_kind = entry != NULL && strcmp(entry->pmu, only.name) != 0;
    enum pmud_status status;

    *found = (struct pmud_imported_cores){0};
    if (cpu->is_here && cpu->hybrid)
        status = (is_arm ? read_arm_hybrid : read_intel_hybrid)(found, store, cpu);
    else if (is_of_a_kind && (cpu->hybrid || cpu->import_name != NULL))
        status = read_intel_hybrid(found, store, cpu);
    else
        status = add_core(found, store, is_of_a_kind ? find_only_kind(store, cpu) : entry, &only);
    for (unsigned i = 0; i < found->count && cpu->is_here && !is_arm; i++)
        refuse_what_linux_drops(&found->cores[i]);
    return status;
}

void pmud_imported_cores_free(struct pmud_imported_cores *found)
{
    while (found->count > 0)
        pmud_store_free_table(&found->cores[--found->count].table);
}
