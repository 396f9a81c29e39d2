/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The PMU that goes with each vendor, family and model, and what CPUID says of it. */
#include "qemu/osdep.h"

#include "cpu.h"
#include "pmu.h"
#include "pmu_chips.h"

#define AMD_PERFMON_LEAF 0x80000022
/* The lab's own, in the range that vendors leave to hypervisors. */
#define ACCESSES_LEAF 0x4fffff00
#define ACCESSES_SIGNATURE 0x21554d50 /* "PMU!" */
#define INTEL_ARCHITECTURAL_EVENTS 7

static const struct pmu_code intel_codes[] = {{0xc0, PMU_INSTRUCTIONS},
                                              {0x3c, PMU_CYCLES},
                                              {0x13c, PMU_CYCLES}, /* at the reference rate */
                                              {0xc4, PMU_BRANCHES},
                                              {0}};
static const struct pmu_code zen_codes[] = {
    {0xc0, PMU_INSTRUCTIONS}, {0x76, PMU_CYCLES}, {0xc2, PMU_BRANCHES}, {0}};
static const struct pmu_code p6_codes[] = {
    {0xc0, PMU_INSTRUCTIONS}, {0x79, PMU_CYCLES}, {0xc4, PMU_BRANCHES}, {0}};
static const struct pmu_code c3_codes[] = {
    {0xc0, PMU_INSTRUCTIONS}, {0x1c0, PMU_INSTRUCTIONS}, {0x79, PMU_CYCLES}, {0}};
static const struct pmu_code c6_codes[] = {{0x02, PMU_INSTRUCTIONS}, {0x00, PMU_CYCLES}, {0}};
static const struct pmu_code winchip_2_codes[] = {
    {0x16, PMU_INSTRUCTIONS}, {0x3f, PMU_CYCLES}, {0}};

#define CHIP(name, ...) static const struct pmu_chip name = {__VA_ARGS__}

CHIP(p6, PMU_P6, .general = 2, .width = 40, .codes = p6_codes);
CHIP(core_2, PMU_INTEL, .version = 2, .general = 2, .fixed = 3, .width = 40, .codes = intel_codes);
CHIP(skylake, PMU_INTEL, .version = 4, .general = 4, .fixed = 3, .width = 48,
     .full_width_writes = true, .codes = intel_codes);
CHIP(ice_lake, PMU_INTEL, .version = 5, .general = 8, .fixed = 4, .width = 48,
     .full_width_writes = true, .codes = intel_codes);
CHIP(gracemont, PMU_INTEL, .version = 5, .general = 6, .fixed = 3, .width = 48,
     .full_width_writes = true, .codes = intel_codes);
CHIP(crestmont, PMU_INTEL, .version = 5, .general = 8, .fixed = 3, .width = 48,
     .full_width_writes = true, .codes = intel_codes);
CHIP(zen, PMU_ZEN, .version = 1, .general = 6, .width = 48, .codes = zen_codes);
CHIP(zen_4, PMU_ZEN, .version = 2, .general = 6, .width = 48, .codes = zen_codes);
CHIP(c3, PMU_C3, .general = 2, .width = 32, .codes = c3_codes);
CHIP(winchip_c6, PMU_WINCHIP, .general = 2, .width = 40, .codes = c6_codes);
CHIP(winchip_2, PMU_WINCHIP, .general = 2, .width = 40, .codes = winchip_2_codes);

static const struct pmu_chip *intel_chip(unsigned model)
{
    switch (model) {
    case 0x01 ... 0x0d:
        return &p6;
    case 0x0e ... 0x17:
    case 0x1d:
        return &core_2;
    case 0x6a ... 0x6c:
    case 0x7d ... 0x7e:
    case 0x8c ... 0x8d:
    case 0x8f:
    case 0xad ... 0xae:
    case 0xcf:
        return &ice_lake;
    case 0xaf:
    case 0xb6:
    case 0xdd:
        return &crestmont;
    case 0xbe:
        return &gracemont;
    default:
        return &skylake;
    }
}

static const struct pmu_chip *amd_chip(unsigned family, unsigned model)
{
    if (family > 0x19 || (family == 0x19 && (model >> 4 == 1 || model >= 0x60)))
        return &zen_4;
    return family >= 0x17 ? &zen : NULL;
}

static const struct pmu_chip *centaur_chip(unsigned family, unsigned model)
{
    if (family == 5)
        return model == 4 ? &winchip_c6 : &winchip_2;
    return family == 6 && model <= 9 ? &c3 : NULL;
}

const struct pmu_chip *pmu_chip_of(CPUX86State *env)
{
    const uint32_t signature = env->cpuid_version;
    const unsigned family = extract32(signature, 8, 4) + extract32(signature, 20, 8);
    const unsigned model = extract32(signature, 4, 4) | extract32(signature, 16, 4) << 4;

    if (!env_archcpu(env)->enable_pmu)
        return NULL;
    if (IS_INTEL_CPU(env))
        return family == 6 ? intel_chip(model) : NULL;
    if (IS_AMD_CPU(env))
        return amd_chip(family, model);
    return env->cpuid_vendor1 == ldl_le_p(CPUID_VENDOR_VIA) ? centaur_chip(family, model) : NULL;
}

void pmu_amend_cpuid(CPUX86State *env, uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx)
{
    const struct pmu_chip *chip = pmu_chip_of(env);
    const uint32_t leaf = env->regs[R_EAX], subleaf = env->regs[R_ECX];
    const bool intel = chip != NULL && chip->design == PMU_INTEL;
    const bool amd = chip != NULL && chip->design == PMU_ZEN;

    if (leaf == ACCESSES_LEAF) {
        *eax = pmu_accesses.rdmsr;
        *ebx = pmu_accesses.wrmsr;
        *ecx = pmu_accesses.rdpmc;
        *edx = ACCESSES_SIGNATURE;
    } else if (intel && leaf == 1) {
        *ecx |= CPUID_EXT_PDCM;
    } else if (intel && leaf == 7 && subleaf == 0) {
        *edx = deposit32(*edx, 13, 1, env->pmu_tsx_force_abort);
    } else if (intel && leaf == 0xa) {
        *eax = chip->version | chip->general << 8 | chip->width << 16 |
               INTEL_ARCHITECTURAL_EVENTS << 24;
        *ebx = 0;
        *ecx = chip->version >= 5 ? MAKE_64BIT_MASK(0, chip->fixed) : 0;
        *edx = chip->fixed | chip->width << 5;
    } else if (amd && leaf == 0x80000001) {
        *ecx |= CPUID_EXT3_PERFCORE;
    } else if (amd && chip->version == 2 && leaf == 0x80000000) {
        *eax = AMD_PERFMON_LEAF;
    } else if (amd && leaf > env->cpuid_xlevel && leaf <= AMD_PERFMON_LEAF) {
        /* Past its last leaf QEMU repeats another, as Intel does. AMD gives zeros. */
        *eax = chip->version == 2 && leaf == AMD_PERFMON_LEAF;
        *ebx = *eax ? chip->general : 0;
        *ecx = *edx = 0;
    }
}
