#include "ctests/crowd/events.h"

#include <stddef.h>

typedef const struct event event_list[MAX_EVENTS + 1];

static event_list pair = {{"PAPI_TOT_INS", INSTRUCTIONS}, {"PAPI_TOT_CYC", CYCLES}};

/* To PAPI each spelling is an event of its own. Events that differ cannot share a counter. */
#if defined(__aarch64__) || defined(__arm__)
static event_list usual = {{"PAPI_TOT_INS", INSTRUCTIONS}, {"perf::INSTRUCTIONS", INSTRUCTIONS}};

static event_list clashing[MAX_SETS] = {{{"PAPI_TOT_INS", INSTRUCTIONS},
                                         {"INST_RETIRED:u=0:k=1", UNJUDGED},
                                         {"INST_RETIRED:u=1:k=1", UNJUDGED},
                                         {"perf::INSTRUCTIONS:u=0:k=1:h=1", UNJUDGED}},
                                        {{"CPU_CYCLES:u=0:k=1", UNJUDGED},
                                         {"CPU_CYCLES:u=1:k=1", UNJUDGED},
                                         {"perf::CYCLES:u=1:k=1:h=1", UNJUDGED},
                                         {"PAPI_TOT_CYC", CYCLES},
                                         {"PAPI_TOT_INS", INSTRUCTIONS}}};

static event_list too_many = {
    {"PAPI_TOT_CYC", CYCLES},
    {"perf::INSTRUCTIONS", INSTRUCTIONS},
    {"perf::iNSTRUCTIONS", INSTRUCTIONS},
    {"perf::InSTRUCTIONS", INSTRUCTIONS},
    {"perf::INsTRUCTIONS", INSTRUCTIONS},
    {"perf::INStRUCTIONS", INSTRUCTIONS},
    {"perf::INSTrUCTIONS", INSTRUCTIONS},
    {"perf::INSTRuCTIONS", INSTRUCTIONS},
    {"perf::INSTRUcTIONS", INSTRUCTIONS},
};
#else
static event_list usual = {{"PAPI_TOT_INS", INSTRUCTIONS}, {"PAPI_BR_INS", BRANCHES}};

static event_list clashing[MAX_SETS] = {{{"PAPI_TOT_INS", INSTRUCTIONS},
                                         {"PAPI_BR_INS", BRANCHES},
                                         {"perf::BRANCHES:u=0:k=1", UNJUDGED},
                                         {"perf::BRANCHES:u=1:k=1", UNJUDGED}},
                                        {{"perf::BRANCH-MISSES", UNJUDGED},
                                         {"perf::CACHE-MISSES", UNJUDGED},
                                         {"PAPI_BR_INS", BRANCHES},
                                         {"PAPI_TOT_INS", INSTRUCTIONS}}};

static event_list too_many = {
    {"PAPI_TOT_INS", INSTRUCTIONS}, {"perf::BRANCHES", BRANCHES}, {"perf::bRANCHES", BRANCHES},
    {"perf::BrANCHES", BRANCHES},   {"perf::BRaNCHES", BRANCHES}, {"perf::BRAnCHES", BRANCHES},
    {"perf::BRANcHES", BRANCHES},   {"perf::BRANChES", BRANCHES}, {"perf::BRANCHeS", BRANCHES},
};
#endif

const struct event *events_of(enum layout layout, int set)
{
    static const struct event *const lists[LAYOUTS][MAX_SETS] = {
        [ONE_SET] = {usual},
        [TWO_THAT_FIT] = {usual, pair},
        [TWO_THAT_CLASH] = {clashing[0], clashing[1]},
        [OVERFULL] = {too_many},
        [MULTIPLEXED] = {too_many},
        [INHERITED] = {usual},
        [WHOLE_CPU] = {usual}};

    return set < MAX_SETS ? lists[layout][set] : NULL;
}
