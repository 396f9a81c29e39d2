/* pmudirect doctor tells each cause apart, with the command that cures it. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "ctests/models/checks.h"
#include "ctests/models/root.h"
#include "src/routes/grant/advice.h"
#include "utils/pmudirect/command.h"

#define CAUSE(name) "\"cause\": \"" name "\""
#define COMMAND(text) "\"command\": \"" text
#define HELPS(text) "\"would_help\": \"" text
#define NO_HELP "\"would_help\": null"
#define ROUTE(name) "\"route\": \"" name "\""

static const char *consult(int status)
{
    const int own_output = dup(STDOUT_FILENO);

    dup2(STDERR_FILENO, STDOUT_FILENO);
    const int result = enter_command(&doctor_command, 2, (char *[]){"doctor", "--json", NULL});
    fflush(stdout);
    dup2(own_output, STDOUT_FILENO);
    close(own_output);
    CHECK_EQ(result, status);
    return captured();
}

static void check_verdict(const struct machine *machine, int status, const char *cause,
                          const char *more)
{
    boot(machine);
    const char *report = consult(status);

    CHECK_STR_HAS(report, cause);
    CHECK_STR_HAS(report, more);
}

static void check_c3(struct msr_setup msr, const char *cause, const char *more)
{
    struct machine machine = machine_with(&via_c3, PLAIN_MSR);

    machine.msr = msr;
    check_verdict(&machine, 1, cause, more);
}

TEST(no_msr_module)
{
    check_c3((struct msr_setup){0}, CAUSE("no_msr_module"), "(or else run modprobe msr");
}

TEST(file_mode)
{
    check_c3((struct msr_setup){.safe = DEVICE_WRONG_MODE}, CAUSE("file_mode"), "join the group");
}

TEST(capability)
{
    check_c3((struct msr_setup){.plain = DEVICE_NEEDS_CAPABILITY}, CAUSE("capability"),
             "CAP_SYS_RAWIO");
}

TEST(lockdown)
{
    check_c3((struct msr_setup){.plain = DEVICE_OPEN_TO_USER, .lockdown = true}, CAUSE("lockdown"),
             "boot without lockdown");
}

TEST(allow_list)
{
    const struct machine machine = machine_with(&via_c3, MSR_SAFE);

    boot(&machine);
    allow_list_drop(0xc2);
    CHECK_STR_HAS(consult(1), CAUSE("allow_list"));
}

TEST(paranoid)
{
    struct machine machine = machine_with(&zen_2, PERF_READ);

    machine.perf.paranoid = 3;
    check_verdict(&machine, 1, "perf_event_paranoid is 3",
                  COMMAND("sudo sysctl kernel.perf_event_paranoid=2"));
}

TEST(seccomp)
{
    struct machine machine = machine_with(&zen_2, PERF_READ);

    machine.perf.seccomp = true;
    check_verdict(&machine, 1, CAUSE("seccomp"), "--cap-add PERFMON");
}

static void check_with_perfmon(bool by_seccomp, const char *cure)
{
    struct machine machine = machine_with(&zen_2, PERF_READ);

    machine.perf.seccomp = by_seccomp;
    machine.perf.policy = !by_seccomp;
    machine.perf.has_perfmon = true;
    boot(&machine);
    const char *report = consult(1);
    CHECK_STR_HAS(report, cure);
    CHECK(strstr(report, "PERFMON") == NULL);
}

TEST(seccomp_in_spite_of_the_capability)
{
    check_with_perfmon(true, "seccomp profile");
}

TEST(a_policy_in_spite_of_the_capability)
{
    check_with_perfmon(false, "SELinux");
}

TEST(a_hypervisor_whose_counters_count_nothing)
{
    struct machine machine = machine_with(&zen_4, PERF_READ);

    machine.chip.virtualised = machine.perf.counts_nothing = true;
    check_verdict(&machine, 1, CAUSE("not_counting"), "virtual PMU");
}

TEST(the_watchdog_is_a_warning)
{
    struct machine machine = machine_with(&skylake, PERF_READ);

    machine.perf.watchdog = true;
    check_verdict(&machine, 0, CAUSE("watchdog"), COMMAND("sudo sysctl kernel.nmi_watchdog=0"));
}

static bool warns_of_watchdog(const char *config_path, const char *detector)
{
    struct machine machine = machine_with(&skylake, PERF_READ);

    machine.perf.watchdog = true;
    boot(&machine);
    root_write("/proc/sys/kernel/osrelease", "6.12.0");
    root_write(config_path,
               "%250000s\nCONFIG_HAVE_HARDLOCKUP_DETECTOR_BUDDY=y\nCONFIG_HARDLOCKUP_DETECTOR_%s=y",
               "#", detector);
    return strstr(consult(0), CAUSE("watchdog")) != NULL;
}

TEST(the_buddy_detector_is_none)
{
    CHECK(!warns_of_watchdog("/boot/config-6.12.0", "BUDDY"));
}

TEST(nor_where_the_configuration_lies_with_the_modules)
{
    CHECK(!warns_of_watchdog("/lib/modules/6.12.0/config", "BUDDY"));
}

TEST(a_kernel_that_only_could_have_it_is_warned_of)
{
    CHECK(warns_of_watchdog("/boot/config-6.12.0", "PERF"));
}

TEST(user_space_reads_are_off)
{
    const struct machine machine = machine_with(&skylake, PERF_READ);

    check_verdict(&machine, 0, CAUSE("no_user_reads"), ROUTE("perf_system_calls"));
}

TEST(user_space_reads_are_on)
{
    const struct machine machine = machine_with(&skylake, PERF_RDPMC);

    if (!BUILT_FOR_X86)
        SKIP("only an x86 build reads perf events with rdpmc");
    check_verdict(&machine, 0, "\"obstacle\": null", ROUTE("perf_user_reads"));
}

TEST(a_pinned_thread_goes_direct)
{
    const struct machine machine = machine_with(&via_c3, MSR_SAFE);

    check_verdict(&machine, 0, "\"obstacle\": null", ROUTE("direct"));
}

TEST(an_unpinned_one_does_not)
{
    const struct machine machine = machine_with(&via_c3, MSR_SAFE);

    boot(&machine);
    unpin();
    CHECK_STR_HAS(consult(1), CAUSE("not_pinned"));
}

TEST(the_module_is_the_first_fix_for_a_missing_grant)
{
    const struct machine machine = machine_with(&zen_4, PERF_READ);

    boot(&machine);
    const char *direct = strstr(consult(0), "\"direct\": {");
    CHECK(direct != NULL);
    CHECK(strstr(direct, COMMAND("sudo modprobe pmudirect")) == strstr(direct, "\"command\""));
}

TEST(the_module_would_help_where_perf_is_forbidden)
{
    struct machine machine = machine_with(&zen_2, PERF_READ);

    machine.perf.paranoid = 3;
    check_verdict(&machine, 1, "module is not loaded", HELPS("it counts a thread"));
}

TEST(and_where_perf_has_no_driver)
{
    const struct machine machine = machine_with(&via_c3, MSR_SAFE);

    check_verdict(&machine, 0, "\"through\": \"grant\"", HELPS("it counts a thread"));
}

static const char *consult_on_linux(const char *release)
{
    const struct machine machine = machine_with(&skylake, PERF_RDPMC);

    if (!BUILT_FOR_X86)
        SKIP("only an x86 build reads perf events with rdpmc");
    boot(&machine);
    root_write("/proc/sys/kernel/osrelease", "%s", release);
    return consult(0);
}

TEST(it_would_be_cheaper_than_perf)
{
    CHECK_STR_HAS(consult_on_linux("6.18.4"), HELPS("context switches"));
}

TEST(but_not_where_it_cannot_allow_rdpmc)
{
    CHECK_STR_HAS(consult_on_linux("6.19.0"), NO_HELP);
}

static void check_silence_on_module(const struct machine *machine, int status)
{
    boot(machine);
    const char *report = consult(status);

    CHECK_STR_HAS(report, NO_HELP);
    CHECK(strstr(report, "use pmudirect's kernel module") == NULL);
}

TEST(nor_on_counters_that_it_cannot_program)
{
    const struct machine machine = machine_with(&core_duo, PERF_READ);

    check_silence_on_module(&machine, 0);
}

TEST(nor_where_nothing_counts)
{
    struct machine machine = machine_with(&zen_4, PERF_READ);

    machine.chip.virtualised = machine.perf.counts_nothing = true;
    check_silence_on_module(&machine, 1);
}

TEST(nor_on_xscale_or_a_hybrid)
{
    struct pmud_cpu cpu;

    pmud_cpu_of_chip(&cpu, pmud_chip_named("xscale_v1"));
    CHECK(!pmud_module_would_serve(&cpu));
    pmud_cpu_of_chip(&cpu, pmud_chip_named("cortex_a53"));
    CHECK(pmud_module_would_serve(&cpu));
    cpu.hybrid = true;
    CHECK(!pmud_module_would_serve(&cpu));
}
