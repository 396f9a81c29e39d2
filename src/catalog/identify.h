/* Each recognises its own architecture, and otherwise leaves `cpu` alone and returns false. */
#ifndef PMUD_CATALOG_IDENTIFY_H
#define PMUD_CATALOG_IDENTIFY_H

#include "src/catalog/cpu.h"

bool pmud_identify_x86(struct pmud_cpu *cpu);
bool pmud_identify_arm(struct pmud_cpu *cpu);

#endif
