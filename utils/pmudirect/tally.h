/* What pmudirect stat is to count, and then what it has counted. */
#ifndef PMUD_UTILS_TALLY_H
#define PMUD_UTILS_TALLY_H

#include "src/counting/machine.h"
#include "utils/pmudirect/target.h"

#define CACHE_LEVELS 3

/* A native event. Presets that share one count it once. */
struct term {
    char *name;
    struct pmud_event event;
    uint64_t count;
    double share; /* of the time that it was counted */
};

/* A preset or a native event, as the user named it. */
struct quantity {
    char *name, *postfix, *note;
    unsigned term_count;
    const struct term *terms[PAPI_MAX_INFO_TERMS];
};

struct tally {
    struct target target; /* the simulator, or this machine */
    struct pmud_machine machine;

    struct term terms[PMUD_MAX_EVENTS];
    struct quantity quantities[PMUD_MAX_EVENTS];
    unsigned term_count, quantity_count;

    const char *route;
    double seconds;
    unsigned line_sizes[CACHE_LEVELS]; /* L1 first; 0 if unknown */

    char **notices; /* what could not be counted, and why */
    size_t notice_count;
};

void tally_open(struct tally *tally, bool simulated);
/* On failure the tally is as it was. */
enum pmud_status tally_add(struct tally *tally, const char *name);
/* Adds the presets of the formula, all or none. */
enum pmud_status tally_add_formulas(struct tally *tally, const char *first, const char *second);
/* The tally keeps the text. */
void tally_add_notice(struct tally *tally, char *text);

const struct quantity *tally_find(const struct tally *tally, const char *name);
/* NaN if one of its terms was never counted. */
long double value_of(const struct quantity *quantity);
double share_of(const struct quantity *quantity);
const char *unit_of(const struct quantity *quantity);

#endif
