#include "src/routes/perf/watchdog.h"

#include <stdio.h>
#include <string.h>

#include "src/base/files.h"
#include "src/catalog/tables.h"
#include "src/routes/perf/open.h"

/* The option is in the last menu, some 10 KB from the end of 250. */
#define CONFIG_TAIL 49152

static FILE *open_kernel_config(void)
{
    char release[80], path[128];

    if (!pmud_read_text(release, sizeof release, "/proc/sys/kernel/osrelease"))
        return NULL;
    snprintf(path, sizeof path, "/boot/config-%s", release);
    FILE *config = fopen(path, "re");
    snprintf(path, sizeof path, "/lib/modules/%s/config", release);
    return config != NULL ? config : fopen(path, "re");
}

bool pmud_watchdog_holds_counter(const struct pmud_cpu *cpu)
{
    if (pmud_read_number("/proc/sys/kernel/nmi_watchdog", 0) == 0)
        return false;
    /* Where we cannot tell: x86 prefers perf's detector, Arm and RISC-V seldom have the NMI for it,
     * and POWER has a detector of its own. */
    bool holds = !pmud_cpu_is_arm(cpu) && cpu->signature.vendor[0] != '\0';
    FILE *config = open_kernel_config();
    char line[128];

    if (config == NULL)
        return holds;
    /* This fails in a shorter file, which is then read whole. */
    fseek(config, -CONFIG_TAIL, SEEK_END);
    while (fgets(line, sizeof line, config) != NULL)
        if (strcmp(line, "CONFIG_HARDLOCKUP_DETECTOR_PERF=y\n") == 0)
            holds = true;
        else if (strcmp(line, "CONFIG_HARDLOCKUP_DETECTOR_BUDDY=y\n") == 0)
            holds = false;
    fclose(config);
    return holds;
}

enum pmud_status pmud_check_fit(const struct pmud_perf_host *host, struct pmud_plan *plan)
{
    const struct pmud_cpu *cpu = host->cpu;
    enum pmud_status status = pmud_plan_place(plan, cpu, cpu->counters, false);
    struct pmud_event watchdog;

    if (status != PMUD_OK || !host->watchdog)
        return status;
    pmud_row_encode(cpu, pmud_generic_row(cpu->chip, PMUD_GENERIC_CYCLES), &watchdog);
    status = pmud_plan_add(plan, &watchdog, PMUD_KERNEL);
    if (status == PMUD_OK)
        status = pmud_plan_place(plan, cpu, cpu->counters, false);
    plan->count = 0;
    return status == PMUD_OK ? PMUD_OK : pmud_perf_refuse_no_room(host);
}
