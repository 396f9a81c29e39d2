#include "utils/pmudirect/simulate/waiting.h"

#include <stdlib.h>

#include "utils/pmudirect/command.h"

static const struct runtime {
    const char *name, *variable, *value;
    const char *other_choices[4]; /* variables by which the user may have chosen too */
} runtimes[] = {
    {"OpenMP", "OMP_WAIT_POLICY", "passive", {"GOMP_SPINCOUNT", "KMP_BLOCKTIME", "KMP_LIBRARY"}},
    {"OpenBLAS", "OPENBLAS_THREAD_TIMEOUT", "4", {"GOTO_THREAD_TIMEOUT"}},
    {"Open MPI", "OMPI_MCA_mpi_yield_when_idle", "1", {NULL}},
    {"MPICH", "MPIR_CVAR_POLLS_BEFORE_YIELD", "1", {"MPICH_POLLS_BEFORE_YIELD"}},
    {"Intel MPI", "I_MPI_WAIT_MODE", "1", {"I_MPI_SPIN_COUNT", "I_MPI_THREAD_YIELD"}},
};

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);

    return value != NULL && *value != '\0';
}

static bool is_chosen(const struct runtime *runtime)
{
    for (const char *const *other = runtime->other_choices; *other != NULL; other++)
        if (is_set(*other))
            return true;
    return is_set(runtime->variable);
}

const char *make_waiting_passive(void)
{
    const char *names = NULL;

    for (const struct runtime *runtime = runtimes; runtime < runtimes + LENGTH(runtimes);
         runtime++) {
        if (is_chosen(runtime))
            continue;
        set_variable(runtime->variable, runtime->value);
        names = joined(names, ", ", runtime->name);
    }
    return names != NULL ? kept("waiting was made passive in %s", names) : NULL;
}
