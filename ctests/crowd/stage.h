/*
 * The memory that a director shares with a player. A player is a process that has initialised one
 * libpapi, and forks the tasks of each scene. The director is the test's process: it stays root,
 * gives the cues and plays the profiler.
 */
#ifndef PMUD_CTESTS_CROWD_STAGE_H
#define PMUD_CTESTS_CROWD_STAGE_H

#include <pthread.h>
#include <semaphore.h>
#include <sys/types.h>

#include "ctests/crowd/ledger.h"
#include "ctests/crowd/scene.h"

/* A region is right or wrong if its calls gave PAPI_OK. Any call that failed is one refusal. */
struct tally {
    long right, wrong, refused;
    /* The refusals that were PAPI_ECLOST. */
    long lost;
    /* The refusals of a multiplexed set whose events may not all have had a turn yet. */
    long early;
    char first_wrong[160], first_refusal[96];
};

/* Cleared before each scene. */
struct performance {
    struct scene scene;
    struct ledger ledger;
    struct tally subjects[MAX_SUBJECTS];
    /* Each task posts `ready` and waits at `go`. Each subject then posts `done`. */
    sem_t ready, done, leave;
    pthread_barrier_t go;
    atomic_bool is_over;
    pid_t process_group;
    bool has_crashed;
};

struct stage {
    sem_t cue, curtain;
    bool is_direct_only;
    /* Which libpapi the player found itself with. */
    bool has_pmudirect;
    struct performance now;
};

/* Null if it cannot be mapped. */
struct stage *map_stage(int descriptor);
void sleep_ms(int milliseconds);
void add_tally(struct tally *sum, const struct tally *part);
/* Counts a wrong value, and keeps the words for the first. */
void note_wrong(struct tally *tally, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
