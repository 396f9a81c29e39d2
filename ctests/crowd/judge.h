/* Compares a subject's counts with the truth. */
#ifndef PMUD_CTESTS_CROWD_JUDGE_H
#define PMUD_CTESTS_CROWD_JUDGE_H

#include "ctests/crowd/stage.h"

struct region {
    int number;
    const struct event *events;
    long long values[MAX_EVENTS];
    /* The subject's own work, with the calls at both ends. */
    struct work work;
    struct moment from, to;
};

struct judge {
    enum layout layout;
    bool is_direct_only;
    struct tally *tally;
    /* A multiplexed set's regions so far. */
    struct region sum;
};

void judge_region(struct judge *judge, const struct region *region);
/* Call it after the last region. */
void judge_sum(const struct judge *judge);

#endif
