/* The event tables and preset lists that chips.c puts together. */
#ifndef PMUD_EVENTS_TABLES_H
#define PMUD_EVENTS_TABLES_H

#include "events/table.h"

extern const struct pmud_table pmud_pmuv3_table;
extern const struct pmud_table pmud_cortex_a53_table;
extern const struct pmud_table pmud_cortex_r82_table;
extern const struct pmud_table pmud_cortex_a7_table;
extern const struct pmud_table pmud_xscale_table;
extern const struct pmud_table pmud_p6_table;
extern const struct pmud_table pmud_pentium_m_table;
extern const struct pmud_table pmud_winchip_c6_table;
extern const struct pmud_table pmud_winchip_2_table;
extern const struct pmud_table pmud_via_c3_table;
extern const struct pmud_table pmud_intel_arch_table;
extern const struct pmud_table pmud_intel_common_table;
extern const struct pmud_table pmud_intel_p_core_table;
extern const struct pmud_table pmud_sunny_cove_table;
extern const struct pmud_table pmud_intel_avx512_table;
extern const struct pmud_table pmud_icelake_server_table;
extern const struct pmud_table pmud_golden_cove_table;
extern const struct pmud_table pmud_lion_cove_table;
extern const struct pmud_table pmud_cougar_cove_table;
extern const struct pmud_table pmud_intel_e_core_table;
extern const struct pmud_table pmud_e_core_branches_table;
extern const struct pmud_table pmud_gracemont_table;
extern const struct pmud_table pmud_crestmont_table;
extern const struct pmud_table pmud_skymont_table;
extern const struct pmud_table pmud_darkmont_table;
extern const struct pmud_table pmud_forest_table;
extern const struct pmud_table pmud_clearwater_forest_table;
extern const struct pmud_table pmud_amd_zen_table;
extern const struct pmud_table pmud_zen_common_table;
extern const struct pmud_table pmud_zen_mmx_table;
extern const struct pmud_table pmud_zen2_table;
extern const struct pmud_table pmud_zen3_table;
extern const struct pmud_table pmud_zen4_table;
extern const struct pmud_table pmud_zen4_tags_table;
extern const struct pmud_table pmud_zen5_table;
extern const struct pmud_table pmud_zen6_table;
extern const struct pmud_table pmud_a64fx_table;
extern const struct pmud_table pmud_olympus_table;

extern const struct pmud_preset_row pmud_arm_presets[];
extern const struct pmud_preset_row pmud_xscale_presets[];
extern const struct pmud_preset_row pmud_p6_presets[];
extern const struct pmud_preset_row pmud_winchip_c6_presets[];
extern const struct pmud_preset_row pmud_winchip_2_presets[];
extern const struct pmud_preset_row pmud_via_c3_presets[];
extern const struct pmud_preset_row pmud_intel_arch_presets[];
extern const struct pmud_preset_row pmud_intel_common_presets[];
extern const struct pmud_preset_row pmud_intel_p_core_presets[];
extern const struct pmud_preset_row pmud_intel_avx512_presets[];
extern const struct pmud_preset_row pmud_intel_avx2_presets[];
extern const struct pmud_preset_row pmud_icelake_server_presets[];
extern const struct pmud_preset_row pmud_forest_presets[];
extern const struct pmud_preset_row pmud_clearwater_forest_presets[];
extern const struct pmud_preset_row pmud_intel_hybrid_presets[];
extern const struct pmud_preset_row pmud_alder_lake_presets[];
extern const struct pmud_preset_row pmud_panther_lake_presets[];
extern const struct pmud_preset_row pmud_amd_zen_presets[];
extern const struct pmud_preset_row pmud_zen_common_presets[];
extern const struct pmud_preset_row pmud_zen2_presets[];
extern const struct pmud_preset_row pmud_zen3_presets[];
extern const struct pmud_preset_row pmud_zen4_presets[];
extern const struct pmud_preset_row pmud_zen5_presets[];
extern const struct pmud_preset_row pmud_zen6_presets[];
extern const struct pmud_preset_row pmud_armv8_presets[];
extern const struct pmud_preset_row pmud_cortex_a72_presets[];
extern const struct pmud_preset_row pmud_cortex_a76_presets[];
extern const struct pmud_preset_row pmud_neoverse_presets[];
extern const struct pmud_preset_row pmud_neoverse_n3_presets[];
extern const struct pmud_preset_row pmud_olympus_presets[];
extern const struct pmud_preset_row pmud_a64fx_presets[];
extern const struct pmud_preset_row pmud_ampere_one_presets[];

extern const struct pmud_code_range pmud_cortex_a72_codes[];
extern const struct pmud_code_range pmud_cortex_a76_codes[];
extern const struct pmud_code_range pmud_neoverse_n1_codes[];
extern const struct pmud_code_range pmud_neoverse_n2_codes[];
extern const struct pmud_code_range pmud_neoverse_n3_codes[];
extern const struct pmud_code_range pmud_neoverse_v1_codes[];
extern const struct pmud_code_range pmud_neoverse_v3_codes[];
extern const struct pmud_code_range pmud_olympus_codes[];
extern const struct pmud_code_range pmud_a64fx_codes[];
extern const struct pmud_code_range pmud_ampere_one_codes[];

#endif
