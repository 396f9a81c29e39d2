/* Has stat count the streams, on this machine or on the simulator, and shows what was found. */
#ifndef PMUD_UTILS_SELFTEST_BENCHES_H
#define PMUD_UTILS_SELFTEST_BENCHES_H

#include "utils/pmudirect/common/table.h"
#include "utils/pmudirect/selftest/known_metrics.h"

/* The arguments of selftest that make it the program under stat. */
#define STREAMS_OPTION "--streams"
#define STREAMS_WORDS 4
void run_streams_of(char *const words[STREAMS_WORDS]);

/* This program's file. */
const char *own_path(void);

/* With an obstacle, that is the only judgement. */
void run_bench(struct bench *bench, const struct pmud_reason *obstacle);

void print_benches(const struct bench *benches, size_t count);
void json_benches(json_object *parent, const struct bench *benches, size_t count);

#endif
