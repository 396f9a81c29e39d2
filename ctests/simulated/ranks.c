/* MPI ranks with equal work. The first sleeps, so the others have to wait for it. */
#include <mpi.h>
#include <unistd.h>

#include "flops.h"

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 10; step++) {
        double mine = 1, sum;

        leaf(500000);
        usleep(rank == 0 ? 20000 : 0);
        MPI_Allreduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
