#include "src/catalog/identify.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "src/base/files.h"
#include "src/catalog/sysfs.h"

#define APPLE 0x61
#define IMPLEMENTER_SHIFT 24
#define PART_SHIFT 4

struct cores {
    unsigned count;
    uint32_t first_midr; /* implementer and part alone */
    unsigned long architecture;
    bool mixed;
};

static void note_core(struct cores *cores, uint32_t midr)
{
    if (cores->count++ == 0)
        cores->first_midr = midr;
    else if (midr != cores->first_midr)
        cores->mixed = true;
}

/* `cpus` is a list such as "0-3,8", or NULL for all. */
static struct cores read_cores(const char *cpus)
{
    struct cores cores = {0};
    FILE *cpuinfo = fopen("/proc/cpuinfo", "re");
    unsigned long implementer = 0;
    bool is_wanted = cpus == NULL;
    char line[256];

    if (cpuinfo == NULL) {
        pmud_note_unread_file();
        return cores;
    }
    while (fgets(line, sizeof line, cpuinfo) != NULL) {
        const char *value = cpus != NULL ? pmud_find_field(line, "processor") : NULL;

        if (value != NULL)
            is_wanted = pmud_cpu_list_has(cpus, (int)strtol(value, NULL, 10));
        if (!is_wanted)
            continue;
        value = pmud_find_field(line, "CPU implementer");
        if (value != NULL)
            implementer = strtoul(value, NULL, 16);
        value = pmud_find_field(line, "CPU architecture");
        if (value != NULL)
            cores.architecture = strtoul(value, NULL, 10);
        value = pmud_find_field(line, "CPU part");
        if (value != NULL)
            note_core(&cores, (uint32_t)(implementer << IMPLEMENTER_SHIFT | strtoul(value, NULL, 16)
                                                                                << PART_SHIFT));
    }
    if (ferror(cpuinfo))
        pmud_note_unread_file();
    fclose(cpuinfo);
    return cores;
}

static bool is_chip(const struct cores *cores, const struct pmud_chip *chip)
{
    const uint32_t midr = cores->first_midr & chip->midr_mask;

    return midr != 0 && (midr == chip->midr || midr == chip->twin_midr) &&
           !(chip->needs_64_bit_kernel && cores->architecture < 8);
}

static const struct pmud_chip *match_chip(const struct cores *cores)
{
    /* Mixed cores have only the architecture in common. */
    for (const struct pmud_chip *chip = pmud_chips; chip->name != NULL && !cores->mixed; chip++)
        if (is_chip(cores, chip))
            return chip;
    if (cores->architecture < 7)
        return NULL;
    return pmud_chip_named(cores->architecture == 7 ? "armv7" : "pmuv3");
}

/* A device tree gives the kernel a device for the PMU, driver or no driver. */
static bool firmware_describes_pmu(void)
{
    static const char *const devices[] = {
        "/sys/bus/platform/devices/pmu",
        "/sys/bus/platform/devices/arm-pmu",
        "/sys/bus/platform/devices/armv8-pmu",
        "/sys/firmware/devicetree/base/pmu",
    };

    for (size_t i = 0; i < sizeof devices / sizeof *devices; i++)
        if (access(devices[i], F_OK) == 0)
            return true;
    return false;
}

/* Empty if perf has none. */
static struct pmud_core_pmu first_driver(const struct pmud_cpu *cpu)
{
    struct pmud_core_pmus found;

    pmud_find_core_pmus(cpu, &found);
    return found.count > 0 ? found.pmus[0] : (struct pmud_core_pmu){0};
}

static bool has_smt(void)
{
    char siblings[32];

    return pmud_read_text(siblings, sizeof siblings,
                          "/sys/devices/system/cpu/cpu0/topology/thread_siblings_list") &&
           strpbrk(siblings, ",-") != NULL;
}

static void find_pmu(struct pmud_cpu *cpu)
{
    /* ACPI makes no device, and a tree may give it any name. */
    cpu->pmu_hidden = !firmware_describes_pmu() && first_driver(cpu).name[0] == '\0';
    cpu->shares_cycle_counter = has_smt();
    /* A 32-bit kernel calls every core ARMv7, but may drive a later one as the PMUv3 that it is. */
    if (cpu->chip->architectural && cpu->perf_cycle_code != 0 &&
        strncmp(first_driver(cpu).name, "armv7_", strlen("armv7_")) != 0)
        cpu->perf_cycle_code = 0;
}

/* A program, its parent or the administrator may have chosen shorter vectors than the core's. */
static unsigned find_sve_bits(const struct pmud_chip *chip)
{
    const int setting = chip->sve_bits != 0 ? prctl(PR_SVE_GET_VL, 0L, 0L, 0L, 0L) : -1;

    return setting > 0 ? (unsigned)(setting & PR_SVE_VL_LEN_MASK) * CHAR_BIT : chip->sve_bits;
}

struct pmud_signature pmud_signature_of_midr(uint32_t midr)
{
    return (struct pmud_signature){.vendor = PMUD_ARM_VENDOR,
                                   .family = midr >> IMPLEMENTER_SHIFT,
                                   .model = midr >> PART_SHIFT & 0xfff};
}

struct pmud_signature pmud_identify_arm_cores(const char *cpus)
{
    const struct cores cores = read_cores(cpus);

    return cores.count > 0 && !cores.mixed ? pmud_signature_of_midr(cores.first_midr)
                                           : (struct pmud_signature){0};
}

/* Apple's PMU is no PMUv3: its code for cycles is Arm's for a TLB miss. So only the kernel's
 * generic events are safe. A virtual machine on it may have a PMUv3 all the same. */
static bool has_apples_pmu(const struct cores *cores)
{
    const struct pmud_cpu here = {.is_here = true};

    return cores->first_midr >> IMPLEMENTER_SHIFT == APPLE &&
           strncmp(first_driver(&here).name, "apple_", strlen("apple_")) == 0;
}

bool pmud_identify_arm(struct pmud_cpu *cpu)
{
    const struct cores cores = read_cores(NULL);
    const bool is_apples = has_apples_pmu(&cores);
    const struct pmud_chip *chip = is_apples         ? cpu->chip
                                   : cores.count > 0 ? match_chip(&cores)
                                                     : NULL;

    if (chip == NULL)
        return false;
    pmud_cpu_of_chip(cpu, chip);
    cpu->needs_exclude_guest = is_apples;
    cpu->sve_bits = find_sve_bits(chip);
    cpu->signature = pmud_signature_of_midr(cores.first_midr);
    cpu->hybrid = cores.mixed;
    cpu->is_here = true;
    if (pmud_cpu_is_arm(cpu))
        find_pmu(cpu);
    snprintf(cpu->title, sizeof cpu->title, "%s (implementer 0x%02x, part 0x%03x%s)", chip->title,
             cores.first_midr >> IMPLEMENTER_SHIFT, cores.first_midr >> PART_SHIFT & 0xfff,
             cores.mixed ? " and others" : "");
    return true;
}
