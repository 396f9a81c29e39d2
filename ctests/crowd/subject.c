/* Makes a subject's sets, and the PAPI calls around its regions. */
#include "ctests/crowd/subject.h"

#include <papi.h>
#include <stdio.h>
#include <string.h>

#include "ctests/crowd/judge.h"

/* What a region may count of the calls at its ends, and of our own bookkeeping between them. */
#define REGION_OVERHEAD 1500
/* All that such a call may run in user mode, as when it opens events or changes the route. */
#define CALL_OVERHEAD 6000
/* What a call that fails runs beyond that, mostly to put its reason into words. */
#define REFUSAL_OVERHEAD 30000
/* Each group of a multiplexed set has had a turn by then. */
#define TURNS_FOR_A_ROTATION (20UL * TURNS_PER_MS)

struct run {
    const struct subject *plan;
    struct ledger *ledger;
    struct judge judge;
    int sets[MAX_SETS], set_count;
    /* The open region. It is not judged if a call has failed since it began. */
    struct region region;
    bool is_intact;
    long long last_reading[MAX_EVENTS];
    unsigned long turns_so_far;
};

static bool succeeds(struct run *run, const char *call, int result)
{
    struct tally *tally = run->judge.tally;

    if (result == PAPI_OK)
        return true;
    begin_work(run->ledger, (struct work){.overhead = REFUSAL_OVERHEAD});
    if (tally->refused++ == 0)
        snprintf(tally->first_refusal, sizeof tally->first_refusal, "region %d: %s gives %d (%s)",
                 run->region.number, call, result, PAPI_strerror(result));
    tally->lost += result == PAPI_ECLOST;
    tally->early += run->plan->layout == MULTIPLEXED && run->turns_so_far > 0 &&
                    run->turns_so_far < TURNS_FOR_A_ROTATION;
    run->is_intact = false;
    end_work(run->ledger, (struct work){.overhead = REFUSAL_OVERHEAD});
    return false;
}

#define CALL(run, function, ...) succeeds(run, #function, function(__VA_ARGS__))

static bool set_options(struct run *run, int set)
{
    PAPI_option_t inherit = {.inherit = {.eventset = set, .inherit = PAPI_INHERIT_ALL}};
    PAPI_option_t cpu = {.granularity = {.eventset = set, .granularity = PAPI_GRN_SYS}};

    switch (run->plan->layout) {
    case MULTIPLEXED:
        return CALL(run, PAPI_set_multiplex, set);
    case INHERITED:
        return CALL(run, PAPI_set_opt, PAPI_INHERIT, &inherit);
    case WHOLE_CPU:
        return CALL(run, PAPI_set_opt, PAPI_GRANUL, &cpu);
    default:
        return true;
    }
}

static bool make_sets(struct run *run)
{
    for (const struct event *event; (event = events_of(run->plan->layout, run->set_count));) {
        int *set = &run->sets[run->set_count];

        *set = PAPI_NULL;
        if (!CALL(run, PAPI_create_eventset, set))
            return false;
        run->set_count++;
        if (!CALL(run, PAPI_assign_eventset_component, *set, 0) || !set_options(run, *set))
            return false;
        for (; event->name != NULL; event++)
            if (!CALL(run, PAPI_add_named_event, *set, event->name))
                return false;
    }
    return true;
}

static void enter_call(struct run *run, struct moment *moment)
{
    begin_work(run->ledger, (struct work){.overhead = CALL_OVERHEAD});
    moment->before = take_snapshot(run->ledger);
}

static void leave_call(struct run *run, struct moment *moment)
{
    moment->after = take_snapshot(run->ledger);
    end_work(run->ledger, (struct work){.overhead = CALL_OVERHEAD});
}

static void add_work(struct run *run, struct work work)
{
    run->region.work.turns += work.turns;
    run->region.work.overhead += work.overhead;
    run->turns_so_far += work.turns;
}

static bool start(struct run *run, int which)
{
    run->region.events = events_of(run->plan->layout, which);
    run->region.work = (struct work){.overhead = REGION_OVERHEAD};
    enter_call(run, &run->region.from);
    run->is_intact = CALL(run, PAPI_start, run->sets[which]);
    leave_call(run, &run->region.from);
    return run->is_intact;
}

static void stop(struct run *run, int which, long long *values)
{
    enter_call(run, &run->region.to);
    /* A stop that reports a loss leaves the set running. */
    if (!CALL(run, PAPI_stop, run->sets[which], values))
        PAPI_stop(run->sets[which], NULL);
    leave_call(run, &run->region.to);
}

/* Gives the counts since the last call, and says whether the next region has a sound beginning. */
static bool take_counts(struct run *run, long long *values)
{
    const int set = run->sets[0];

    memset(values, 0, sizeof run->region.values);
    if (run->plan->style == READS) {
        if (!CALL(run, PAPI_read, set, values))
            return false;
        for (int i = 0; i < MAX_EVENTS; i++) {
            values[i] -= run->last_reading[i];
            run->last_reading[i] += values[i];
        }
        return true;
    }
    if (run->plan->style == READ_RESET)
        CALL(run, PAPI_read, set, values);
    else if (CALL(run, PAPI_accum, set, values))
        return true;
    return CALL(run, PAPI_reset, set);
}

/* Ends one region of a running set, and begins the next. */
static void mark(struct run *run)
{
    struct region *region = &run->region;

    enter_call(run, &region->to);
    const bool is_sound = take_counts(run, region->values);
    leave_call(run, &region->to);
    if (run->is_intact)
        judge_region(&run->judge, region);
    run->is_intact = is_sound;
    region->from = region->to;
    region->work = (struct work){.overhead = REGION_OVERHEAD};
}

static void count_while_running(struct run *run)
{
    if (!start(run, 0))
        return;
    for (; run->region.number < run->plan->regions; run->region.number++) {
        /* The gap is judged as a region too. */
        if (run->region.number > 0 && run->plan->gap_ms > 0) {
            add_work(run, rest(run->ledger, run->plan->gap_ms));
            mark(run);
        }
        add_work(run, act(run->ledger, run->plan));
        mark(run);
    }
    stop(run, 0, NULL);
}

static void count_by_start_and_stop(struct run *run)
{
    for (; run->region.number < run->plan->regions; run->region.number++) {
        const int which = run->set_count > 1 ? run->region.number % 2 : 0;

        if (run->region.number > 0)
            rest(run->ledger, run->plan->gap_ms);
        if (!start(run, which))
            continue;
        add_work(run, act(run->ledger, run->plan));
        stop(run, which, run->region.values);
        if (run->is_intact)
            judge_region(&run->judge, &run->region);
    }
}

void play_subject(struct stage *stage, int index)
{
    struct performance *now = &stage->now;
    const struct subject *plan = &now->scene.subjects[index];
    struct run run = {.plan = plan,
                      .ledger = &now->ledger,
                      .judge = {.layout = plan->layout,
                                .is_direct_only = stage->is_direct_only,
                                .tally = &now->subjects[index]}};
    const bool has_sets = make_sets(&run);

    await_the_others(now);
    rest(run.ledger, plan->delay_ms);
    if (has_sets && plan->style == START_STOP)
        count_by_start_and_stop(&run);
    else if (has_sets)
        count_while_running(&run);
    judge_sum(&run.judge);

    /* Cleaning up is not in the ledger, so it waits until nobody counts. */
    sem_post(&now->done);
    sem_wait(&now->leave);
    for (int i = 0; i < run.set_count; i++)
        if (CALL(&run, PAPI_cleanup_eventset, run.sets[i]))
            CALL(&run, PAPI_destroy_eventset, &run.sets[i]);
}
