/* pmudirect report */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "utils/pmudirect/common/destination.h"
#include "utils/pmudirect/results/forms.h"
#include "utils/pmudirect/results/merge.h"
#include "utils/pmudirect/results/reader.h"

struct choices {
    const struct form *form;
    const char *page;
    struct roofs roofs;
    struct merge_options merging;
    struct result *result;
};

static double positive(const char *option, bool is_whole)
{
    char *end;
    const double value = strtod(optarg, &end);

    if (*end != '\0' || !(value >= 1e-3 && value < MOST_RANKS) ||
        (is_whole && value != (double)(long)value))
        misuse("%s takes a positive %snumber, not '%s'", option, is_whole ? "whole " : "", optarg);
    return value;
}

static void read_options(int argc, char **argv, struct choices *choices)
{
    static const struct option options[] = {{"csv", no_argument, NULL, 'c'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"html", required_argument, NULL, 'H'},
                                            {"per-thread", no_argument, NULL, 't'},
                                            {"sort", required_argument, NULL, 'S'},
                                            {"with-waiting", no_argument, NULL, 'w'},
                                            {"ranks", required_argument, NULL, 'n'},
                                            {"line-bytes", required_argument, NULL, 'l'},
                                            {"peak-flops", required_argument, NULL, 'f'},
                                            {"peak-bandwidth", required_argument, NULL, 'b'},
                                            {"peak-l3-bandwidth", required_argument, NULL, '3'},
                                            HELP_OPTION,
                                            {0}};

    for (int option; (option = next_option(argc, argv, ":h", options)) != -1;) {
        if (option == 'H')
            choices->page = optarg;
        else if (option == 't')
            choices->merging.is_over_threads = true;
        else if (option == 'S')
            choices->merging.order = optarg;
        else if (option == 'w')
            choices->merging.with_waiting = true;
        else if (option == 'n')
            choices->merging.ranks = (long)positive("--ranks", true);
        else if (option == 'l')
            choices->merging.line_bytes = (unsigned)positive("--line-bytes", true);
        else if (option == 'f')
            choices->roofs.gflops = positive("--peak-flops", false);
        else if (option == 'b')
            choices->roofs.gbytes = positive("--peak-bandwidth", false);
        else if (option == '3')
            choices->roofs.l3_gbytes = positive("--peak-l3-bandwidth", false);
        else
            choices->form = choose_form(choices->form, option);
    }
}

static void check_options(const struct choices *choices)
{
    const char *suffix = choices->page != NULL ? strrchr(choices->page, '.') : NULL;

    if (suffix != NULL && strcmp(suffix, ".json") == 0)
        misuse("--html needs the page's name, and would overwrite %s", choices->page);
    if (choices->page == NULL &&
        (choices->roofs.gflops > 0 || choices->roofs.gbytes > 0 || choices->roofs.l3_gbytes > 0))
        misuse("the roofs are only for --html");
    if (choices->page != NULL && strcmp(choices->page, "-") == 0 && choices->form != &text_form)
        misuse("stdout cannot take both the page and another form");
}

static void print_page(const void *what, FILE *out)
{
    const struct choices *choices = what;

    write_page(choices->result, choices->roofs, out);
}

static int run(int argc, char **argv)
{
    static struct choices choices = {&text_form, .merging.ranks = -1};

    read_options(argc, argv, &choices);
    check_options(&choices);
    if (optind == argc)
        misuse("a file is missing");

    const bool is_only_page = choices.page != NULL && strcmp(choices.page, "-") == 0;
    choices.merging.keeps_bars = choices.page != NULL;
    choices.merging.tells_faults = choices.form != &text_form || is_only_page;
    choices.result = merge_files(argv + optind, (size_t)(argc - optind), choices.merging);
    const struct remarks *faults = &choices.result->faults;
    if (choices.result->files == 0) {
        FOR_EACH(fault, faults->each, faults->are_told ? 0 : MIN(faults->count, SHOWN_REMARKS))
            complain("%s", *fault);
        quit(EXIT_FAILURE, "there is nothing to report");
    }
    if (!is_only_page)
        choices.form->write(choices.result, false, stdout);
    fflush(stdout);
    if (choices.page != NULL) {
        const struct destination file = destination_open(choices.page, EXIT_FAILURE);

        if (!destination_write(&file, print_page, &choices))
            quit(EXIT_FAILURE, "cannot write %s: %m", file.name);
    }
    return faults->count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command report_command = {
    .name = "report",
    .arguments = "[--csv | --json] [--html PAGE] [OPTION]... FILE...",
    .summary = "Merge the reports of a job's ranks and threads, and show the imbalance",
    .help = "  FILE                   JSON of stat or of PAPI's high-level API, or a folder of it\n"
            "  --csv, --json          the report in that form\n"
            "  --html PAGE            also one page with a roofline, bars and a flame graph\n"
            "  --per-thread           min, max and mean over all threads, not over the ranks\n"
            "  --sort NAME            rank the functions and regions by this event or metric\n"
            "  --with-waiting         count a simulated run's waiting in MPI and OpenMP as work\n"
            "  --ranks N              the job's size, if the files do not say\n"
            "  --line-bytes N         a cache line, for the files of stock PAPI; 64 by default\n"
            "  --peak-flops GFLOP/S   one host's roofs; without them this machine is measured\n"
            "  --peak-bandwidth GB/S\n"
            "  --peak-l3-bandwidth GB/S\n"
            "                         the roof for a job that has only intensity_l2\n\n"
            "The exit status is 1 if a rank is missing, or a file is incomplete or left out.\n",
    .run = run,
};
