/* pmudirect stat */
#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/base/job.h"
#include "utils/pmudirect/common/destination.h"
#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/launch/child.h"
#include "utils/pmudirect/measure/cpu_list.h"
#include "utils/pmudirect/measure/groups.h"
#include "utils/pmudirect/measure/measure.h"
#include "utils/pmudirect/results/forms.h"
#include "utils/pmudirect/simulate/callgrind.h"

#define MOST_REPEATS 1000000
#define LONGEST_INTERVAL_MS 86400000

struct choices {
    struct items events, groups, metrics, processes, cpus;
    bool all_cpus;
    const char *file, *profile_file, *order;
    const struct form *form;
    struct simulation simulation;
    struct plan plan;
};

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
        add_items(option == 'e' ? &choices->events : &choices->groups, optarg);
        break;
    case 'p':
    case 'C':
        add_items(option == 'p' ? &choices->processes : &choices->cpus, optarg);
        break;
    case 'm':
        *PUSH(choices->metrics.each, choices->metrics.count) = optarg;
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
    case 'S':
        choices->order = optarg;
        break;
    case 'P':
        choices->profile_file = optarg;
        break;
    default:
        if (!selection_take_option(&choices->simulation.selection, option) &&
            !simulation_take_option(&choices->simulation, option))
            choices->form = choose_form(choices->form, option);
    }
}

static void check_combination(const struct choices *choices)
{
    const struct plan *plan = &choices->plan;
    const bool has_cpus = choices->all_cpus || choices->cpus.count > 0;
    const bool attaches = choices->processes.count > 0, repeats = plan->repeats > 1;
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
        {choices->order != NULL && !profiles, "--sort ranks the functions of --profile"},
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
                                            {"sort", required_argument, NULL, 'S'},
                                            {"profile", required_argument, NULL, 'P'},
                                            SELECTION_OPTIONS,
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

    FOR_EACH(process, choices->processes.each, choices->processes.count)
        add_process(&plan->processes, *process);
    FOR_EACH(range, choices->cpus.each, choices->cpus.count) {
        check_cpu_range(*range);
        plan->cpus = joined(plan->cpus, ",", *range);
    }
    plan->cpus = plan->cpus == NULL && choices->all_cpus ? online_cpus() : plan->cpus;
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
        counts_add(counts, hardware[i], false);
    for (size_t i = 0; i < LENGTH(software); i++)
        counts_add(counts, is_real ? software[i] : simulated[i], false);
    if (is_real && counts->target.machine.hardware.status != PMUD_OK)
        add_notice(counts->result, "no hardware events, but --sim can simulate them: %s",
                   counts->target.machine.hardware.text);
    if (counts->result->event_count == 0)
        quit(EXIT_NOT_RUN, "no software events either: %s", pmud_last_refusal()->text);
}

static void describe_run(struct result *result, const struct plan *plan)
{
    const struct pmud_job job = pmud_this_job();
    const char **words = (const char **)plan->words;

    result->origin = (struct origin){.command = words,
                                     .command_line = shell_line(words),
                                     .host = intern(job.host),
                                     .cpus = plan->cpus,
                                     .rank = job.rank,
                                     .ranks = job.ranks,
                                     .pids = plan->processes.all,
                                     .pid_count = plan->processes.count,
                                     .is_simulated = plan->simulation->is_wanted,
                                     .has_geometry = plan->simulation->is_wanted,
                                     .geometry = plan->simulation->geometry};
    result->is_repeated = plan->repeats > 1;
    result->parts[THREAD].is_wanted = plan->per_thread;
    result->parts[INTERVAL].is_wanted = plan->interval > 0;
}

static void fill(struct counts *counts, const struct choices *choices)
{
    counts_open(counts, choices->simulation.is_wanted ? &choices->simulation.geometry : NULL);
    describe_run(counts->result, &choices->plan);
    FOR_EACH(name, choices->events.each, choices->events.count) {
        if (**name == '\0')
            misuse("-e has an empty name");
        const enum pmud_status status = counts_add(counts, *name, true);
        if (status != PMUD_OK)
            quit(exit_status_of(status), "%s", explain_refused_event(&counts->target, *name));
    }
    FOR_EACH(metric, choices->metrics.each, choices->metrics.count)
        add_own_metric(counts, *metric);
    add_groups(counts, choices->groups);
    if (counts->result->event_count == 0)
        add_what_counts(counts);
    complete_metrics(counts);
    if (choices->order != NULL)
        choose_order(counts->result, choices->order);
    if (counts_add_terms(counts) != PMUD_OK)
        quit(EXIT_NOT_RUN, "%s", pmud_last_refusal()->text);
}

struct output {
    const struct counts *counts;
    const struct profile *profile;
    const struct form *form;
    struct destination to;
    bool has_intervals;          /* they went there as they came */
    const struct part *interval; /* the one to write, or NULL for the report */
};

static void print_output(const void *what, FILE *out)
{
    const struct output *output = what;

    if (output->profile != NULL)
        write_for_callgrind(output->counts, output->profile, out);
    else if (output->interval != NULL)
        output->form->write_interval(output->counts->result, output->interval, out);
    else
        output->form->write(output->counts->result, output->has_intervals, out);
}

static bool deliver(struct output output)
{
    return destination_write(&output.to, print_output, &output);
}

/* A file and a JSON document must be whole, so stderr then shows them, unless it takes the JSON. */
static void show_interval(void *context, const struct part *interval)
{
    const struct output *report = context;

    if (report->has_intervals)
        deliver(
            (struct output){report->counts, NULL, report->form, report->to, .interval = interval});
    else if (report->to.name != NULL)
        deliver((struct output){
            report->counts, NULL, &text_form, {.stream = STDERR_FILENO}, .interval = interval});
}

static struct destination prepare_profile(struct choices *choices, const struct counts *counts,
                                          struct destination of_report)
{
    static struct profile profile;
    bool is_any_simulated = false;

    if (choices->profile_file == NULL)
        return (struct destination){0};
    FOR_EACH_TERM(term, counts)
        is_any_simulated |= is_hardware(term);
    if (!is_any_simulated)
        misuse("--profile needs a simulated event; software events have no source line");

    const struct destination destination = destination_open(choices->profile_file, EXIT_NOT_RUN);
    if (destination.path != NULL && destination.path == of_report.path)
        misuse("the profile needs a file of its own, but the report goes to %s", destination.name);
    choices->simulation.profile = &profile;
    counts->result->parts[FUNCTION].is_wanted = true;
    return destination;
}

static int run(int argc, char **argv)
{
    static struct counts counts;
    static struct choices choices = {.form = &text_form};
    struct plan *plan = &choices.plan;

    read_options(argc, argv, &choices);
    if (plan->words[0] != NULL)
        take_timers_for_child();
    fill(&counts, &choices);

    plan->program = plan->words[0] != NULL ? find_program(plan->words[0]) : NULL;
    struct output report = {&counts, .form = choices.form,
                            .to = destination_open(choices.file, EXIT_NOT_RUN)};
    const struct destination profile = prepare_profile(&choices, &counts, report.to);

    report.has_intervals =
        plan->interval > 0 && report.to.path == NULL && report.form->write_interval != NULL;
    plan->on_interval = show_interval;
    plan->context = &report;
    measure(&counts, plan);

    bool is_whole = deliver(report);
    if (!is_whole && report.to.name != NULL) {
        complain("cannot write %s: %m; the report follows", report.to.name);
        deliver((struct output){&counts, .form = report.form, .to.stream = STDERR_FILENO});
    }
    if (profile.name != NULL &&
        !deliver((struct output){&counts, choices.simulation.profile, .to = profile})) {
        complain("cannot write %s: %m", profile.name);
        is_whole = false;
    }
    share_childs_interrupt();
    const int status = (int)counts.result->origin.exit_status;
    return status == 0 && (!is_whole || counts.result->faults.count > 0) ? EXIT_NOT_RUN : status;
}

const struct command stat_command = {
    .name = "stat",
    .arguments = "[OPTION]... [-- COMMAND...]",
    .summary = "Count the events of any program, with its threads and children",
    .help =
        "  -e EVENTS    any that PAPI has, and perf's spellings, separated by commas\n"
        "  -g GROUP     ipc, clock, cache, branch, tlb, flops, vector, memory, energy or\n"
        "               topdown; or several\n"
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
        "               with --sim, the counts by function, line and call, in Callgrind's format\n"
        "  --sort NAME  rank its functions by this event or metric, and not by "
        "cycles\n" SELECTION_HELP "\nWith no -e, -g or -m, it picks what can count here.\n"
        "The exit status is the command's, or 125 if the counting failed.\n",
    .run = run,
};
