/*
 * Has players perform scenes on CPU 0 of a guest. The guest's script describes it in variables:
 *
 *   CROWD_MODULE        is set if the kernel module is loaded
 *   CROWD_DIRECT_ONLY   is set if perf cannot count for the players
 *   CROWD_NO_DRIVER     is set if it cannot count for a profiler either
 *   CROWD_ONE_CPU       is set if even an unpinned thread has only one CPU
 *   CROWD_RUNNER        a program that starts the players, such as rawio
 */
#ifndef PMUD_CTESTS_CROWD_DIRECTOR_H
#define PMUD_CTESTS_CROWD_DIRECTOR_H

#include "ctests/crowd/stage.h"

enum library {
    STOCK,
    OURS,
    LIBRARIES
};

struct outcome {
    struct tally subjects[MAX_SUBJECTS], all_subjects, profiler;
    /* A process of the scene crashed or hung. */
    bool is_broken;
};

bool is_direct_only(void);
/* The player ends with this process. */
struct stage *start_player(enum library library);
void perform(struct stage *stage, const struct scene *scene, struct outcome *outcome);
void print_outcome(enum library library, const struct scene *scene, const struct outcome *outcome);

#endif
