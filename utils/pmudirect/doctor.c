/* pmudirect doctor */
#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/common/reasons.h"
#include "utils/pmudirect/common/table.h"
#include "utils/pmudirect/inspect/diagnosis.h"

#define TITLE_WIDTH 28

static bool is_off(const struct diagnosis *diagnosis)
{
    return diagnosis->machine.settings.route == PMUD_ROUTE_OFF;
}

/* Which kind of direct access there is, for scripts; or NULL. */
static const char *direct_means(const struct pmud_machine *machine)
{
    return pmud_has_module(machine) ? "module" : pmud_has_grant(machine) ? "grant" : NULL;
}

static const char *remark_on(const struct diagnosis *diagnosis, const struct finding *finding)
{
    if (finding != &diagnosis->direct)
        return finding->is_assumed ? " (not tried: that would disturb direct access)" : "";
    return pmud_has_module(&diagnosis->machine) ? " (the kernel module, which counts the thread)"
                                                : " (a grant, which counts the CPU)";
}

static void print_finding(const struct diagnosis *diagnosis, unsigned index)
{
    const struct finding *finding = diagnosis->findings[index];
    const struct finding *above = index > 0 ? diagnosis->findings[index - 1] : NULL;
    const struct pmud_reason *obstacle = &finding->obstacle;

    printf("%-*s", TITLE_WIDTH, finding->title);
    if (obstacle->status == PMUD_OK) {
        print_in_colour(stdout, GREEN, "yes");
        puts(remark_on(diagnosis, finding));
        return;
    }
    const bool is_repeated = above != NULL && strcmp(obstacle->text, above->obstacle.text) == 0;
    print_in_colour(stdout, RED, "no");
    printf(" (%s%s)\n", cause_name(obstacle->status), is_repeated ? ", as above" : "");
    if (!is_repeated)
        print_reason(stdout, obstacle);
}

static void print_conclusion(const struct diagnosis *diagnosis)
{
    if (diagnosis->hardware.status == PMUD_OK) {
        fputs("A program started like this counts hardware events by the route: ", stdout);
        print_in_colour(stdout, GREEN,
                        is_off(diagnosis) ? "off (PAPI's own perf_event component)"
                                          : diagnosis->chosen->title);
        putchar('\n');
        return;
    }
    fputs("A program started like this counts ", stdout);
    print_in_colour(stdout, RED, diagnosis->chosen != NULL ? "software events only" : "nothing");
    printf(" (%s)\n", cause_name(diagnosis->hardware.status));
    print_reason(stdout, &diagnosis->hardware);
    if (diagnosis->hardware.status != PMUD_BAD_SETTING)
        puts("\nSimulated counts need no PMU and no permission: pmudirect stat --sim -- COMMAND");
}

static void print_module_advice(const struct diagnosis *diagnosis)
{
    const struct pmud_module_host *module = &diagnosis->machine.module;

    printf("\nThe kernel module would help: %s.\n", diagnosis->module_gain);
    print_reason(stdout, &module->access);
    if (!module->is_loaded)
        puts("    If modprobe does not find it, install pmudirect-dkms; see administration.md.");
}

static void print_text(const struct diagnosis *diagnosis)
{
    const struct pmud_machine *machine = &diagnosis->machine;

    printf("CPU: %s\n\n", machine->cpu.title);
    for (unsigned i = 0; i < FINDINGS; i++)
        print_finding(diagnosis, i);
    if (diagnosis->watchdog.status != PMUD_OK) {
        print_in_colour(stdout, YELLOW, "\nWarning");
        printf(" (%s)\n", cause_name(diagnosis->watchdog.status));
        print_reason(stdout, &diagnosis->watchdog);
    }
    putchar('\n');
    print_conclusion(diagnosis);
    if (diagnosis->direct.obstacle.status == PMUD_OK && diagnosis->chosen != &diagnosis->direct)
        puts("The grant serves sets that perf may not count, and PAPI_PMUDIRECT_ROUTE=direct.");
    if (pmud_has_module(machine) && !pmud_has_grant(machine) && !pmud_has_perf_hardware(machine))
        puts("The module serves programs that call PAPI. pmudirect stat needs perf or a grant.");
    if (diagnosis->module_gain != NULL)
        print_module_advice(diagnosis);
}

static void print_json(const struct diagnosis *diagnosis)
{
    json_object *top = json_new_report();

    json_machine(top, &diagnosis->machine);
    json_text(top, "route",
              diagnosis->chosen == NULL ? NULL
              : is_off(diagnosis)       ? "off"
                                        : diagnosis->chosen->name);
    json_reason(top, "obstacle", &diagnosis->hardware);
    json_object *routes = json_add_object(top, "routes");
    for (unsigned i = 0; i < FINDINGS; i++) {
        const struct finding *finding = diagnosis->findings[i];

        json_object *route = json_add_object(routes, finding->name);
        json_flag(route, "usable", finding->obstacle.status == PMUD_OK);
        json_flag(route, "assumed", finding->is_assumed);
        json_reason(route, "obstacle", &finding->obstacle);
        if (finding == &diagnosis->direct)
            json_text(route, "through", direct_means(&diagnosis->machine));
    }
    json_object *module = json_add_object(top, "module");
    json_reason(module, "obstacle", &diagnosis->machine.module.access);
    json_text(module, "would_help", diagnosis->module_gain);
    json_object *warnings = json_add_array(top, "warnings");
    if (diagnosis->watchdog.status != PMUD_OK)
        json_reason(warnings, NULL, &diagnosis->watchdog);
    json_print_report(top, stdout);
}

static int run(int argc, char **argv)
{
    static struct diagnosis diagnosis;
    const bool as_json = takes_only_json_option(argc, argv);

    diagnose(&diagnosis);
    (as_json ? print_json : print_text)(&diagnosis);
    return diagnosis.hardware.status == PMUD_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command doctor_command = {
    .name = "doctor",
    .arguments = "[--json]",
    .summary = "Say which routes can count here, why the others cannot, and the fix",
    .help = "  --json  the same as JSON\n\n"
            "Start it as you start your program: same user, container, variables and pinning.\n"
            "The exit status is 0 if that program would count hardware events, and 1 if not.\n",
    .run = run,
};
