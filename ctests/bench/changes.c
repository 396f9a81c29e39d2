/* What a change of events costs. Usage: changes ROUNDS CALLS EVENT...
 * The first half of the events is one set, and the second half another. */
#include "ctests/bench/measure.h"

static inline int take_turns(int set, int other)
{
    const int result = start_and_stop(set);

    return result | start_and_stop(other);
}

static int set_of(char **names, int count)
{
    const int set = empty_set();

    for (int i = 0; i < count; i++)
        require(PAPI_add_named_event(set, names[i]), names[i]);
    return set;
}

/* The names are known to PAPI by now, as they are for all but a program's first set. */
static void measure_further_set(char **names, int count)
{
    double best = 1e18;

    for (long round = 0; round < rounds; round++) {
        const double began = meter();
        int set = set_of(names, count);

        require(PAPI_start(set), "a further set");
        const double each = meter() - began;
        best = each < best ? each : best;
        require(PAPI_stop(set, values), "a further set");
        require(PAPI_cleanup_eventset(set), "a further set");
        require(PAPI_destroy_eventset(&set), "a further set");
    }
    printf("once: a further set, add + start\t%.0f\n", best);
}

int main(int argc, char **argv)
{
    const int half = (argc - 3) / 2;

    if (argc < 5 || half > MAX_EVENTS) {
        fprintf(stderr, "Usage: changes ROUNDS CALLS EVENT...\n");
        return 2;
    }
    rounds = strtol(argv[1], NULL, 10);
    calls = strtol(argv[2], NULL, 10);
    init();
    const int set = set_of(argv + 3, half), other = set_of(argv + 3 + half, half);

    require(take_turns(set, other), "the first starts");
    measure_further_set(argv + 3, half);
    MEASURE("two sets that do not fit together", take_turns(set, other));
    return 0;
}
