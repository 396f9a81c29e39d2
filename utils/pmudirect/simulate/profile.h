/* A simulated run's counts, by function and source line. */
#ifndef PMUD_UTILS_SIMULATE_PROFILE_H
#define PMUD_UTILS_SIMULATE_PROFILE_H

#include "src/routes/sim/protocol.h"
#include "utils/pmudirect/measure/counts.h"

struct source_line {
    const char *file;
    uint32_t number;
    uint64_t events[PMUD_SIM_EVENTS];
    struct source_line *next;
};

struct function {
    const char *object, *file, *name;
    struct source_line *lines;
    void *line_tree;
};

struct profile {
    struct function **functions;
    size_t count;
    void *tree;
};

/* `names` has an entry for each enum pmud_sim_name. */
void profile_add(struct profile *profile, const struct pmud_sim_record *record,
                 const char *const *names);
/* Adds its functions to the result. */
void profile_record(const struct profile *profile, struct counts *counts);

/* Gives the terms that the simulator counts their readings, from its own events. */
void take_simulated(const struct counts *counts, const uint64_t *events, struct reading *readings);

#endif
