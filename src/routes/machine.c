#include "src/routes/machine.h"

#include <sched.h>

#include "src/base/files.h"
#include "src/routes/guard.h"
#include "src/routes/module/probe.h"
#include "src/routes/perf/open.h"
#include "src/routes/route.h"
#include "src/routes/sim/sim.h"

static void rule_out(struct pmud_reason *route, const char *setting)
{
    pmud_keep_reason(route, pmud_refuse(PMUD_UNSUPPORTED, "PAPI_PMUDIRECT_ROUTE is %s", setting));
}

enum pmud_status pmud_refuse_both_routes(const struct pmud_machine *machine)
{
    const struct pmud_reason direct = *pmud_last_refusal();

    return pmud_refuse(direct.status, "%.280s (nor can perf count: %.190s)", direct.text,
                       machine->perf.hardware.text);
}

enum pmud_status pmud_refuse_lasting_loss(const struct pmud_machine *machine)
{
    return pmud_has_perf_hardware(machine) ? pmud_perf_refuse_no_room(&machine->perf) : PMUD_LOST;
}

/* Of the two routes' reasons, the one that is nearer to a cure. */
static enum pmud_status explain_no_hardware(const struct pmud_machine *machine)
{
    const struct pmud_reason *direct = pmud_direct_obstacle(machine),
                             *perf = &machine->perf.hardware;

    if (pmud_has_direct(machine) || pmud_has_perf_hardware(machine))
        return PMUD_OK;
    if (machine->settings.route == PMUD_ROUTE_PERF)
        return pmud_repeat_reason(perf);
    if (perf->status == PMUD_NO_PMU && direct->status != PMUD_NOT_COUNTING)
        return pmud_repeat_reason(perf);
    if (machine->settings.route == PMUD_ROUTE_DIRECT || machine->cpu.chip->no_perf != NULL ||
        direct->status == PMUD_NOT_COUNTING || machine->module.is_loaded)
        return pmud_repeat_reason(direct);
    return pmud_repeat_reason(perf);
}

/* With a kind of core overlooked, or an event wrongly thought present, counts would be short. */
static enum pmud_status survey(struct pmud_machine *machine)
{
    /* Forgets what an earlier reader met. */
    pmud_check_files_were_read();
    pmud_cpu_identify(&machine->cpu);
    pmud_perf_survey(&machine->perf, &machine->cpu);
    if (pmud_keep_reason(&machine->hardware, pmud_check_files_were_read()) != PMUD_OK)
        machine->module.access = machine->grant.access = machine->perf.hardware =
            machine->perf.user_reads = machine->hardware;
    return machine->hardware.status;
}

/* Valgrind fakes CPUID, so the real chip is neither known nor wanted. */
static bool find_simulator(struct pmud_machine *machine)
{
    bool is_running;

    pmud_keep_reason(&machine->hardware, pmud_sim_find(&is_running));
    if (!is_running)
        return false;
    pmud_cpu_of_chip(&machine->cpu, &pmud_simulated_chip);
    pmud_perf_survey_software(&machine->perf, &machine->cpu);
    pmud_keep_reason(&machine->grant.access,
                     pmud_refuse(PMUD_UNSUPPORTED, "%s", pmud_simulated_chip.no_direct));
    machine->perf.hardware = machine->perf.user_reads = machine->module.access =
        machine->grant.access;
    machine->hardware_routes[0] = &pmud_sim_route;
    /* Our own instructions are counted too, and must not depend on the time that a run takes. */
    if (machine->settings.warm == PMUD_WARM_IN_HOT_LOOPS)
        machine->settings.warm = PMUD_WARM_ALWAYS;
    return true;
}

/* The first also explains why a set is not direct, so one that cannot count may be there. */
static void list_routes(struct pmud_machine *machine)
{
    const struct pmud_route_ops **route = machine->hardware_routes;

    if (pmud_direct_obstacle(machine) == &machine->module.access || pmud_has_module(machine))
        *route++ = &pmud_module_route;
    if (route == machine->hardware_routes || pmud_has_grant(machine))
        *route++ = &pmud_grant_route;
    if (pmud_has_perf_hardware(machine))
        *route = &pmud_perf_route;
}

void pmud_machine_probe(struct pmud_machine *machine, const struct pmud_settings *settings)
{
    const enum pmud_route_setting route = settings->route;

    *machine = (struct pmud_machine){.settings = *settings,
                                     .hardware_routes = {&pmud_grant_route},
                                     .software_route = &pmud_perf_route};
    if (find_simulator(machine) || survey(machine) != PMUD_OK)
        return;
    machine->grant.watchdog = machine->perf.watchdog;
    machine->grant.plain_msr = route == PMUD_ROUTE_DIRECT;
    machine->grant.perf_may_stand_in = route == PMUD_ROUTE_AUTO;

    if (route == PMUD_ROUTE_PERF)
        rule_out(&machine->grant.access, "perf");
    else
        pmud_grant_probe(&machine->grant, &machine->cpu);

    if (route == PMUD_ROUTE_DIRECT && machine->perf.hardware.status != PMUD_NO_PMU)
        rule_out(&machine->perf.hardware, "direct");

    if (route == PMUD_ROUTE_PERF)
        rule_out(&machine->module.access, "perf");
    else if (route == PMUD_ROUTE_DIRECT && pmud_has_grant(machine))
        rule_out(&machine->module.access, "direct, and a grant counts the CPU");
    else
        pmud_module_probe(&machine->module, &machine->cpu, &machine->perf);

    if (route != PMUD_ROUTE_DIRECT && !pmud_has_grant(machine)) {
        /* Only now, because counting through perf destroys a grant. */
        pmud_perf_probe_hardware(&machine->perf, &machine->cpu);
        if (route == PMUD_ROUTE_AUTO && !pmud_has_perf_hardware(machine) &&
            (pmud_cpu_is_arm(&machine->cpu) ? machine->grant.is_trapped
                                            : machine->grant.access.status == PMUD_NOT_GRANTED)) {
            machine->grant.plain_msr = true;
            machine->grant.perf_may_stand_in = false;
            pmud_grant_probe(&machine->grant, &machine->cpu);
        }
    }
    machine->perf_may_count_cpus =
        pmud_has_grant(machine) && pmud_has_perf_hardware(machine) &&
        pmud_perf_try_target(&machine->perf, PMUD_EVERY_TASK, sched_getcpu(), false) == PMUD_OK;
    /* Until a set needs the guard, SIGILL is the application's, to set a handler that we chain. */
    pmud_guard_remove();
    pmud_keep_reason(&machine->hardware, explain_no_hardware(machine));
    list_routes(machine);
}

void pmud_machine_release(const struct pmud_machine *machine)
{
    pmud_module_close(&machine->module);
    pmud_guard_remove();
    if (pmud_is_simulated(machine))
        pmud_sim_drop_unheld();
}
