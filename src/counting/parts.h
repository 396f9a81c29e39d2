/* A set's events on their routes. Private to this folder. */
#ifndef PMUD_COUNTING_PARTS_H
#define PMUD_COUNTING_PARTS_H

#include "src/counting/threads.h"

/* What a request became. A change of events or options makes a new one. */
struct pmud_config {
    struct pmud_request request;
    struct pmud_part *software; /* NULL if there are no such events */
    /* The hardware events on each route that would take them: best first, then NULL. */
    struct pmud_part *choices[PMUD_MAX_ROUTES + 1];
    struct pmud_part *hardware; /* the choice in use, or NULL */
    int chosen_on;              /* the CPU that the thread was pinned to then, or -1 */
    char *passed_over;          /* why a route was no choice; kept only for the verbose log */
    bool has_started, has_restarted;
    unsigned quick_stops; /* the latest ones that each came soon after the one before */
    bool is_intact;       /* its counters are as they were, though its last read was refused */

    /* From here to the arrays, only for the functions of pool.h. */
    unsigned warm_starts; /* in this hot loop, those that did not find all its events in the pool */
    bool is_pooled;       /* it reads its thread's pool, and its own parts hold nothing */
    bool uses_pool;       /* it has done so, and is one of the pool's users */
    struct pmud_reader selection;       /* of its events in the pool */
    uint8_t positions[PMUD_MAX_EVENTS]; /* the same, for any other read */

    /* Of a pool. */
    struct pmud_event *events;
    bool is_lost;
    bool is_outdated; /* it has events that no set in a hot loop needs */

    uint64_t arrays[]; /* the baseline and the two buffers */
};

/* The fast path closes too; a start opens it again. */
static inline void pmud_set_change(struct pmud_set *set, enum pmud_transition on)
{
    set->fast_owner = NULL;
    set->state = pmud_state_after(set->state, on);
}

/* From the free-running counts. */
static inline void pmud_set_totals(struct pmud_set *set, const uint64_t *counts)
{
    uint64_t *totals = pmud_set_spare_buffer(set);

    for (unsigned i = 0; i < set->config->request.count; i++)
        totals[i] = counts[i] - set->baseline[i];
    set->totals = totals;
}

/* NULL unless that part is needed beside the hardware part in use. */
static inline struct pmud_part *pmud_software_part(const struct pmud_config *config)
{
    return config->hardware != NULL && config->hardware->has_software ? NULL : config->software;
}

static inline bool pmud_holds_cpu(const struct pmud_config *config)
{
    return config->hardware != NULL && config->hardware->route->counts_cpu;
}

/* True if any part held anything. */
bool pmud_stop_parts(struct pmud_config *config, enum pmud_stop how);

/* The free-running counts. */
enum pmud_status pmud_read_own_parts(const struct pmud_set *set, enum pmud_moment moment,
                                     uint64_t *counts);

#endif
