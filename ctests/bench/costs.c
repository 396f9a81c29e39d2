/* What each call on one plain set costs. Usage: costs ROUNDS CALLS EVENT... */
#include "ctests/bench/measure.h"
#include "ctests/heap.h"

static inline int read_and_reset(int set)
{
    const int result = PAPI_read(set, values);

    return result | PAPI_reset(set);
}

static int measure_beginning(char **names)
{
    double began = meter();

    init();
    const double initialising = meter() - began;

    began = meter();
    const int set = fill(empty_set(), names);
    require(PAPI_start(set), "the first start");
    const double first = meter() - began;
    require(PAPI_stop(set, values), "the first stop");
    printf("once: PAPI_library_init\t%.0f\nonce: add + first start\t%.0f\n", initialising, first);
    return set;
}

static void measure_empty_region(int set)
{
    long long least = -1;

    for (long call = 0; call < calls; call++) {
        require(start_and_stop(set), "an empty region");
        least = least < 0 || values[0] < least ? values[0] : least;
    }
    printf("counted in an empty region\t%lld\n", least);
}

int main(int argc, char **argv)
{
    if (argc < 4 || argc - 3 > MAX_EVENTS) {
        fprintf(stderr, "Usage: costs ROUNDS CALLS EVENT...\n");
        return 2;
    }
    rounds = strtol(argv[1], NULL, 10);
    calls = strtol(argv[2], NULL, 10);
    const int set = measure_beginning(argv + 3);

    MEASURE("start + stop", start_and_stop(set));
    require(PAPI_start(set), "PAPI_start");
    MEASURE("read", PAPI_read(set, values));
    MEASURE("read + reset", read_and_reset(set));
    MEASURE("accum", PAPI_accum(set, values));
    require(PAPI_stop(set, values), "PAPI_stop");
    measure_empty_region(set);

    const long long heap = heap_in_use();
    require(start_and_stop(fill(empty_set(), argv + 3)), "a second set");
    printf("once: heap bytes a set\t%lld\n", heap_in_use() - heap);
    return 0;
}
