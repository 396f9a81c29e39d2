#include "src/routes/sim/client.h"

uint64_t pmud_sim_ask(enum pmud_sim_request request, uint64_t first, uint64_t second,
                      uint64_t third, uint64_t fourth)
{
    (void)request, (void)first, (void)second, (void)third, (void)fourth;
    return 0;
}
