/* The PMU that a command speaks of: a named family, or this machine as libpapi sees it. */
#ifndef PMUD_UTILS_TARGET_H
#define PMUD_UTILS_TARGET_H

#include <papi.h>

#include "src/catalog/cpu.h"
#include "src/catalog/event.h"
#include "src/catalog/name.h"

struct target {
    struct pmud_cpu cpu;
    bool is_this_machine;
};

/* With a name this touches no counter and no device. Without one it starts PAPI. */
void target_open(struct target *target, const char *pmu);

enum pmud_status target_encode(const struct target *target, const char *text,
                               struct pmud_event *event);

/* Whether the core has the event. PMUv3 stands for all its cores, and so has them all. */
enum pmud_status target_has_event(const struct target *target, const struct pmud_event *event);

struct preset {
    char name[PAPI_MAX_STR_LEN];
    char formula[PAPI_HUGE_STR_LEN];
    char postfix[PAPI_2MAX_STR_LEN]; /* in PAPI's notation; empty if it has none */
    char note[PAPI_HUGE_STR_LEN];    /* if it has no terms, why not */
    unsigned term_count;
    char terms[PAPI_MAX_INFO_TERMS][PAPI_2MAX_STR_LEN];
};

/* The next preset that the target knows of, defined or not. `position` starts at 0. */
bool target_next_preset(const struct target *target, unsigned *position, struct preset *preset);
bool target_find_preset(const struct target *target, const char *name, struct preset *preset);

void start_papi(void);

#endif
