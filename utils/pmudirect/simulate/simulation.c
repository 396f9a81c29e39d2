#include "utils/pmudirect/simulate/simulation.h"

#include <inttypes.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/launch/child.h"
#include "utils/pmudirect/launch/linkage.h"

#define TOOL_FOLDER "%s/pmudirect"
/* Valgrind would cut the main thread's stack down to the first. */
#define VALGRINDS_STACK (16 << 20)
#define LARGEST_STACK (1 << 30)

static const char *const fixed_arguments[] = {
    "--tool=pmudirect",
    "--quiet",
    "--command-line-only=yes",
    "--trace-children=yes",
    "--vgdb=no",
    "--max-threads=2048",
    "--sigill-diagnostics=no",
    /* Else a thread that spins on a lock can keep its holder from running. */
    "--fair-sched=try",
    /* Our counting between an exclusive load and its store would make the store fail for ever. */
    "--sim-hints=fallback-llsc",
};

bool simulation_take_option(struct simulation *simulation, int option)
{
    if (option == SIM_OPTION) {
        simulation->is_wanted = true;
    } else if (option == MACHINE_OPTION) {
        simulation->geometry.machine = optarg;
    } else if (option > SIM_OPTION) {
        const enum pmud_sim_cache cache = (enum pmud_sim_cache)(option - SIM_OPTION - 1);

        geometry_choose(&simulation->geometry, cache, optarg);
    }
    return option >= SIM_OPTION;
}

enum pmud_status simulator_availability(void)
{
    if (*PMUD_VALGRIND == '\0' || access(kept(TOOL_FOLDER, our_library_folder()), X_OK) != 0)
        return pmud_refuse(PMUD_UNSUPPORTED,
                           "this pmudirect was built without the simulator" PMUD_FIX
                           "on x86-64 or arm64, install Valgrind and pkg-config, and build again");
    if (access(PMUD_VALGRIND, X_OK) != 0)
        return pmud_refuse(PMUD_UNSUPPORTED,
                           "the simulator needs %s: %m" PMUD_FIX "install Valgrind", PMUD_VALGRIND);
    return PMUD_OK;
}

void simulation_check(struct simulation *simulation)
{
    for (unsigned cache = 0; cache < PMUD_SIM_CACHES && !simulation->is_wanted; cache++)
        if (simulation->geometry.caches[cache].name != NULL)
            misuse("--%s needs --sim", simulation->geometry.caches[cache].name);
    if (simulation->geometry.machine != NULL && !simulation->is_wanted)
        misuse("--machine needs --sim");
    if (simulation->selection.an_option != NULL && !simulation->is_wanted)
        misuse("%s needs --sim", simulation->selection.an_option);
    geometry_complete(&simulation->geometry);
    if (simulation->is_wanted && simulator_availability() != PMUD_OK)
        quit(EXIT_NOT_RUN, "%s", pmud_last_refusal()->text);
}

#define ADD_WORD(...) (*PUSH(command.each, command.count) = kept(__VA_ARGS__))

char **simulated_command(const struct simulation *simulation, char *const *words)
{
    const char *folder = kept(TOOL_FOLDER, our_library_folder());
    struct rlimit stack;
    struct items command = {0};

    set_variable("VALGRIND_LIB", folder);
    /* The site's default may be "off". */
    set_variable("PAPI_PMUDIRECT_ROUTE", "auto");

    ADD_WORD("%s/" PMUD_SIM_PROGRAM, folder);
    FOR_EACH(argument, fixed_arguments, LENGTH(fixed_arguments))
        ADD_WORD("%s", *argument);
    FOR_EACH(cache, simulation->geometry.caches, PMUD_SIM_CACHES)
        if (cache->name != NULL)
            ADD_WORD("--%s=%" PRIu64 ",%" PRIu64 ",%" PRIu64, cache->name, cache->lines,
                     cache->ways, cache->line_size);
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur > VALGRINDS_STACK)
        ADD_WORD("--main-stacksize=%d", (int)MIN(stack.rlim_cur, LARGEST_STACK));
    if (simulation->tally.pipe_name != NULL) {
        ADD_WORD("--events=%" PRIu64, simulation->whole_run_events);
        ADD_WORD("--totals=%s", simulation->tally.pipe_name);
    }
    if (simulation->profile != NULL)
        ADD_WORD("--profile=yes");
    if (simulation->tally.shows_progress)
        ADD_WORD("--progress=yes");
    if (simulation->by_thread)
        ADD_WORD("--per-thread=yes");
    selection_add_words(&simulation->selection, &command);
    ADD_WORD("--");
    do
        *PUSH(command.each, command.count) = *words;
    while (*words++ != NULL);
    return (char **)command.each;
}

void simulation_count_throughout(struct simulation *simulation, uint64_t events)
{
    tally_begin(&simulation->tally, simulation->profile);
    simulation->whole_run_events =
        simulation->tally.shows_progress ? events | UINT64_C(1) << PMUD_SIM_INSTRUCTIONS : events;
}
