/* Running a command on the simulator. */
#ifndef PMUD_UTILS_SIMULATE_SIMULATION_H
#define PMUD_UTILS_SIMULATE_SIMULATION_H

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/simulate/geometry.h"
#include "utils/pmudirect/simulate/selection.h"

#define SIMULATED_NOTICE                                                                           \
    "counts are simulated, in user mode only; cycles, misses and mispredictions come from a model"

#define SIM_OPTION 0x100
#define MACHINE_OPTION (SIM_OPTION + 1 + PMUD_SIM_CACHES)
#define CACHE_OPTION(name, cache)                                                                  \
    {                                                                                              \
        name, required_argument, NULL, SIM_OPTION + 1 + (cache)                                    \
    }
#define SIMULATION_OPTIONS                                                                         \
    {"sim", no_argument, NULL, SIM_OPTION}, {"machine", required_argument, NULL, MACHINE_OPTION},  \
        CACHE_OPTION("l1i", PMUD_SIM_L1I), CACHE_OPTION("l1d", PMUD_SIM_L1D),                      \
        CACHE_OPTION("l2", PMUD_SIM_L2), CACHE_OPTION("l3", PMUD_SIM_L3),                          \
        CACHE_OPTION("itlb", PMUD_SIM_ITLB), CACHE_OPTION("dtlb", PMUD_SIM_DTLB)
#define SIMULATION_HELP                                                                            \
    "  --sim        count on the simulated PMU, which needs no hardware and no permission\n"       \
    "  --machine NAME\n"                                                                           \
    "               with the caches of host, sapphire_rapids, zen4, neoverse_v2 or another chip\n" \
    "  --l1i, --l1d, --l2, --l3 SIZE,WAYS,LINE\n"                                                  \
    "               its caches: 32K,8,64 (both L1), 512K,8,64 and 8M,16,64 by default\n"           \
    "  --itlb, --dtlb ENTRIES,WAYS,PAGE\n"                                                         \
    "               its TLBs: 64,4,4K by default\n"

struct simulation {
    bool is_wanted, by_thread;
    struct geometry geometry;
    struct selection selection;
    uint64_t whole_run_events;
    struct tally tally;
    struct profile *profile; /* NULL unless one is wanted */
};

/* False if the option is not one of SIMULATION_OPTIONS. */
bool simulation_take_option(struct simulation *simulation, int option);
/* Call after the last option. Quits if the simulator is wanted and cannot be had. */
void simulation_check(struct simulation *simulation);
enum pmud_status simulator_availability(void);

/* The command that runs `words` on the simulator. It sets the variables that this needs. */
char **simulated_command(const struct simulation *simulation, char *const *words);

/* Has these events counted from end to end, into the tally. Call before simulated_command. */
void simulation_count_throughout(struct simulation *simulation, uint64_t events);

#endif
