#include "utils/pmudirect/measure/host_facts.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "src/arch/arch.h"
#include "src/base/files.h"
#include "src/catalog/sysfs.h"
#include "utils/pmudirect/measure/cpu_list.h"

#define CALIBRATION_NS 2000000
#define TRIES 8

unsigned long arm_revision(void)
{
    char text[32];

    return pmud_read_text(text, sizeof text,
                          "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1")
               ? strtoul(text, NULL, 16) & 0xf0000f
               : 0;
}

/* 0 if there is no such file. */
static unsigned members_of(const char *path)
{
    char list[4096];
    unsigned count = 0;

    if (pmud_read_text(list, sizeof list, "%s", path))
        for (int member = -1; (member = next_cpu(list, member)) >= 0;)
            count++;
    return count;
}

/* The data fabric's cpumask has one CPU of each socket. */
bool has_one_node_a_socket(void)
{
    return members_of("/sys/devices/system/node/has_cpu") <=
           members_of(PMUD_PMU_FOLDER "/amd_df/cpumask");
}

struct instant {
    uint64_t ns, stamp;
};

/* The try in which the two clocks were read closest together. */
static struct instant now(void)
{
    struct instant best = {0};
    uint64_t least = UINT64_MAX;

    for (unsigned try = 0; try < TRIES; try++) {
        const uint64_t before = pmud_rdtsc(), ns = pmud_clock_ns(CLOCK_MONOTONIC_RAW);
        const uint64_t gap = pmud_rdtsc() - before;

        if (gap < least) {
            least = gap;
            best = (struct instant){ns, before + gap / 2};
        }
    }
    return best;
}

/* Linux does not tell a user the rate of the time stamp counter. It is rounded to MHz, so that the
 * ranks of a job get the same formula. */
unsigned reference_khz(void)
{
    if (pmud_ticks_are_a_register())
        return (unsigned)(pmud_ticks_per_second() / 1000);
    if (!pmud_cpuid(1, &(struct pmud_cpuid){0}))
        return 0;
    const struct instant first = now();
    struct instant last = first;

    while (last.ns - first.ns < CALIBRATION_NS)
        last = now();
    return 1000 * (unsigned)lround(1e3 * (double)(last.stamp - first.stamp) /
                                   (double)(last.ns - first.ns));
}
