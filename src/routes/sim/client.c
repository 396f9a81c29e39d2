#include "src/routes/sim/client.h"

#include <valgrind/valgrind.h>

uint64_t pmud_sim_ask(enum pmud_sim_request request, uint64_t first, uint64_t second,
                      uint64_t third, uint64_t fourth)
{
    return VALGRIND_DO_CLIENT_REQUEST_EXPR(0, request, first, second, third, fourth, 0);
}
