#include "ctests/models/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ctests/models/chip_family.h"
#include "ctests/models/clock.h"
#include "ctests/models/cpus.h"
#include "ctests/models/perf_drivers.h"
#include "ctests/models/root.h"
#include "ctests/support.h"

#define NO_EVENT UINT64_MAX
#define CPUID_TSC BIT(4)
#define CPUID_PDCM BIT(15)
#define CPUID_HYPERVISOR BIT(31)

/* libpfm4 disables each PMU whose name contains one of these: all but "perf" and "perf_raw". */
#define ALL_HARDWARE_PMUS "b,c,d,g,h,i,j,k,l,m,n,o,q,s,t,u,v,x,y,z"

struct preemption {
    unsigned spared, times;
    void (*meanwhile)(void);
};

static struct machine machine;
static struct preemption preemption;
static bool is_booted;

const struct chip invented_chip = {
    .vendor = "Unheard of  ",
    .family = 7,
    .cycle_code = INVENTED_CYCLES,
    .linux_driver = &invented_pmu,
};

struct machine machine_with(const struct chip *chip, enum access access)
{
    struct machine made = {
        .chip = *chip,
        .perf = {.pmus = {chip->linux_driver},
                 .paranoid = 2,
                 .rdpmc = access == RDPMC || access == PERF_RDPMC},
    };

    if (access == MSR_SAFE || access == MSR_BATCH || access == RDPMC)
        made.msr.safe = DEVICE_OPEN_TO_USER;
    if (access == MSR_BATCH || access == RDPMC)
        made.msr.batch = DEVICE_OPEN_TO_USER;
    if (access == PLAIN_MSR) {
        made.msr.plain = DEVICE_OPEN_TO_USER;
        made.perf.privileged = true;
    }
    if (access != PERF_READ && access != PERF_RDPMC && chip->linux_driver != NULL)
        made.route = "direct";
    return made;
}

struct machine machine_with_both_routes(const struct chip *chip, enum access access)
{
    struct machine made = machine_with(chip, access);

    /* `auto` takes root's plain device only where perf cannot count. */
    if (access != PLAIN_MSR)
        made.route = NULL;
    return made;
}

static uint32_t signature(const struct chip *chip)
{
    const unsigned base_family = chip->family < 0xf ? chip->family : 0xf;

    return chip->stepping | (chip->model & 0xf) << 4 | base_family << 8 | (chip->model >> 4) << 16 |
           (chip->family - base_family) << 20;
}

bool __wrap_pmud_cpuid(uint32_t leaf, struct cpuid_leaf *result)
{
    const struct chip *chip = &machine.chip;
    const bool has_more = chip->registers != NULL && chip->registers->cpuid != NULL;

    *result = (struct cpuid_leaf){0};
    if (chip->vendor == NULL)
        return false;
    if (leaf == 0) {
        result->eax = has_more ? 0xa : 1;
        memcpy(&result->ebx, chip->vendor, 4);
        memcpy(&result->edx, chip->vendor + 4, 4);
        memcpy(&result->ecx, chip->vendor + 8, 4);
    } else if (leaf == 1) {
        result->eax = signature(chip);
        result->ecx =
            (chip->virtualised ? CPUID_HYPERVISOR : 0) | (chip->wide_writes ? CPUID_PDCM : 0);
        result->edx = CPUID_TSC;
    }
    return leaf <= 1 || (has_more && chip->registers->cpuid(chip, leaf, result));
}

void preempt_rdpmc(unsigned spared, unsigned times, void (*meanwhile)(void))
{
    preemption = (struct preemption){spared, times, meanwhile};
}

uint64_t __wrap_pmud_rdpmc(uint32_t index)
{
    uint64_t value;

    lock_models();
    if (preemption.spared > 0) {
        preemption.spared--;
    } else if (preemption.times > 0) {
        preemption.times--;
        preemption.meanwhile();
    }
    if (!perf_rdpmc(index, &value))
        value = chip_rdpmc(index);
    unlock_models();
    return value;
}

static void describe_cpus(void)
{
    const struct chip *chip = &machine.chip;
    char folder[64];

    if (machine.cpuinfo != NULL)
        root_write("/proc/cpuinfo", "%s", machine.cpuinfo);
    else
        root_write("/proc/cpuinfo",
                   "processor\t: 0\nvendor_id\t: %s\ncpu family\t: %u\nmodel\t\t: %u\n"
                   "stepping\t: %u\nflags\t\t: fpu de %smsr cx8 mmx\nbugs\t\t:\n",
                   chip->vendor, chip->family, chip->model, chip->stepping,
                   chip->tsc_in_use ? "tsc " : "");
    for (int cpu = 0; cpu < CPU_TOTAL; cpu++) {
        snprintf(folder, sizeof folder, "/sys/devices/system/cpu/cpu%d/", cpu);
        root_write(folder, "%s", "");
    }
}

static void set_variable(const char *name, const char *value)
{
    CHECK_EQ(value != NULL ? setenv(name, value, 1) : unsetenv(name), 0);
}

static void set_environment(void)
{
    set_variable("LIBPFM_FORCE_PMU", machine.libpfm_pmu);
    set_variable("LIBPFM_DISABLED_PMUS", machine.libpfm_pmu == NULL ? ALL_HARDWARE_PMUS : NULL);
    set_variable("PAPI_PMUDIRECT_ROUTE", machine.route != NULL ? machine.route : "auto");
    set_variable("PAPI_PMUDIRECT_WARM", machine.keeps_sets_warm ? "1" : NULL);
    set_variable("PAPI_PMUDIRECT_SUBTRACT", NULL);
    set_variable("PAPI_PMUDIRECT_EVENTS", NULL);
    set_variable("PAPI_CSV_EVENT_FILE", NULL);
    set_variable("PAPI_USER_EVENTS_FILE", NULL);
    capture_stderr(true);
}

void boot(const struct machine *wanted)
{
    if (wanted->libpfm_pmu != NULL && !BUILT_FOR_X86)
        SKIP("libpfm4 has its x86 tables only in an x86 build");
    machine = *wanted;
    root_create();
    describe_cpus();
    chip_power_on(machine.chip.vendor != NULL ? &machine.chip : NULL);
    msr_devices_boot(&machine.msr, machine.chip.allow_list);
    perf_boot(&machine.perf);
    set_environment();
    is_booted = true;
}

const struct machine *booted(void)
{
    return &machine;
}

static void show_library_output(void)
{
    char *text = strdup(captured());

    for (char *rest = text, *line; (line = strsep(&rest, "\n")) != NULL && *line != '\0';)
        printf("# %s\n", line);
    free(text);
}

static void power_off(int status, void *unused)
{
    (void)unused;
    if (status == EXIT_SUCCESS)
        chip_check_restored();
    else
        show_library_output();
    root_remove();
}

/* The library's own destructor is the last, but what is registered now comes after even that. */
__attribute__((destructor)) static void power_off_last(void)
{
    if (is_booted)
        on_exit(power_off, NULL);
}

void run_cycles(uint64_t code, enum level level, uint64_t cycles, unsigned per_cycle)
{
    while (cycles > 0) {
        const struct work work = {code, level, clock_quiet_time(cycles), per_cycle};

        if (current_cpu() == HOME_CPU)
            chip_count(&work);
        perf_count(&work);
        clock_advance(work.cycles);
        cycles -= work.cycles;
    }
}

void run(uint64_t code, enum level level, uint64_t count)
{
    run_cycles(code, level, count, 1);
}

void idle(uint64_t ns)
{
    run_cycles(NO_EVENT, USER, ns, 0);
}
