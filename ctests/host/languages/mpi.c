/* Each MPI rank counts its own page faults, while the other causes its own. */
#include <mpi.h>

#include "ctests/support.h"

enum {
    RANKS = 2,
    PAGES = 100
};

/* Both ranks' sets run throughout, but MPI's own faults fall outside the two readings. */
static long long count_share(int set, int pages)
{
    long long before, after;

    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_OK(PAPI_read(set, &before));
    touch_pages(pages);
    CHECK_OK(PAPI_read(set, &after));
    MPI_Barrier(MPI_COMM_WORLD);
    return after - before;
}

TEST(an_mpi_rank_counts_its_own_faults)
{
    int rank, size;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK_EQ(size, RANKS);

    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_OK(PAPI_start(set));
    count_share(set, 1);
    CHECK_EQ(count_share(set, PAGES * (rank + 1)), PAGES * (rank + 1));
    CHECK_OK(PAPI_stop(set, NULL));
    MPI_Finalize();
}
