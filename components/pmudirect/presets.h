/* The resolver's presets and users' events, as PAPI's core keeps them. */
#ifndef PMUD_PRESETS_H
#define PMUD_PRESETS_H

#include "components/pmudirect/component.h"
#include "src/resolver/formula.h"

/* Gives the number of presets that can be counted. Each of the others has a note that says why not.
 */
enum pmud_status pmud_presets_define(int *count);

/* For a component that could not start: gives every preset that reason as its note. */
void pmud_presets_explain_absent(const char *reason);

/* Unless `owned`, PAPI has freed their strings already. */
void pmud_presets_clear(bool owned);

/* pmud_suggest_name, among the presets and every other name. */
void pmud_presets_suggest_name(const char *name);

/* Of a preset or user's event that is defined. Safe in a signal handler. */
const struct pmud_formula *pmud_formula_of(int code);

/* Finds a standard preset in a third of PAPI's time. */
bool pmud_preset_code_of(const char *name, int *code);

#endif
