/* Each thread's part of a command's inherited counters, which perf gives when the thread ends. */
#ifndef PMUD_UTILS_MEASURE_THREAD_TOTALS_H
#define PMUD_UTILS_MEASURE_THREAD_TOTALS_H

#include "utils/pmudirect/measure/history.h"

/* Counts in place of the meters. False if this kernel cannot, or not with these events. */
bool rows_begin(const struct counts *counts, pid_t command);
/* Takes in the threads that have ended, before the last totals are read. */
void rows_stop(void);
void rows_read_totals(struct counts *counts);
/* Once the totals are read: fills counts->threads. */
void rows_fill(struct counts *counts, const struct history *history);
void rows_free(void);

#endif
