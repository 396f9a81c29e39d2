/* Each thread of an OpenMP team counts its own page faults, while the others cause theirs. */
#include "ctests/support.h"

/* clang-tidy has no omp.h. */
int omp_get_thread_num(void);

enum {
    THREADS = 4,
    PAGES = 100
};

static unsigned long team_member(void)
{
    return (unsigned long)omp_get_thread_num();
}

static void wait_for_team(void)
{
#pragma omp barrier
}

static long long count_share(int set, int pages)
{
    long long faults;

    CHECK_OK(PAPI_start(set));
    wait_for_team();
    touch_pages(pages);
    wait_for_team();
    CHECK_OK(PAPI_stop(set, &faults));
    return faults;
}

/* The first round takes the faults of the code and the stacks. */
static long long count_own_faults(void)
{
    CHECK_OK(PAPI_register_thread());
    const int set = NEW_SET(FAULTS);
    count_share(set, 1);
    const long long faults = count_share(set, PAGES * (omp_get_thread_num() + 1));
    free_set(set);
    CHECK_OK(PAPI_unregister_thread());
    return faults;
}

TEST(each_openmp_thread_counts_its_own_faults)
{
    init_papi();
    CHECK_OK(PAPI_thread_init(team_member));

    /* The second team has the same threads, which PAPI has been told to forget. */
    for (int team = 0; team < 2; team++) {
        long long faults[THREADS] = {0};

#pragma omp parallel num_threads(THREADS)
        faults[omp_get_thread_num()] = count_own_faults();

        for (int thread = 0; thread < THREADS; thread++)
            CHECK_EQ(faults[thread], PAGES * (thread + 1));
    }
}
