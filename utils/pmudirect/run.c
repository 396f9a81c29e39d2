/* pmudirect run */
#include "utils/pmudirect/launch/child.h"
#include "utils/pmudirect/launch/linkage.h"
#include "utils/pmudirect/measure/region_events.h"
#include "utils/pmudirect/simulate/waiting.h"

static void check_route(void)
{
    if (read_settings(EXIT_NOT_RUN).route == PMUD_ROUTE_OFF)
        complain("PAPI_PMUDIRECT_ROUTE is off, so PAPI's own component will count");
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"group", required_argument, NULL, 'g'}, SIMULATION_OPTIONS, HELP_OPTION, {0}};
    struct simulation simulation = {0};
    struct items groups = {0};

    for (int option; (option = next_option(argc, argv, "+:g:h", options)) != -1;)
        if (!simulation_take_option(&simulation, option))
            add_items(&groups, optarg);
    if (optind == argc)
        misuse("a command is missing");
    simulation_check(&simulation);

    const char *program = find_program(argv[optind]);
    prefer_our_library();
    require_our_library(program);
    if (groups.count > 0)
        set_events_of_groups(groups, &simulation);
    if (!simulation.is_wanted) {
        check_route();
        become(argv + optind);
    }
    complain("%s", joined(SIMULATED_NOTICE, "; ", make_waiting_passive()));
    become(simulated_command(&simulation, argv + optind));
}

const struct command run_command = {
    .name = "run",
    .arguments = "[-g GROUP] [--sim] -- COMMAND [ARGUMENT]...",
    .summary = "Run a PAPI program on pmudirect's library, or on its simulator",
    .help = "  -g GROUP     has the high-level API count the events of these groups of "
            "stat's\n" SIMULATION_HELP
            "\nThe exit status is the command's, or 125 if it would run on another PAPI.\n",
    .run = run,
};
