/* Judges the metrics of stat's groups, on streams whose bytes and operations are known. */
#ifndef PMUD_UTILS_SELFTEST_KNOWN_METRICS_H
#define PMUD_UTILS_SELFTEST_KNOWN_METRICS_H

#include "utils/pmudirect/common/json.h"
#include "utils/pmudirect/selftest/streams.h"

struct judgement {
    const char *name;           /* of a metric, or of a group that could not be counted */
    const char *loop, *formula; /* or NULL */
    const char *not_judged;     /* why, or NULL */
    double expected, least, most, counted; /* NaN if unknown; a rate is multiplied by its time */
};

struct bench {
    /* stat's JSON for those groups on that work. On failure NULL, and a kept text in `complaint`.
     */
    json_object *(*stat)(const struct bench *bench, const char *groups, struct stream_work work,
                         const char **complaint);
    bool is_simulated;
    size_t length;
    unsigned passes;

    struct judgement *judgements;
    size_t count;
};

void judge_metrics(struct bench *bench);
bool judgement_differs(const struct judgement *judgement);

#endif
