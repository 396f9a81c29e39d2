// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/shares.h"

#include "utils/simulator/models.h"

uint64_t shares_is_own, shares_were_counted;
bool shares_were_own;

void shares_enter(struct shares *shares, enum share share)
{
    shares_is_own = share == OWN;
    shares_were_own |= share == OWN;
    shares_were_counted |= share != LEFT_OUT;
    if (share == shares->present)
        return;
    models_catch_up();
    add_counts(&shares->of[shares->present], &live);
    subtract_counts(&shares->of[share], &live);
    shares->present = share;
}

struct counts shares_value(const struct shares *shares, enum share share,
                           const struct counts *counts)
{
    struct counts value = shares->of[share];

    if (share == shares->present)
        add_counts(&value, counts);
    return value;
}
