/* The event sets of one run: one for the command, or one for each thread or CPU. */
#ifndef PMUD_UTILS_MEASURE_EVENT_SETS_H
#define PMUD_UTILS_MEASURE_EVENT_SETS_H

#include "src/counting/set.h"
#include "utils/pmudirect/measure/counts.h"

struct meter;

/* How much some tasks have done. */
struct size {
    double time;
    double work; /* instructions, or else cycles, if they are among the events */
};

struct sum {
    uint64_t count;
    double seen;  /* the part of the count that is no estimate */
    double share; /* the largest */
    /* The tasks on which the event had a turn, and the others. */
    struct size served, unserved;
    /* Those of the first that were too brief for some other event to have one, and their count. */
    struct size brief;
    uint64_t brief_count;
};

/* The caller fills the first two, and zeroes the rest. */
struct meters {
    struct counts *counts;
    bool keeps_threads; /* each task's counts go to counts->threads */

    LIST_HEAD(, meter) open;
    struct sum of_closed[PMUD_MAX_EVENTS];
    uint64_t given[PMUD_MAX_EVENTS]; /* the last totals */
    bool is_lost[2];                 /* by enum pmud_kind */
    const char *loss;                /* the first one's cause */
    size_t unserved;                 /* the closed meters on which some event never had its turn */
};

/* Starts to count a task or a CPU. */
enum pmud_status meters_add(struct meters *meters, pid_t task, int cpu, bool inherit);
/* NULL if that task has no open meter. */
struct meter *meters_find(const struct meters *meters, pid_t task);
/* Notes the thread's present name, and that it now goes by that id. */
void meters_rename(const struct meters *meters, struct meter *meter, pid_t task);
/* Its counts stay in the totals. */
void meters_close(struct meters *meters, struct meter *meter);
void meters_close_all(struct meters *meters);
/* Closes them all, and forgets their counts. */
void meters_discard(struct meters *meters);

/* Forgets what was counted while the other meters were being opened. */
void meters_reset(struct meters *meters);
/* Leaves the totals in counts->totals. */
void meters_read(struct meters *meters);

#endif
