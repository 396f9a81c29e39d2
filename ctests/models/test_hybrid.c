/* Machines with two kinds of core: Intel's P and E cores, and Arm's big.LITTLE. */
#include "ctests/models/checks.h"
#include "ctests/models/cpus.h"
#include "ctests/models/perf_drivers.h"

/* HOME_CPU is of the bigger kind. */
#define SMALL_CPU 2
#define FIXED_CYCLE_COUNTER BIT(33)

#define CORE_BY(implementer, number, part)                                                         \
    "processor\t: " #number "\nCPU implementer\t: " #implementer                                   \
    "\nCPU architecture: 8\nCPU part\t: " #part "\n\n"
#define CORE(number, part) CORE_BY(0x41, number, part)

struct hybrid {
    struct machine (*machine)(void);
    uint64_t instructions, branches, mispredictions;
};

static struct machine p_and_e_cores(void)
{
    struct machine machine = machine_with(&skylake, MSR_SAFE);

    machine.chip.model = 0xfe; /* in no table of ours */
    machine.chip.counters = 6;
    machine.chip.hybrid = true;
    machine.perf.pmus[0] = &p_core_pmu;
    machine.perf.pmus[1] = &e_core_pmu;
    machine.route = NULL;
    return machine;
}

static struct machine big_and_little_cores(void)
{
    return (struct machine){
        .cpuinfo = CORE(0, 0xd4e) CORE(1, 0xd4e) CORE(2, 0xd46) CORE(3, 0xd46),
        .perf = {.pmus = {&big_pmu, &little_pmu}, .paranoid = 2},
        /* An Arm host's real registers stay out of it. */
        .route = "perf",
    };
}

static const struct hybrid intel = {p_and_e_cores, 0xc0, 0xc4, 0xc5};
static const struct hybrid arm = {big_and_little_cores, 0x08, 0x21, 0x22};

static void boot_hybrid(const struct hybrid *hybrid)
{
    const struct machine machine = hybrid->machine();

    boot(&machine);
    init_papi();
}

static void work(const struct hybrid *hybrid)
{
    run(hybrid->instructions, USER, 1000);
    run(hybrid->instructions, KERNEL, 77);
    run(hybrid->branches, USER, 200);
    run(hybrid->mispredictions, USER, 30);
}

static void check_totals(const long long *totals, long long rounds)
{
    CHECK_EQ(totals[0], 1000 * rounds);
    CHECK_EQ(totals[1], 170 * rounds);
}

static void check_pinned(const struct hybrid *hybrid)
{
    long long totals[2];

    boot_hybrid(hybrid);
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_BR_PRC");
    for (int cpu = 0; cpu < CPU_TOTAL; cpu++) {
        pin_to(cpu);
        CHECK_OK(PAPI_start(set));
        work(hybrid);
        CHECK_OK(PAPI_stop(set, totals));
        check_totals(totals, 1);
    }
    CHECK_EQ(chip_writes(), 0);
    shut_down();
}

static void count_while_moving(const struct hybrid *hybrid, int set)
{
    long long totals[3];

    unpin();
    CHECK_OK(PAPI_start(set));
    for (int round = 1; round <= 3 * CPU_TOTAL; round++) {
        migrate_to(round * 3 % CPU_TOTAL);
        work(hybrid);
        CHECK_OK(PAPI_read(set, totals));
        check_totals(totals, round);
    }
    CHECK_OK(PAPI_reset(set));
    migrate_to(SMALL_CPU);
    work(hybrid);
    migrate_to(HOME_CPU);
    CHECK_OK(PAPI_stop(set, totals));
    check_totals(totals, 1);
    CHECK_EQ(totals[2], 1307);
}

static void check_moving(const struct hybrid *hybrid)
{
    boot_hybrid(hybrid);
    count_while_moving(hybrid, NEW_SET("PAPI_TOT_INS", "PAPI_BR_PRC", CLOCK));
    count_while_moving(hybrid, NEW_SET("perf::INSTRUCTIONS", "PAPI_BR_PRC", CLOCK));
    shut_down();
}

/* Time on the other kind of core is no time off the counters, and must not be made up for. */
static void check_multiplexed(const struct hybrid *hybrid)
{
    boot_hybrid(hybrid);
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_BR_PRC", CLOCK);
    CHECK_OK(PAPI_multiplex_init());
    CHECK_OK(PAPI_set_multiplex(set));
    CHECK_EQ(perf_group_size(hybrid->branches), 2);
    count_while_moving(hybrid, set);
    shut_down();
}

static void check_eviction_elsewhere(const struct hybrid *hybrid)
{
    long long totals[2];

    boot_hybrid(hybrid);
    unpin();
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_BR_PRC");
    CHECK_OK(PAPI_start(set));
    perf_reserve(booted()->perf.pmus[1], UINT64_MAX);
    work(hybrid);
    CHECK_OK(PAPI_read(set, totals));
    migrate_to(SMALL_CPU);
    work(hybrid);
    migrate_to(HOME_CPU);
    CHECK_EQ(PAPI_read(set, totals), PAPI_ECLOST);
    work(hybrid);
    CHECK_OK(PAPI_stop(set, totals));
    check_totals(totals, 2);
}

/* The thread is on a bigger core, where the seventh would fit. */
static void check_smaller_limit(const struct hybrid *hybrid)
{
    boot_hybrid(hybrid);
    CHECK_CONFLICT("re1", "re2", "re3", "re4", "re5", "re6", "re7");
}

#define TEST_HYBRIDS(name, check)                                                                  \
    TEST(name##_on_p_and_e_cores)                                                                  \
    {                                                                                              \
        check(&intel);                                                                             \
    }                                                                                              \
    TEST(name##_on_big_and_little_cores)                                                           \
    {                                                                                              \
        check(&arm);                                                                               \
    }

TEST_HYBRIDS(presets_count_the_same_pinned_to_either_kind, check_pinned)
TEST_HYBRIDS(presets_count_the_same_while_moving, check_moving)
TEST_HYBRIDS(multiplexed_presets_count_the_same_while_moving, check_multiplexed)
TEST_HYBRIDS(an_eviction_on_the_other_kind_is_a_loss, check_eviction_elsewhere)
TEST_HYBRIDS(a_set_must_fit_the_smaller_kind, check_smaller_limit)

TEST(a_set_must_fit_beside_the_watchdog_of_the_other_kind)
{
    struct machine machine = p_and_e_cores();

    machine.perf.watchdog = true;
    boot(&machine);
    perf_reserve(&p_core_pmu, FIXED_CYCLE_COUNTER);
    perf_reserve(&e_core_pmu, FIXED_CYCLE_COUNTER);
    init_papi();
    CHECK_CONFLICT("re1", "re2", "re3", "re4", "re5", "re6", "PAPI_TOT_INS", "PAPI_TOT_CYC");
}

static void move_to_small_core(void)
{
    migrate_to(SMALL_CPU);
}

/* The set takes a counter that an E core lacks, where rdpmc would be a segmentation fault. */
TEST(a_move_in_the_middle_of_a_read_does_no_harm)
{
    long long totals[6];

    boot_hybrid(&intel);
    unpin();
    perf_reserve(&p_core_pmu, 0x3);
    const int set = NEW_SET("re1", "re2", "re3", "re4", "re5", "re6");
    CHECK_OK(PAPI_start(set));
    run(0xe6, USER, 1000);
    preempt_rdpmc(5, 1, move_to_small_core);
    CHECK_OK(PAPI_stop(set, totals));
    CHECK_EQ(totals[5], 1000);
}

TEST(an_event_that_one_kind_lacks_is_not_offered)
{
    boot_hybrid(&arm);
    check_preset_absent(PAPI_RES_STL, "no event of this PMU");
    CHECK_EQ(PAPI_query_named_event("STALL_BACKEND"), PAPI_ENOEVNT);
}

/* Meteor Lake's kinds differ in their codes, and in how they count FLOPs. */

#define P_CONDITIONAL 0x11c4
#define E_CONDITIONAL 0x7ec4
#define P_4_DOUBLES 0x10c7
#define E_DOUBLES 0x01c8

static struct machine meteor_lake(void)
{
    struct machine machine = p_and_e_cores();

    machine.chip.model = 0xaa;
    return machine;
}

/* Each code happens on both kinds, where it means different things. */
static void work_on(int cpu)
{
    migrate_to(cpu);
    run(P_CONDITIONAL, USER, 1);
    run(E_CONDITIONAL, USER, 20);
    run(P_4_DOUBLES, USER, 100);
    run(E_DOUBLES, USER, 5000);
    run(0xc4, USER, 70000);
}

static void check_own_events(bool multiplexed)
{
    const struct machine machine = meteor_lake();
    long long totals[3];

    boot(&machine);
    init_papi();
    const int set = NEW_SET("PAPI_BR_CN", "PAPI_DP_OPS", "cpu_atom::BR_INST_RETIRED.COND");
    if (multiplexed) {
        CHECK_OK(PAPI_multiplex_init());
        CHECK_OK(PAPI_set_multiplex(set));
    }
    unpin();
    CHECK_OK(PAPI_start(set));
    work_on(HOME_CPU);
    work_on(SMALL_CPU);
    CHECK_OK(PAPI_stop(set, totals));
    CHECK_EQ(totals[0], 21);
    CHECK_EQ(totals[1], 5400);
    CHECK_EQ(totals[2], 20);
    shut_down();
}

TEST(each_kind_counts_a_preset_by_its_own_events)
{
    check_own_events(false);
}

TEST(multiplexing_does_not_make_up_for_time_on_a_kind_that_lacks_an_event)
{
    check_own_events(true);
}

TEST(flops_count_with_the_e_cores_offline)
{
    struct machine machine = meteor_lake();
    long long total;

    machine.perf.pmus[1] = NULL;
    boot(&machine);
    init_papi();
    const int set = NEW_SET("PAPI_DP_OPS");
    CHECK_OK(PAPI_start(set));
    work_on(HOME_CPU);
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, 400);
}

TEST(a_kernel_that_cannot_tell_the_kinds_apart_gets_only_architectural_events)
{
    struct machine machine = meteor_lake();

    machine.perf.pmus[0] = &skylake_pmu;
    machine.perf.pmus[1] = NULL;
    boot(&machine);
    init_papi();
    CHECK_OK(PAPI_query_event(PAPI_BR_INS));
    CHECK_EQ(PAPI_query_event(PAPI_BR_CN), PAPI_ENOEVNT);
}

TEST(alder_lake_says_why_it_has_no_flops)
{
    struct machine machine = p_and_e_cores();

    machine.chip.model = 0x97;
    boot(&machine);
    init_papi();
    check_preset_absent(PAPI_FP_OPS, "E cores cannot count floating-point operations");
}

TEST(generic_events_count_on_both_kinds_where_they_cannot_name_a_pmu)
{
    struct machine machine = big_and_little_cores();
    long long totals[4];

    machine.perf.no_extended_types = true;
    boot(&machine);
    init_papi();
    const int set = NEW_SET("perf::INSTRUCTIONS", "perf::BRANCHES", "perf::BRANCH-LOAD-MISSES",
                            "perf::L1-DCACHE-LOAD-MISSES");
    unpin();
    CHECK_OK(PAPI_start(set));
    for (int cpu = 0; cpu < CPU_TOTAL; cpu++) {
        migrate_to(cpu);
        work(&arm);
        run(0x10, USER, 7);
        run(0x03, USER, 5);
    }
    CHECK_OK(PAPI_stop(set, totals));
    CHECK_EQ(totals[0], 1000 * CPU_TOTAL);
    CHECK_EQ(totals[1], 200 * CPU_TOTAL);
    CHECK_EQ(totals[2], 7 * CPU_TOTAL);
    CHECK_EQ(totals[3], 5 * CPU_TOTAL);
}

TEST(apples_cores_count_by_their_own_codes_and_in_user_mode)
{
    const struct machine machine = {
        .cpuinfo = CORE_BY(0x61, 0, 0x023) CORE_BY(0x61, 1, 0x023) CORE_BY(0x61, 2, 0x022)
            CORE_BY(0x61, 3, 0x022),
        .perf = {.pmus = {&firestorm_pmu, &icestorm_pmu}, .paranoid = 2},
        .route = "perf",
    };
    long long total;

    boot(&machine);
    init_papi();
    const int set = NEW_SET("PAPI_TOT_INS");
    unpin();
    CHECK_OK(PAPI_start(set));
    for (int cpu = 0; cpu < CPU_TOTAL; cpu++) {
        migrate_to(cpu);
        run(0x8c, USER, 1000);
        run(0x8c, KERNEL, 77);
    }
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, 1000 * CPU_TOTAL);
    CHECK_OK(PAPI_query_event(PAPI_TOT_CYC));
    /* By Arm's codes, this would count cycles. */
    CHECK_EQ(PAPI_query_event(PAPI_TLB_IM), PAPI_ENOEVNT);
}
