/* Where a grant is missing, the kernel module is usually the better cure. */
#ifndef PMUD_ROUTES_GRANT_ADVICE_H
#define PMUD_ROUTES_GRANT_ADVICE_H

#include "src/base/status.h"
#include "src/catalog/cpu.h"

/* Whether the module could count on this CPU, as far as can be told without it. */
bool pmud_module_would_serve(const struct pmud_cpu *cpu);

/* Refuses with the module as the fix if it would serve, and with the grant's own after it. */
enum pmud_status pmud_refuse_grant(const struct pmud_cpu *cpu, enum pmud_status status,
                                   const char *cause, const char *own_fix);

#endif
