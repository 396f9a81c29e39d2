/* A library's software-defined events count beside ours. */
#include <sde_lib.h>

#include "ctests/support.h"

TEST(both_sets_run_at_once)
{
    static long long steps;
    long long counted_steps, faults;

    papi_sde_register_counter(papi_sde_init("solver"), "steps", PAPI_SDE_RO | PAPI_SDE_DELTA,
                              PAPI_SDE_long_long, &steps);
    init_papi();
    const int theirs = NEW_SET("sde:::solver::steps"), ours = NEW_SET(FAULTS);
    CHECK_OK(PAPI_start(theirs));
    CHECK_OK(PAPI_start(ours));
    steps += 42;
    touch_pages(100);
    CHECK_OK(PAPI_stop(ours, &faults));
    CHECK_OK(PAPI_stop(theirs, &counted_steps));
    CHECK_EQ(counted_steps, 42);
    CHECK_FAULTS(faults, 100);
}
