#include "src/routes/estimate.h"

#include <sys/param.h>

/* What is owed is spread over at least this much served time, so that no glimpse settles it. */
#define SETTLING_TIME 2e6
/* Served time over which a debt, or a credit, is worked off. */
#define CORRECTING_TIME 1.6e7
/* The lowest rate is remembered for one to two of these. */
#define WINDOW 5e8
/* The least advance for a long stretch, as a part of the mean rate. It keeps such a one from 0. */
#define LEAST_ADVANCE (1.0 / 32)
#define SHORTEST_LENGTH_BITS 12

static struct pmud_stretches *stretches_like(struct pmud_estimate *estimate, uint64_t length)
{
    const unsigned bits = 64U - (unsigned)__builtin_clzll(length >> SHORTEST_LENGTH_BITS << 1 | 1);

    return &estimate->by_length[MIN(bits / 2, PMUD_STRETCH_LENGTHS - 1)];
}

static double advance(struct pmud_estimate *estimate, uint64_t on, uint64_t off, double activity)
{
    struct pmud_stretches *alike = stretches_like(estimate, on + off);

    /* Glimpses can stand in only for stretches that are as short. */
    if (estimate->seen_time == 0 ||
        (!pmud_estimate_has_rate(estimate) && off > pmud_shortest_turn(estimate))) {
        estimate->blind += off;
        estimate->blind_in_region += on + off;
        return 0;
    }
    const double mean = estimate->seen_count / estimate->seen_time;
    double rate = alike->served > 0 ? MIN(alike->lowest[0], alike->lowest[1]) : mean * activity;

    if (on + off >= PMUD_LONG_REGION)
        rate = MAX(rate, mean * MIN(activity, LEAST_ADVANCE));
    alike->unserved += (double)off;
    alike->owed += (double)off;
    alike->advance = rate;
    return rate * (double)off;
}

static void note_rate(struct pmud_stretches *alike, double rate, double length)
{
    if (alike->served == 0)
        alike->lowest[0] = alike->lowest[1] = rate;
    if (alike->in_window >= WINDOW) {
        alike->lowest[1] = alike->lowest[0];
        alike->lowest[0] = rate;
        alike->in_window = 0;
        alike->served /= 2;
        alike->unserved /= 2;
    }
    alike->lowest[0] = MIN(alike->lowest[0], rate);
    alike->in_window += length;
    alike->served += length;
}

/* Gives what the advances fell short by, in this stretch's part of the time that is owed. */
static double settle(struct pmud_stretches *alike, double rate, double length)
{
    /* At the pace that debts arise, corrected so that as much is settled early as late. */
    const double pace = alike->unserved / MAX(alike->served, SETTLING_TIME) +
                        alike->owed / MAX(CORRECTING_TIME, length);
    const double time = MAX(pace, 0) * length;

    alike->owed -= time;
    return (rate - alike->advance) * time;
}

static double scale(struct pmud_estimate *estimate, uint64_t counted, uint64_t on, uint64_t off)
{
    struct pmud_stretches *alike = stretches_like(estimate, on + off);
    const double rate = (double)counted / (double)on, length = (double)(on + off);
    double time = (double)off;

    if (estimate->blind > 0) {
        /* So little that a glimpse can do no harm is settled at once. */
        const bool is_little = estimate->seen_time == 0 && estimate->blind < PMUD_LONG_REGION;
        const double part =
            is_little ? 1 : (double)on / MAX((double)on, SETTLING_TIME - estimate->seen_time);
        const uint64_t settled = (uint64_t)((double)estimate->blind * part);

        estimate->blind -= settled;
        time += (double)settled;
    }
    estimate->seen_count += (double)counted;
    estimate->seen_time += (double)on;
    note_rate(alike, rate, length);
    const double fill = rate * time + settle(alike, rate, length);
    return MAX(fill, 0);
}

/* A reading can be behind the last: one came from a page, or a signal handler read in between. */
static uint64_t move_on(uint64_t *last, uint64_t now)
{
    const uint64_t step = (int64_t)(now - *last) > 0 ? now - *last : 0;

    *last += step;
    return step;
}

static void note_activity(const struct pmud_estimate *estimate, uint64_t counted, uint64_t on,
                          double *activity)
{
    const double now = (double)counted * estimate->seen_time,
                 usual = estimate->seen_count * (double)on;

    if (now > 0 && now < *activity * usual)
        *activity = now / usual;
}

uint64_t pmud_estimate_update(struct pmud_estimate *estimate, uint64_t count,
                              struct pmud_times times, double *activity)
{
    const uint64_t counted = move_on(&estimate->count, count);
    const uint64_t on = move_on(&estimate->running, times.running);
    const uint64_t off = move_on(&estimate->time_off, times.enabled - times.running);

    if (on + off == 0)
        return estimate->count + estimate->offset;
    estimate->on += on;
    estimate->off += off;
    estimate->waited = on > 0 ? 0 : estimate->waited + off;
    estimate->stayed = off > 0 ? 0 : estimate->stayed + on;

    const bool had_turn = pmud_is_turn(estimate, on, off);
    if (had_turn)
        note_activity(estimate, counted, on, activity);
    const double fill = estimate->fraction + (had_turn ? scale(estimate, counted, on, off)
                                                       : advance(estimate, on, off, *activity));
    const int64_t whole = (int64_t)(fill + 0.5);

    estimate->fraction = fill - (double)whole;
    estimate->offset += (uint64_t)whole;
    return estimate->count + estimate->offset;
}

uint64_t pmud_estimate_skip(struct pmud_estimate *estimate, uint64_t count, struct pmud_times times)
{
    estimate->offset += estimate->count - count;
    estimate->count = count;
    estimate->running = times.running;
    estimate->time_off = times.enabled - times.running;
    return count + estimate->offset;
}

void pmud_estimate_begin_region(struct pmud_estimate *estimate, bool last_was_refused)
{
    /* That region had no value, so later ones are not to make up for it. */
    if (last_was_refused)
        estimate->blind -= MIN(estimate->blind, estimate->blind_in_region);
    estimate->blind_in_region = 0;
}

double pmud_estimate_share(const struct pmud_estimate *estimate)
{
    if (estimate->off == 0)
        return 1;
    return estimate->seen_time == 0 ? 0
                                    : (double)estimate->on / (double)(estimate->on + estimate->off);
}

enum pmud_status pmud_refuse_missing_estimate(void)
{
    return pmud_refuse(
        PMUD_NO_COUNTER,
        "a multiplexed event has not had its first turn on the counters, so there is "
        "nothing to estimate it from" PMUD_FIX "measure for longer, or count fewer events");
}
