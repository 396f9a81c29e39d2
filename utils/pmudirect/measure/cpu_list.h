/* Lists of CPUs as Linux and perf write them, such as 0-3,8. */
#ifndef PMUD_UTILS_MEASURE_CPU_LIST_H
#define PMUD_UTILS_MEASURE_CPU_LIST_H

/* The lowest CPU in the list above `previous`, or -1. */
int next_cpu(const char *list, int previous);

const char *online_cpus(void);
/* Quits unless the list is well formed, and all its CPUs are online. */
void check_cpu_list(const char *list);

#endif
