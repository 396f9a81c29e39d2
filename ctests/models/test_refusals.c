/* Each reason for not counting, or for not counting directly, is named with its cure. */
#include "ctests/models/checks.h"

#define C3_SELECTOR 0x187
#define C3_COUNTER 0xc2
#define INTEL_GLOBAL_CONTROL 0x38f
#define KERNEL_BIT BIT(17)

/* The reason is wherever a user may look: the preset, the component and the verbose output. */
static void check_refused(const char *cause, const char *cure)
{
    init_papi();
    CHECK_STR_HAS(captured(), cause);
    check_preset_absent(PAPI_TOT_INS, cause);
    check_preset_absent(PAPI_TOT_CYC, cure);

    const PAPI_component_info_t *cpu = PAPI_get_component_info(0);
    const PAPI_component_info_t *ours =
        PAPI_get_component_info(PAPI_get_component_index("pmudirect"));
    CHECK_STR_HAS(cpu->disabled ? cpu->disabled_reason : ours->disabled_reason, cause);
    shut_down();
}

static void boot_c3_with(struct msr_setup msr)
{
    struct machine machine = machine_with(&via_c3, PLAIN_MSR);

    machine.msr = msr;
    boot(&machine);
}

TEST(no_msr_module)
{
    boot_c3_with((struct msr_setup){0});
    check_refused("there is no /dev/cpu/1/msr", "modprobe msr");
}

TEST(the_mode_of_the_msr_device)
{
    boot_c3_with((struct msr_setup){.plain = DEVICE_WRONG_MODE});
    check_refused("may not open /dev/cpu/1/msr", "run as root");
}

TEST(the_mode_of_the_msr_safe_device)
{
    boot_c3_with((struct msr_setup){.safe = DEVICE_WRONG_MODE});
    check_refused("may not open /dev/cpu/1/msr_safe", "join the group");
}

TEST(a_missing_capability)
{
    boot_c3_with((struct msr_setup){.plain = DEVICE_NEEDS_CAPABILITY});
    check_refused("CAP_SYS_RAWIO", "run as root");
}

TEST(lockdown)
{
    boot_c3_with((struct msr_setup){.plain = DEVICE_OPEN_TO_USER, .lockdown = true});
    check_refused("kernel lockdown", "boot without lockdown");
}

/* Its self-check needs no write, since the C6 counts cycles from the start. */
TEST(lockdown_on_a_winchip_c6)
{
    struct machine machine = machine_with(&winchip_c6, PLAIN_MSR);

    machine.msr.lockdown = true;
    boot(&machine);
    check_refused("kernel lockdown", "boot without lockdown");
}

TEST(msr_writes_turned_off)
{
    boot_c3_with((struct msr_setup){.plain = DEVICE_OPEN_TO_USER, .writes_off = true});
    check_refused("msr.allow_writes is off", "/sys/module/msr/parameters/allow_writes");
}

TEST(an_allow_list_that_lacks_a_register)
{
    boot_c3_with((struct msr_setup){.safe = DEVICE_OPEN_TO_USER, .batch = DEVICE_OPEN_TO_USER});
    allow_list_drop(C3_COUNTER);
    check_refused("allow-list forbids reading MSR 0xc2", "/dev/cpu/msr_allowlist");
}

TEST(an_allow_list_with_a_read_only_selector)
{
    boot_c3_with((struct msr_setup){.safe = DEVICE_OPEN_TO_USER});
    allow_list_protect_bits(C3_SELECTOR, UINT64_MAX);
    check_refused("allow-list forbids writing MSR 0x187", "/dev/cpu/msr_allowlist");
}

TEST(an_allow_list_that_lacks_a_bit)
{
    struct machine machine = machine_with(&skylake, MSR_SAFE);

    machine.route = "direct";
    boot(&machine);
    allow_list_protect_bits(INTEL_GLOBAL_CONTROL, ~BIT(63) & ~BIT(34));
    check_refused("allow-list masks bits of MSR 0x38f", "/dev/cpu/msr_allowlist");
}

TEST(a_bit_that_only_one_set_needs_sends_that_set_through_perf)
{
    const struct machine machine = machine_with_both_routes(&pentium_iii, MSR_SAFE);
    long long total;

    boot(&machine);
    allow_list_protect_bits(0x186, KERNEL_BIT);
    init_for_cpu();
    CHECK_SET(ROUTE_DIRECT, IS("FLOPS", 0xc1));
    const int set = NEW_SET("FLOPS:u:k");
    CHECK_OK(PAPI_start(set));
    CHECK_STR_HAS(captured(), "not direct because msr_safe's allow-list masks bits of MSR 0x186");
    chip_check_restored();
    run(0xc1, KERNEL, 1000);
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, 1000);
}

TEST(a_batch_device_that_is_closed_to_the_user_is_done_without)
{
    boot_c3_with((struct msr_setup){.safe = DEVICE_OPEN_TO_USER, .batch = DEVICE_WRONG_MODE});
    init_papi();
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_TOT_INS", 0xc0));
}

static void check_tsc_refusal(const struct chip *model, enum access access)
{
    struct machine machine = machine_with(model, access);

    machine.chip.tsc_in_use = true;
    boot(&machine);
    check_refused("the TSC is in use", "notsc");
}

TEST_THROUGH(a_winchip_c6_with_its_tsc_in_use, plain_msr, check_tsc_refusal, &winchip_c6, PLAIN_MSR)
TEST_THROUGH(a_winchip_2_with_its_tsc_in_use, msr_safe, check_tsc_refusal, &winchip_2, MSR_SAFE)

TEST(a_winchip_has_no_perf_driver)
{
    struct machine machine = machine_with(&winchip_2, MSR_SAFE);

    machine.route = "perf";
    boot(&machine);
    check_refused("no perf_event driver", "WinChip");
}

TEST(an_unpinned_thread_is_told_to_pin_where_direct_is_the_only_route)
{
    const struct machine machine = machine_with(&via_c3, MSR_SAFE);

    boot(&machine);
    capture_stderr(false);
    unpin();
    init_papi();
    const int set = NEW_SET("PAPI_TOT_INS");
    CHECK_EQ(PAPI_start(set), PAPI_EPERM);
    const char *said = captured();
    CHECK_STR_HAS(said, "not pinned");
    CHECK_STR_HAS(said, "taskset");
    pin_to(1);
    CHECK_OK(PAPI_start(set));
}

TEST(with_a_grant_auto_still_takes_perf_for_all_that_it_may_count)
{
    struct machine machine = machine_with_both_routes(&skylake, MSR_SAFE);

    machine.perf.paranoid = 0;
    boot(&machine);
    init_papi();
    CHECK_SET("not direct because that would count the CPU", IS("PAPI_TOT_INS", 0xc0));
    CHECK_OK(PAPI_set_granularity(PAPI_GRN_SYS));
    CHECK_SET("not direct because any user of perf", IS("PAPI_TOT_INS", 0xc0));
}

TEST(a_grant_counts_the_kernel_mode_and_the_cpu_that_perf_forbids)
{
    const struct machine machine = machine_with_both_routes(&skylake, MSR_SAFE);
    long long total;

    boot(&machine);
    init_papi();
    const int set = NEW_SET("rc4:k");
    CHECK_OK(PAPI_start(set));
    CHECK_STR_HAS(captured(), ROUTE_DIRECT);
    run(0xc4, KERNEL, 1000);
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, 1000);
    CHECK_OK(PAPI_set_granularity(PAPI_GRN_SYS));
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_TOT_INS", 0xc0));
}

TEST(an_unpinned_thread_counts_through_perf)
{
    boot_and_init_for_cpu(&pentium_iii, MSR_SAFE);
    unpin();
    CHECK_SET("not direct because the thread is not pinned", IS("PAPI_TOT_INS", 0xc0));
}

TEST(roots_msr_device_is_no_grant_while_perf_counts)
{
    struct machine machine = machine_with(&skylake, PLAIN_MSR);

    machine.route = NULL;
    boot(&machine);
    init_papi();
    CHECK_SET(ROUTE_PERF, IS("PAPI_TOT_INS", 0xc0));
    CHECK(!kernel_is_tainted());
}

TEST(roots_msr_device_serves_where_perf_has_no_driver)
{
    struct machine machine = machine_with(&skylake, PLAIN_MSR);

    machine.route = NULL;
    machine.perf.pmus[0] = NULL;
    boot(&machine);
    init_papi();
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_TOT_INS", 0xc0));
}

TEST(paranoia)
{
    struct machine machine = machine_with(&pentium_iii, PERF_READ);

    machine.perf.paranoid = 3;
    boot(&machine);
    check_refused("kernel.perf_event_paranoid is 3", "kernel.perf_event_paranoid=2");
}

TEST(paranoia_about_the_kernel)
{
    boot_and_init(&pentium_iii, PERF_READ);
    const int set = NEW_SET("INST_RETIRED");
    CHECK_EQ(PAPI_add_named_event(set, "INST_RETIRED:k"), PAPI_EPERM);
    CHECK_STR_HAS(captured(), "kernel.perf_event_paranoid=1");
}

TEST(seccomp)
{
    struct machine machine = machine_with(&zen_2, PERF_READ);

    machine.perf.seccomp = true;
    boot(&machine);
    check_refused("seccomp", "--cap-add PERFMON");
}

TEST(a_grant_counts_where_perf_is_forbidden)
{
    struct machine machine = machine_with(&zen_2, MSR_SAFE);

    machine.perf.paranoid = 3;
    boot(&machine);
    init_papi();
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_TOT_INS", 0xc0));
}

static void boot_guest(const struct chip *chip, enum access access, enum defect defect)
{
    struct machine machine = machine_with(chip, access);

    machine.chip.virtualised = machine.perf.counts_nothing = true;
    machine.chip.defect = defect;
    boot(&machine);
}

static void check_dead_counters(const struct chip *chip, enum access access)
{
    boot_guest(chip, access, COUNTS_NOTHING);
    check_refused("nothing", "virtual PMU");
}

TEST_THROUGH(p6_counts_nothing, rdpmc, check_dead_counters, &pentium_iii, RDPMC)
TEST_THROUGH(winchip_counts_nothing, msr_safe, check_dead_counters, &winchip_2, MSR_SAFE)
TEST_THROUGH(via_c3_counts_nothing, plain_msr, check_dead_counters, &via_c3, PLAIN_MSR)
TEST_THROUGH(intel_counts_nothing, msr_batch, check_dead_counters, &skylake, MSR_BATCH)
TEST_THROUGH(zen_counts_nothing, perf, check_dead_counters, &zen_4, PERF_READ)

TEST(registers_that_ignore_writes)
{
    boot_guest(&zen_2, PLAIN_MSR, IGNORES_WRITES);
    check_refused("ignores what is written", "virtual PMU");
}

TEST(registers_that_fault)
{
    boot_guest(&pentium_iii, PLAIN_MSR, FAULTS_ON_ACCESS);
    check_refused("faults on reading MSR 0x186", "virtual PMU");
}
