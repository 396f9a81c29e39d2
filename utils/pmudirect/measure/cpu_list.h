/* Lists of CPUs as Linux and perf write them, such as 0-3,8. */
#ifndef PMUD_UTILS_MEASURE_CPU_LIST_H
#define PMUD_UTILS_MEASURE_CPU_LIST_H

/* The lowest CPU in the list above `previous`, or -1. */
int next_cpu(const char *list, int previous);

const char *online_cpus(void);
/* Quits unless it is a CPU or a range such as 0-3, and all online. */
void check_cpu_range(const char *text);

#endif
