/* What can be counted on this machine, and by which routes. Probed once, then only read. */
#ifndef PMUD_ROUTES_MACHINE_H
#define PMUD_ROUTES_MACHINE_H

#include "src/base/settings.h"
#include "src/routes/grant/grant.h"
#include "src/routes/module/device.h"
#include "src/routes/perf/host.h"

#define PMUD_MAX_ROUTES 3

struct pmud_machine {
    struct pmud_settings settings;
    struct pmud_cpu cpu;
    struct pmud_perf_host perf;
    struct pmud_module_host module;
    struct pmud_grant_host grant;
    bool perf_may_count_cpus;    /* known only where there is a grant too */
    struct pmud_reason hardware; /* why no route counts hardware events */

    const struct pmud_route_ops *hardware_routes[PMUD_MAX_ROUTES + 1]; /* best first, then NULL */
    const struct pmud_route_ops *software_route;
};

void pmud_machine_probe(struct pmud_machine *machine, const struct pmud_settings *settings);
/* Undoes what the routes did to the process, once no set is left. */
void pmud_machine_release(const struct pmud_machine *machine);

/* Then the other routes have no hardware events. */
static inline bool pmud_is_simulated(const struct pmud_machine *machine)
{
    return machine->cpu.chip == &pmud_simulated_chip;
}

static inline bool pmud_has_grant(const struct pmud_machine *machine)
{
    return machine->grant.access.status == PMUD_OK;
}

static inline bool pmud_has_module(const struct pmud_machine *machine)
{
    return machine->module.access.status == PMUD_OK;
}

static inline bool pmud_has_direct(const struct pmud_machine *machine)
{
    return pmud_has_module(machine) || pmud_has_grant(machine);
}

/* Why there is no direct route. A module that is loaded is nearer to a cure than a grant. */
static inline const struct pmud_reason *pmud_direct_obstacle(const struct pmud_machine *machine)
{
    return machine->module.is_loaded && !pmud_has_grant(machine) ? &machine->module.access
                                                                 : &machine->grant.access;
}

static inline bool pmud_has_perf_hardware(const struct pmud_machine *machine)
{
    return machine->perf.hardware.status == PMUD_OK;
}

/* Whether events that we cannot fit to the counters will not fit through perf either. Our limits
 * for Intel are those of its strictest core, and with SMT Arm's kernel may use the cycle counter.
 */
static inline bool pmud_misfit_is_final(const struct pmud_machine *machine)
{
    return !pmud_has_perf_hardware(machine) ||
           (machine->cpu.chip->interface != PMUD_INTERFACE_INTEL &&
            !machine->cpu.shares_cycle_counter);
}

/* The last refusal says why direct access fails; this adds why perf cannot stand in. */
enum pmud_status pmud_refuse_both_routes(const struct pmud_machine *machine);
/* A set lost its counters each time that it began: what has them, as far as we can tell. */
enum pmud_status pmud_refuse_lasting_loss(const struct pmud_machine *machine);

#endif
