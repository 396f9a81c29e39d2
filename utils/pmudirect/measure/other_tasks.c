#include "utils/pmudirect/measure/other_tasks.h"

#include <sched.h>
#include <sys/resource.h>
#include <time.h>

#include "src/arch/arch.h"
#include "src/routes/grant/busy_time.h"
#include "utils/pmudirect/command.h"

/* Starting and ending processes gives kernel threads work. */
#define TOLERATED_NS (UINT64_C(10) * PMUD_MOMENT_NS)

static uint64_t ns_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

struct cpu_use cpu_use_now(void)
{
    struct pmud_descriptor file = {0};
    struct rusage children;

    getrusage(RUSAGE_CHILDREN, &children);
    struct cpu_use use = {.time = pmud_clock_ns(CLOCK_MONOTONIC),
                          .by_us = pmud_clock_ns(CLOCK_PROCESS_CPUTIME_ID) +
                                   ns_of(children.ru_utime) + ns_of(children.ru_stime)};
    pmud_leave_cpu();
    use.is_known = pmud_cpu_busy_time(&file, sched_getcpu(), &use.by_all);
    pmud_descriptor_close(&file);
    return use;
}

const char *find_strangers(struct cpu_use before)
{
    const struct cpu_use after = cpu_use_now();
    const uint64_t ours = after.by_us - before.by_us, elapsed = after.time - before.time;
    const uint64_t tolerated = TOLERATED_NS + pmud_tolerated_time(ours, elapsed);
    const bool is_known = before.is_known && after.is_known;
    const uint64_t all = is_known ? after.by_all - before.by_all : elapsed;

    if (ours > all + tolerated)
        return kept("the command ran on other CPUs too, and only CPU %d was counted" PMUD_FIX
                    "keep it on that CPU, or let perf count",
                    sched_getcpu());
    if (all <= ours + tolerated)
        return NULL;
    return kept("other tasks %s on CPU %d for %.3f s, and are in the counts" PMUD_FIX
                "give the command a CPU of its own, or let perf count",
                is_known ? "ran" : "may have run", sched_getcpu(), (double)(all - ours) / 1e9);
}
