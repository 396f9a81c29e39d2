/* This process's place in an MPI or Slurm job. */
#ifndef PMUD_BASE_JOB_H
#define PMUD_BASE_JOB_H

/* `pmudirect run -g` leaves its metrics here as JSON, and the high-level API's file keeps them. */
#define PMUD_METRICS_VARIABLE "PAPI_PMUDIRECT_HL_METRICS"

struct pmud_job {
    long rank, ranks; /* -1 if the launcher does not say */
    char host[256];
};

struct pmud_job pmud_this_job(void);

#endif
