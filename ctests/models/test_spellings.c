/* perf's spellings, with the formats and aliases that Linux gives in sysfs. */
#include <string.h>

#include "ctests/models/checks.h"
#include "ctests/models/cpus.h"
#include "ctests/models/perf_drivers.h"
#include "ctests/models/root.h"
#include "src/catalog/perf_syntax.h"
#include "src/catalog/tables.h"

#define PMUS "/sys/bus/event_source/devices/"

static void describe_cpu(void)
{
    root_write(PMUS "cpu/format/event", "config:0-7");
    root_write(PMUS "cpu/format/umask", "config:8-15");
    root_write(PMUS "cpu/format/cmask", "config:24-31");
    root_write(PMUS "cpu/events/branch-instructions", "event=0xc4");
    root_write(PMUS "cpu/events/tx-start", "event=0x3c,umask=0x1");
    root_write(PMUS "cpu/events/topdown-total-slots", "event=0x3c,umask=0x0");
    root_write(PMUS "cpu/events/topdown-total-slots.scale", "4");
}

static void check_spellings(const struct chip *chip, enum access access)
{
    static const struct meaning meanings[] = {
        IS("cpu/event=0xc0,umask=0x00/u", 0xc0),
        IS("cpu/umask=1,event=60,name=x,period=9/", 0x13c),
        IS("cpu/config=0x4f2e/", 0x4f2e),
        IS("cpu/branch-instructions/", 0xc4),
        IS("cpu/tx-start,umask=2/", 0x23c),
        IS("tx-start:u", 0x13c),
        IS("cpu/instructions/", 0xc0),
        IS("cpu/r4f2e/u", 0x4f2e),
        IS("cycles", 0x3c),
        IS("cache-misses", 0x412e),
        IS("INST_RETIRED.ANY", 0xc0),
        IS("cpu/inst_retired.any/u", 0xc0),
        IS("branch-misses", 0xc5),
    };

    boot_and_init(chip, access);
    describe_cpu();
    check_each(access, meanings, COUNT_OF(meanings));
}

TEST_THROUGH(each_spelling_counts_its_event, msr_safe, check_spellings, &skylake, MSR_SAFE)
TEST_THROUGH(each_spelling_counts_its_event, perf, check_spellings, &skylake, PERF_READ)

TEST(modifiers_may_be_run_together)
{
    long long totals[3];

    boot_and_init(&skylake, MSR_SAFE);
    const int set = NEW_SET("instructions:uk", "cpu/instructions/k", "cpu/config=0xc0/kup");
    CHECK_OK(PAPI_start(set));
    run(0xc0, USER, 1000);
    run(0xc0, KERNEL, 77);
    CHECK_OK(PAPI_stop(set, totals));
    CHECK_EQ(totals[0], 1077);
    CHECK_EQ(totals[1], 77);
    CHECK_EQ(totals[2], 1077);
}

static void check_refused(const char *name, int error, const char *cause)
{
    int code;

    CHECK_EQ(PAPI_event_name_to_code(name, &code), error);
    CHECK_STR_HAS(captured(), cause);
}

TEST(a_wrong_spelling_names_its_fault)
{
    boot_and_init(&skylake, PERF_READ);
    describe_cpu();
    check_refused("cpu/evnet=0xc0/", PAPI_EATTR, "did you mean event?");
    check_refused("cpu/tx-strat/", PAPI_ENOEVNT, "did you mean tx-start?");
    check_refused("tx-strat", PAPI_ENOEVNT, "did you mean tx-start?");
    check_refused("cache-mises", PAPI_ENOEVNT, "did you mean cache-misses?");
    check_refused("PAPI_TOT_INZ", PAPI_ENOEVNT, "did you mean PAPI_TOT_INS?");
    check_refused("cpu/event=0x1c0/", PAPI_EATTR, "does not fit");
    check_refused("cpu/event=c0/", PAPI_EATTR, "needs a number");
    check_refused("cpu/umask=1/", PAPI_ENOEVNT, "name no event");
    check_refused("cpu/event=0xc0", PAPI_ENOEVNT, "not of the form");
    check_refused("cpu/event=0xc0/z", PAPI_EATTR, ":z");
    check_refused("cpu/page-faults/", PAPI_ENOEVNT, "has no event or term");
    check_refused("power/energy-pkg/", PAPI_ENOEVNT, "other components");
    check_refused("topdown-total-slots", PAPI_EATTR, "multiplies the count");
}

TEST(an_uncore_alias_brings_its_scale_and_unit)
{
    uint64_t configs[PMUD_PERF_CONFIGS];
    struct pmud_alias alias;
    struct pmud_cpu cpu;

    boot_and_init(&skylake, PERF_READ);
    root_write(PMUS "power/format/event", "config:0-7");
    root_write(PMUS "power/format/umask", "config:8-15");
    root_write(PMUS "power/events/energy-pkg", "event=0x02");
    root_write(PMUS "power/events/energy-pkg.scale", "0.001");
    root_write(PMUS "power/events/energy-pkg.unit", "Joules");
    root_write(PMUS "power/events/level", "event=0x03");
    root_write(PMUS "power/events/level.snapshot", "1");
    pmud_cpu_of_chip(&cpu, pmud_chip_named("intel_arch"));

    CHECK_EQ(pmud_encode_for_pmu(&cpu, "power", "energy-pkg,umask=1", configs, &alias), PMUD_OK);
    CHECK_EQ(configs[0], 0x102);
    CHECK(strcmp(alias.scale, "0.001") == 0 && strcmp(alias.unit, "Joules") == 0);
    CHECK(!alias.is_snapshot);
    CHECK_EQ(pmud_encode_for_pmu(&cpu, "power", "umask,event=2", configs, &alias), PMUD_OK);
    CHECK_EQ(configs[0], 0x102);
    CHECK(alias.scale[0] == '\0' && alias.unit[0] == '\0');
    CHECK_EQ(pmud_encode_for_pmu(&cpu, "power", "level", configs, &alias), PMUD_OK);
    CHECK(alias.is_snapshot);
    CHECK_EQ(pmud_encode_for_pmu(&cpu, "power", "energy-pkh", configs, &alias), PMUD_UNKNOWN_EVENT);
    CHECK(strstr(pmud_last_refusal()->text, "did you mean energy-pkg?") != NULL);
}

TEST(with_no_pmu_a_right_spelling_is_not_blamed)
{
    struct machine machine = machine_with(&skylake, PERF_READ);

    machine.chip.virtualised = true;
    machine.chip.perfmon_version = 0;
    machine.perf.pmus[0] = NULL;
    boot(&machine);
    init_papi();
    CHECK(PAPI_query_named_event("cpu/event=0xc0,umask=0x00/u") != PAPI_OK);
    CHECK(strstr(captured(), "has no term") == NULL);
    check_refused("cpu/event=0xc0,umsk=1/", PAPI_EATTR, "did you mean umask?");
}

TEST(a_hybrids_pmu_counts_on_its_own_kind_of_core)
{
    struct machine machine = machine_with(&skylake, PERF_READ);
    long long totals[2];

    machine.chip.model = 0x97;
    machine.chip.hybrid = true;
    machine.perf.pmus[0] = &p_core_pmu;
    machine.perf.pmus[1] = &e_core_pmu;
    boot(&machine);
    init_papi();
    root_write(PMUS "cpu_atom/format/event", "config:0-7");
    const int set = NEW_SET("cpu_core/instructions/", "cpu_atom/event=0xc0/");
    unpin();
    CHECK_OK(PAPI_start(set));
    migrate_to(HOME_CPU);
    run(0xc0, USER, 1000);
    migrate_to(2);
    run(0xc0, USER, 30);
    CHECK_OK(PAPI_stop(set, totals));
    CHECK_EQ(totals[0], 1000);
    CHECK_EQ(totals[1], 30);
    check_refused("cpu/event=0xc0/", PAPI_ENOEVNT, "in place of cpu");
}
