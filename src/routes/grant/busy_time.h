/* What the scheduler says of a CPU's tasks. All of this is safe in a signal handler. */
#ifndef PMUD_ROUTES_GRANT_BUSY_TIME_H
#define PMUD_ROUTES_GRANT_BUSY_TIME_H

#include <sys/types.h>

#include "src/base/descriptor.h"

/* How often the calling thread has left its CPU. */
long pmud_own_switches(void);

/* The kernel adds a task's time to its CPU's only when the task leaves. This leaves, for a moment.
 */
void pmud_leave_cpu(void);

/* The nanoseconds for which any task has run on that CPU. False if the kernel does not say.
 * It leaves `file` open for the next call, since each close would wake one of RCU's threads. */
bool pmud_cpu_busy_time(struct pmud_descriptor *file, long cpu, uint64_t *ns);

/* How often that thread of ours has changed its CPU; 0 if the kernel does not say. */
uint64_t pmud_migrations(struct pmud_descriptor *file, pid_t thread);

/* How long other tasks may run, beside that much of a count's own CPU time and in that much elapsed
 * time, and leave it good. Kernel threads take such moments on the quietest of machines. */
#define PMUD_MOMENT_NS 200000U

static inline uint64_t pmud_tolerated_time(uint64_t own, uint64_t elapsed)
{
    return own / 128 + elapsed / 512;
}

#endif
