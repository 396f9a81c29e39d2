#include "utils/pmudirect/measure/cpu_list.h"

#include <ctype.h>
#include <stdlib.h>

#include "src/base/files.h"
#include "utils/pmudirect/command.h"
#include "utils/pmudirect/launch/child.h"

#define MOST_CPUS 16384
#define ONLINE_FILE "/sys/devices/system/cpu/online"

int next_cpu(const char *list, int previous)
{
    for (int cpu = previous + 1; cpu < MOST_CPUS; cpu++)
        if (pmud_cpu_list_has(list, cpu))
            return cpu;
    return -1;
}

const char *online_cpus(void)
{
    static char list[4096];

    if (!pmud_read_text(list, sizeof list, ONLINE_FILE))
        quit(EXIT_NOT_RUN, "cannot read " ONLINE_FILE ": %m" PMUD_FIX "mount sysfs");
    return list;
}

void check_cpu_range(const char *text)
{
    const char *online = online_cpus();
    char *end;
    const long first = strtol(text, &end, 10);
    const long last =
        *end == '-' && isdigit((unsigned char)end[1]) ? strtol(end + 1, &end, 10) : first;

    if (!isdigit((unsigned char)*text) || last < first || *end != '\0')
        misuse("-C takes CPUs such as 0-3,8, not '%s'", text);
    for (long cpu = first; cpu <= last; cpu++)
        if (cpu >= MOST_CPUS || !pmud_cpu_list_has(online, (int)cpu))
            misuse("CPU %ld is not online; these are: %s", cpu, online);
}
