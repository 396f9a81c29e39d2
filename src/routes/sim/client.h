/* Valgrind's client requests, where the simulator is built. */
#ifndef PMUD_ROUTES_SIM_CLIENT_H
#define PMUD_ROUTES_SIM_CLIENT_H

#include "src/routes/sim/protocol.h"

/* Gives 0 unless the program runs on our tool. */
uint64_t pmud_sim_ask(enum pmud_sim_request request, uint64_t first, uint64_t second,
                      uint64_t third, uint64_t fourth);

#endif
