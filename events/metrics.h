/* Metrics: ratios of presets, so that they hold on every chip that has those presets. */
#ifndef PMUD_EVENTS_METRICS_H
#define PMUD_EVENTS_METRICS_H

enum pmud_metric_divisor {
    PMUD_PER_EVENT,
    PMUD_PER_BYTE, /* the denominator counts cache lines */
    PMUD_PER_SECOND,
};

/* Of several rows with one name, the first whose presets can all be counted wins. */
struct pmud_metric {
    const char *group; /* NULL ends the list */
    const char *name;
    const char *numerator, *denominator; /* "A" or "A+B"; the second is "" if it is time */
    double scale;
    const char *unit;
    enum pmud_metric_divisor divisor;
    unsigned cache_level; /* of those lines, from 1 */
};

extern const struct pmud_metric pmud_metrics[];

#endif
