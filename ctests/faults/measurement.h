/* A whole measurement, made once for each call in it that can fail. */
#ifndef PMUD_CTESTS_FAULTS_MEASUREMENT_H
#define PMUD_CTESTS_FAULTS_MEASUREMENT_H

#include "ctests/support.h"

#define MAX_SCENARIO_EVENTS 4

struct known_event {
    const char *name;
    long long per_unit; /* what one unit of work adds */
    long long slack;    /* the most that the calls around the work may add; less than a unit's */
};

struct scenario {
    struct known_event events[MAX_SCENARIO_EVENTS];
    void (*work)(int units);
    const char *route; /* what the library says when nothing fails */
    /* All optional. */
    bool spares_initialisation; /* another scenario has the same */
    bool has_no_fallback;       /* a loss is the end of the run */
    void (*prepare)(void);
    int (*set_options)(int set);
    void (*check_registers)(void);
};

/* Stderr must be captured, verbosely. */
void fail_each_call(const struct scenario *scenario);

#endif
