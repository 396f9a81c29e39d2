/* The events of the kept sample, through PAPI, on chips that no table of ours knows. */
#include <stdlib.h>
#include <string.h>

#include "ctests/models/checks.h"
#include "ctests/models/cpus.h"
#include "ctests/models/perf_drivers.h"
#include "ctests/models/root.h"

#define SMALL_CPU 2
#define CORE(number, part)                                                                         \
    "processor\t: " #number "\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: " #part   \
    "\n\n"

static void boot_with(const struct machine *machine, const char *folder)
{
    boot(machine);
    CHECK_EQ(setenv("PAPI_PMUDIRECT_EVENTS", folder, 1), 0);
    init_papi();
}

static struct machine intel_model(unsigned model, enum access access)
{
    struct machine machine = machine_with(&skylake, access);

    machine.chip.model = model;
    return machine;
}

static void boot_intel(unsigned model, enum access access)
{
    const struct machine machine = intel_model(model, access);

    boot_with(&machine, IMPORTED_SAMPLE);
}

static bool is_known(const char *name)
{
    int code;

    return PAPI_event_name_to_code(name, &code) == PAPI_OK;
}

static int times_listed(const char *name, const char *description)
{
    PAPI_event_info_t info;
    int code = PAPI_NATIVE_MASK, count = 0;

    for (int step = PAPI_ENUM_FIRST; PAPI_enum_cmp_event(&code, step, 0) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        CHECK_OK(PAPI_get_event_info(code, &info));
        if (strcmp(info.symbol, name) != 0)
            continue;
        CHECK_STR_HAS(info.long_descr, description);
        count++;
    }
    return count;
}

static void check_counts(const struct chip *chip, enum access access)
{
    static const struct meaning meanings[] = {IS("TOY.PLAIN", 0x2e1), IS("toy:narrow", 0x1e2)};

    (void)chip;
    boot_intel(0xf1, access);
    check_each(access, meanings, COUNT_OF(meanings));
    shut_down();
}

TEST_THROUGH(intel_events_count, msr_safe, check_counts, NULL, MSR_SAFE)
TEST_THROUGH(intel_events_count, perf, check_counts, NULL, PERF_READ)

TEST(an_amd_code_keeps_its_twelve_bits)
{
    struct machine machine = machine_with(&zen_4, MSR_SAFE);

    machine.chip.family = 31;
    boot_with(&machine, IMPORTED_SAMPLE);
    CHECK_SET(ROUTE_DIRECT, IS("toy.long_code", 0x1000008e6));
    CHECK(!is_known("toy.later"));
}

TEST(they_are_listed_once_with_their_descriptions)
{
    boot_intel(0xf0, PERF_READ);
    CHECK_EQ(times_listed("TOY.NARROW", "Only on counter 2"), 1);
    CHECK_EQ(times_listed("TOY.NEW_FIELD", ""), 0);
    CHECK_EQ(times_listed("perf::TASK-CLOCK", ""), 1);
}

TEST(counter_limits_hold)
{
    const struct machine machine = intel_model(0xf0, MSR_SAFE);

    boot_with(&machine, IMPORTED_SAMPLE);
    CHECK_CONFLICT("TOY.NARROW", "TOY.ALSO_NARROW");
}

TEST(a_further_msr_goes_through_perf)
{
    struct machine machine = intel_model(0xf0, MSR_SAFE);

    machine.route = NULL;
    boot_with(&machine, IMPORTED_SAMPLE);
    CHECK_SET(ROUTE_PERF, IS("TOY.RESPONSE", 0x12a));
    code_of("TOY.RESPONSE:u");
    CHECK_EQ(perf_last_hardware_event()->config1, 0x8000000000010001);
}

TEST(bits_that_the_kernel_would_drop_are_refused)
{
    boot_intel(0xf0, PERF_READ);
    root_write("/sys/bus/event_source/devices/cpu/format/umask", "config:8-15");
    CHECK(!is_known("TOY.WIDE_MASK"));
    CHECK_STR_HAS(captured(), "second unit mask");
}

TEST(another_stepping_has_none)
{
    struct machine machine = intel_model(0xf0, PERF_READ);

    machine.chip.stepping = 4;
    boot_with(&machine, IMPORTED_SAMPLE);
    CHECK(!is_known("TOY.PLAIN"));
}

TEST(nothing_is_read_until_a_name_needs_it)
{
    struct machine machine = intel_model(0xf0, PERF_READ);

    /* PAPI's table names events that neither we nor this libpfm4 have. */
    machine.libpfm_pmu = "skl";
    boot_with(&machine, IMPORTED_SAMPLE);
    NEW_SET("PAPI_TOT_INS");
    CHECK(strstr(captured(), "futurelake") == NULL);
    code_of("TOY.PLAIN");
    CHECK_STR_HAS(captured(), "read 13 events of futurelake");
    code_of("TOY.NARROW");
    CHECK(strstr(captured(), "futurelake") == NULL);
}

TEST(a_bad_folder_costs_one_warning)
{
    const struct machine machine = intel_model(0xf0, PERF_READ);

    boot_with(&machine, IMPORTED_SAMPLE "/nowhere");
    CHECK(!is_known("TOY.PLAIN"));
    CHECK_STR_HAS(captured(), "nowhere/imported-events: there is no such file");
    CHECK(!is_known("TOY.NARROW"));
    CHECK(strstr(captured(), "nowhere") == NULL);
    CHECK_SET(ROUTE_PERF, IS("PAPI_TOT_INS", 0xc0));
}

/* Each code happens on both kinds of core, a different number of times. */
static long long count_on_both_kinds(const char *name, uint64_t big_code, uint64_t small_code)
{
    long long total;
    const int set = NEW_SET(name);

    unpin();
    migrate_to(HOME_CPU);
    CHECK_OK(PAPI_start(set));
    run(big_code, USER, 1000);
    if (small_code != big_code)
        run(small_code, USER, 200);
    migrate_to(SMALL_CPU);
    run(small_code, USER, 30);
    if (small_code != big_code)
        run(big_code, USER, 4);
    CHECK_OK(PAPI_stop(set, &total));
    free_set(set);
    return total;
}

TEST(each_kind_of_intel_core_counts_its_own)
{
    struct machine machine = intel_model(0xf4, PERF_READ);

    machine.chip.hybrid = true;
    machine.perf.pmus[0] = &p_core_pmu;
    machine.perf.pmus[1] = &e_core_pmu;
    boot_with(&machine, IMPORTED_SAMPLE);
    CHECK_EQ(count_on_both_kinds("cpu_core::TOY.EITHER", 0xe2, 0xe3), 1000);
    CHECK_EQ(count_on_both_kinds("cpu_atom::TOY.EITHER", 0xe2, 0xe3), 30);
    CHECK_EQ(count_on_both_kinds("TOY.SAME", 0xe1, 0xe1), 1030);
    CHECK_EQ(count_on_both_kinds("TOY.EITHER", 0xe2, 0xe3), 1030);
    CHECK_EQ(count_on_both_kinds("TOY.SMALL", 0xe4, 0xe4), 30);
    CHECK(!is_known("cpu_core::TOY.SMALL"));
    CHECK_EQ(times_listed("cpu_core::TOY.EITHER", "On a P core"), 1);
    CHECK_EQ(times_listed("cpu_atom::TOY.EITHER", "On an E core"), 1);
}

TEST(a_hybrids_model_with_only_p_cores_has_theirs)
{
    boot_intel(0xf6, PERF_READ);
    CHECK_SET(ROUTE_PERF, IS("TOY.EITHER", 0xe2));
    CHECK(!is_known("TOY.SMALL"));
}

TEST(each_kind_of_arm_core_counts_its_own)
{
    const struct machine machine = {
        .cpuinfo = CORE(0, 0xdf2) CORE(1, 0xdf2) CORE(2, 0xdf1) CORE(3, 0xdf1),
        .perf = {.pmus = {&big_pmu, &little_pmu}, .paranoid = 2},
        .route = "perf",
    };

    boot_with(&machine, IMPORTED_SAMPLE);
    CHECK_EQ(count_on_both_kinds("armv9_cortex_x3::TOY_OWN", 0xe2, 0xe1), 1000);
    CHECK_EQ(count_on_both_kinds("armv9_cortex_a510::TOY_OWN", 0xe2, 0xe1), 30);
    CHECK_EQ(count_on_both_kinds("TOY_SHARED", 0x8123, 0x8123), 1030);
    CHECK(!is_known("TOY_OWN"));
    CHECK_EQ(times_listed("armv9_cortex_a510::TOY_OWN", "Of the little core"), 1);
}
