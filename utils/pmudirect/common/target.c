#include "utils/pmudirect/common/target.h"

#include <papi.h>
#include <perfmon/pfmlib.h>
#include <stdlib.h>
#include <string.h>

#include "papi/tables.h"
#include "src/catalog/encode.h"
#include "src/catalog/imported.h"
#include "src/catalog/selector.h"
#include "src/catalog/tables.h"
#include "src/resolver/suggestion.h"
#include "src/routes/sim/sim.h"
#include "utils/pmudirect/command.h"
#include "utils/pmudirect/launch/linkage.h"

void start_papi(void)
{
    our_library_folder();
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        quit(EXIT_FAILURE,
             "PAPI did not start" PMUD_FIX "check that LD_LIBRARY_PATH names no other "
             "version's libpapi");
}

/* A table's name, such as xscale, stands for the last and so the most capable chip that has it. */
static const struct pmud_chip *find_chip(const char *name)
{
    const struct pmud_chip *found = pmud_chip_named(name);

    if (found != NULL)
        return found;
    for (const struct pmud_chip *chip = pmud_chips; chip->name != NULL; chip++)
        if (strcasecmp(chip->tables[0]->name, name) == 0)
            found = chip;
    return found;
}

/* The resolver's ways to find a native event */

static enum pmud_status find_in_family(const struct pmud_resolver *resolver, const char *name,
                                       enum pmud_asker asker, struct pmud_event *event)
{
    const struct target *target = (const struct target *)resolver;
    const enum pmud_status status = pmud_encode(&target->cpu, name, event);

    (void)asker;
    return status == PMUD_OK ? target_has_event(target, event) : status;
}

static enum pmud_status find_here(const struct pmud_resolver *resolver, const char *name,
                                  enum pmud_asker asker, struct pmud_event *event)
{
    const enum pmud_status status = pmud_resolve(resolver->machine, name, event);

    return status == PMUD_OK ? pmud_check_countable(resolver->machine, event, asker) : status;
}

static enum pmud_status find_simulated(const struct pmud_resolver *resolver, const char *name,
                                       enum pmud_asker asker, struct pmud_event *event)
{
    const struct target *target = (const struct target *)resolver;
    const enum pmud_status status = pmud_encode(&target->cpu, name, event);

    if (status != PMUD_OK)
        return status;
    return event->kind == PMUD_HARDWARE ? pmud_sim_check_event(event)
                                        : pmud_check_countable(&target->machine, event, asker);
}

void start_papi_without_cpu(void)
{
    if (PAPI_is_initialized() != PAPI_NOT_INITED)
        return;
    /* Else it would read the user's files too, and repeat our warnings. */
    PAPI_disable_component_by_name("perf_event");
    start_papi();
    /* PAPI's uncore component ends libpfm4 if it finds no PMU and is its only user. */
    pfm_initialize();
}

/* PAPI's figure, so that a rate is the same here as in a program. */
static uint64_t find_clock_rate(void)
{
    start_papi_without_cpu();
    return pmud_hertz_of(PAPI_get_hardware_info()->cpu_max_mhz);
}

static void load_definitions(struct target *target, pmud_native_finder *find_native,
                             int failure_status)
{
    target->resolver = (struct pmud_resolver){
        .cpu = target->is_this_machine ? &target->machine.cpu : &target->cpu,
        .machine = target->is_this_machine ? &target->machine : NULL,
        .find_native = find_native,
        .find_clock_rate = find_clock_rate,
        .preset_names = papi_preset_names,
        .papis_table = papi_events_table,
        .most_terms = PAPI_MOST_TERMS,
        .ignores_files = find_native == find_in_family,
    };
    if (pmud_resolver_load(&target->resolver) != PMUD_OK)
        quit(failure_status, "%s", pmud_last_refusal()->text);
}

static void probe_machine(struct target *target, int failure_status)
{
    struct pmud_settings settings = read_settings(failure_status);

    /* That setting is for PAPI programs; we have no other component to hand over to. */
    if (settings.route == PMUD_ROUTE_OFF)
        settings.route = PMUD_ROUTE_PERF;
    pfm_initialize();
    pmud_machine_probe(&target->machine, &settings);
}

void target_open(struct target *target, const char *pmu, int failure_status)
{
    target->is_this_machine = pmu == NULL;
    if (pmu == NULL) {
        probe_machine(target, failure_status);
        pmud_cpu_identify(&target->cpu);
        load_definitions(target, find_here, failure_status);
        return;
    }
    const struct pmud_chip *chip = find_chip(pmu);
    if (chip != NULL) {
        pmud_cpu_of_chip(&target->cpu, chip);
    } else if (!pmud_cpu_of_import(&target->cpu, pmu)) {
        const char *names = NULL;

        for (chip = pmud_chips; chip->name != NULL; chip++)
            names = joined(names, " ", chip->name);
        misuse("there is no PMU '%s'; there are: %s %s, and the chips that were imported", pmu,
               names, pmud_simulated_chip.name);
    }
    pfm_initialize();
    load_definitions(target, find_in_family, failure_status);
}

void target_open_simulated(struct target *target, int failure_status)
{
    target->is_this_machine = false;
    probe_machine(target, failure_status);
    pmud_cpu_of_chip(&target->cpu, &pmud_simulated_chip);
    load_definitions(target, find_simulated, failure_status);
}

const char *explain_refused_event(const struct target *target, const char *name)
{
    pmud_suggest_name(&target->resolver, name);
    return kept("%.200s: %s", name, pmud_last_refusal()->text);
}

enum pmud_status target_has_event(const struct target *target, const struct pmud_event *event)
{
    const struct pmud_chip *chip = target->cpu.chip;

    if (event->row == NULL || event->row->is_imported ||
        pmud_chip_implements(chip, event->row->code) ||
        (chip->architectural && chip->interface == PMUD_INTERFACE_PMUV3))
        return pmud_check_code_width(&target->cpu, event);
    return pmud_refuse(PMUD_ABSENT_EVENT, "the %s does not implement it", chip->title);
}
