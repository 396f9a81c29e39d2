/* What the direct route does for an exec. The shared library makes these calls. */
#include <pthread.h>

#include "ctests/models/checks.h"
#include "src/routes/grant/claims.h"

#define INSTRUCTIONS 0xc0

static int start_directly(const struct chip *chip, enum access access)
{
    boot_and_init_for_cpu(chip, access);
    const int set = NEW_SET("PAPI_TOT_INS");
    CHECK_OK(PAPI_start(set));
    CHECK_STR_HAS(captured(), ROUTE_DIRECT);
    return set;
}

static void check_stops_at(int set, uint64_t instructions)
{
    long long total;

    run(INSTRUCTIONS, USER, instructions);
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, instructions);
}

static void check_exec_after_stop(const struct chip *chip, enum access access)
{
    const int set = start_directly(chip, access);

    check_stops_at(set, 1000);
    pmud_grant_before_exec();
    chip_check_restored();

    const unsigned writes = chip_writes();
    CHECK_OK(PAPI_start(set));
    CHECK(chip_writes() > writes);
    check_stops_at(set, 500);
    shut_down();
}

TEST_THROUGH_MSRS(an_exec_finds_the_registers_restored_and_may_fail, check_exec_after_stop,
                  &skylake)
TEST_THROUGH(an_exec_finds_the_registers_restored_and_may_fail, rdpmc, check_exec_after_stop,
             &zen_4, RDPMC)

static void *prepare_exec(void *unused)
{
    pmud_grant_before_exec();
    return unused;
}

TEST(another_threads_failed_exec_is_a_loss_to_a_running_set)
{
    const int set = start_directly(&skylake, RDPMC);
    long long total;

    run_in_new_thread(prepare_exec, NULL);
    chip_check_restored();
    idle(2000000000);
    CHECK_EQ(PAPI_read(set, &total), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "given back for an exec; counting goes on through perf");
    check_stops_at(set, 500);
    shut_down();
}

static void exec_in_child(void)
{
    const unsigned writes = chip_writes();

    pmud_grant_before_exec();
    CHECK_EQ(chip_writes(), writes);
}

TEST(a_childs_exec_leaves_the_registers_alone)
{
    const int set = start_directly(&skylake, MSR_SAFE);

    CHECK_EQ(status_of_child(exec_in_child), 0);
    check_stops_at(set, 1000);
}

/* pthread_join returns a moment before the kernel lets the thread go. */
TEST(the_poller_is_gone_when_a_cleanup_returns)
{
    const int threads = count_threads();

    boot_and_init(&zen_4, RDPMC);
    for (int round = 0; round < 500; round++) {
        const int set = NEW_SET("PAPI_TOT_INS");

        CHECK_OK(PAPI_start(set));
        CHECK_OK(PAPI_stop(set, NULL));
        free_set(set);
        CHECK_EQ(count_threads(), threads);
    }
}
