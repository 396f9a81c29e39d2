#include "src/routes/direct/busy_time.h"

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

/* The file has a kilobyte or so for each CPU. Gives what follows the name, or NULL. */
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

bool pmud_cpu_busy_time(struct pmud_descriptor *file, long cpu, uint64_t *ns)
{
    char name[32], text[2048];

    if (!pmud_descriptor_is_ours(file)) {
        pmud_descriptor_close(file);
        if (!pmud_descriptor_open(file, "/proc/schedstat", O_RDONLY))
            return false;
    }
    snprintf(name, sizeof name, "\ncpu%ld ", cpu);
    char *fields = find_line(file->number, name, text, sizeof text);
    for (unsigned field = 0; fields != NULL && field < BUSY_TIME_FIELD; field++)
        *ns = strtoull(fields, &fields, 10);
    return fields != NULL;
}
