/* Working on a given CPU without changing the affinity of any thread of the application. */
#ifndef PMUD_ROUTES_GRANT_ON_CPU_H
#define PMUD_ROUTES_GRANT_ON_CPU_H

#include <pthread.h>
#include <sys/types.h>

#include "src/base/status.h"

/* The most that Linux can be built for. */
#define PMUD_MAX_CPUS 8192

/* The only CPU in the thread's affinity, or -1. Thread 0 is the caller. */
int pmud_only_cpu_of(pid_t thread);

/* The new thread takes none of the application's signals. */
enum pmud_status pmud_spawn_on_cpu(pthread_t *thread, int cpu, void *(*run)(void *),
                                   void *argument);

/* Returns once the kernel too has let the thread go, so that the process is single-threaded again
 * for unshare and setns. The thread itself sets `clock` to its CPU clock, which nobody can ask for
 * once it has begun to end. */
void pmud_join(pthread_t thread, const clockid_t *clock);

/* Waits for the work, and passes on its status and reason. */
enum pmud_status pmud_run_on_cpu(int cpu, enum pmud_status (*work)(void *), void *argument);

#endif
