/* A set's hardware events on the module. Private to this folder. */
#ifndef PMUD_ROUTES_MODULE_PART_H
#define PMUD_ROUTES_MODULE_PART_H

#include "src/routes/estimate.h"
#include "src/routes/module/program.h"
#include "src/routes/module/view.h"
#include "src/routes/route.h"

struct pmud_module_part {
    struct pmud_part part;
    const struct pmud_machine *machine;
    const struct pmud_request *request;

    struct pmud_module_thread *thread; /* NULL unless it has started, and so has a program */
    void *owner;                       /* that thread's pointer */
    struct pmud_program program;
    uint32_t sendings; /* how often the module has been given it */
    bool has_user_reads;
    /* With one turn, of its events in the set's order. With more, only the first fields. */
    struct pmud_module_view view;

    struct pmud_estimate *estimates; /* by position, if the set is multiplexed */
};

/* By position in the set. The times are only for a program of several turns. */
struct pmud_module_readings {
    uint64_t counts[PMUD_MAX_EVENTS];
    struct pmud_times times[PMUD_MAX_EVENTS];
};

static inline bool pmud_module_takes_turns(const struct pmud_module_part *part)
{
    return part->program.turn_count > 1;
}

/* Tells the module that a set needs the counts again. False if the part is not on the counters, or
 * a set is running on it. */
static inline bool pmud_module_claim(const struct pmud_module_view *view)
{
    volatile struct pmudirect_page *page = view->page;

    if (page->readable != view->ticket || page->keep == view->ticket)
        return false;
    page->keep = view->ticket;
    return true;
}

#define PMUD_EVERY_POSITION UINT32_MAX

/* readings.c. Adds the turn's counter for the event at that position. */
void pmud_module_add_to_view(struct pmud_module_view *view, const struct pmudirect_slot *turn,
                             unsigned position);
/* By the thread itself, with no system call. False at any doubt. */
bool pmud_module_take_quickly(const struct pmud_module_part *part, void *thread_pointer,
                              struct pmud_module_readings *readings);
/* Only the thread itself passes its pointer. */
enum pmud_status pmud_module_take(const struct pmud_module_part *part, void *thread_pointer,
                                  struct pmud_module_readings *readings);

/* multiplexed.c: turns readings into estimates. Gives what the route's `read` does. `counts` may be
 * the readings' own. */
enum pmud_status pmud_module_estimate(const struct pmud_module_part *part, enum pmud_moment moment,
                                      const struct pmud_module_readings *readings,
                                      uint64_t *counts);
struct pmud_reader pmud_module_multiplexed_reader(const struct pmud_module_part *part);

#endif
