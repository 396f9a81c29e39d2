/* The limits of diff --fail-above, and the verdict on each count. */
#ifndef PMUD_UTILS_RESULTS_GATE_H
#define PMUD_UTILS_RESULTS_GATE_H

#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/results/result.h"

struct gate {
    struct items wanted; /* the events and metrics of -e */
    struct limit {
        const char *name; /* NULL for the bare one, which is for those with none of their own */
        long double percent;
    } * limits;
    size_t limit_count, judged, failed;
};

/* PERCENT or NAME=PERCENT. Quits if it is malformed, or clashes with an earlier one. */
void add_limit(struct gate *gate, const char *text);
/* By -e or by a limit. */
bool is_named(const struct gate *gate, const char *name);
/* Whether the user wants to see it. */
bool is_shown(const struct gate *gate, const struct column *column);
/* In percent, or NaN if it is not judged. */
long double limit_of(const struct gate *gate, const struct column *column);

/* What to say of the change, which may be "". With `is_gated`, it is judged and counted. */
const char *judge_change(struct gate *gate, const struct column *column, bool is_gated,
                         struct summary old, struct summary new);
const char *verdict_of(const struct gate *gate);

#endif
