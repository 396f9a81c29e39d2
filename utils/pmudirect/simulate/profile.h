/* A simulated run's counts, by function, source line and call. */
#ifndef PMUD_UTILS_SIMULATE_PROFILE_H
#define PMUD_UTILS_SIMULATE_PROFILE_H

#include "src/routes/sim/protocol.h"
#include "utils/pmudirect/measure/counts.h"

/* A line's own counts, or else those of its calls of one function. */
struct source_line {
    const char *file;
    uint32_t number;
    const struct function *callee;
    uint64_t calls;
    uint64_t events[PMUD_SIM_EVENTS];
    struct source_line *next;
};

struct function {
    const char *object, *file, *name;
    struct source_line *lines;
    void *line_tree;
    uint64_t inclusive[PMUD_SIM_EVENTS];
    bool lists_callers;
};

/* A function, as it was reached by one path of calls. */
struct context {
    struct context *parent; /* NULL for a thread's first function */
    const struct function *function;
    uint64_t inclusive[PMUD_SIM_EVENTS];
    struct part *part; /* once it is in the result */
};

struct profile {
    struct function **functions;
    size_t count;
    struct context **contexts; /* parents first */
    size_t context_count;
    bool lacks_contexts; /* a process had more than it keeps */
    void *function_tree, *context_tree, *id_tree;
};

void add_events(uint64_t *sum, const uint64_t *events);
bool has_events(const uint64_t *events);

/* `names` has an entry for each enum pmud_sim_name. */
void profile_add(struct profile *profile, const struct pmud_sim_record *record,
                 const char *const *names);
/* Adds its functions and its tree of calls to the result. */
void profile_record(const struct profile *profile, struct counts *counts);

/* Gives the terms that the simulator counts their readings, from its own events. */
void take_simulated(const struct counts *counts, const uint64_t *events, struct reading *readings);

#endif
