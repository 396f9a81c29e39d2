/* A set's hardware events as the module takes them: selectors on counters, in one turn or more. */
#ifndef PMUD_ROUTES_MODULE_PROGRAM_H
#define PMUD_ROUTES_MODULE_PROGRAM_H

#include "src/catalog/cpu.h"
#include "src/routes/module/interface.h"
#include "src/routes/reader.h"
#include "src/routes/request.h"

/* An event's count is at its position in the set. A counter that only shows that the PMU runs has
 * this one. */
#define PMUD_WITNESS_POSITION PMUD_MAX_EVENTS

struct pmud_program {
    struct pmudirect_slot *slots; /* the caller's, with room for pmud_most_slots */
    unsigned slot_count, turn_count;
};

unsigned pmud_most_slots(const struct pmud_request *request);

/* Refuses a request that needs perf, or that does not fit the available counters. */
enum pmud_status pmud_program_make(struct pmud_program *program, const struct pmud_request *request,
                                   const struct pmud_cpu *cpu, uint64_t available);

unsigned pmud_first_slot_of_turn(const struct pmud_program *program, unsigned turn);

#endif
