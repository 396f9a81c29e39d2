/* What each route would do for a program that is started as this one was. */
#ifndef PMUD_UTILS_INSPECT_DIAGNOSIS_H
#define PMUD_UTILS_INSPECT_DIAGNOSIS_H

#include "src/routes/machine.h"
#include "utils/pmudirect/common/json.h"

/* One row of doctor's report. */
struct finding {
    const char *name; /* for scripts */
    const char *title;
    struct pmud_reason obstacle;
    bool is_assumed; /* to try it would have disturbed direct access */
};

#define FINDINGS 4

struct diagnosis {
    struct pmud_machine machine;
    struct finding direct, user_reads, system_calls, software;
    struct finding *findings[FINDINGS]; /* those, in the library's order of choice */
    struct pmud_reason watchdog;
    struct pmud_reason grant; /* why no grant would count; `direct` stands for the module too */
    const char *module_gain;  /* what a cure for machine.module.access would bring, or NULL */

    const struct finding *chosen; /* NULL if nothing counts */
    struct pmud_reason hardware;  /* why the program would count no hardware event */
};

/* Touches the counters no more than PAPI_library_init does. */
void diagnose(struct diagnosis *diagnosis);

void json_machine(json_object *parent, const struct pmud_machine *machine);

#endif
