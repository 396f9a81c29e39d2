/* A scene is one case: the threads that count, called subjects, and their neighbours. */
#ifndef PMUD_CTESTS_CROWD_SCENE_H
#define PMUD_CTESTS_CROWD_SCENE_H

#include <stdbool.h>

#define MAX_SUBJECTS 3
#define MAX_NEIGHBOURS 3

/* The calls that mark a region's ends. */
enum style {
    START_STOP,
    READS,
    READ_RESET,
    ACCUM,
    STYLES
};

/* What a region does beside its known loop. */
enum activity {
    LOOPS,
    SLEEPS,
    CALLS_SYSTEM,
    CALLS_POPEN,
    CALLS_POSIX_SPAWN,
    FORKS,
    MOVES,
    RUNS_THREADS,
    ACTIVITIES
};

/* A subject's event sets. Two of them take turns, by start and stop. */
enum layout {
    ONE_SET,
    TWO_THAT_FIT,
    TWO_THAT_CLASH,
    OVERFULL,
    MULTIPLEXED,
    INHERITED,
    WHOLE_CPU,
    LAYOUTS
};

struct subject {
    enum layout layout;
    enum style style;
    enum activity activity;
    int regions;
    /* Of the known loop, in each region. */
    int turns;
    int sleep_ms;
    /* Slept between regions. */
    int gap_ms;
    /* Slept before the first start. Subjects without one start together. */
    int delay_ms;
    bool is_unpinned;
    /* Or else a thread beside the first subject, which is its process's main thread. */
    bool is_process;
};

struct neighbour {
    /* Or else it sleeps, and wakes now and then for a moment. */
    bool is_busy;
    bool is_process;
};

/* A user of perf that counts the whole CPU. */
struct profiler_plan {
    /* 0 if there is none. */
    int counters;
    bool is_pinned;
    /* 0 if it is there before any set is made. */
    int arrival_ms;
};

struct scene {
    int subject_count, neighbour_count;
    struct subject subjects[MAX_SUBJECTS];
    struct neighbour neighbours[MAX_NEIGHBOURS];
    struct profiler_plan profiler;
    /* Each process initialises PAPI itself, which takes longer than most scenes do. */
    bool initialises;
};

void generate_scene(unsigned long seed, unsigned long index, struct scene *scene);
/* On one line, without its end. */
void print_scene(const struct scene *scene);

#endif
