/* pmudirect import */
#include "utils/pmudirect/import/import.h"

#include <stdlib.h>
#include <string.h>

#include "src/catalog/imported.h"
#include "utils/pmudirect/common/table.h"
#include "utils/pmudirect/common/text.h"

static void print_summary(const struct import_table *tables, const char *folder)
{
    struct table summary = {0};

    table_add_heading(&summary, "chip,PMU,>events,>refused,>unnamed");
    for (; tables != NULL; tables = tables->next)
        table_add(&summary, tables->name, tables->pmu,
                  kept("%u", (unsigned)json_object_object_length(tables->names) - tables->refused),
                  kept("%u", tables->refused), kept("%u", tables->unnamed));
    table_print(&summary, stdout);
    if (strcmp(folder, PMUD_EVENTS_FOLDER) == 0)
        return;

    char *real = realpath(folder, NULL);
    printf("\nTo use them: export " PMUD_EVENTS_VARIABLE "=%s\n",
           shell_line((const char *[]){real != NULL ? real : folder, NULL}));
    free(real);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"cpu", required_argument, NULL, 'c'},
                                            HELP_OPTION,
                                            {0}};
    static struct import_table *tables;
    const char *folder = PMUD_EVENTS_FOLDER, *cpus = NULL;

    for (int option; (option = next_option(argc, argv, ":ho:", options)) != -1;)
        *(option == 'o' ? &folder : &cpus) = optarg;
    if (argc - optind != 1)
        misuse("give one path");
    if (*folder == '\0')
        misuse("-o needs a folder");

    tables = read_sources(argv[optind], cpus);
    write_store(folder, tables);
    print_summary(tables, folder);
    return EXIT_SUCCESS;
}

const struct command import_command = {
    .name = "import",
    .arguments = "[-o DIR] [--cpu ID] PATH",
    .summary = "Add the core events in the vendors' JSON to those that PAPI and stat know",
    .help =
        "  -o, --output DIR  where to keep them; programs find them by " PMUD_EVENTS_VARIABLE
        "=DIR.\n"
        "                    The default needs no variable: " PMUD_EVENTS_FOLDER "\n"
        "  --cpu ID          the CPUs that one chip's folder or file is for, if no map says:\n"
        "                    such as GenuineIntel-6-CF, AuthenticAMD-26-2 or a MIDR, 0x410fd4f0\n"
        "  PATH              Linux's tools/perf/pmu-events/arch, Intel's perfmon or Arm's data;\n"
        "                    or one architecture or chip within them\n\n"
        "DIR keeps the chips of earlier imports, and is left as it was if the input is bad.\n",
    .run = run,
};
