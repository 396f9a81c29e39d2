/* The threads of a process that uses the high-level API, from its first call to its file. */
#ifndef PMUD_HIGH_LEVEL_PROCESS_H
#define PMUD_HIGH_LEVEL_PROCESS_H

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#include "components/pmudirect/high_level/log.h"
#include "src/base/status.h"

/* It outlives its thread, for the file. */
struct pmud_hl_thread {
    /* Equals pmud_hl_generation while the sets run and nothing is subtracted. */
    atomic_uint quick_generation;
    /* Throughout a call. Only a signal handler, or the writer of the file, ever finds it set. */
    atomic_flag is_busy;
    /* The part of a call in which a signal handler that exits would find the log half done. */
    volatile bool is_changing;
    /* The first set, if what its route reads are the columns' values as they stand. */
    const struct pmud_set *plain_set;
    struct pmud_hl_sets sets;
    struct pmud_hl_log log;

    unsigned generation; /* of the sets */
    bool is_running;
    bool lacks_estimate;         /* a multiplexed event had none at some reading */
    char *causes[PMUD_HL_FLAWS]; /* of the first failure to count of each kind, on the heap */
    long id;
    clockid_t clock;
    uint64_t cpu_time; /* once it has ended */
    struct pmud_hl_thread *next;
    long long now[]; /* room for a reading */
};

static inline bool pmud_hl_take_log(struct pmud_hl_thread *thread)
{
    return !atomic_flag_test_and_set_explicit(&thread->is_busy, memory_order_acquire);
}

static inline void pmud_hl_give_log_back(struct pmud_hl_thread *thread)
{
    atomic_flag_clear_explicit(&thread->is_busy, memory_order_release);
}

/* process.c */

/* Rises whenever PAPI drops its event sets. */
extern atomic_uint pmud_hl_generation;
extern _Thread_local struct pmud_hl_thread *pmud_hl_own_thread;

/* Whether PAPI_PMUDIRECT_ROUTE=off asks for PAPI's own high-level API. */
bool pmud_hl_is_off(void);
bool pmud_hl_has_written(void);
/* Gives the calling thread its record if it can, and has its sets run. Gives PAPI's code. */
int pmud_hl_start_thread(void);
void pmud_hl_stop_thread(struct pmud_hl_thread *thread);
/* Notes the cause for the file, and spoils the open calls. The caller has taken the log. */
PMUD_COLD void pmud_hl_fail(struct pmud_hl_thread *thread, enum pmud_hl_flaw flaw, int result);

/* What the file says of the whole process. */
struct pmud_hl_process {
    struct pmud_hl_thread **threads;
    size_t thread_count, busy_threads; /* the second were in the middle of a call at exit */
    size_t unplaced;                   /* calls of threads that found no memory for their record */
    char cpu[256];
    int max_mhz, min_mhz;
    bool is_forked, is_verbose;
    double share_elsewhere; /* of the CPU time, in threads that entered no region */
};

/* output.c */

/* Chooses the folder, and moves an earlier run's out of the way. False if there is no memory. */
bool pmud_hl_prepare_output(void);
void pmud_hl_write_output(const struct pmud_hl_process *process);
void pmud_hl_forget_output(void);

/* json.c. It names on stderr what the file lacks. */
void pmud_hl_write_json(const struct pmud_hl_process *process, FILE *out);

#endif
