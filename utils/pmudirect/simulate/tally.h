/* What the processes of a simulated run send about themselves, gathered while they run. */
#ifndef PMUD_UTILS_SIMULATE_TALLY_H
#define PMUD_UTILS_SIMULATE_TALLY_H

#include <pthread.h>

#include "utils/pmudirect/simulate/profile.h"

struct tallied_thread {
    pid_t id;
    char name[THREAD_NAME_SIZE];
    uint64_t counts[PMUD_SIM_EVENTS];
    struct tallied_thread *next;
};

struct tally {
    uint64_t counts[PMUD_SIM_EVENTS], waiting[PMUD_SIM_EVENTS];
    uint64_t matched_patterns;
    bool has_marks, has_own_work;
    int64_t missing;   /* the processes that did not send their last record */
    int64_t signalled; /* those that did, but were ended by a signal */
    int64_t failed;    /* those in which the simulator itself failed */
    struct tallied_thread *threads;
    void *threads_by_id;

    bool shows_progress;
    uint64_t instructions_run;
    time_t began, next_progress; /* the second is in seconds from the first */

    struct profile *profile;
    char *pipe_name;
    int pipe;
    pthread_t reader;
};

/* Quits if it cannot. The profile may be NULL. */
void tally_begin(struct tally *tally, struct profile *profile);
/* Takes in all that has been sent, and removes the pipe. */
void tally_end(struct tally *tally);

#endif
