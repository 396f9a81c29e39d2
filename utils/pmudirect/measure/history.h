/* The threads and programs of a run, from the records that perf writes at fork, exec and exit. */
#ifndef PMUD_UTILS_MEASURE_HISTORY_H
#define PMUD_UTILS_MEASURE_HISTORY_H

#include "utils/pmudirect/measure/rings.h"
#include "utils/pmudirect/measure/tasks.h"

#define MOST_NAMED_PROGRAMS 4
#define UNSEEN_ESCAPES "a set-uid or unreadable child would go uncounted and unseen, since "

struct life {
    pid_t process, first_id, id; /* a thread that calls exec takes over its process's id */
    char name[THREAD_NAME_SIZE];
    size_t serial;
    bool is_loading; /* it has called exec, and mapped no code yet */
    TAILQ_ENTRY(life) link;
};

struct happening;

/* The caller fills the first, and zeroes the rest. */
struct history {
    bool keeps_ended;

    TAILQ_HEAD(lives, life) running, ended;
    size_t life_count;
    void *by_id;    /* the running ones, for tsearch */
    size_t escapes; /* how often perf stopped counting at an exec */
    char escaped[MOST_NAMED_PROGRAMS][THREAD_NAME_SIZE];

    struct rings rings;
    int *others; /* the events that own no ring */
    size_t other_count;
    struct happening *waiting;
    size_t waiting_count;
    uint64_t latest_time, settled_time;
};

/* Watches those threads and all that they start. The first is given the serial 0. */
enum pmud_status history_begin(struct history *history, const struct pmud_perf_host *host,
                               struct ids threads);
/* After this the lives may be read. All three may follow a beginning that failed, or none. */
void history_end(struct history *history);
/* Tells the result what its counts lack. `is_over`: nothing should be running. */
void history_judge(const struct history *history, struct counts *counts, bool is_over);
void history_free(struct history *history);

#endif
