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
    unsigned quick_generation;
    /* While the log changes. Only the writer of the file, at exit, ever finds it set. */
    atomic_flag is_busy;
    struct pmud_hl_sets sets;
    struct pmud_hl_log log;

    unsigned generation; /* of the sets */
    bool is_running;
    bool lacks_estimate; /* a multiplexed event had none at some reading */
    char *cause;         /* of the first failure to count, on the heap */
    long id;
    clockid_t clock;
    _Atomic bool has_ended;
    uint64_t cpu_time; /* once it has ended */
    struct pmud_hl_thread *next;
    long long now[]; /* room for a reading */
};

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
/* Notes the cause for the file, and spoils the open calls. */
PMUD_COLD void pmud_hl_fail(struct pmud_hl_thread *thread, int result);

/* What the file says of the whole process. */
struct pmud_hl_process {
    struct pmud_hl_thread **threads;
    size_t thread_count, busy_threads; /* the second were in the middle of a call at exit */
    char cpu[256];
    int max_mhz, min_mhz;
    bool is_forked, is_verbose;
    double share_elsewhere; /* of the CPU time, in threads that entered no region */
};

/* output.c */

/* Chooses the folder, and moves an earlier run's out of the way. False if there is no memory. */
bool pmud_hl_prepare_output(void);
void pmud_hl_write_output(const struct pmud_hl_process *process);

/* json.c. It names on stderr what the file lacks. */
void pmud_hl_write_json(const struct pmud_hl_process *process, FILE *out);

#endif
