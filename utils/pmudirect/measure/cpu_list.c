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

/* -1 if no number comes next. */
static long take_number(char **at)
{
    return isdigit((unsigned char)**at) ? strtol(*at, at, 10) : -1;
}

void check_cpu_list(const char *list)
{
    const char *online = online_cpus();
    char *at = (char *)list;

    do {
        const long first = take_number(&at);
        long last = first;

        if (*at == '-') {
            at++;
            last = take_number(&at);
        }
        if (first < 0 || last < first || (*at != ',' && *at != '\0'))
            misuse("-C takes CPUs such as 0-3,8, not '%s'", list);
        for (long cpu = first; cpu <= last; cpu++)
            if (cpu >= MOST_CPUS || !pmud_cpu_list_has(online, (int)cpu))
                misuse("CPU %ld is not online; these are: %s", cpu, online);
    } while (*at++ != '\0');
}
