/* Where this process stands in a parallel job. */
#ifndef PMUD_UTILS_COMMON_JOB_H
#define PMUD_UTILS_COMMON_JOB_H

struct job {
    char host[256];
    long rank, ranks; /* -1 if no launcher says */
};

const struct job *this_job(void);

#endif
