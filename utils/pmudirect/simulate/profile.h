/* A simulated run's counts, by function and source line. */
#ifndef PMUD_UTILS_SIMULATE_PROFILE_H
#define PMUD_UTILS_SIMULATE_PROFILE_H

#include <stdio.h>

#include "src/routes/sim/protocol.h"
#include "utils/pmudirect/measure/counts.h"

/* What has no debugging information has this name, as in Valgrind's own tools. */
#define UNKNOWN_NAME "???"

struct source_line {
    char *file;
    uint32_t number;
    uint64_t events[PMUD_SIM_EVENTS];
    struct source_line *next;
};

struct function {
    char *object, *file, *name;
    uint64_t events[PMUD_SIM_EVENTS];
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
/* Most of the first event first; later events settle ties. */
void profile_sort(struct profile *profile, const struct counts *counts);
void profile_empty(struct profile *profile);

/* The function's source file, or failing that its binary. */
const char *file_of(const struct function *function);
/* Makes `part` a copy of `whole` that has the function's counts. Its software events have none. */
void counts_of_function(struct counts *part, const struct counts *whole,
                        const struct function *function);

#endif
