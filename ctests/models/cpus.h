/* The fake machine's CPUs. All threads share one affinity, which sched_setaffinity changes. */
#ifndef PMUD_CTESTS_MODELS_CPUS_H
#define PMUD_CTESTS_MODELS_CPUS_H

#define CPU_TOTAL 4
/* Where a case begins, pinned, and the one CPU whose registers are modelled. */
#define HOME_CPU 1

int current_cpu(void);
/* As the scheduler does, within the affinity. */
void migrate_to(int cpu);

#endif
