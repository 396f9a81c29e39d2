#include "src/routes/module/program.h"

#include "src/routes/direct/direct.h"
#include "src/routes/turns.h"

#define FIXED_COUNTERS (~(PMUD_BIT(PMUD_FIRST_FIXED_COUNTER) - 1))
/* User mode only, in PMCCFILTR. */
#define WITNESS_SELECTOR PMUD_BIT(31)

_Static_assert(PMUD_WITNESS_POSITION < PMUDIRECT_POSITIONS &&
                   PMUD_CYCLE_COUNTER == PMUDIRECT_ARM_CYCLE_COUNTER &&
                   PMUD_FIRST_FIXED_COUNTER == PMUDIRECT_FIRST_FIXED_COUNTER,
               "the module numbers events and counters as we do");

struct target {
    const struct pmud_request *request;
    const struct pmud_cpu *cpu;
    uint64_t available;
};

/* Some of a request's hardware events. */
struct turn {
    unsigned count;
    struct pmud_member members[PMUD_MAX_EVENTS];
    uint8_t positions[PMUD_MAX_EVENTS];
};

/* An event may take two counters. At worst each has a turn of its own, beside two events that stay
 * on and the witness. */
unsigned pmud_most_slots(const struct pmud_request *request)
{
    return request->options.multiplex ? 5 * request->count : 2 * request->count + 1;
}

/* Reads of a fixed counter need a further check, so those are taken last. */
static enum pmud_status place(const struct target *target, struct pmud_member *members,
                              unsigned count, struct pmud_plan *plan)
{
    struct pmud_request request = {target->request->options, count, members};
    const uint64_t general = target->available & ~FIXED_COUNTERS;

    request.options.multiplex = false;
    const enum pmud_status status = pmud_plan_request(&request, plan);
    if (status != PMUD_OK)
        return status;
    if (general != target->available && (int)count <= __builtin_popcountll(general) &&
        pmud_plan_place(plan, target->cpu, general, false) == PMUD_OK)
        return PMUD_OK;
    return pmud_plan_place(plan, target->cpu, target->available, false);
}

static bool fits(struct pmud_member *members, unsigned count, const void *target)
{
    struct pmud_plan plan;

    return place(target, members, count, &plan) == PMUD_OK;
}

static uint8_t position_on(unsigned counter, const struct pmud_plan *plan, const struct turn *turn)
{
    for (unsigned i = 0; i < plan->count; i++)
        if (plan->placements[i].counter == counter)
            return turn->positions[i];
    return PMUDIRECT_NO_POSITION;
}

static enum pmud_status add_turn(struct pmud_program *program, const struct target *target,
                                 struct turn *turn)
{
    struct pmud_setting settings[PMUD_MAX_SETTINGS];
    struct pmud_plan plan;
    const enum pmud_status status = place(target, turn->members, turn->count, &plan);

    if (status != PMUD_OK)
        return status;
    const unsigned count = pmud_describe_plan(&plan, target->cpu, settings);
    const uint64_t counters = pmud_plan_counters(&plan);
    for (unsigned i = 0; i < count; i++)
        for (uint64_t rest = settings[i].selects & counters; rest != 0; rest &= rest - 1) {
            const unsigned counter = (unsigned)__builtin_ctzll(rest);

            program->slots[program->slot_count++] =
                (struct pmudirect_slot){.selector = settings[i].value,
                                        .counter = (uint8_t)counter,
                                        .position = position_on(counter, &plan, turn)};
        }
    /* AArch64's reader needs the cycle counter. */
    if (target->cpu->chip->interface == PMUD_INTERFACE_PMUV3 &&
        (counters & PMUD_BIT(PMUD_CYCLE_COUNTER)) == 0)
        program->slots[program->slot_count++] =
            (struct pmudirect_slot){.selector = WITNESS_SELECTOR,
                                    .counter = PMUD_CYCLE_COUNTER,
                                    .position = PMUD_WITNESS_POSITION};
    program->slots[program->slot_count - 1].ends_turn = true;
    program->turn_count++;
    return PMUD_OK;
}

/* Adds the events of that group; with no groups, all. */
static void gather(struct turn *turn, const struct pmud_request *request, const uint8_t *groups,
                   unsigned group)
{
    for (unsigned i = 0; i < request->count; i++)
        if (request->members[i].event->kind == PMUD_HARDWARE &&
            (groups == NULL || groups[i] == group)) {
            turn->positions[turn->count] = (uint8_t)i;
            turn->members[turn->count++] = request->members[i];
        }
}

/* The groups are those that perf would get. A turn takes as many of them as fit. */
static enum pmud_status add_turns(struct pmud_program *program, const struct target *target,
                                  struct turn *turn)
{
    const struct pmud_request *request = target->request;
    uint8_t groups[PMUD_MAX_EVENTS];

    pmud_plan_turns(request, target->cpu, fits, target, groups);
    gather(turn, request, groups, PMUD_ALWAYS_ON);
    const unsigned always_on = turn->count;
    for (unsigned group = 0; group < request->count; group++) {
        const unsigned before = turn->count;

        gather(turn, request, groups, group);
        if (turn->count == before || before == always_on ||
            fits(turn->members, turn->count, target))
            continue;
        turn->count = before;
        const enum pmud_status status = add_turn(program, target, turn);
        if (status != PMUD_OK)
            return status;
        turn->count = always_on;
        gather(turn, request, groups, group);
    }
    return add_turn(program, target, turn);
}

enum pmud_status pmud_program_make(struct pmud_program *program, const struct pmud_request *request,
                                   const struct pmud_cpu *cpu, uint64_t available)
{
    const struct target target = {request, cpu, available};
    struct turn turn;

    program->slot_count = program->turn_count = turn.count = 0;
    if (request->options.multiplex)
        return add_turns(program, &target, &turn);
    gather(&turn, request, NULL, 0);
    return add_turn(program, &target, &turn);
}

unsigned pmud_first_slot_of_turn(const struct pmud_program *program, unsigned turn)
{
    unsigned slot = 0;

    while (turn > 0)
        turn -= program->slots[slot++].ends_turn;
    return slot;
}
