/* Names and raw codes, encoded from our own tables. */
#ifndef PMUD_CATALOG_TABLES_H
#define PMUD_CATALOG_TABLES_H

#include <stddef.h>

#include "src/catalog/cpu.h"
#include "src/catalog/event.h"
#include "src/catalog/name.h"

/* Encodes whether or not this very core has the event: see pmud_cpu_has_event. */
enum pmud_status pmud_tables_encode(const struct pmud_cpu *cpu, const struct pmud_name *name,
                                    struct pmud_event *event);
void pmud_row_encode(const struct pmud_cpu *cpu, const struct pmud_event_row *row,
                     struct pmud_event *event);

/* On a hybrid, after pmud_row_encode and before any modifiers: has the event count by this row on
 * that kind of core. It then counts on no kind that was not added. */
void pmud_event_add_kind(const struct pmud_cpu *cpu, enum pmud_core_kind kind,
                         const struct pmud_event_row *row, struct pmud_event *event);

/* A hash table of rows that have no aliases, on the heap. NULL without memory. */
struct pmud_row_index *pmud_index_rows(const struct pmud_event_row *rows, size_t count);

bool pmud_is_raw_code(const char *text);

/* Fills in what follows from the raw code in event->perf.config. */
void pmud_adopt_raw_code(const struct pmud_cpu *cpu, struct pmud_event *event);

/* Refuses an event that the PMU, CPUID or the core's table shows would count nothing. */
enum pmud_status pmud_cpu_has_event(const struct pmud_cpu *cpu, const struct pmud_event *event);

bool pmud_chip_implements(const struct pmud_chip *chip, uint64_t code);

/* The chip's rows in order, less those overridden; starts from NULL and ends with NULL. */
const struct pmud_event_row *pmud_next_row(const struct pmud_chip *chip,
                                           const struct pmud_event_row *row);
const struct pmud_event_row *pmud_find_row(const struct pmud_chip *chip, const char *name);
/* How much of the text is the row's name or alias, with a dot or a colon between words; or 0. */
size_t pmud_row_name_length(const struct pmud_event_row *row, const char *text);
const struct pmud_event_row *pmud_generic_row(const struct pmud_chip *chip,
                                              enum pmud_generic generic);
/* By any of its names. */
bool pmud_event_is_generic(const struct pmud_cpu *cpu, const struct pmud_event *event,
                           enum pmud_generic generic);
const struct pmud_table *pmud_table_of_row(const struct pmud_chip *chip,
                                           const struct pmud_event_row *row);

struct pmud_modifier {
    const char *name;
    const char *description;
    unsigned shift; /* its place in an x86 selector; 0 for a privilege level */
    unsigned long most;
};

/* The index-th modifier that the chip's own events take, or NULL. */
const struct pmud_modifier *pmud_table_modifier(const struct pmud_cpu *cpu, unsigned index);

/* Whether the PMU itself says if it has that event, so that no table, ours or libpfm4's, matters.
 */
bool pmud_pmu_decides(const struct pmud_cpu *cpu, uint64_t code);

#endif
