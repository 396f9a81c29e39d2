/* pmudirect report */
#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/common/destination.h"
#include "utils/pmudirect/results/files.h"
#include "utils/pmudirect/results/reader.h"
#include "utils/pmudirect/results/report_forms.h"

struct choices {
    merge_form *form;
    const char *page;
    struct roofs roofs;
    long ranks;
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

static void read_options(int argc, char **argv, struct choices *choices, struct merge *merge)
{
    static const struct option options[] = {{"csv", no_argument, NULL, 'c'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"html", required_argument, NULL, 'H'},
                                            {"per-thread", no_argument, NULL, 't'},
                                            {"ranks", required_argument, NULL, 'n'},
                                            {"line-bytes", required_argument, NULL, 'l'},
                                            {"peak-flops", required_argument, NULL, 'f'},
                                            {"peak-bandwidth", required_argument, NULL, 'b'},
                                            HELP_OPTION,
                                            {0}};

    for (int option; (option = next_option(argc, argv, ":h", options)) != -1;) {
        merge_form *form = option == 'c' ? merge_as_csv : merge_as_json;

        if (option == 'H')
            choices->page = optarg;
        else if (option == 't')
            merge->is_over_threads = true;
        else if (option == 'n')
            choices->ranks = (long)positive("--ranks", true);
        else if (option == 'l')
            merge->line_bytes = (unsigned)positive("--line-bytes", true);
        else if (option == 'f')
            choices->roofs.gflops = positive("--peak-flops", false);
        else if (option == 'b')
            choices->roofs.gbytes = positive("--peak-bandwidth", false);
        else if (choices->form == merge_as_text || choices->form == form)
            choices->form = form;
        else
            misuse("give --csv or --json, not both");
    }
}

static void check_options(const struct choices *choices)
{
    const char *suffix = choices->page != NULL ? strrchr(choices->page, '.') : NULL;

    if (suffix != NULL && strcmp(suffix, ".json") == 0)
        misuse("--html needs the page's name, and would overwrite %s", choices->page);
    if (choices->page == NULL && (choices->roofs.gflops > 0 || choices->roofs.gbytes > 0))
        misuse("the roofs are only for --html");
    if (choices->page != NULL && strcmp(choices->page, "-") == 0 && choices->form != merge_as_text)
        misuse("stdout cannot take both the page and another form");
}

struct page {
    const struct merge *merge;
    struct roofs roofs;
};

static void print_page(const void *what, FILE *out)
{
    const struct page *page = what;

    merge_as_page(page->merge, page->roofs, out);
}

static void write_page(const struct merge *merge, const struct choices *choices)
{
    fflush(stdout);
    struct destination file = destination_open(choices->page, EXIT_FAILURE);

    if (!destination_write(&file, print_page, &(struct page){merge, choices->roofs}))
        quit(EXIT_FAILURE, "cannot write %s: %m", file.name);
    destination_close(&file);
}

static int run(int argc, char **argv)
{
    static struct merge merge;
    struct choices choices = {merge_as_text, .ranks = -1};

    read_options(argc, argv, &choices, &merge);
    check_options(&choices);
    if (optind == argc)
        misuse("a file is missing");

    const bool is_only_page = choices.page != NULL && strcmp(choices.page, "-") == 0;
    merge.keeps_bars = choices.page != NULL;
    merge.tells_faults = choices.form != merge_as_text || is_only_page;
    merge_files(&merge, argv + optind, (size_t)(argc - optind), choices.ranks);
    if (merge.files == 0) {
        for (size_t i = 0; i < merge.faults.count && !merge.tells_faults; i++)
            complain("%s", merge.faults.each[i]);
        quit(EXIT_FAILURE, "there is nothing to report");
    }
    if (!is_only_page)
        choices.form(&merge, stdout);
    if (choices.page != NULL)
        write_page(&merge, &choices);
    return merge.faults.count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command report_command = {
    .name = "report",
    .arguments = "[--csv | --json] [--html PAGE] [OPTION]... FILE...",
    .summary = "Merge the reports of a job's ranks and threads, and show the imbalance",
    .help = "  FILE                   JSON of stat or of PAPI's high-level API, or a folder of it\n"
            "  --csv, --json          the report in that form\n"
            "  --html PAGE            also one page with bars, intervals and a roofline\n"
            "  --per-thread           min, max and mean over all threads, not over the ranks\n"
            "  --ranks N              the job's size, if the files do not say\n"
            "  --line-bytes N         a cache line, for the high-level API's files; 64 by default\n"
            "  --peak-flops GFLOP/S   one host's roofs; without them this machine is measured\n"
            "  --peak-bandwidth GB/S\n\n"
            "The exit status is 1 if a rank is missing, or a file is incomplete or left out.\n",
    .run = run,
};
