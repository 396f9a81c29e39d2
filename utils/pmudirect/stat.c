/* pmudirect stat */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "utils/pmudirect/common/destination.h"
#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/launch/child.h"
#include "utils/pmudirect/measure/cpu_list.h"
#include "utils/pmudirect/measure/groups.h"
#include "utils/pmudirect/results/stat_forms.h"
#include "utils/pmudirect/simulate/callgrind.h"

#define MOST_REPEATS 1000000
#define LONGEST_INTERVAL_MS 86400000

struct choices {
    char *events, *groups, *processes, *cpus; /* separated by commas; NULL if there are none */
    const char **metrics;
    size_t metric_count;
    bool all_cpus;
    const char *file, *profile_file;
    report_form *form;
    struct simulation simulation;
    struct plan plan;
};

static void append(char **list, const char *more)
{
    char *longer = *list != NULL ? formatted("%s,%s", *list, more) : formatted("%s", more);

    free(*list);
    *list = longer;
}

static void choose_form(struct choices *choices, report_form *form)
{
    if (choices->form != report_as_text && choices->form != form)
        misuse("give --csv or --json, not both");
    choices->form = form;
}

static unsigned take_count(int option, const char *what, unsigned most)
{
    char *end;
    const unsigned long long number = strtoull(optarg, &end, 10);

    if (!isdigit((unsigned char)*optarg) || *end != '\0' || number < 1 || number > most)
        misuse("-%c takes %s from 1 to %u, not '%s'", option, what, most, optarg);
    return (unsigned)number;
}

static void take_option(struct choices *choices, int option)
{
    switch (option) {
    case 'e':
    case 'g':
        append(option == 'e' ? &choices->events : &choices->groups, optarg);
        break;
    case 'p':
    case 'C':
        append(option == 'p' ? &choices->processes : &choices->cpus, optarg);
        break;
    case 'm':
        choices->metrics =
            allocated(reallocarray(choices->metrics, choices->metric_count + 1, sizeof optarg));
        choices->metrics[choices->metric_count++] = optarg;
        break;
    case 'a':
        choices->all_cpus = true;
        break;
    case 'T':
        choices->plan.per_thread = choices->simulation.by_thread = true;
        break;
    case 'I':
        choices->plan.interval = take_count(option, "milliseconds", LONGEST_INTERVAL_MS) / 1e3;
        break;
    case 'r':
        choices->plan.repeats = take_count(option, "a number of runs", MOST_REPEATS);
        break;
    case 'o':
        choices->file = optarg;
        break;
    case 'P':
        choices->profile_file = optarg;
        break;
    default:
        if (!simulation_take_option(&choices->simulation, option))
            choose_form(choices, option == 'c' ? report_as_csv : report_as_json);
    }
}

static void check_combination(const struct choices *choices)
{
    const struct plan *plan = &choices->plan;
    const bool has_cpus = choices->all_cpus || choices->cpus != NULL;
    const bool attaches = choices->processes != NULL, repeats = plan->repeats > 1;
    const bool is_simulated = choices->simulation.is_wanted,
               profiles = choices->profile_file != NULL;
    const struct {
        bool applies;
        const char *reason;
    } refusals[] = {
        {is_simulated && (attaches || has_cpus),
         "the simulator counts only a command that it starts, so -p, -a and -C need real counters"},
        {is_simulated && plan->interval > 0,
         "time on the simulator is not the program's, so -I needs real counters"},
        {profiles && !is_simulated,
         "--profile needs --sim; on hardware, sample with perf record or TAU"},
        {plan->words[0] == NULL && (repeats || (!attaches && !has_cpus)), "a command is missing"},
        {attaches && has_cpus, "give processes with -p or CPUs with -a or -C, not both"},
        {plan->per_thread && has_cpus,
         "a CPU's counters cannot tell threads apart; --per-thread needs a command or -p"},
        {repeats && (plan->per_thread || plan->interval > 0 || profiles),
         "-r gives the mean of totals; threads, intervals and a profile belong to one run"},
    };

    for (size_t i = 0; i < LENGTH(refusals); i++)
        if (refusals[i].applies)
            misuse("%s", refusals[i].reason);
}

static void read_options(int argc, char **argv, struct choices *choices)
{
    static const struct option options[] = {{"events", required_argument, NULL, 'e'},
                                            {"group", required_argument, NULL, 'g'},
                                            {"metric", required_argument, NULL, 'm'},
                                            {"pid", required_argument, NULL, 'p'},
                                            {"all-cpus", no_argument, NULL, 'a'},
                                            {"cpu", required_argument, NULL, 'C'},
                                            {"per-thread", no_argument, NULL, 'T'},
                                            {"interval-print", required_argument, NULL, 'I'},
                                            {"repeat", required_argument, NULL, 'r'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"csv", no_argument, NULL, 'c'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"profile", required_argument, NULL, 'P'},
                                            SIMULATION_OPTIONS,
                                            HELP_OPTION,
                                            {0}};
    struct plan *plan = &choices->plan;

    for (int option; (option = next_option(argc, argv, "+:e:g:m:p:aC:I:r:o:h", options)) != -1;)
        take_option(choices, option);
    plan->words = argv + optind;
    plan->simulation = &choices->simulation;
    check_combination(choices);
    simulation_check(&choices->simulation);

    drop_blanks_at_commas(choices->events);
    drop_blanks_at_commas(choices->groups);
    drop_blanks_at_commas(choices->processes);
    drop_blanks_at_commas(choices->cpus);
    if (choices->processes != NULL)
        plan->processes = read_process_ids(choices->processes);
    if (choices->cpus != NULL)
        check_cpu_list(choices->cpus);
    plan->cpus = choices->cpus == NULL && choices->all_cpus ? online_cpus() : choices->cpus;
}

static void add_what_counts(struct counts *counts)
{
    static const char *const software[] = {"perf::TASK-CLOCK", "perf::PAGE-FAULTS",
                                           "perf::CONTEXT-SWITCHES", "perf::CPU-MIGRATIONS"};
    static const char *const hardware[] = {"PAPI_TOT_INS", "PAPI_TOT_CYC", "PAPI_BR_INS",
                                           "PAPI_BR_MSP"};
    static const char *const simulated[] = {"PAPI_FP_OPS", "PAPI_L1_DCA", "PAPI_L1_DCM",
                                            "PAPI_L3_TCM"};
    const bool is_real = counts->target.is_this_machine;
    /* A grant cannot multiplex. The smallest PMUs have two counters, and the VIA C3 one. */
    const size_t under_grant =
        __builtin_popcountll(counts->target.machine.cpu.counters) == 1 ? 1 : 2;
    const size_t count = is_real && !pmud_has_perf_hardware(&counts->target.machine)
                             ? under_grant
                             : LENGTH(hardware);

    for (size_t i = 0; i < count; i++)
        counts_add(counts, hardware[i]);
    for (size_t i = 0; i < LENGTH(software); i++)
        counts_add(counts, is_real ? software[i] : simulated[i]);
    if (is_real && counts->target.machine.hardware.status != PMUD_OK)
        counts_add_notice(counts, formatted("no hardware events, but --sim can simulate them: %s",
                                            counts->target.machine.hardware.text));
    if (counts->quantity_count == 0)
        quit(EXIT_NOT_RUN, "no software events either: %s", pmud_last_refusal()->text);
}

static void fill(struct counts *counts, const struct choices *choices)
{
    static const enum pmud_sim_cache caches[] = {PMUD_SIM_L1D, PMUD_SIM_L2, PMUD_SIM_L3};

    counts_open(counts, choices->simulation.is_wanted);
    counts->geometry = choices->simulation.is_wanted ? &choices->simulation.geometry : NULL;
    for (unsigned level = 0; level < CACHE_LEVELS && counts->geometry != NULL; level++)
        counts->line_sizes[level] = (unsigned)counts->geometry->caches[caches[level]].line_size;

    for (char *rest = choices->events, *name; (name = next_event_name(&rest)) != NULL;) {
        if (*name == '\0')
            misuse("-e has an empty name");
        const enum pmud_status status = counts_add_any(counts, name);
        if (status != PMUD_OK)
            quit(exit_status_of(status), "%s", explain_refused_event(&counts->target, name));
    }
    for (size_t i = 0; i < choices->metric_count; i++)
        add_own_metric(counts, choices->metrics[i]);
    for (char *rest = choices->groups, *group; (group = strsep(&rest, ",")) != NULL;)
        add_group(counts, group);
    if (counts->quantity_count == 0)
        add_what_counts(counts);
    complete_metrics(counts);
    if (counts_add_terms(counts) != PMUD_OK)
        quit(EXIT_NOT_RUN, "%s", pmud_last_refusal()->text);
}

static void print_report(const void *what, FILE *out)
{
    const struct report *report = what;

    report->form(report, out);
}

static bool deliver(struct report report, report_form *form, const struct destination *to)
{
    report.form = form;
    return destination_write(to, print_report, &report);
}

/* Where intervals are shown as they come. */
struct ticker {
    const struct report *report;
    report_form *form; /* NULL if nowhere */
    struct destination to;
};

static void show_interval(void *context)
{
    const struct ticker *ticker = context;

    if (ticker->form != NULL)
        deliver(*ticker->report, ticker->form, &ticker->to);
}

/* A file and a JSON document must be whole, so stderr then shows them, unless it takes the JSON. */
static struct ticker ticker_for(struct report *report, report_form *form,
                                const struct destination *output)
{
    report->has_shown_intervals = output->path == NULL && form != report_as_json;
    if (report->has_shown_intervals)
        return (struct ticker){
            report, form == report_as_csv ? last_interval_as_csv : last_interval_as_text, *output};
    return (struct ticker){report, output->name != NULL ? last_interval_as_text : NULL,
                           destination_open(NULL, EXIT_NOT_RUN)};
}

static struct destination prepare_profile(struct choices *choices, const struct counts *counts,
                                          struct destination of_report)
{
    static struct profile profile;
    bool is_any_simulated = false;

    if (choices->profile_file == NULL)
        return (struct destination){0};
    for (unsigned i = 0; i < counts->term_count; i++)
        is_any_simulated |= counts->terms[i].event.kind == PMUD_HARDWARE;
    if (!is_any_simulated)
        misuse("--profile needs a simulated event; software events have no source line");

    const struct destination destination = destination_open(choices->profile_file, EXIT_NOT_RUN);
    if (destination_is_same_file(&destination, &of_report))
        misuse("the profile needs a file of its own, but the report goes to %s", destination.name);
    choices->simulation.profile = &profile;
    return destination;
}

static int run(int argc, char **argv)
{
    static struct counts counts;
    static struct choices choices = {.form = report_as_text};
    struct plan *plan = &choices.plan;

    read_options(argc, argv, &choices);
    if (plan->words[0] != NULL)
        take_timers_for_child();
    fill(&counts, &choices);

    char *program = plan->words[0] != NULL ? find_program(plan->words[0]) : NULL;
    struct destination output = destination_open(choices.file, EXIT_NOT_RUN);
    struct destination profile = prepare_profile(&choices, &counts, output);
    struct report report = {.counts = &counts,
                            .command = plan->words,
                            .plan = plan,
                            .profile = choices.simulation.profile};
    struct ticker ticker = ticker_for(&report, choices.form, &output);

    plan->program = program;
    plan->on_interval = show_interval;
    plan->context = &ticker;
    report.outcome = measure(&counts, plan);

    bool is_whole = deliver(report, choices.form, &output);
    if (!is_whole && output.name != NULL) {
        complain("cannot write %s: %m; the report follows", output.name);
        report.has_shown_intervals = false;
        deliver(report, choices.form, &(struct destination){.stream = STDERR_FILENO});
    }
    if (profile.name != NULL && !deliver(report, report_for_callgrind, &profile)) {
        complain("cannot write %s: %m", profile.name);
        is_whole = false;
    }
    is_whole &= report.outcome.shortfall == NULL;
    free(report.outcome.shortfall);
    destination_close(&output);
    destination_close(&profile);
    free(program);
    share_childs_interrupt();
    return report.outcome.exit_status == 0 && !is_whole ? EXIT_NOT_RUN : report.outcome.exit_status;
}

const struct command stat_command = {
    .name = "stat",
    .arguments = "[OPTION]... [-- COMMAND...]",
    .summary = "Count the events of any program, with its threads and children",
    .help =
        "  -e EVENTS    any that PAPI has, and perf's spellings, separated by commas\n"
        "  -g GROUP     ipc, cache, branch, tlb, flops, memory, energy or topdown; or several\n"
        "  -m NAME=FORMULA\n"
        "               a metric of your own, such as cpi=PAPI_TOT_CYC/PAPI_TOT_INS\n"
        "  --per-thread a row for each thread\n"
        "  -p PIDS      count running processes, until they end, the command ends, or Ctrl-C\n"
        "  -a           count all that runs on every CPU\n"
        "  -C LIST      the same on these CPUs, such as 0-3,8\n"
        "  -I MS        also give the counts of each interval, as they come\n"
        "  -r N         run N times, and give the mean and the standard deviation\n"
        "  -o FILE      the report goes here, not to stderr; - is stdout, %r the rank, %% is %\n"
        "  --csv, --json\n"
        "               the report in that form\n" SIMULATION_HELP "  --profile FILE\n"
        "               with --sim, the counts by function and line, in Callgrind's format\n"
        "\nWith no -e, -g or -m, it picks what can count here.\n"
        "The exit status is the command's, or 125 if the counting failed.\n",
    .run = run,
};
