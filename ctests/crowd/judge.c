#include "ctests/crowd/judge.h"

/* Where direct is the only route, other tasks may add this much to a thread's count. */
#define MOMENT_INSTRUCTIONS (INSTRUCTIONS_PER_MS / 2)
#define MOMENT_PERCENT 1

/*
 * Estimates of steady work. Each event is on for some 25 turns of 4 ms, and the part of a turn that
 * the kernel or a neighbour takes varies. A bias shows in the mean over the events.
 */
#define MEAN_ERROR_PERCENT 10
#define WORST_ERROR_PERCENT 20
/* With less than half of a scene's time, those bounds would be guesses. */
#define TURNS_FOR_AN_ESTIMATE (100UL * TURNS_PER_MS)

static struct range truth_of(const struct judge *judge, const struct region *region,
                             enum quantity quantity)
{
    const struct range cpu = range_between(&region->from, &region->to, quantity);
    struct work work = region->work;

    if (judge->layout == WHOLE_CPU)
        return cpu;
    if (judge->is_direct_only)
        work.overhead +=
            MOMENT_INSTRUCTIONS + work.turns * INSTRUCTIONS_PER_TURN * MOMENT_PERCENT / 100;
    struct range own = range_of(work, quantity);
    /* The allowance is only for work that other tasks did. */
    if (own.high > cpu.high)
        own.high = cpu.high;
    return own;
}

static struct range truth_of_estimate(const struct region *region)
{
    /* A long region has work in it for every event. */
    return (struct range){.low = region->work.turns >= TURNS_PER_MS, .high = 1LL << 40};
}

static void add_to_sum(struct region *sum, const struct region *region)
{
    sum->events = region->events;
    sum->work.turns += region->work.turns;
    for (int i = 0; i < MAX_EVENTS; i++)
        sum->values[i] += region->values[i];
}

void judge_region(struct judge *judge, const struct region *region)
{
    const bool is_estimate = judge->layout == MULTIPLEXED;

    if (is_estimate)
        add_to_sum(&judge->sum, region);
    for (int i = 0; region->events[i].name != NULL; i++) {
        const struct event *event = &region->events[i];
        const long long value = region->values[i];

        if (event->quantity == UNJUDGED)
            continue;
        const struct range truth =
            is_estimate ? truth_of_estimate(region) : truth_of(judge, region, event->quantity);
        if (value < truth.low || value > truth.high) {
            note_wrong(judge->tally, "region %d: %s is %lld, not from %lld to %lld", region->number,
                       event->name, value, truth.low, truth.high);
            return;
        }
    }
    judge->tally->right++;
}

void judge_sum(const struct judge *judge)
{
    const struct region *sum = &judge->sum;
    double total = 0, worst = 0;
    int count = 0;

    if (sum->work.turns < TURNS_FOR_AN_ESTIMATE)
        return;
    for (; sum->events[count].name != NULL; count++) {
        const double truth = (double)range_of(sum->work, sum->events[count].quantity).low;
        const double error = 100 * __builtin_fabs((double)sum->values[count] / truth - 1);

        total += error;
        worst = error > worst ? error : worst;
    }
    if (total > MEAN_ERROR_PERCENT * count || worst > WORST_ERROR_PERCENT)
        note_wrong(judge->tally, "the sums of the regions are off by %.0f%%, and one by %.0f%%",
                   total / count, worst);
    else
        judge->tally->right++;
}
