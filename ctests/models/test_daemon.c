/* A program that closes the direct route's descriptors, and then opens files of its own. */
#include "ctests/models/checks.h"

#define INSTRUCTIONS 0xc0
#define BETWEEN_CHECKS_NS 1100000000
/* Enough to reach every number that we use. */
#define FILES 900

static int files[FILES];

static void count_1000(int set)
{
    long long total;

    CHECK_OK(PAPI_start(set));
    run(INSTRUCTIONS, USER, 1000);
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, 1000);
}

static int count_directly(const struct chip *chip, enum access access)
{
    struct machine machine = machine_with_both_routes(chip, access);

    machine.keeps_sets_warm = true;
    boot(&machine);
    init_for_cpu();
    const int set = NEW_SET("PAPI_TOT_INS");
    count_1000(set);
    CHECK_STR_HAS(captured(), ROUTE_DIRECT);
    return set;
}

static void replace_descriptors(void)
{
    close_all_files();
    open_files(files, FILES);
}

static void check_cleanup(const struct chip *chip, enum access access)
{
    const int set = count_directly(chip, access);

    replace_descriptors();
    free_set(set);
    chip_check_restored();
    check_files_untouched(files, FILES);
    shut_down();
}

/* The machine looks at the registers after the last destructor. */
static void check_exit(const struct chip *chip, enum access access)
{
    count_directly(chip, access);
    replace_descriptors();
}

static void check_restart(const struct chip *chip, enum access access)
{
    const int set = count_directly(chip, access);

    replace_descriptors();
    idle(BETWEEN_CHECKS_NS);
    const unsigned writes = chip_writes();
    count_1000(set);
    CHECK(chip_writes() > writes);
    shut_down();
    check_files_untouched(files, FILES);
}

static void check_loss(const struct chip *chip, enum access access)
{
    const int set = count_directly(chip, access);
    long long total;

    CHECK_OK(PAPI_start(set));
    close_all_files();
    open_files(files, 8);
    idle(BETWEEN_CHECKS_NS);
    CHECK_EQ(PAPI_read(set, &total), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "the application closed the MSR device");
    chip_check_restored();
    run(INSTRUCTIONS, USER, 500);
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, 500);
    shut_down();
    check_files_untouched(files, 8);
}

#define TEST_DIRECT(name, check)                                                                   \
    TEST_THROUGH_MSRS(name, check, &skylake)                                                       \
    TEST_THROUGH(name, rdpmc, check, &zen_4, RDPMC)

TEST_DIRECT(cleanup_still_restores_the_registers, check_cleanup)
TEST_DIRECT(exit_still_restores_the_registers, check_exit)
TEST_DIRECT(a_stopped_set_goes_direct_again, check_restart)
TEST_THROUGH(a_running_set_goes_on_through_perf, msr_batch, check_loss, &skylake, MSR_BATCH)
TEST_THROUGH(a_running_set_goes_on_through_perf, rdpmc, check_loss, &zen_4, RDPMC)
