/* One row for each chip: how to recognise it, its tables and its limits. */
#include "events/table.h"
#include "events/tables.h"

#include <limits.h>

#define FIRST_COUNTERS(n) (PMUD_BIT(n) - 1)
#define CYCLE_COUNTER PMUD_BIT(PMUD_CYCLE_COUNTER)
#define FIXED_COUNTERS(n) (FIRST_COUNTERS(n) << PMUD_FIRST_FIXED_COUNTER)
#define MODELS(...) ((const struct pmud_code_range[]){__VA_ARGS__, {0, 0}})

/* Both factors are generous estimates, allowing for overclocking and for occupancy events. */
#define RATE(gigahertz, per_cycle) ((gigahertz) * (per_cycle))

#define MIDR_IMPLEMENTER_AND_PART 0xff00fff0
#define MIDR_XSCALE_GENERATION 0xff00e000

static const struct pmud_code_range cortex_a53_codes[] = {
    {0x00, 0x1a}, {0x1d, 0x1e}, {0x60, 0x61}, {0x7a, 0x7a}, {0x86, 0x87}, {0xc2, 0xc2}, {0, 0},
};

static const struct pmud_code_range cortex_r82_codes[] = {
    {0x00, 0x15}, {0x19, 0x26}, {0x2d, 0x2d}, {0x2f, 0x2f}, {0x36, 0x45}, {0x50, 0x50},
    {0x60, 0x61}, {0x66, 0x67}, {0x70, 0x76}, {0x78, 0x7a}, {0x82, 0x82}, {0x86, 0x87},
    {0x8a, 0x8a}, {0x8e, 0x8f}, {0xc1, 0xc5}, {0, 0},
};

/* PMCEID covers no other codes, and one that a core lacks would silently count nothing. */
static const struct pmud_code_range pmceid_codes[] = {{0x00, 0x3f}, {0x4000, 0x403f}, {0, 0}};

static const struct pmud_code_range armv7_common_codes[] = {{0x00, 0x1d}, {0, 0}};

static const struct pmud_code_range cortex_a5_codes[] = {{0x00, 0x15}, {0, 0}};
static const struct pmud_code_range cortex_a8_codes[] = {{0x00, 0x12}, {0, 0}};
static const struct pmud_code_range cortex_a9_codes[] = {
    {0x00, 0x07}, {0x09, 0x0d}, {0x0f, 0x12}, {0, 0}};
static const struct pmud_code_range cortex_a15_codes[] = {
    {0x00, 0x05}, {0x08, 0x0b}, {0x10, 0x1d}, {0, 0}};

/* Linux lists the same common events for every ARMv7 core, so these rows say which each one has. */
#define OLDER_CORTEX(core, core_title, part, event_counters, rate, is_pmuv1)                       \
    {                                                                                              \
        .name = "cortex_" #core, .title = "Arm Cortex-" core_title,                                \
        .interface = PMUD_INTERFACE_ARMV7, .midr = 0x41000000 | (part) << 4,                       \
        .midr_mask = MIDR_IMPLEMENTER_AND_PART, .tables = {&pmud_pmuv3_table},                     \
        .implemented = cortex_##core##_codes, .presets = {pmud_arm_presets},                       \
        .counters = FIRST_COUNTERS(event_counters) | CYCLE_COUNTER, .width = 32,                   \
        .max_events_per_ns = (rate), .no_privilege_filter = (is_pmuv1), .perf_cycle_code = 0xff,   \
    }

/* What the rows of the larger 64-bit cores have in common. */
#define ARMV8_CORE(core_midr, own_presets, event_counters)                                         \
    .interface = PMUD_INTERFACE_PMUV3, .midr = (core_midr),                                        \
    .midr_mask = MIDR_IMPLEMENTER_AND_PART,                                                        \
    .presets = {own_presets, pmud_armv8_presets, pmud_arm_presets}, .counters_vary = true,         \
    .counters = FIRST_COUNTERS(event_counters) | CYCLE_COUNTER, .width = 32
#define NEOVERSE_N3_PRESETS pmud_neoverse_n3_presets, pmud_neoverse_presets

#define ZEN_CORE(family)                                                                           \
    .interface = PMUD_INTERFACE_ZEN, .vendor = "AuthenticAMD", .first_family = (family),           \
    .last_family = (family), .counters = FIRST_COUNTERS(6), .width = 48,                           \
    .max_events_per_ns = RATE(8, 128)
#define ZEN_TABLES &pmud_zen_common_table, &pmud_zen_mmx_table, &pmud_amd_zen_table
#define ZEN_PRESETS pmud_zen_common_presets, pmud_amd_zen_presets

/* Their tables end with those that every core has. */
#define INTEL_CORE(chip, chip_title, chip_models, general_counters)                                \
    .name = (chip), .title = "Intel " chip_title, .interface = PMUD_INTERFACE_INTEL,               \
    .vendor = "GenuineIntel", .first_family = 6, .last_family = 6, .models = (chip_models),        \
    .counters = FIRST_COUNTERS(general_counters) | FIXED_COUNTERS(3), .width = 48,                 \
    .max_events_per_ns = RATE(10, 96)
#define INTEL_SHARED_TABLES &pmud_intel_common_table, &pmud_intel_arch_table
#define GOLDEN_COVE_TABLES &pmud_golden_cove_table, &pmud_sunny_cove_table, &pmud_intel_p_core_table

#define RAPIDS(chip, chip_title, chip_models)                                                      \
    {                                                                                              \
        INTEL_CORE(chip, chip_title, chip_models, 8),                                              \
            .tables = {GOLDEN_COVE_TABLES, &pmud_intel_avx512_table, INTEL_SHARED_TABLES},         \
            .presets = {pmud_intel_avx512_presets, pmud_intel_p_core_presets,                      \
                        pmud_intel_common_presets},                                                \
    }

#define ALDER_LAKE_MODELS                                                                          \
    MODELS({0x97, 0x97}, {0x9a, 0x9a}, {0xb7, 0xb7}, {0xba, 0xba}, {0xbf, 0xbf})
#define HYBRID_PRESETS pmud_intel_hybrid_presets, pmud_intel_common_presets
#define P PMUD_P_CORE
#define E PMUD_E_CORE
#define LOW PMUD_LOW_POWER_CORE

static const char hybrid_no_direct[] = "the cores of a hybrid x86 CPU differ in their PMUs";
static const char xscale_no_direct[] =
    "user mode can never reach XScale's counters in coprocessor 14";
static const char winchip_no_perf[] = "the kernel has no perf_event driver for the WinChip";

const struct pmud_chip pmud_chips[] = {
    {
        .name = "cortex_a53",
        .title = "Arm Cortex-A53",
        .interface = PMUD_INTERFACE_PMUV3,
        .midr = 0x4100d030,
        .midr_mask = MIDR_IMPLEMENTER_AND_PART,
        .tables = {&pmud_cortex_a53_table, &pmud_pmuv3_table},
        .implemented = cortex_a53_codes,
        .presets = {pmud_arm_presets},
        .counters = FIRST_COUNTERS(6) | CYCLE_COUNTER,
        .width = 32,
        .max_events_per_ns = RATE(3, 4),
    },
    {
        .name = "cortex_a72",
        .title = "Arm Cortex-A72",
        ARMV8_CORE(0x4100d080, pmud_cortex_a72_presets, 6),
        .tables = {&pmud_pmuv3_table},
        .implemented = pmud_cortex_a72_codes,
        .needs_64_bit_kernel = true,
        .max_events_per_ns = RATE(4, 10),
    },
    {
        .name = "cortex_a76",
        .title = "Arm Cortex-A76",
        ARMV8_CORE(0x4100d0b0, pmud_cortex_a76_presets, 6),
        .tables = {&pmud_pmuv3_table},
        .implemented = pmud_cortex_a76_codes,
        .max_events_per_ns = RATE(4, 10),
    },
    {
        .name = "neoverse_n1",
        .title = "Arm Neoverse N1",
        ARMV8_CORE(0x4100d0c0, pmud_neoverse_presets, 6),
        .tables = {&pmud_pmuv3_table},
        .implemented = pmud_neoverse_n1_codes,
        .max_events_per_ns = RATE(4, 10),
    },
    /* With SVE come the FLOPs events, which gain 16 a cycle for each 128 bits of fused halves. */
    {
        .name = "neoverse_n2",
        .title = "Arm Neoverse N2",
        ARMV8_CORE(0x4100d490, pmud_neoverse_presets, 6),
        .tables = {&pmud_pmuv3_table},
        .implemented = pmud_neoverse_n2_codes,
        .twin_midr = 0x6d00d490, /* Microsoft's Cobalt 100 */
        .sve_bits = 128,
        .max_events_per_ns = RATE(4, 32),
    },
    {
        .name = "neoverse_n3",
        .title = "Arm Neoverse N3",
        ARMV8_CORE(0x4100d8e0, NEOVERSE_N3_PRESETS, 6),
        .tables = {&pmud_pmuv3_table},
        .implemented = pmud_neoverse_n3_codes,
        .sve_bits = 128,
        .max_events_per_ns = RATE(4, 32),
    },
    {
        .name = "neoverse_v1",
        .title = "Arm Neoverse V1",
        ARMV8_CORE(0x4100d400, pmud_neoverse_presets, 6),
        .tables = {&pmud_pmuv3_table},
        .implemented = pmud_neoverse_v1_codes,
        .sve_bits = 256,
        .max_events_per_ns = RATE(3, 64),
    },
    {
        .name = "neoverse_v2",
        .title = "Arm Neoverse V2",
        ARMV8_CORE(0x4100d4f0, pmud_neoverse_presets, 6),
        .tables = {&pmud_pmuv3_table},
        .implemented = pmud_neoverse_n2_codes,
        .sve_bits = 128,
        .max_events_per_ns = RATE(4, 64),
    },
    {
        .name = "neoverse_v3",
        .title = "Arm Neoverse V3",
        ARMV8_CORE(0x4100d840, pmud_neoverse_presets, 6),
        .tables = {&pmud_pmuv3_table},
        .implemented = pmud_neoverse_v3_codes,
        .twin_midr = 0x4100d830, /* V3AE */
        .sve_bits = 128,
        .max_events_per_ns = RATE(4, 64),
    },
    {
        .name = "olympus",
        .title = "NVIDIA Olympus",
        ARMV8_CORE(0x4e000100, pmud_olympus_presets, 6),
        .tables = {&pmud_olympus_table, &pmud_pmuv3_table},
        .implemented = pmud_olympus_codes,
        .sve_bits = 128,
        .max_events_per_ns = RATE(4, 192), /* six pipes, and 8-bit numbers */
    },
    {
        .name = "a64fx",
        .title = "Fujitsu A64FX",
        ARMV8_CORE(0x46000010, pmud_a64fx_presets, 8),
        .tables = {&pmud_a64fx_table, &pmud_pmuv3_table},
        .implemented = pmud_a64fx_codes,
        .sve_bits = 512,
        .max_events_per_ns = RATE(3, 32),
    },
    {
        .name = "ampere_one",
        .title = "Ampere AmpereOne",
        ARMV8_CORE(0xc000ac30, pmud_ampere_one_presets, 6),
        .tables = {&pmud_pmuv3_table},
        .implemented = pmud_ampere_one_codes,
        .max_events_per_ns = RATE(4, 10),
    },
    {
        .name = "cortex_r82",
        .title = "Arm Cortex-R82",
        .interface = PMUD_INTERFACE_PMUV3,
        .midr = 0x4100d150,
        .midr_mask = MIDR_IMPLEMENTER_AND_PART,
        .tables = {&pmud_cortex_r82_table, &pmud_pmuv3_table},
        .implemented = cortex_r82_codes,
        .presets = {pmud_arm_presets},
        .counters = FIRST_COUNTERS(6) | CYCLE_COUNTER,
        .width = 32,
        .max_events_per_ns = RATE(3, 8),
    },
    {
        .name = "cortex_a7",
        .title = "Arm Cortex-A7",
        .interface = PMUD_INTERFACE_ARMV7,
        .midr = 0x4100c070,
        .midr_mask = MIDR_IMPLEMENTER_AND_PART,
        .tables = {&pmud_cortex_a7_table},
        .presets = {pmud_arm_presets},
        .counters = FIRST_COUNTERS(4) | CYCLE_COUNTER,
        .width = 32,
        .max_events_per_ns = RATE(3, 4),
        .perf_cycle_code = 0xff,
    },
    OLDER_CORTEX(a5, "A5", 0xc05, 2, RATE(2, 2), true),
    OLDER_CORTEX(a8, "A8", 0xc08, 4, RATE(2, 4), true),
    OLDER_CORTEX(a9, "A9", 0xc09, 6, RATE(3, 4), true),
    OLDER_CORTEX(a15, "A15", 0xc0f, 6, RATE(3, 8), false),
    {
        .name = "xscale_v1",
        .title = "Intel XScale, first generation",
        .interface = PMUD_INTERFACE_XSCALE,
        .midr = 0x69002000,
        .midr_mask = MIDR_XSCALE_GENERATION,
        .tables = {&pmud_xscale_table},
        .presets = {pmud_xscale_presets},
        .counters = FIRST_COUNTERS(2) | CYCLE_COUNTER,
        .width = 32,
        .max_events_per_ns = RATE(1, 2),
        .no_privilege_filter = true,
        .perf_cycle_code = 0xfe,
        .no_direct = xscale_no_direct,
    },
    {
        .name = "xscale_v2",
        .title = "Intel XScale, second generation",
        .interface = PMUD_INTERFACE_XSCALE,
        .midr = 0x69004000,
        .midr_mask = MIDR_XSCALE_GENERATION,
        .tables = {&pmud_xscale_table},
        .presets = {pmud_xscale_presets},
        .counters = FIRST_COUNTERS(4) | CYCLE_COUNTER,
        .width = 32,
        .max_events_per_ns = RATE(1, 2),
        .no_privilege_filter = true,
        .perf_cycle_code = 0xfe,
        .no_direct = xscale_no_direct,
    },
    {
        .name = "pentium_m",
        .title = "Intel Pentium M",
        .interface = PMUD_INTERFACE_P6,
        .vendor = "GenuineIntel",
        .first_family = 6,
        .last_family = 6,
        .models = MODELS({9, 9}, {13, 13}),
        .tables = {&pmud_pentium_m_table, &pmud_p6_table},
        .presets = {pmud_p6_presets},
        .counters = FIRST_COUNTERS(2),
        .width = 40,
        .max_events_per_ns = RATE(5, 8),
    },
    {
        .name = "p6",
        .title = "Intel Pentium Pro, II and III",
        .interface = PMUD_INTERFACE_P6,
        .vendor = "GenuineIntel",
        .first_family = 6,
        .last_family = 6,
        .models = MODELS({1, 1}, {3, 3}, {5, 8}, {10, 11}),
        .tables = {&pmud_p6_table},
        .presets = {pmud_p6_presets},
        .counters = FIRST_COUNTERS(2),
        .width = 40,
        .max_events_per_ns = RATE(3, 8),
    },
    {
        .name = "winchip_c6",
        .title = "Centaur WinChip C6",
        .interface = PMUD_INTERFACE_WINCHIP,
        .vendor = "CentaurHauls",
        .first_family = 5,
        .last_family = 5,
        .models = MODELS({4, 4}),
        .tables = {&pmud_winchip_c6_table},
        .presets = {pmud_winchip_c6_presets},
        .counters = FIRST_COUNTERS(2),
        .width = 40,
        .max_events_per_ns = RATE(1, 2),
        .no_privilege_filter = true,
        .no_perf = winchip_no_perf,
    },
    {
        .name = "winchip_2",
        .title = "Centaur WinChip 2 and 3",
        .interface = PMUD_INTERFACE_WINCHIP,
        .vendor = "CentaurHauls",
        .first_family = 5,
        .last_family = 5,
        .models = MODELS({8, 9}),
        .tables = {&pmud_winchip_2_table},
        .presets = {pmud_winchip_2_presets},
        .counters = FIRST_COUNTERS(2),
        .width = 40,
        .max_events_per_ns = RATE(1, 2),
        .no_privilege_filter = true,
        .no_perf = winchip_no_perf,
    },
    {
        .name = "via_c3",
        .title = "VIA C3",
        .interface = PMUD_INTERFACE_VIA_C3,
        .vendor = "CentaurHauls",
        .first_family = 6,
        .last_family = 6,
        .models = MODELS({6, 9}),
        .tables = {&pmud_via_c3_table},
        .presets = {pmud_via_c3_presets},
        .counters = PMUD_BIT(1), /* counter 0 is the time stamp counter */
        .width = 32,
        .max_events_per_ns = RATE(2, 1),
        .no_privilege_filter = true,
        .no_perf = "the kernel has no perf_event driver for the VIA C3",
    },
    {
        INTEL_CORE("icelake_server", "Ice Lake server", MODELS({0x6a, 0x6a}, {0x6c, 0x6c}), 8),
        .tables = {&pmud_icelake_server_table, &pmud_sunny_cove_table, &pmud_intel_p_core_table,
                   &pmud_intel_avx512_table, INTEL_SHARED_TABLES},
        .presets = {pmud_icelake_server_presets, pmud_intel_avx512_presets,
                    pmud_intel_p_core_presets, pmud_intel_common_presets},
    },
    RAPIDS("sapphire_rapids", "Sapphire Rapids", MODELS({0x8f, 0x8f})),
    RAPIDS("emerald_rapids", "Emerald Rapids", MODELS({0xcf, 0xcf})),
    RAPIDS("granite_rapids", "Granite Rapids", MODELS({0xad, 0xae})),
    {
        INTEL_CORE("sierra_forest", "Sierra Forest", MODELS({0xaf, 0xaf}), 8),
        .tables = {&pmud_forest_table, &pmud_crestmont_table, &pmud_intel_e_core_table,
                   &pmud_e_core_branches_table, INTEL_SHARED_TABLES},
        .presets = {pmud_forest_presets, pmud_intel_common_presets},
    },
    {
        INTEL_CORE("clearwater_forest", "Clearwater Forest", MODELS({0xdd, 0xdd}), 8),
        .tables = {&pmud_clearwater_forest_table, &pmud_forest_table, &pmud_darkmont_table,
                   &pmud_skymont_table, &pmud_crestmont_table, &pmud_intel_e_core_table,
                   INTEL_SHARED_TABLES},
        .presets = {pmud_clearwater_forest_presets, pmud_forest_presets, pmud_intel_common_presets},
    },
    {
        INTEL_CORE("alder_lake", "Alder Lake and Raptor Lake", ALDER_LAKE_MODELS, 6),
        .tables = {GOLDEN_COVE_TABLES, &pmud_gracemont_table, &pmud_intel_e_core_table,
                   &pmud_e_core_branches_table, INTEL_SHARED_TABLES},
        .table_kinds = {P, P, P, E, E, E},
        .presets = {pmud_alder_lake_presets, HYBRID_PRESETS},
        .no_direct = hybrid_no_direct,
    },
    {
        INTEL_CORE("alder_lake_p_cores", "Alder Lake and Raptor Lake with no E cores",
                   ALDER_LAKE_MODELS, 8),
        .tables = {GOLDEN_COVE_TABLES, INTEL_SHARED_TABLES},
        .presets = {pmud_intel_avx2_presets, pmud_intel_p_core_presets, pmud_intel_common_presets},
    },
    {
        INTEL_CORE("meteor_lake", "Meteor Lake", MODELS({0xaa, 0xaa}, {0xac, 0xac}, {0xb5, 0xb5}),
                   8),
        .tables = {GOLDEN_COVE_TABLES, &pmud_crestmont_table, &pmud_intel_e_core_table,
                   &pmud_e_core_branches_table, INTEL_SHARED_TABLES},
        .table_kinds = {P, P, P, E, E, E},
        .presets = {HYBRID_PRESETS},
        .no_direct = hybrid_no_direct,
    },
    {
        INTEL_CORE("lunar_lake", "Lunar Lake", MODELS({0xbd, 0xbd}), 8),
        .tables = {&pmud_lion_cove_table, &pmud_intel_p_core_table, &pmud_skymont_table,
                   &pmud_crestmont_table, &pmud_intel_e_core_table, &pmud_e_core_branches_table,
                   INTEL_SHARED_TABLES},
        .table_kinds = {P, P, E, E, E, E},
        .presets = {HYBRID_PRESETS},
        .no_direct = hybrid_no_direct,
    },
    {
        INTEL_CORE("arrow_lake", "Arrow Lake", MODELS({0xc5, 0xc6}), 8),
        .tables = {&pmud_lion_cove_table, &pmud_intel_p_core_table, &pmud_skymont_table,
                   &pmud_crestmont_table, &pmud_intel_e_core_table, &pmud_e_core_branches_table,
                   &pmud_crestmont_table, &pmud_intel_e_core_table, &pmud_e_core_branches_table,
                   INTEL_SHARED_TABLES},
        .table_kinds = {P, P, E, E, E, E, LOW, LOW, LOW},
        .presets = {HYBRID_PRESETS},
        .no_direct = hybrid_no_direct,
    },
    {
        INTEL_CORE("panther_lake", "Panther Lake", MODELS({0xcc, 0xcc}, {0xd5, 0xd5}, {0xe5, 0xe5}),
                   8),
        .tables = {&pmud_cougar_cove_table, &pmud_lion_cove_table, &pmud_intel_p_core_table,
                   &pmud_darkmont_table, &pmud_skymont_table, &pmud_crestmont_table,
                   &pmud_intel_e_core_table, INTEL_SHARED_TABLES},
        .table_kinds = {P, P, P, E, E, E, E},
        .presets = {pmud_panther_lake_presets, HYBRID_PRESETS},
        .no_direct = hybrid_no_direct,
    },
    {
        .name = "intel_arch",
        .title = "Intel architectural performance monitoring",
        .interface = PMUD_INTERFACE_INTEL,
        .vendor = "GenuineIntel",
        /* Family 15, the Pentium 4, drops out for lack of CPUID leaf 0xa. */
        .first_family = 6,
        .last_family = UINT_MAX,
        .tables = {&pmud_intel_arch_table},
        .presets = {pmud_intel_arch_presets},
        .architectural = true,
        .counters = FIRST_COUNTERS(4) | FIXED_COUNTERS(3),
        .width = 48,
        .max_events_per_ns = RATE(10, 96),
    },
    {
        .name = "zen2",
        .title = "AMD Zen 2",
        ZEN_CORE(0x17),
        .models = MODELS({0x30, 0xff}),
        .tables = {&pmud_zen2_table, ZEN_TABLES},
        .presets = {pmud_zen2_presets, ZEN_PRESETS},
    },
    {
        .name = "zen3",
        .title = "AMD Zen 3",
        ZEN_CORE(0x19),
        .models = MODELS({0x00, 0x0f}, {0x20, 0x5f}),
        .tables = {&pmud_zen3_table, ZEN_TABLES},
        .presets = {pmud_zen3_presets, ZEN_PRESETS},
    },
    {
        .name = "zen4",
        .title = "AMD Zen 4",
        ZEN_CORE(0x19),
        .models = MODELS({0x10, 0x1f}, {0x60, 0xff}),
        .tables = {&pmud_zen4_table, &pmud_zen4_tags_table, ZEN_TABLES},
        .presets = {pmud_zen4_presets, ZEN_PRESETS},
    },
    {
        .name = "zen5",
        .title = "AMD Zen 5",
        ZEN_CORE(0x1a),
        .models = MODELS({0x00, 0x4f}, {0x60, 0x7f}),
        .tables = {&pmud_zen5_table, &pmud_zen4_table, &pmud_zen4_tags_table, ZEN_TABLES},
        .presets = {pmud_zen5_presets, pmud_zen4_presets, ZEN_PRESETS},
    },
    {
        .name = "zen6",
        .title = "AMD Zen 6",
        ZEN_CORE(0x1a),
        .models = MODELS({0x50, 0x5f}, {0x80, 0xff}),
        .tables = {&pmud_zen6_table, &pmud_zen5_table, &pmud_zen4_table, &pmud_zen_common_table,
                   &pmud_amd_zen_table},
        .presets = {pmud_zen6_presets, pmud_zen5_presets, pmud_zen4_presets, ZEN_PRESETS},
    },
    {
        .name = "amd_zen",
        .title = "AMD Zen",
        .interface = PMUD_INTERFACE_ZEN,
        .vendor = "AuthenticAMD",
        .first_family = 0x17,
        .last_family = UINT_MAX,
        .tables = {&pmud_amd_zen_table},
        .presets = {pmud_amd_zen_presets},
        .architectural = true,
        .counters = FIRST_COUNTERS(6),
        .width = 48,
        .max_events_per_ns = RATE(8, 128),
    },
    /* Both match any MIDR: the CPU's architecture version decides between them. */
    {
        .name = "pmuv3",
        .title = "Arm PMUv3",
        .interface = PMUD_INTERFACE_PMUV3,
        .tables = {&pmud_pmuv3_table},
        .implemented = pmceid_codes,
        .presets = {pmud_arm_presets},
        .architectural = true,
        .counters = FIRST_COUNTERS(6) | CYCLE_COUNTER,
        .width = 32,
        .max_events_per_ns = RATE(5, 10),
    },
    {
        .name = "armv7",
        .title = "ARMv7 common events",
        .interface = PMUD_INTERFACE_ARMV7,
        .tables = {&pmud_pmuv3_table},
        .implemented = armv7_common_codes,
        .presets = {pmud_arm_presets},
        .architectural = true,
        .counters = FIRST_COUNTERS(4) | CYCLE_COUNTER,
        .width = 32,
        .max_events_per_ns = RATE(4, 8),
        .perf_cycle_code = 0xff,
    },
    {0},
};
