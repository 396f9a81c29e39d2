/* Events as the perf tool spells them: cpu/event=0xc0,umask=0/u, and the aliases in sysfs. */
#ifndef PMUD_CATALOG_PERF_SYNTAX_H
#define PMUD_CATALOG_PERF_SYNTAX_H

#include "src/base/spelling.h"
#include "src/base/status.h"
#include "src/catalog/cpu.h"
#include "src/catalog/event.h"
#include "src/catalog/sysfs.h"

/* Encodes a name in PAPI's syntax. */
typedef enum pmud_status pmud_encoder(const struct pmud_cpu *cpu, const char *text,
                                      struct pmud_event *event);

/* PMU/TERM,.../MODIFIERS. It becomes a raw code or a name, for `encode`. */
enum pmud_status pmud_encode_terms(const struct pmud_cpu *cpu, const char *text,
                                   pmud_encoder *encode, struct pmud_event *event);

/* ALIAS[:MODIFIERS]. If sysfs has no such alias, this leaves the last refusal as it is. */
enum pmud_status pmud_encode_alias(const struct pmud_cpu *cpu, const char *text,
                                   pmud_encoder *encode, struct pmud_event *event);

#define PMUD_PERF_CONFIGS 3

/* ALIAS[,TERM...] or TERM,..., for any PMU in sysfs. The caller applies the alias's scale and
 * unit, which are empty if the text names no alias. */
enum pmud_status pmud_encode_for_pmu(const struct pmud_cpu *cpu, const char *pmu, const char *text,
                                     uint64_t configs[PMUD_PERF_CONFIGS], struct pmud_alias *alias);

/* Offers the aliases, and perf's generic names. */
void pmud_consider_perf_names(const struct pmud_cpu *cpu, struct pmud_guess *guess);

#endif
