/* What each register interface makes of a selector: which bits it has, which counters take it. */
#ifndef PMUD_CATALOG_SELECTOR_H
#define PMUD_CATALOG_SELECTOR_H

#include "src/base/status.h"
#include "src/catalog/cpu.h"
#include "src/catalog/event.h"

#define PMUD_ARM_CYCLES 0x11
#define PMUD_ARM_CHAIN 0x1e
#define PMUD_ARM_STALL 0x3c
#define PMUD_ARM_STALL_SLOT_BACKEND 0x3d
#define PMUD_ARM_STALL_SLOT 0x3f
#define PMUD_INTEL_SECOND_UMASK (UINT64_C(0xff) << 40)

/* Whether selectors have the layout that began with the Pentium Pro. */
bool pmud_has_x86_selectors(const struct pmud_cpu *cpu);

/* Derives the event's counter limits, and what only perf can do with it, from its selector. */
void pmud_apply_selector_rules(const struct pmud_cpu *cpu, struct pmud_event *event);

uint64_t pmud_selector_of_row(const struct pmud_cpu *cpu, const struct pmud_event_row *row);

/* After those rules: what the row knows better. */
void pmud_apply_row_limits(const struct pmud_cpu *cpu, const struct pmud_event_row *row,
                           struct pmud_event *event);

/* Those that the direct route may put the event on. */
uint64_t pmud_counters_for(const struct pmud_cpu *cpu, const struct pmud_event *event);

/* Whether the event takes an even counter and the one after it. */
bool pmud_event_is_paired(const struct pmud_cpu *cpu, const struct pmud_event *event);

/* Refuses a code that the kernel would cut down to another event's. */
enum pmud_status pmud_check_code_width(const struct pmud_cpu *cpu, const struct pmud_event *event);

#endif
