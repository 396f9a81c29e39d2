#include "ctests/models/cpus.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>

#include "ctests/harness.h"
#include "ctests/models/descriptors.h"
#include "ctests/models/perf.h"

static _Atomic unsigned allowed = BIT(HOME_CPU);
static _Atomic int current = HOME_CPU;

int current_cpu(void)
{
    return current;
}

void migrate_to(int cpu)
{
    CHECK(allowed & BIT(cpu));
    current = cpu;
    perf_reschedule();
}

int __wrap_sched_getcpu(void)
{
    return current;
}

int __wrap_sched_getaffinity(pid_t thread, size_t size, cpu_set_t *cpus)
{
    (void)thread;
    note_system_call();
    CPU_ZERO_S(size, cpus);
    for (int cpu = 0; cpu < CPU_TOTAL; cpu++)
        if (allowed & BIT(cpu))
            CPU_SET_S(cpu, size, cpus);
    return 0;
}

int __wrap_sched_setaffinity(pid_t thread, size_t size, const cpu_set_t *cpus)
{
    unsigned wanted = 0;

    (void)thread;
    for (int cpu = 0; cpu < CPU_TOTAL; cpu++)
        wanted |= CPU_ISSET_S(cpu, size, cpus) ? BIT(cpu) : 0;
    if (wanted == 0) {
        errno = EINVAL;
        return -1;
    }
    allowed = wanted;
    if ((wanted & BIT(current)) == 0)
        migrate_to(__builtin_ctz(wanted));
    return 0;
}

/* The host may have no such CPU. */
int __wrap_pthread_attr_setaffinity_np(pthread_attr_t *attributes, size_t size,
                                       const cpu_set_t *cpus)
{
    (void)attributes;
    (void)size;
    (void)cpus;
    return 0;
}
