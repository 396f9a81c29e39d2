/* pmudirect selftest. Each route is tried in a process of its own, which is this command again. */
#include <math.h>
#include <papi.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/catalog/selector.h"
#include "src/routes/grant/advice.h"
#include "utils/pmudirect/common/reasons.h"
#include "utils/pmudirect/common/table.h"
#include "utils/pmudirect/common/target.h"
#include "utils/pmudirect/inspect/diagnosis.h"
#include "utils/pmudirect/launch/child.h"
#include "utils/pmudirect/selftest/benches.h"
#include "utils/pmudirect/selftest/call_costs.h"
#include "utils/pmudirect/selftest/known_counts.h"
#include "utils/pmudirect/simulate/simulation.h"

#define WORKER_OPTION "--worker"
#define MOST_RESULTS 64

struct trial {
    const char *route;
    const char *setting; /* of PAPI_PMUDIRECT_ROUTE */
    const struct loop *loops;

    struct pmud_reason obstacle;
    bool has_crashed;
    struct verdict results[MOST_RESULTS];
    unsigned result_count;
    struct call_costs costs;
};

enum {
    GRANT,
    DIRECT,
    PERF,
    SOFTWARE,
    SIMULATED
};

/* Direct is first, because perf takes away the access that a third-party module gave. */
static struct trial trials[] = {
    [GRANT] = {"grant", "direct", .loops = hardware_loops},
    [DIRECT] = {"direct", "direct", .loops = hardware_loops},
    [PERF] = {"perf", "perf", .loops = hardware_loops},
    [SOFTWARE] = {"software", "perf", .loops = software_loops},
    [SIMULATED] = {"sim", "auto", .loops = hardware_loops},
};

/* "direct" is the module, or else a grant. A grant has a trial of its own only beside the module.
 */
static struct trial *first_trial = &trials[DIRECT];

static struct bench benches[] = {{.is_simulated = false}, {.is_simulated = true}};

#define FOR_EACH_TRIAL(trial) FOR_EACH(trial, first_trial, trials + LENGTH(trials) - first_trial)

static bool agrees(const struct verdict *result)
{
    return result->least <= result->counted && result->counted <= result->most;
}

static void stay_on_this_cpu(void)
{
    const size_t cpu = (size_t)sched_getcpu(), size = CPU_ALLOC_SIZE(cpu + 1);
    cpu_set_t *only = allocated(calloc(1, size));

    CPU_SET_S(cpu, size, only);
    if (sched_setaffinity(0, size, only) != 0)
        complain("cannot pin this process, as a grant and the cache loops need: %m");
    free(only);
}

static void run_trial(struct trial *trial)
{
    char *words[] = {(char *)own_path(), "selftest", WORKER_OPTION, (char *)trial->route, NULL};

    set_variable("PAPI_PMUDIRECT_ROUTE", trial->setting);
    char **simulated =
        trial == &trials[SIMULATED] ? simulated_command(&(struct simulation){0}, words) : NULL;
    char *output = output_of(simulated != NULL ? simulated : words);

    trial->has_crashed = output == NULL;
    trial->costs = read_costs(output);
    for (char *at = output;
         at != NULL && trial->result_count < MOST_RESULTS &&
         read_count(trial->loops, simulated != NULL, &at, &trial->results[trial->result_count]);)
        trial->result_count++;
    free(output);
    free(simulated);
}

static bool has_plain_msr(void)
{
    return access("/dev/cpu/0/msr", W_OK) == 0;
}

/* Root needs no module of ours. But writing to the plain device taints the kernel, so root has to
 * ask. */
static void mention_plain_msr(const struct pmud_machine *machine, struct pmud_reason *obstacle)
{
    char fix[80];

    if (obstacle->status != PMUD_NOT_GRANTED || !pmud_has_x86_selectors(&machine->cpu) ||
        geteuid() != 0)
        return;
    snprintf(fix, sizeof fix, "run %sPAPI_PMUDIRECT_ROUTE=direct pmudirect selftest",
             has_plain_msr() ? "" : "modprobe msr; ");
    pmud_keep_reason(
        obstacle,
        pmud_refuse_grant(&machine->cpu, PMUD_NOT_GRANTED,
                          "no msr_safe device grants the counter MSRs, and root's msr device "
                          "is used only on request, as that taints the kernel",
                          fix));
}

/* The setting "direct" never falls back to perf, but would take a grant before the module. */
static void plan_for_module(const struct diagnosis *diagnosis)
{
    const bool has_grant = pmud_has_grant(&diagnosis->machine);

    if (diagnosis->machine.settings.route == PMUD_ROUTE_AUTO && (has_grant || has_plain_msr()))
        trials[DIRECT].setting = "auto";
    if (has_grant) {
        first_trial = &trials[GRANT];
        trials[GRANT].obstacle = diagnosis->grant;
    }
}

static void run_trials(struct diagnosis *diagnosis)
{
    read_settings(EXIT_FAILURE);
    stay_on_this_cpu();
    diagnose(diagnosis);
    trials[DIRECT].obstacle = diagnosis->direct.obstacle;
    mention_plain_msr(&diagnosis->machine, &trials[DIRECT].obstacle);
    if (pmud_has_module(&diagnosis->machine))
        plan_for_module(diagnosis);
    trials[PERF].obstacle = diagnosis->system_calls.obstacle;
    trials[SOFTWARE].obstacle = diagnosis->software.obstacle;
    pmud_keep_reason(&trials[SIMULATED].obstacle, simulator_availability());
    FOR_EACH_TRIAL(trial) {
        trial->costs = read_costs(NULL);
        if (trial->obstacle.status == PMUD_OK)
            run_trial(trial);
    }
    set_variable("PAPI_PMUDIRECT_ROUTE", "auto");
    run_bench(&benches[0],
              &trials[trials[DIRECT].obstacle.status == PMUD_OK ? DIRECT : PERF].obstacle);
    run_bench(&benches[1], &trials[SIMULATED].obstacle);
}

/* A run in which nothing could be judged has not passed. */
static bool has_passed(void)
{
    unsigned judged = 0, wrong = 0;

    FOR_EACH_TRIAL(trial) {
        judged += trial->result_count;
        wrong += trial->has_crashed;
        for (unsigned i = 0; i < trial->result_count; i++)
            wrong += !agrees(&trial->results[i]);
    }
    FOR_EACH(bench, benches, LENGTH(benches))
        FOR_EACH(judgement, bench->judgements, bench->count)
            wrong += judgement_differs(judgement);
    return judged > 0 && wrong == 0;
}

static void add_result(struct table *table, const struct trial *trial, const struct verdict *result)
{
    table_add(table, trial->route, result->event, kept("%lld", result->expected));
    if (result->counted < 0)
        table_add(table, "none", kept("failed: %s", PAPI_strerror((int)result->counted)));
    else
        table_add(table, kept("%lld", result->counted),
                  joined(agrees(result) ? "ok" : "differs", " ",
                         trial == &trials[SIMULATED] ? "(simulated)" : NULL));
    table_colour_last(table, agrees(result) ? GREEN : RED);
    table_add(table, result->loop->name);
}

static void print_call_costs(void)
{
    struct table table = {0};

    table_add_heading(&table, "route,call,>ns,>cycles");
    FOR_EACH_TRIAL(trial)
        for (unsigned i = 0; i < TIMED_CALLS; i++) {
            const double ns = trial->costs.ns[i], cycles = ns * trial->costs.cycles_per_ns;

            if (!isnan(ns))
                table_add(&table, trial->route, timed_calls[i], kept("%.1f", ns),
                          isnan(cycles) ? "not counted" : kept("%.0f", cycles));
        }
    if (table_rows(&table) == 0)
        return;
    putchar('\n');
    table_print(&table, stdout);
}

static void print_text(const struct diagnosis *diagnosis)
{
    struct table table = {0};

    printf("CPU: %s\n\n", diagnosis->machine.cpu.title);
    table_add_heading(&table, "route,event,>expected,>counted,verdict,loop");
    FOR_EACH_TRIAL(trial) {
        if (trial->obstacle.status != PMUD_OK) {
            printf("%s is skipped:\n", trial->route);
            print_reason(stdout, &trial->obstacle);
        } else if (trial->result_count == 0) {
            printf("%s %s\n", trial->route,
                   trial->has_crashed ? "failed to run" : "has no preset that can be judged");
        }
        for (unsigned i = 0; i < trial->result_count; i++)
            add_result(&table, trial, &trial->results[i]);
    }
    putchar('\n');
    table_print(&table, stdout);
    print_benches(benches, LENGTH(benches));
    print_call_costs();
    print_in_colour(stdout, has_passed() ? GREEN : RED, has_passed() ? "\npassed\n" : "\nfailed\n");
}

static void json_result(json_object *parent, const struct verdict *result)
{
    json_object *object = json_add_object(parent, NULL);

    json_text(object, "event", result->event);
    json_text(object, "loop", result->loop->name);
    json_integer(object, "expected", (long double)result->expected);
    json_integer(object, "least", (long double)result->least);
    json_integer(object, "most", (long double)result->most);
    json_integer(object, "counted",
                 result->counted < 0 ? __builtin_nanl("") : (long double)result->counted);
    json_text(object, "error", result->counted < 0 ? PAPI_strerror((int)result->counted) : NULL);
    json_flag(object, "agrees", agrees(result));
}

static void json_costs(json_object *list, const struct call_costs *costs)
{
    for (unsigned i = 0; i < TIMED_CALLS; i++) {
        if (isnan(costs->ns[i]))
            continue;
        json_object *object = json_add_object(list, NULL);
        json_text(object, "call", timed_calls[i]);
        json_decimal(object, "ns", 1, costs->ns[i]);
        json_decimal(object, "cycles", 1, costs->ns[i] * costs->cycles_per_ns);
    }
}

static void print_json(const struct diagnosis *diagnosis)
{
    json_object *top = json_new_report();

    json_machine(top, &diagnosis->machine);
    json_flag(top, "passed", has_passed());
    json_object *routes = json_add_object(top, "routes");
    FOR_EACH_TRIAL(trial) {
        json_object *route = json_add_object(routes, trial->route);
        json_reason(route, "skipped", &trial->obstacle);
        json_flag(route, "crashed", trial->has_crashed);
        json_object *results = json_add_array(route, "results");
        for (unsigned i = 0; i < trial->result_count; i++)
            json_result(results, &trial->results[i]);
        json_costs(json_add_array(route, "costs"), &trial->costs);
    }
    json_benches(top, benches, LENGTH(benches));
    json_print_report(top, stdout);
}

static int run(int argc, char **argv)
{
    static struct diagnosis diagnosis;

    if (argc == 3 && strcmp(argv[1], WORKER_OPTION) == 0) {
        const bool is_software = strcmp(argv[2], trials[SOFTWARE].route) == 0,
                   is_simulated = strcmp(argv[2], trials[SIMULATED].route) == 0;

        print_counts(is_software ? software_loops : hardware_loops, is_simulated);
        if (!is_simulated)
            print_costs(!is_software);
        return EXIT_SUCCESS;
    }
    if (argc == 2 + STREAMS_WORDS && strcmp(argv[1], STREAMS_OPTION) == 0) {
        run_streams_of(argv + 2);
        return EXIT_SUCCESS;
    }
    const bool as_json = takes_only_json_option(argc, argv);
    run_trials(&diagnosis);
    /* PAPI has no texts for its errors until then. */
    start_papi();
    (as_json ? print_json : print_text)(&diagnosis);
    return has_passed() ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command selftest_command = {
    .name = "selftest",
    .arguments = "[--json]",
    .summary = "Count loops with known answers on every usable route",
    .help = "  --json  the same as JSON, to send with a report about your hardware\n\n"
            "It judges instructions, branches, FLOPs and cache misses. Hardware may be 1% off,\n"
            "and more for cache misses; the simulator must be exact. On a triad and a read it\n"
            "judges stat's groups flops, vector, memory and topdown. It also times PAPI's calls.\n"
            "The exit status is 0 if something was judged and all of it agrees, and 1 if not.\n",
    .run = run,
};
