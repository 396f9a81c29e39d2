/* A multiplexed event's count, with its time off the counters filled in.
 *
 * A stretch is the time between two readings. One in which the event had a turn is scaled by its
 * own rate. One with no turn gets an advance at the lowest recent rate, and its time is owed. Later
 * stretches of a like length that do have a turn each settle some of that time at their own rate.
 * Busy and calm stretches are equally likely to have a turn, so each kind gets back what it missed.
 * The advance is low so that settling need not take counts back. */
#ifndef PMUD_ROUTES_ESTIMATE_H
#define PMUD_ROUTES_ESTIMATE_H

#include <stdint.h>

#include "src/base/status.h"

/* In nanoseconds, as all times here. A region this long must have an estimate, or fail. */
#define PMUD_LONG_REGION 1000000
#define PMUD_STRETCH_LENGTHS 8

struct pmud_times {
    uint64_t enabled, running;
};

/* Stretches whose lengths are within a factor of 4, and so about as likely to have a turn. */
struct pmud_stretches {
    double served, unserved; /* their recent time, with a turn and without */
    double owed, advance;    /* the unsettled time, and the rate of the last advance */
    double lowest[2];        /* the lowest rate in this window of served time, and in the last */
    double in_window;
};

/* All zeros is an event of which nothing is known. */
struct pmud_estimate {
    uint64_t count, running, time_off; /* at the last reading */
    uint64_t offset;                   /* the estimate is the event's count plus this */
    uint64_t on, off;                  /* since the start */
    uint64_t waited, stayed;           /* how long it has been off the counters, or on */
    uint64_t blind, blind_in_region;   /* time before its first turn that is not filled in */
    double seen_count, seen_time;      /* in all its turns */
    double fraction;                   /* of a count, left from the last fill */
    bool was_shut_out;                 /* for most of a long stretch of this region */
    bool rotates_quickly;              /* every 100 us, rather than at the kernel's tick */
    struct pmud_stretches by_length[PMUD_STRETCH_LENGTHS];
};

static inline uint64_t pmud_shortest_turn(const struct pmud_estimate *estimate)
{
    return estimate->rotates_quickly ? 25000 : 250000;
}

/* A shorter part of a stretch says too little of the rest, unless it is half of it. */
static inline bool pmud_is_turn(const struct pmud_estimate *estimate, uint64_t on, uint64_t off)
{
    return on >= off || on >= pmud_shortest_turn(estimate);
}

/* In the stretch that a reading at these times would end. */
static inline bool pmud_had_turn(const struct pmud_estimate *estimate, struct pmud_times times)
{
    return pmud_is_turn(estimate, times.running - estimate->running,
                        times.enabled - times.running - estimate->time_off);
}

/* Ends a stretch, and gives the estimate, which never falls.
 *
 * `activity` begins at 1 for each stretch. An event that had a turn lowers it to the part of its
 * mean rate that it ran at. One that had none, and knows no stretch of a like length, is advanced
 * by that part of its own mean; so those come last. */
uint64_t pmud_estimate_update(struct pmud_estimate *estimate, uint64_t count,
                              struct pmud_times times, double *activity);

/* Passes over a stretch that belongs to no region, or in which the event was opened anew. */
uint64_t pmud_estimate_skip(struct pmud_estimate *estimate, uint64_t count,
                            struct pmud_times times);

/* At a start or a reset. */
void pmud_estimate_begin_region(struct pmud_estimate *estimate, bool last_was_refused);

/* Until then it may have seen nothing but our own calls. */
static inline bool pmud_estimate_has_rate(const struct pmud_estimate *estimate)
{
    return estimate->seen_time >= (double)pmud_shortest_turn(estimate);
}

/* The region is long, and there is nothing to estimate it from. */
static inline bool pmud_estimate_is_missing(const struct pmud_estimate *estimate)
{
    return !pmud_estimate_has_rate(estimate) && estimate->blind_in_region >= PMUD_LONG_REGION;
}

enum pmud_status pmud_refuse_missing_estimate(void);

/* The part of the time since the start that the estimate rests on. */
double pmud_estimate_share(const struct pmud_estimate *estimate);

#endif
