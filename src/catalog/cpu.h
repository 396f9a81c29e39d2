/* Which chip this is, and what its counters are like. */
#ifndef PMUD_CATALOG_CPU_H
#define PMUD_CATALOG_CPU_H

#include "events/table.h"

#define PMUD_PROGRAMMABLE_COUNTERS (PMUD_BIT(PMUD_CYCLE_COUNTER) - 1)

/* Arm's common events: the only ones that a PMU can be asked about. */
struct pmud_common_events {
    bool known;
    uint64_t from_0x0000, from_0x4000;
};

#define PMUD_INTEL_VENDOR "GenuineIntel"
#define PMUD_AMD_VENDOR "AuthenticAMD"
#define PMUD_ARM_VENDOR "arm"

/* As in CPUID. On Arm, the family is the MIDR's implementer and the model is its part. */
struct pmud_signature {
    char vendor[13];
    unsigned family, model, stepping;
};

struct pmud_cpu {
    const struct pmud_chip *chip; /* never NULL */
    char title[96];
    struct pmud_signature signature; /* no vendor if it is a typical one of its chip */
    const char *import_name;         /* the imported chip that it stands for, or NULL */

    bool is_here;     /* this machine's, rather than a typical one of its chip */
    bool hybrid;      /* has cores of more than one kind */
    bool virtualised; /* known to run under a hypervisor */
    bool pmu_hidden;  /* the hypervisor or the firmware describes no PMU */

    uint64_t counters;
    unsigned width, fixed_width;
    bool no_privilege_filter;
    bool needs_exclude_guest;  /* perf's driver refuses a hardware event without that flag */
    bool shares_cycle_counter; /* Arm with SMT: it runs while either thread does */
    uint16_t perf_cycle_code;  /* the chip's, unless this kernel's driver has none */

    struct pmud_common_events common;
    unsigned sve_bits;                    /* as the thread that asked had them */
    uint32_t absent_architectural_events; /* Intel: bit n is row n of the chip's table */
    bool global_control;                  /* x86: a second enable bit for each counter */
    uint64_t perf_only_counters;          /* an erratum corrupts them, unless the kernel steps in */
    bool rdpmc_erratum;
    bool sibling_erratum; /* some events also add to the other hyperthread's counter */
};

void pmud_cpu_identify(struct pmud_cpu *cpu);

/* A typical chip of that row, for encoding on any host. */
void pmud_cpu_of_chip(struct pmud_cpu *cpu, const struct pmud_chip *chip);

const struct pmud_chip *pmud_chip_named(const char *name);

/* Bit n is kind n; 0 unless the chip has tables for several kinds of core. */
unsigned pmud_chip_kinds(const struct pmud_chip *chip);

/* As Linux names their PMUs. Any other name is PMUD_EVERY_CORE's. */
const char *pmud_kind_name(enum pmud_core_kind kind);
enum pmud_core_kind pmud_kind_named(const char *pmu);

/* NULL holds every number. */
bool pmud_ranges_hold(const struct pmud_code_range *ranges, uint64_t number);

/* Whether events are numbered as in Arm's architecture. */
bool pmud_cpu_is_arm(const struct pmud_cpu *cpu);

/* From the registers PMCEID0 and PMCEID1. Unknown if they read 0. */
struct pmud_common_events pmud_common_events_of(uint64_t first, uint64_t second);
void pmud_common_events_add(struct pmud_common_events *events, uint64_t code);
void pmud_common_events_intersect(struct pmud_common_events *events,
                                  const struct pmud_common_events *other);
bool pmud_code_is_common(uint64_t code);
bool pmud_common_events_have(const struct pmud_common_events *events, uint64_t code);

#endif
