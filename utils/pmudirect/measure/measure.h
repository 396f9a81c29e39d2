/* Running a command while its events are counted. */
#ifndef PMUD_UTILS_MEASURE_MEASURE_H
#define PMUD_UTILS_MEASURE_MEASURE_H

#include "utils/pmudirect/measure/counts.h"
#include "utils/pmudirect/measure/tasks.h"
#include "utils/pmudirect/simulate/simulation.h"

/* What to count, and how often. */
struct plan {
    char *const *words;  /* the command; with no first word, the run ends as -p or Ctrl-C says */
    const char *program; /* the file that the first word names */
    struct simulation *simulation;

    struct ids processes; /* these, */
    const char *cpus;     /* or these, in place of the command */
    bool per_thread;
    unsigned repeats;
    double interval; /* in seconds, or 0 */
    void (*on_interval)(void *context, const struct part *interval);
    void *context;
};

/* Fills the result. Quits, before the command runs, if its events cannot be counted together. */
void measure(struct counts *counts, const struct plan *plan);

#endif
