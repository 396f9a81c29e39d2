#include <math.h>
#include <stdlib.h>

#include "utils/pmudirect/measure/counts.h"

struct thread_row *add_thread_row(struct counts *counts, pid_t tid, const char *name)
{
    struct thread_row *row = PUSH(counts->threads, counts->thread_count);

    *row = (struct thread_row){
        tid, .readings = allocated(calloc(counts->term_count, sizeof *row->readings))};
    snprintf(row->name, sizeof row->name, "%s", name);
    return row;
}

void clear_thread_rows(struct counts *counts)
{
    while (counts->thread_count > 0)
        free(counts->threads[--counts->thread_count].readings);
}

/* It is NaN if one of its terms was never counted, or it divides by zero. */
static struct value value_from(const struct counts *counts, const struct quantity *quantity,
                               const struct reading *readings)
{
    struct value value = {NAN, NAN, .counted = 1};
    uint64_t totals[PMUD_MAX_EVENTS];
    int64_t count;

    FOR_EACH(position, quantity->positions, quantity->formula->term_count) {
        totals[*position] = readings[*position].count;
        value.counted = fmin(value.counted, readings[*position].share);
    }
    if (value.counted > 0 && counts->terms[quantity->positions[0]].outside != NULL)
        value.total = readings[quantity->positions[0]].amount;
    else if (value.counted > 0 &&
             pmud_formula_evaluate(quantity->formula, totals, quantity->positions, &count))
        value.total = (long double)count;
    return value;
}

void record_part(struct counts *counts, struct part *part, const struct reading *readings)
{
    FOR_EACH_EVENT(event, counts->result)
        add_value(counts->result, part, event,
                  value_from(counts, &counts->quantities[event->index], readings));
    part->records++;
}

/* By Welford's method. */
static void add_to_mean(struct mean *mean, long double value)
{
    const long double distance = value - mean->mean;

    mean->mean += distance / ++mean->runs;
    mean->squares += distance * (value - mean->mean);
}

static struct value mean_as_value(const struct mean *mean, double counted)
{
    return (struct value){mean->runs > 0 ? mean->mean : NAN,
                          mean->runs > 1 ? (double)(mean->squares / (mean->runs - 1)) : NAN,
                          .counted = counted};
}

static int by_tid(const void *one, const void *other)
{
    return ((const struct thread_row *)one)->tid - ((const struct thread_row *)other)->tid;
}

/* A thread's rates are over the whole run. */
static void record_threads(struct counts *counts)
{
    if (counts->thread_count > 1)
        qsort(counts->threads, counts->thread_count, sizeof *counts->threads, by_tid);
    FOR_EACH(row, counts->threads, counts->thread_count) {
        struct part *thread =
            append_part(counts->result, (struct part){THREAD, row->name, .id = row->tid,
                                                      .parent = &counts->result->whole});

        thread->seconds = counts->seconds;
        record_part(counts, thread, row->readings);
    }
    clear_thread_rows(counts);
}

static void record_waiting(struct counts *counts)
{
    struct part *waiting = named_part(counts->result, (struct part){WAITING, .name = WAITING_NAME});

    FOR_EACH_EVENT(event, counts->result) {
        struct mean *mean = &counts->runs.waiting[event->index];

        add_to_mean(mean,
                    value_from(counts, &counts->quantities[event->index], counts->waiting).total);
        *place_of(counts->result, waiting, event) = mean_as_value(mean, 1);
    }
}

/* Short runs each give other events a turn, so a mean is over the runs that have a value. */
void record_run(struct counts *counts)
{
    struct result *result = counts->result;
    struct value values[PMUD_MAX_EVENTS];
    const struct part run = {
        .seconds = counts->seconds, .values = values, .value_count = result->event_count};
    bool lacks_turn = false;

    for (size_t i = 0; i < result->event_count; i++) {
        values[i] = value_from(counts, &counts->quantities[i], counts->totals);
        lacks_turn |= values[i].counted == 0;
        if (values[i].counted > 0)
            add_to_mean(&counts->runs.events[i], values[i].total);
        add_to_mean(&counts->runs.shares[i], values[i].counted);
        *place_of(result, &result->whole, &result->events[i]) =
            mean_as_value(&counts->runs.events[i], (double)counts->runs.shares[i].mean);
    }
    FOR_EACH_METRIC(metric, result) {
        struct mean *mean = &counts->runs.metrics[metric->index];
        const double value = formula_value(result, &run, metric->formula);

        if (!isnan(value) || !lacks_turn)
            add_to_mean(mean, value);
        metric->mean = (double)mean_as_value(mean, 1).total;
        metric->stddev = sqrt(mean_as_value(mean, 1).variance);
    }
    add_to_mean(&counts->runs.seconds, counts->seconds);
    result->whole.seconds = (double)counts->runs.seconds.mean;
    result->seconds_stddev = sqrt(mean_as_value(&counts->runs.seconds, 1).variance);
    result->origin.repeats = (long)counts->runs.seconds.runs;
    record_threads(counts);
    if (counts->has_waiting)
        record_waiting(counts);
}
