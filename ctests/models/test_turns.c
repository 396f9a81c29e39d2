/* Which events of a multiplexed set count together, and which count all the time. */
#include <stdio.h>
#include <stdlib.h>

#include "ctests/models/checks.h"
#include "ctests/models/perf_drivers.h"

#define INSTRUCTIONS 0xc0
#define MICRO_OPS 0xc2
#define OTHERS 12
#define TICK 1000000

/* Zen's, and the P6's. */
#define ZEN_BRANCHES 0xc2
#define ZEN_MISPREDICTED 0xc3
#define ZEN_TAKEN 0xc4
#define P6_BRANCHES 0xc4
#define P6_MISPREDICTED 0xc5
#define P6_TAKEN 0xc9

static int multiplexed(int set)
{
    CHECK_OK(PAPI_multiplex_init());
    CHECK_OK(PAPI_set_multiplex(set));
    return set;
}

static void add_others(int set, unsigned first, unsigned count)
{
    char name[16];

    for (unsigned i = first; i < first + count; i++) {
        snprintf(name, sizeof name, "r%x", 0xe0 + i);
        CHECK_OK(PAPI_add_named_event(set, name));
    }
}

/* Both terms count the cycles of a busy tick, and nothing in an idle one. They stand far apart in
 * the set, so that the rotation alone would not keep them together. */
static void check_formula_is_steady(const char *definition, long long expected)
{
    const struct machine machine = machine_with(&zen_2, PERF_READ);
    long long values[OTHERS + 2];
    unsigned seed = 37;

    boot(&machine);
    use_event_file("PAPI_USER_EVENTS_FILE", definition);
    init_papi();
    const int set = multiplexed(NEW_SET("r10000c2"));
    add_others(set, 0, OTHERS / 2);
    CHECK_OK(PAPI_add_named_event(set, "FORMULA"));
    add_others(set, OTHERS / 2, OTHERS / 2);
    CHECK_OK(PAPI_start(set));
    for (int turn = 0; turn < 2 * OTHERS; turn++)
        run_cycles(MICRO_OPS, USER, TICK, 2);
    for (int read = 0; read < 200; read++) {
        run_cycles(MICRO_OPS, USER, TICK, rand_r(&seed) % 2 != 0 ? 2 : 0);
        CHECK_OK(PAPI_read(set, values));
        CHECK(values[0] > 0);
        CHECK_EQ(values[1 + OTHERS / 2], expected);
    }
}

TEST(a_difference_of_equal_terms_is_always_zero)
{
    check_formula_is_steady("EVENT,FORMULA,DERIVED_INFIX,N0-N1,r10000c2,r20000c2\n", 0);
}

TEST(a_ratio_of_equal_terms_is_always_one)
{
    check_formula_is_steady("EVENT,FORMULA,DERIVED_INFIX,(N0/N1)*1000,r10000c2,r20000c2\n", 1000);
}

/* Its BR_PRC and BR_NTK both subtract from the count of all branches. */
static void boot_zen_1(void)
{
    struct chip chip = zen_2;

    chip.model = 0x01;
    boot_and_init(&chip, PERF_READ);
}

TEST(presets_that_share_a_term_make_one_group)
{
    boot_zen_1();
    const int set = multiplexed(NEW_SET("PAPI_TOT_INS"));
    CHECK_OK(PAPI_add_event(set, PAPI_BR_PRC));
    CHECK_EQ(perf_group_size(ZEN_MISPREDICTED), 2);
    add_others(set, 0, OTHERS);
    CHECK_OK(PAPI_add_event(set, PAPI_BR_NTK));
    CHECK_EQ(perf_group_size(ZEN_TAKEN), 3);
    CHECK_EQ(perf_group_size(INSTRUCTIONS), 1);
    shut_down();
}

TEST(a_preset_whose_terms_the_set_already_has_is_grouped_too)
{
    boot_zen_1();
    const int set = multiplexed(NEW_SET("PAPI_BR_INS", "PAPI_TOT_INS", "PAPI_BR_MSP"));
    CHECK_OK(PAPI_add_event(set, PAPI_BR_PRC));
    CHECK_OK(PAPI_start(set));
    CHECK_EQ(perf_group_size(ZEN_BRANCHES), 2);
}

TEST(where_both_presets_cannot_fit_the_first_keeps_its_terms)
{
    boot_and_init(&pentium_iii, PERF_READ);
    const int set = multiplexed(NEW_SET("PAPI_BR_NTK"));
    CHECK_OK(PAPI_add_event(set, PAPI_BR_PRC));
    CHECK_EQ(perf_group_size(P6_TAKEN), 2);
    CHECK_EQ(perf_group_size(P6_MISPREDICTED), 1);
}

TEST(terms_that_would_never_find_room_together_take_turns_apart)
{
    long long values[2];

    boot_and_init(&pentium_iii, PERF_READ);
    const int set = multiplexed(NEW_SET("PAPI_BR_INS"));
    perf_reserve(&p6_pmu, BIT(0));
    CHECK_OK(PAPI_add_event(set, PAPI_BR_PRC));
    CHECK_OK(PAPI_start(set));
    for (int turn = 0; turn < 10; turn++)
        run(P6_BRANCHES, USER, TICK);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_EQ(values[1], 10 * TICK);
}

/* Zen has six counters. */
TEST(instructions_and_cycles_count_all_the_time_beside_small_groups)
{
    long long values[OTHERS + 2];
    long long total = 0;

    boot_and_init(&zen_2, PERF_READ);
    const int set = multiplexed(NEW_SET("PAPI_TOT_INS", "PAPI_TOT_CYC"));
    add_others(set, 0, OTHERS);
    CHECK_EQ(perf_group_size(0xe0), 2);
    CHECK_OK(PAPI_start(set));
    for (unsigned turn = 0; turn < OTHERS; turn++) {
        run_cycles(INSTRUCTIONS, USER, TICK, turn % 3);
        total += (long long)TICK * (turn % 3);
    }
    CHECK_OK(PAPI_stop(set, values));
    CHECK_EQ(values[0], total);
}

TEST(they_take_turns_too_where_they_would_leave_no_room)
{
    long long values[4];

    boot_and_init(&pentium_iii, PERF_READ);
    const int set = multiplexed(NEW_SET("PAPI_TOT_INS", "PAPI_TOT_CYC"));
    CHECK_OK(PAPI_add_event(set, PAPI_BR_INS));
    CHECK_EQ(perf_group_size(INSTRUCTIONS), 2);
    CHECK_OK(PAPI_start(set));
    for (int turn = 0; turn < 10; turn++)
        run(P6_BRANCHES, USER, TICK);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_EQ(values[2], 10 * TICK);
}
