/* Each call fails in turn, on the register models and the fake kernel. */
#include "ctests/faults/measurement.h"
#include "ctests/faults/seams.h"
#include "ctests/models/checks.h"
#include "ctests/models/cpus.h"
#include "ctests/models/perf_drivers.h"

/* More than a 32-bit counter holds, so the library's thread has to work too. */
#define INSTRUCTIONS 5000000000LL
#define OTHERS 777
#define SMALL_CPU 2

static void leave_perfs_values(void)
{
    chip_rewrite_counters(LEFT_BY_PERF);
}

static uint64_t instruction_code = 0xc0, other_code = 0xc4;

static void work(int units)
{
    run(instruction_code, USER, (uint64_t)(units * INSTRUCTIONS));
    run(other_code, USER, (uint64_t)units * OTHERS);
}

static struct scenario scenario = {
    .events = {{"PAPI_TOT_INS", INSTRUCTIONS, 0}, {"PAPI_BR_INS", OTHERS, 0}},
    .work = work,
    .prepare = leave_perfs_values,
    .check_registers = chip_check_restored,
};

static void fail_on(const struct machine *machine, const char *route)
{
    boot(machine);
    scenario.route = route;
    fail_each_call(&scenario);
}

static void fail_through(const struct chip *chip, enum access access)
{
    const struct machine machine = machine_with(chip, access);

    if (access == PERF_RDPMC && !BUILT_FOR_X86)
        SKIP("only an x86 build reads perf events with rdpmc");
    skip_repeated_copies();
    /* These add nothing there to msr_batch and the hybrid. */
    scenario.spares_initialisation = access == RDPMC || access == PERF_READ || chip == &zen_4;
    scenario.has_no_fallback = access != PERF_READ && access != PERF_RDPMC;
    fail_on(&machine, route_of(access));
}

TEST_THROUGH_EVERY_ACCESS(intel, fail_through, &skylake)
TEST_THROUGH(p6, msr_safe, fail_through, &pentium_iii, MSR_SAFE)

TEST(zen)
{
    other_code = 0xc2;
    fail_through(&zen_4, MSR_BATCH);
}

TEST(winchip_which_has_no_perf_to_fall_back_on)
{
    instruction_code = 0x02;
    other_code = 0x01;
    scenario.events[1].name = "r1";
    fail_through(&winchip_c6, PLAIN_MSR);
}

static void work_on_both_kinds_of_core(int units)
{
    unpin();
    migrate_to(HOME_CPU);
    run(instruction_code, USER, (uint64_t)(units * INSTRUCTIONS));
    migrate_to(SMALL_CPU);
    run(other_code, USER, (uint64_t)units * OTHERS);
}

/* If it overlooked a kind of core, the library would count on the other alone. */
TEST(hybrid)
{
    struct machine machine = machine_with(&skylake, PERF_READ);

    machine.chip.hybrid = true;
    machine.perf.pmus[0] = &p_core_pmu;
    machine.perf.pmus[1] = &e_core_pmu;
    skip_repeated_copies();
    scenario.work = work_on_both_kinds_of_core;
    fail_on(&machine, ROUTE_PERF);
}

TEST(presets_from_papis_own_table)
{
    struct machine machine = machine_with(&skylake, PERF_READ);

    machine.libpfm_pmu = "skl";
    fail_on(&machine, ROUTE_PERF);
}
