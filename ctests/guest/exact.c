/* A plain PAPI program, linked against the distribution's own libpapi. It succeeds if a million
 * more turns of the known loop give exactly that many more instructions, and some more cycles. */
#include <limits.h>
#include <papi.h>
#include <stdio.h>

#include "ctests/known_loop.h"

#define MILLION 1000000L
#define ROUNDS 5

/* The least of a few rounds, since direct counts take in any other task that runs meanwhile. */
static __attribute__((noinline)) int count(int set, unsigned long turns, long long least[2])
{
    least[0] = least[1] = LLONG_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        long long values[2];
        int result = PAPI_start(set);

        known_loop(turns);
        if (result != PAPI_OK || (result = PAPI_stop(set, values)) != PAPI_OK)
            return result;
        for (int i = 0; i < 2; i++)
            least[i] = values[i] < least[i] ? values[i] : least[i];
    }
    return PAPI_OK;
}

int main(void)
{
    int events[] = {PAPI_TOT_INS, PAPI_TOT_CYC}, set = PAPI_NULL, result;
    long long fewer[2], more[2];

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return 1;
    if ((result = PAPI_create_eventset(&set)) != PAPI_OK ||
        (result = PAPI_add_events(set, events, 2)) != PAPI_OK ||
        (result = count(set, MILLION, fewer)) != PAPI_OK ||
        (result = count(set, 2 * MILLION, more)) != PAPI_OK) {
        printf("refused: %s\n", PAPI_strerror(result));
        return 1;
    }
    printf("a million more turns: %lld more instructions, %lld more cycles\n", more[0] - fewer[0],
           more[1] - fewer[1]);
    return more[0] - fewer[0] != MILLION * INSTRUCTIONS_PER_TURN || more[1] <= fewer[1];
}
