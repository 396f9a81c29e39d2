#include "src/base/job.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* mpirun's own come first, since under srun's allocation its ranks may inherit SLURM_PROCID. A
 * batch script has that too, but no step. */
static const struct launcher {
    const char *rank, *size;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMIX_RANK", NULL},
    {"PMI_RANK", "PMI_SIZE"},
    {"PALS_RANKID", NULL},
    {"ALPS_APP_PE", NULL},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

static long number_in(const char *variable)
{
    const char *text = variable != NULL ? getenv(variable) : NULL;

    if (text == NULL || *text == '\0' || text[strspn(text, "0123456789")] != '\0')
        return -1;
    const long number = strtol(text, NULL, 10);
    return number < INT_MAX ? number : -1;
}

struct pmud_job pmud_this_job(void)
{
    struct pmud_job job = {.rank = -1, .ranks = -1};

    gethostname(job.host, sizeof job.host - 1);
    for (const struct launcher *launcher = launchers;
         launcher < launchers + sizeof launchers / sizeof *launchers && job.ranks < 0; launcher++) {
        const long rank = number_in(launcher->rank), size = number_in(launcher->size);

        if (job.rank < 0)
            job.rank = rank;
        /* PMIx has no variable for the size, but the launcher behind it may. */
        if (rank >= 0 && rank == job.rank && size > rank)
            job.ranks = size;
    }
    return job;
}
