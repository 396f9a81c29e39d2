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
extern const struct pmud_table pmud_amd_zen_table;

extern const struct pmud_preset_row pmud_arm_presets[];
extern const struct pmud_preset_row pmud_xscale_presets[];
extern const struct pmud_preset_row pmud_p6_presets[];
extern const struct pmud_preset_row pmud_winchip_c6_presets[];
extern const struct pmud_preset_row pmud_winchip_2_presets[];
extern const struct pmud_preset_row pmud_via_c3_presets[];
extern const struct pmud_preset_row pmud_intel_arch_presets[];
extern const struct pmud_preset_row pmud_amd_zen_presets[];

#endif
