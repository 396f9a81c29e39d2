/* What Linux says of the PMUs. For a CPU that is not this machine's, it says nothing. */
#ifndef PMUD_CATALOG_SYSFS_H
#define PMUD_CATALOG_SYSFS_H

#include "src/base/files.h"
#include "src/catalog/cpu.h"

#define PMUD_PMU_FOLDER "/sys/bus/event_source/devices"
#define PMUD_MAX_CORE_TYPES 4
#define PMUD_PMU_NAME_SIZE 64

struct pmud_core_pmus {
    unsigned count;
    struct pmud_core_pmu {
        char name[PMUD_PMU_NAME_SIZE];
        enum pmud_core_kind kind;
        uint32_t perf_type;
        char cpus[256]; /* as "0-3,8"; empty for all */
    } pmus[PMUD_MAX_CORE_TYPES];
};

void pmud_find_core_pmus(const struct pmud_cpu *cpu, struct pmud_core_pmus *found);

/* A kernel that does not know Intel's second unit mask drops it, and counts another event. */
bool pmud_drops_second_umask(const char *pmu);

/* An event that a PMU names in its folder events/, such as power's energy-pkg. */
struct pmud_alias {
    char terms[256];  /* as "event=0x02" */
    char scale[64];   /* what perf multiplies the count by; empty if nothing */
    char unit[32];    /* of the scaled count, as "Joules"; or empty */
    bool is_snapshot; /* a level, such as a cache's occupancy, and no count */
};

/* If the PMU has no such alias, this gives false and leaves every field empty. */
bool pmud_read_alias(const char *pmu, const char *name, struct pmud_alias *alias);

#endif
