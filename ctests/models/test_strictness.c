/* The models themselves: they object to each misuse, or the other tests prove nothing. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/models/checks.h"

#define ENABLED_FOR_USER 0x410000

static uint32_t next_msr;
static uint64_t next_value;

static void power_on(const struct chip *chip)
{
    const struct machine machine = machine_with(chip, PLAIN_MSR);

    boot(&machine);
}

static void (*misuse)(void);

static void misuse_into_stderr(void)
{
    dup2(STDERR_FILENO, STDOUT_FILENO);
    misuse();
}

static void check_objection(void (*act)(void), const char *objection)
{
    misuse = act;
    const int status = status_of_child(misuse_into_stderr);

    CHECK_STR_HAS(captured(), objection);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == VIOLATION_STATUS);
}

static void write_next(void)
{
    chip_wrmsr(next_msr, next_value);
}

static void check_write_refused(uint32_t msr, uint64_t value, const char *objection)
{
    next_msr = msr;
    next_value = value;
    check_objection(write_next, objection);
}

static uint64_t gain(uint32_t counter, uint64_t code)
{
    const uint64_t before = chip_peek(counter);

    run(code, USER, 10);
    run(code, KERNEL, 100);
    return chip_peek(counter) - before;
}

static void read_first_counter(void)
{
    chip_rdpmc(0);
}

TEST(p6_objects)
{
    power_on(&pentium_iii);
    check_write_refused(0x186, BIT(19), "reserved, pin or interrupt");
    check_write_refused(0x186, BIT(20), "reserved, pin or interrupt");
    check_write_refused(0x186, BIT(21), "reserved, pin or interrupt");
    check_write_refused(0x187, BIT(22), "reserved, pin or interrupt");
    check_write_refused(0x186, ENABLED_FOR_USER | 0x12, "wrong counter");
    check_write_refused(0x38f, 0, "not among");
    check_objection(read_first_counter, "rdpmc faults");
    chip_leave_behind(0x187, UINT64_MAX, 0x130079);
    check_write_refused(0x186, ENABLED_FOR_USER | 0xc0, "interrupt on");
    chip_take(0xc2, UINT64_MAX, 0);
    check_write_refused(0xc2, 0, "another user");
}

TEST(p6_has_one_enable_bit_and_sign_extends_writes)
{
    power_on(&pentium_iii);
    chip_wrmsr(0xc1, 0x1280000000);
    CHECK_EQ(chip_peek(0xc1), 0xff80000000);
    chip_wrmsr(0x187, 0x0100c0);
    CHECK_EQ(gain(0xc2, 0xc0), 0);
    chip_wrmsr(0x186, BIT(22));
    CHECK_EQ(gain(0xc2, 0xc0), 10);
    check_objection(chip_check_restored, "is left at");
    chip_wrmsr(0x186, 0);
    chip_wrmsr(0x187, 0);
}

TEST(winchip_objects)
{
    struct chip chip = winchip_2;

    chip.tsc_in_use = true;
    power_on(&chip);
    check_write_refused(0x11, 0x100, "reserved");
    check_write_refused(0x11, 0x16, "TSC is in use");
}

TEST(via_c3_objects)
{
    power_on(&via_c3);
    check_write_refused(0x186, 0x79, "read-only");
    check_write_refused(0x187, 0x700c0, "reserved");
    CHECK_EQ(gain(0xc2, 0x79), 110);
}

TEST(intel_objects_and_needs_global_control)
{
    power_on(&skylake);
    check_write_refused(0x38d, 0xb, "reserved, pin or interrupt");
    check_write_refused(0x38f, BIT(4), "reserved");
    check_write_refused(0x1a6, 1, "not among");
    chip_wrmsr(0x38d, 0x1);
    CHECK_EQ(gain(0x309, 0xc0), 0);
    chip_take(0x38f, UINT64_MAX, BIT(32) | BIT(0));
    CHECK_EQ(gain(0x309, 0xc0), 100);
    check_write_refused(0x38f, BIT(0), "another user");
    check_write_refused(0x186, ENABLED_FOR_USER | 0x0300, "wrong counter");
    check_write_refused(0x186, ENABLED_FOR_USER | 0x01b7, "further MSR");
    chip_wrmsr(0x38d, 0);
}

TEST(zen_objects)
{
    power_on(&zen_2);
    check_write_refused(0xc0010200, ENABLED_FOR_USER | 0xff03, "without Merge");
    check_write_refused(0xc0010202, ENABLED_FOR_USER | 0xff03, "wrong counter");
    check_write_refused(0xc0000301, 1, "not among");
}
