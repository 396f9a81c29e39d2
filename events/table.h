/* The shape of the data in this folder: events, presets and chips. */
#ifndef PMUD_EVENTS_TABLE_H
#define PMUD_EVENTS_TABLE_H

#include <stdbool.h>
#include <stdint.h>

/* A set of counters is a bit mask. Programmable counter n is bit n. */
#define PMUD_CYCLE_COUNTER 31       /* Arm's PMCCNTR, XScale's CCNT */
#define PMUD_FIRST_FIXED_COUNTER 32 /* Intel's fixed counter j is bit 32 + j */
#define PMUD_BIT(n) (UINT64_C(1) << (n))

/* The kernel's generic hardware events: PERF_COUNT_HW_* plus one, so that zero is "none". */
enum pmud_generic {
    PMUD_GENERIC_NONE,
    PMUD_GENERIC_CYCLES,
    PMUD_GENERIC_INSTRUCTIONS,
    PMUD_GENERIC_CACHE_REFERENCES,
    PMUD_GENERIC_CACHE_MISSES,
    PMUD_GENERIC_BRANCHES,
    PMUD_GENERIC_BRANCH_MISSES,
    PMUD_GENERIC_BUS_CYCLES,
    PMUD_GENERIC_FRONTEND_STALLS,
    PMUD_GENERIC_BACKEND_STALLS,
    PMUD_GENERIC_REFERENCE_CYCLES,
};

struct pmud_event_row {
    const char *name; /* as documented, such as "EVENT" or "EVENT.MASK"; NULL ends the list */
    uint16_t code;    /* AMD's have 12 bits */
    const char *description;
    uint16_t umask; /* the high byte is Intel's second unit mask */
    uint8_t cmask;
    bool edge, invert, any_thread, equal;
    uint16_t msr; /* a further MSR that it needs, which only perf can set */
    uint64_t msr_value;
    uint64_t counters;         /* the only counters that can count it; 0 is any programmable one */
    const char *alias;         /* the usual spelling, where that differs */
    enum pmud_generic generic; /* the generic event that means the same */
    const char *not_countable; /* why it encodes but cannot be counted by itself */
    bool is_imported;          /* from the vendor's list for this very core, read at run time */
};

/* Of several rows for one preset, the first whose events can all be counted wins. */
struct pmud_preset_row {
    const char *name;    /* NULL ends the list */
    const char *formula; /* such as "A" or "A+4*B-C"; NULL withdraws what lesser sources define */
    const char *note;    /* a caveat for users, or why it is withdrawn */
};

/* The kinds of core in Intel's hybrids, each with a PMU and event codes of its own. */
enum pmud_core_kind {
    PMUD_EVERY_CORE,
    PMUD_P_CORE,         /* Linux's cpu_core */
    PMUD_E_CORE,         /* cpu_atom */
    PMUD_LOW_POWER_CORE, /* cpu_lowpower */
    PMUD_CORE_KINDS,
};

struct pmud_table {
    const char *name;   /* the prefix in "name::EVENT" */
    const char *prefix; /* what other tools put before these names, or NULL */
    const struct pmud_event_row *rows;
    const struct pmud_row_index *index; /* of an imported table, which can be long; else NULL */
};

struct pmud_code_range {
    uint16_t first, last;
};

/* How the counters are programmed. */
enum pmud_interface {
    PMUD_INTERFACE_OTHER, /* a CPU that only libpfm4 and the kernel know */
    PMUD_INTERFACE_PMUV3,
    PMUD_INTERFACE_ARMV7,
    PMUD_INTERFACE_XSCALE,
    PMUD_INTERFACE_P6,
    PMUD_INTERFACE_WINCHIP,
    PMUD_INTERFACE_VIA_C3,
    PMUD_INTERFACE_INTEL,
    PMUD_INTERFACE_ZEN,
    PMUD_INTERFACE_SIMULATED,
};

#define PMUD_CHIP_TABLES 12
#define PMUD_CHIP_PRESET_LISTS 5

struct pmud_chip {
    const char *name;
    const char *title;
    enum pmud_interface interface;

    /* x86: CPUID's vendor, family and models, which end with {0, 0}; NULL is any model. */
    const char *vendor;
    unsigned first_family, last_family;
    const struct pmud_code_range *models;
    /* Arm: (MIDR & midr_mask) == midr. Only the implementer and part fields are known. */
    uint32_t midr, midr_mask;
    uint32_t twin_midr;       /* the same core under another name, or 0 */
    bool needs_64_bit_kernel; /* a 32-bit one may drive it as an ARMv7 core */

    /* Searched in order, so each may override rows of those after it. */
    const struct pmud_table *tables[PMUD_CHIP_TABLES];
    enum pmud_core_kind table_kinds[PMUD_CHIP_TABLES]; /* the cores that each table is for */
    /* The codes that this core has, ended by {0, 0}; NULL is every row. */
    const struct pmud_code_range *implemented;
    /* Read in order, as if they were one list. */
    const struct pmud_preset_row *presets[PMUD_CHIP_PRESET_LISTS];
    /* The row stands for a whole architecture: the PMU says which events exist, and PAPI's table
     * for the exact core outranks these presets. */
    bool architectural;
    unsigned sve_bits; /* the longest vector; in a formula, VL is the length in 128 bits */

    bool counters_vary;         /* with the build of the core, or with the hypervisor */
    uint64_t counters;          /* the usual ones, where the PMU cannot be asked */
    unsigned width;             /* bits in a programmable counter */
    unsigned max_events_per_ns; /* the most that one counter can gain: bounds the time to a wrap */
    bool no_privilege_filter;
    uint16_t perf_cycle_code; /* the raw code that selects the cycle counter, if it has its own */
    const char *no_direct;    /* why user mode can never program this chip */
    const char *no_perf;      /* why perf_event can never count on it */
};

/* Most specific first, and ended by a row with no name. */
extern const struct pmud_chip pmud_chips[];
/* Apart from them, because no CPU is ever identified as it. */
extern const struct pmud_chip pmud_simulated_chip;

/* The last resort for every CPU, written over libpfm4's "perf::" names. */
extern const struct pmud_preset_row pmud_generic_presets[];

#endif
