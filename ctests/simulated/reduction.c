/* A reduction of the program's own, which runs once by itself and twice inside MPI. */
#include <mpi.h>
#include <stddef.h>

#include "flops.h"

// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the type
FUNCTION void add(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    flops(1000);
}

FUNCTION void combine(MPI_Op operation)
{
    int mine = 1, sum = 0;

    MPI_Reduce_local(&mine, &sum, 1, MPI_INT, operation);
    MPI_Reduce_local(&mine, &sum, 1, MPI_INT, operation);
}

int main(int argc, char **argv)
{
    MPI_Op operation;

    MPI_Init(&argc, &argv);
    add(NULL, NULL, NULL, NULL);
    MPI_Op_create(add, 1, &operation);
    combine(operation);
    return MPI_Finalize();
}
