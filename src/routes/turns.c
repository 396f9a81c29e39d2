#include "src/routes/turns.h"

#include <linux/perf_event.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "src/catalog/tables.h"

/* How many other events must still fit beside those that are always on. */
#define LEAST_ROOM 2
/* Small groups are packed until an event waits for about this many of the kernel's rotations. */
#define ROTATIONS_OFF 2

/* While planning, a turn's number is the position of its first event. */
struct planner {
    const struct pmud_request *request;
    pmud_fits_fn *fits; /* NULL once all the events are known to fit together */
    const void *context;
    uint8_t *turns;
};

/* Some of the set's events, by position. */
struct choice {
    bool has[PMUD_MAX_EVENTS];
};

static const struct pmud_event *event_at(const struct planner *planner, unsigned position)
{
    return planner->request->members[position].event;
}

static bool rotates(const struct planner *planner, unsigned position)
{
    return event_at(planner, position)->kind == PMUD_HARDWARE &&
           planner->turns[position] != PMUD_ALWAYS_ON;
}

/* Beside those that are always on. */
static bool fits_together(const struct planner *planner, const struct choice *choice)
{
    struct pmud_member members[PMUD_MAX_EVENTS];
    unsigned count = 0;

    for (unsigned i = 0; i < planner->request->count; i++)
        if (event_at(planner, i)->kind == PMUD_HARDWARE &&
            (choice->has[i] || planner->turns[i] == PMUD_ALWAYS_ON))
            members[count++] = (struct pmud_member){.event = event_at(planner, i)};
    return planner->fits == NULL || count < 2 || planner->fits(members, count, planner->context);
}

/* The events bring along those that they already share a turn with. */
static void join(const struct planner *planner, const struct choice *events)
{
    const unsigned count = planner->request->count;
    struct choice turns = {0}, all = {0};
    unsigned turn_count = 0, first = count;

    for (unsigned i = 0; i < count; i++)
        if (events->has[i] && rotates(planner, i))
            turns.has[planner->turns[i]] = true;
    for (unsigned i = count; i-- > 0;) {
        all.has[i] = rotates(planner, i) && turns.has[planner->turns[i]];
        turn_count += turns.has[i];
        first = all.has[i] ? i : first;
    }
    if (turn_count < 2 || !fits_together(planner, &all))
        return;
    for (unsigned i = 0; i < count; i++)
        if (all.has[i])
            planner->turns[i] = (uint8_t)first;
}

static struct choice terms_of(const struct planner *planner, uint64_t formula)
{
    struct choice terms = {0};

    for (unsigned i = 0; i < planner->request->count; i++)
        terms.has[i] = (planner->request->members[i].formulas & formula) != 0;
    return terms;
}

void pmud_separate_turns(const struct pmud_request *request, uint8_t turns[PMUD_MAX_EVENTS])
{
    const struct planner planner = {.request = request, .turns = turns};
    struct choice topdown = {0};

    for (unsigned i = 0; i < request->count; i++) {
        turns[i] = (uint8_t)i;
        topdown.has[i] =
            event_at(&planner, i)->perf.must_lead || event_at(&planner, i)->perf.no_user_read;
    }
    join(&planner, &topdown);
}

static bool is_generic(const struct pmud_cpu *cpu, const struct pmud_event *event, unsigned config)
{
    return (event->perf.type == PERF_TYPE_HARDWARE && event->perf.config == config) ||
           pmud_event_is_generic(cpu, event,
                                 config == PERF_COUNT_HW_CPU_CYCLES ? PMUD_GENERIC_CYCLES
                                                                    : PMUD_GENERIC_INSTRUCTIONS);
}

/* The first event of that kind, unless a formula sets it against another of them. */
static void choose_basic(const struct planner *planner, const struct pmud_cpu *cpu, unsigned config,
                         struct choice *basics)
{
    const struct pmud_member *members = planner->request->members, *first = NULL;

    for (unsigned i = 0; i < planner->request->count; i++) {
        if (!is_generic(cpu, members[i].event, config))
            continue;
        if (first == NULL)
            first = &members[i];
        else if ((first->formulas & members[i].formulas) != 0)
            return;
    }
    if (first != NULL)
        basics->has[first - members] = true;
}

/* How many of the first rotating events fit at once, up to `most`. */
static unsigned room_for(const struct planner *planner, unsigned most)
{
    struct choice first = {0};
    unsigned room = 0;

    for (unsigned i = 0; i < planner->request->count && room < most; i++) {
        if (!rotates(planner, i))
            continue;
        first.has[i] = true;
        if (!fits_together(planner, &first))
            break;
        room++;
    }
    return room;
}

/* Unless that would leave too little room for the others, or part the terms of a formula. */
static void keep_on(const struct planner *planner, const struct choice *basics, uint64_t formulas)
{
    uint8_t turns[PMUD_MAX_EVENTS];
    struct planner trial = *planner;

    trial.turns = turns;
    for (unsigned i = 0; i < planner->request->count; i++)
        turns[i] = basics->has[i] ? PMUD_ALWAYS_ON : planner->turns[i];
    if (memcmp(turns, planner->turns, planner->request->count) == 0 ||
        room_for(&trial, LEAST_ROOM) < LEAST_ROOM)
        return;
    for (; formulas != 0; formulas &= formulas - 1) {
        const struct choice terms = terms_of(planner, formulas & -formulas);

        if (!fits_together(&trial, &terms) && fits_together(planner, &terms))
            return;
    }
    memcpy(planner->turns, turns, planner->request->count);
}

static unsigned size_of_turn(const struct planner *planner, unsigned turn)
{
    unsigned size = 0;

    for (unsigned i = 0; i < planner->request->count; i++)
        size += rotates(planner, i) && planner->turns[i] == turn;
    return size;
}

/* The kernel moves on by one group at each rotation, so fewer groups wait less, and more regions
 * see them all. A group takes at most half of the room, in case another user takes the rest. */
static void pack(const struct planner *planner)
{
    const unsigned count = planner->request->count, room = room_for(planner, count);
    unsigned rotating = 0, open = count;

    for (unsigned i = 0; i < count; i++)
        rotating += rotates(planner, i);
    const unsigned most = MIN(room / 2, howmany(rotating - room, ROTATIONS_OFF));
    for (unsigned turn = 0; turn < count; turn++) {
        const unsigned size = size_of_turn(planner, turn);

        if (size == 0)
            continue;
        if (open < count && size_of_turn(planner, open) + size <= most) {
            struct choice both = {0};

            both.has[open] = both.has[turn] = true;
            join(planner, &both);
        }
        open = planner->turns[turn];
    }
}

/* A task that ends before the first rotation counts only the first groups. So each set on another
 * task begins with other groups, and many such tasks together count them all. */
static void vary_first_turn(const struct planner *planner)
{
    static atomic_uint plans;
    const unsigned count = planner->request->count;
    const unsigned shift = pmud_spread(atomic_fetch_add(&plans, 1), count);

    for (unsigned i = 0; i < count; i++)
        if (planner->turns[i] != PMUD_ALWAYS_ON)
            planner->turns[i] = (uint8_t)((planner->turns[i] + shift) % count);
}

void pmud_plan_turns(const struct pmud_request *request, const struct pmud_cpu *cpu,
                     pmud_fits_fn *fits, const void *context, uint8_t turns[PMUD_MAX_EVENTS])
{
    struct planner planner = {request, fits, context, turns};
    struct choice all = {0}, basics = {0};
    uint64_t formulas = 0;
    bool is_ordinary = !cpu->hybrid && !pmud_request_overflows(request);

    pmud_separate_turns(request, turns);
    for (unsigned i = 0; i < request->count; i++) {
        const struct pmud_event *event = event_at(&planner, i);

        all.has[i] = true;
        formulas |= request->members[i].formulas;
        is_ordinary &= event->cpu == PMUD_ANY_CPU && !event->perf.exclusive;
    }
    const bool all_fit = is_ordinary && fits_together(&planner, &all);
    if (all_fit)
        planner.fits = NULL;
    if (is_ordinary) {
        choose_basic(&planner, cpu, PERF_COUNT_HW_CPU_CYCLES, &basics);
        choose_basic(&planner, cpu, PERF_COUNT_HW_INSTRUCTIONS, &basics);
    }
    /* Pinned for a whole CPU, they would take counters from every job on it. */
    if (!all_fit && !request->options.whole_cpu)
        keep_on(&planner, &basics, formulas);
    join(&planner, &basics);
    /* Terms that are counted at different times can give a result that never occurred. */
    for (; formulas != 0; formulas &= formulas - 1) {
        const struct choice terms = terms_of(&planner, formulas & -formulas);

        join(&planner, &terms);
    }
    /* Only such a set can be opened anew, if its groups come to be too large. */
    if (is_ordinary && !all_fit && pmud_request_counts_caller(request))
        pack(&planner);
    if (request->options.task != 0)
        vary_first_turn(&planner);
}
