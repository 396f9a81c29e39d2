#include "src/catalog/sysfs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A core's PMU is named "cpu" or lists its "cpus"; an uncore one has a "cpumask" instead. */
static bool read_core_pmu(const char *name, struct pmud_core_pmu *pmu)
{
    char number[16];

    if (!pmud_read_text(pmu->cpus, sizeof pmu->cpus, PMUD_PMU_FOLDER "/%s/cpus", name) &&
        strcmp(name, "cpu") != 0)
        return false;
    /* Linux registers every kind that the model can have, even one with no cores. */
    if (pmu->cpus[0] == '\0' && pmud_kind_named(name) != PMUD_EVERY_CORE)
        return false;
    if (!pmud_read_text(number, sizeof number, PMUD_PMU_FOLDER "/%s/type", name))
        return false;
    pmu->perf_type = (uint32_t)strtoul(number, NULL, 10);
    pmu->kind = pmud_kind_named(name);
    snprintf(pmu->name, sizeof pmu->name, "%.63s", name);
    return true;
}

void pmud_find_core_pmus(const struct pmud_cpu *cpu, struct pmud_core_pmus *found)
{
    DIR *folder = cpu->is_here ? pmud_open_folder(PMUD_PMU_FOLDER) : NULL;

    found->count = 0;
    for (const char *entry;
         found->count < PMUD_MAX_CORE_TYPES && (entry = pmud_next_entry(folder)) != NULL;)
        found->count += read_core_pmu(entry, &found->pmus[found->count]);
    if (folder != NULL)
        closedir(folder);
}

#define ALIAS_FILE PMUD_PMU_FOLDER "/%s/events/%.200s"

bool pmud_read_alias(const char *pmu, const char *name, struct pmud_alias *alias)
{
    char flag[8];

    *alias = (struct pmud_alias){0};
    if (*name == '.' || !pmud_read_text(alias->terms, sizeof alias->terms, ALIAS_FILE, pmu, name))
        return false;
    pmud_read_text(alias->scale, sizeof alias->scale, ALIAS_FILE ".scale", pmu, name);
    pmud_read_text(alias->unit, sizeof alias->unit, ALIAS_FILE ".unit", pmu, name);
    alias->is_snapshot = pmud_read_text(flag, sizeof flag, ALIAS_FILE ".snapshot", pmu, name);
    return true;
}

bool pmud_drops_second_umask(const char *pmu)
{
    char bits[64];

    return pmud_read_text(bits, sizeof bits, PMUD_PMU_FOLDER "/%s/format/umask", pmu) &&
           strstr(bits, "40-47") == NULL;
}
