/* Whether other tasks than the command's ran on our CPU, when its counters are all that there is.
 */
#ifndef PMUD_UTILS_MEASURE_OTHER_TASKS_H
#define PMUD_UTILS_MEASURE_OTHER_TASKS_H

#include "src/base/descriptor.h"

/* In nanoseconds. */
struct cpu_use {
    bool is_known;
    uint64_t time, by_all, by_us; /* we are this process, and the children that it has waited for */
};

struct cpu_use cpu_use_now(void);

/* After the command has been waited for: why its counts are not its own, or NULL. */
const char *find_strangers(struct cpu_use before);

#endif
