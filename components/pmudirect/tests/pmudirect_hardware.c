/* Twice the work counts twice the instructions. */
#include "require.h"

enum {
    TURNS = 1000000
};

static long long count_loop(int set, int turns)
{
    long long instructions = 0;

    REQUIRE_OK(PAPI_start(set));
    for (int turn = 0; turn < turns; turn++)
        __asm__ volatile("");
    REQUIRE_OK(PAPI_stop(set, &instructions));
    return instructions;
}

int main(int argc, char **argv)
{
    const int quiet = tests_quiet(argc, argv);
    int set = PAPI_NULL;

    begin();
    const PAPI_component_info_t *ours =
        PAPI_get_component_info(PAPI_get_component_index("pmudirect"));
    REQUIRE(ours != NULL);
    if (ours->disabled_reason[0] != '\0') {
        printf("No hardware events: %s\n", ours->disabled_reason);
        test_skip(__FILE__, __LINE__, ours->disabled_reason, PAPI_ENOCNTR);
    }
    REQUIRE_OK(PAPI_create_eventset(&set));
    REQUIRE_OK(PAPI_add_event(set, PAPI_TOT_INS));

    const long long once = count_loop(set, TURNS), twice = count_loop(set, 2 * TURNS);
    if (!quiet)
        printf("%lld instructions, then %lld, by: %s\n", once, twice, ours->description);
    REQUIRE(once >= TURNS / 8);
    REQUIRE(twice > 2 * once - once / 20 && twice < 2 * once + once / 20);
    test_pass(__FILE__);
}
