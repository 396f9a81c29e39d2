#include "src/routes/grant/busy_time.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* Of the numbers after a CPU's name, in every version of the file since Linux 2.6.30. */
#define BUSY_TIME_FIELD 7
#define LONGEST_CPU_LINE 256
#define SHORTEST_NAP_NS 2000
#define LONGEST_NAP_NS 10000000

long pmud_own_switches(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw + usage.ru_nivcsw;
}

/* A nap can be over before the scheduler has run. */
void pmud_leave_cpu(void)
{
    const long before = pmud_own_switches();

    for (long ns = SHORTEST_NAP_NS; ns < LONGEST_NAP_NS; ns *= 4) {
        nanosleep(&(struct timespec){.tv_nsec = ns}, NULL);
        if (pmud_own_switches() != before)
            return;
    }
}

/* /proc/schedstat has a kilobyte or so for each CPU. Gives what follows the name, or NULL. */
static char *find_line(int file, const char *name, char *text, size_t size)
{
    size_t kept = 0;
    off_t at = 0;

    for (ssize_t got; (got = pread(file, text + kept, size - kept - 1, at)) > 0; at += got) {
        const size_t length = kept + (size_t)got;

        text[length] = '\0';
        char *line = strstr(text, name);
        if (line != NULL && strchr(line + 1, '\n') != NULL)
            return line + strlen(name);
        kept = length < LONGEST_CPU_LINE ? length : LONGEST_CPU_LINE;
        memmove(text, text + length - kept, kept);
    }
    return NULL;
}

/* Gives the n-th number after the name. */
static bool read_number(struct pmud_descriptor *file, const char *path, const char *name,
                        unsigned n, uint64_t *number)
{
    char text[2048];

    if (!pmud_descriptor_is_ours(file)) {
        pmud_descriptor_close(file);
        if (!pmud_descriptor_open(file, path, O_RDONLY))
            return false;
    }
    char *fields = find_line(file->number, name, text, sizeof text);
    for (; fields != NULL && n > 0; n--)
        *number = strtoull(fields + strspn(fields, " :"), &fields, 10);
    return fields != NULL;
}

bool pmud_cpu_busy_time(struct pmud_descriptor *file, long cpu, uint64_t *ns)
{
    char name[32];

    snprintf(name, sizeof name, "\ncpu%ld ", cpu);
    return read_number(file, "/proc/schedstat", name, BUSY_TIME_FIELD, ns);
}

uint64_t pmud_migrations(struct pmud_descriptor *file, pid_t thread)
{
    char path[48];
    uint64_t count = 0;

    snprintf(path, sizeof path, "/proc/self/task/%d/sched", thread);
    read_number(file, path, "\nse.nr_migrations ", 1, &count);
    return count;
}
