#include "src/catalog/fit.h"

#include "src/catalog/selector.h"

#define EVEN_COUNTERS UINT64_C(0x5555555555555555)
#define FIX_FEWER PMUD_FIX "count fewer at a time, or multiplex"

struct matching {
    const struct pmud_need *needs;
    unsigned count;
    uint8_t *counters;
    uint64_t taken;
    uint8_t holder[64]; /* of those that are taken */
};

static unsigned highest(uint64_t counters)
{
    return 63U - (unsigned)__builtin_clzll(counters);
}

/* Seats one need, moving others along an augmenting path. */
// NOLINTNEXTLINE(misc-no-recursion): each level crosses off a counter
static bool seat(struct matching *matching, unsigned need, uint64_t *untried)
{
    const uint64_t allowed = matching->needs[need].allowed;

    while ((allowed & *untried) != 0) {
        const uint64_t choices = allowed & *untried, vacant = choices & ~matching->taken;
        const unsigned counter = highest(vacant != 0 ? vacant : choices);

        *untried &= ~PMUD_BIT(counter);
        if (vacant != 0 || seat(matching, matching->holder[counter], untried)) {
            matching->taken |= PMUD_BIT(counter);
            matching->holder[counter] = (uint8_t)need;
            matching->counters[need] = (uint8_t)counter;
            return true;
        }
    }
    return false;
}

static bool match_singles(struct matching *matching, uint64_t available)
{
    matching->taken = 0;
    for (unsigned need = 0; need < matching->count; need++) {
        uint64_t untried = available;

        if (!matching->needs[need].paired && !seat(matching, need, &untried))
            return false;
    }
    return true;
}

/* Pairs fall outside bipartite matching, so their places are searched. Alike pairs go in falling
 * order, which keeps the search to combinations. */
// NOLINTNEXTLINE(misc-no-recursion): one level for each pair
static bool place_pairs(struct matching *matching, unsigned need, uint64_t available)
{
    while (need < matching->count && !matching->needs[need].paired)
        need++;
    if (need == matching->count)
        return match_singles(matching, available);

    uint64_t choices = matching->needs[need].allowed & available & available >> 1 & EVEN_COUNTERS;
    for (unsigned earlier = 0; earlier < need; earlier++)
        if (matching->needs[earlier].paired &&
            matching->needs[earlier].allowed == matching->needs[need].allowed)
            choices &= PMUD_BIT(matching->counters[earlier]) - 1;
    while (choices != 0) {
        const unsigned counter = highest(choices);

        choices &= ~PMUD_BIT(counter);
        matching->counters[need] = (uint8_t)counter;
        if (place_pairs(matching, need + 1, available & ~(UINT64_C(3) << counter)))
            return true;
    }
    return false;
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through `matching`
bool pmud_fit(const struct pmud_need *needs, unsigned count, uint64_t available, uint8_t *counters)
{
    struct matching matching = {.needs = needs, .count = count, .counters = counters};

    return place_pairs(&matching, 0, available);
}

enum pmud_status pmud_plan_add(struct pmud_plan *plan, const struct pmud_event *event,
                               unsigned set_domain)
{
    if (plan->count == PMUD_MAX_COUNTERS)
        return pmud_refuse(PMUD_NO_COUNTER, "no PMU has counters for more than %d events",
                           PMUD_MAX_COUNTERS);
    plan->placements[plan->count++] =
        (struct pmud_placement){.event = event, .domain = pmud_event_domain(event, set_domain)};
    return PMUD_OK;
}

/* Names the smallest set of counters that too many events are bound to. */
static enum pmud_status refuse_misfit(const struct pmud_need *needs, unsigned count,
                                      uint64_t available)
{
    uint64_t scarce = available;
    unsigned rivals = count;
    bool has_pairs = false;

    for (unsigned i = 0; i < count; i++) {
        has_pairs |= needs[i].paired;
        const uint64_t counters = needs[i].allowed & available;
        const int room = __builtin_popcountll(counters);
        unsigned bound = 0;

        for (unsigned other = 0; other < count; other++)
            bound += (needs[other].allowed & available & ~counters) == 0;
        if ((int)bound > room && room < __builtin_popcountll(scarce)) {
            scarce = counters;
            rivals = bound;
        }
    }
    if (__builtin_popcountll(scarce) == 1)
        return pmud_refuse(PMUD_NO_COUNTER, "%u events do not fit: each needs counter %u" FIX_FEWER,
                           rivals, highest(scarce));
    return pmud_refuse(
        PMUD_NO_COUNTER, "%u events do not fit the %d counters that can count them%s" FIX_FEWER,
        rivals, __builtin_popcountll(scarce), has_pairs ? ", as some events take two" : "");
}

enum pmud_status pmud_plan_place(struct pmud_plan *plan, const struct pmud_cpu *cpu,
                                 uint64_t available, bool chain)
{
    struct pmud_need needs[PMUD_MAX_COUNTERS];
    uint8_t counters[PMUD_MAX_COUNTERS] = {0};
    uint64_t cycle_counter = available & PMUD_BIT(PMUD_CYCLE_COUNTER);

    for (unsigned i = 0; i < plan->count; i++) {
        const struct pmud_event *event = plan->placements[i].event;

        needs[i].allowed = pmud_counters_for(cpu, event);
        needs[i].paired = chain || pmud_event_is_paired(cpu, event);
        if (chain && (needs[i].allowed & cycle_counter) != 0) {
            needs[i] = (struct pmud_need){.allowed = cycle_counter};
            cycle_counter = 0;
        } else if (chain) {
            /* Counter 30's neighbour is the cycle counter, which cannot chain. */
            needs[i].allowed &= PMUD_PROGRAMMABLE_COUNTERS >> 1;
        }
    }
    if (!pmud_fit(needs, plan->count, available, counters))
        return refuse_misfit(needs, plan->count, available);
    for (unsigned i = 0; i < plan->count; i++) {
        plan->placements[i].counter = counters[i];
        plan->placements[i].paired = needs[i].paired;
    }
    return PMUD_OK;
}

uint64_t pmud_plan_counters(const struct pmud_plan *plan)
{
    uint64_t counters = 0;

    for (unsigned i = 0; i < plan->count; i++)
        counters |= (plan->placements[i].paired ? UINT64_C(3) : 1) << plan->placements[i].counter;
    return counters;
}
