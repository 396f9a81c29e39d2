#include "src/resolver/countable.h"

#include <ctype.h>
#include <string.h>

#include "src/catalog/encode.h"
#include "src/catalog/selector.h"
#include "src/catalog/sysfs.h"
#include "src/catalog/tables.h"
#include "src/routes/perf/groups.h"
#include "src/routes/perf/open.h"
#include "src/routes/perf/watchdog.h"
#include "src/routes/sim/sim.h"

enum pmud_status pmud_resolve(const struct pmud_machine *machine, const char *text,
                              struct pmud_event *event)
{
    const enum pmud_status status = pmud_encode(&machine->cpu, text, event);

    /* With the PMU hidden, even a rightly spelt name may be in no table that we would look in. */
    if (status == PMUD_UNKNOWN_EVENT && machine->cpu.pmu_hidden && isalpha((unsigned char)*text) &&
        strstr(text, "::") == NULL && machine->hardware.status != PMUD_OK)
        return pmud_refuse_because(status, &machine->hardware,
                                   "no event is named %.80s here, where ", text);
    return status;
}

static enum pmud_status check_software(const struct pmud_machine *machine,
                                       const struct pmud_event *event)
{
    if (machine->perf.software.status != PMUD_OK)
        return pmud_repeat_reason(&machine->perf.software);
    if (event->perf.type == PERF_TYPE_SOFTWARE && (event->perf.config == PERF_COUNT_SW_DUMMY ||
                                                   event->perf.config == PERF_COUNT_SW_BPF_OUTPUT))
        return pmud_refuse(PMUD_ABSENT_EVENT, "this event is a placeholder that never counts");
    /* libpfm4 read these from the kernel itself, and each try would wait out an RCU period. */
    if (event->perf.type == PERF_TYPE_TRACEPOINT && machine->perf.may_count_kernel)
        return PMUD_OK;
    return pmud_perf_try(&machine->perf, event);
}

/* Intel's top-down metrics, which the kernel takes only behind the slots event. */
static bool may_need_leader(const struct pmud_event *event)
{
    return event->perf.no_user_read && !event->perf.must_lead;
}

static bool only_kernel_knows(const struct pmud_cpu *cpu, const struct pmud_event *event)
{
    return event->perf.type == PERF_TYPE_HARDWARE || event->perf.type == PERF_TYPE_HW_CACHE ||
           (event->perf_only && pmud_has_x86_selectors(cpu) && !may_need_leader(event));
}

enum pmud_status pmud_check_countable(const struct pmud_machine *machine,
                                      const struct pmud_event *event, enum pmud_asker asker)
{
    const struct pmud_cpu *cpu = &machine->cpu;

    if (event->kind == PMUD_SOFTWARE)
        return check_software(machine, event);
    if (machine->hardware.status != PMUD_OK)
        return pmud_repeat_reason(&machine->hardware);
    if (pmud_is_simulated(machine))
        return pmud_sim_check_event(event);

    enum pmud_status status = pmud_check_filter(cpu, event);
    if (status == PMUD_OK)
        status = pmud_cpu_has_event(cpu, event);
    if (status != PMUD_OK || (pmud_has_direct(machine) && pmud_event_can_go_direct(event) &&
                              pmud_counters_for(cpu, event) != 0))
        return status;
    if (!pmud_has_perf_hardware(machine) && machine->settings.route == PMUD_ROUTE_DIRECT)
        return pmud_refuse(machine->perf.hardware.status,
                           "only perf can count this event, and %.400s" PMUD_FIX "unset it",
                           machine->perf.hardware.text);
    if (!pmud_has_perf_hardware(machine))
        return pmud_refuse_because(machine->perf.hardware.status, &machine->perf.hardware,
                                   "only perf can count this event, and ");
    /* POWER has events that count only beside another. A user may have added that one. */
    if (asker == PMUD_FOR_LISTING && cpu->chip->interface == PMUD_INTERFACE_OTHER)
        return pmud_perf_try(&machine->perf, event);
    if (cpu->chip->interface == PMUD_INTERFACE_INTEL && event->has_selector &&
        (event->selector & PMUD_INTEL_SECOND_UMASK) != 0 && pmud_drops_second_umask("cpu"))
        return pmud_refuse(
            PMUD_ABSENT_EVENT,
            "it needs the second unit mask, which this kernel does not set on this CPU" PMUD_FIX
            "count the events that it sums, or use a later kernel");
    if (!only_kernel_knows(cpu, event))
        return PMUD_OK;
    if (asker == PMUD_FOR_LISTING && pmud_has_direct(machine) && pmud_cpu_is_arm(cpu))
        return pmud_refuse(PMUD_ABSENT_EVENT, "this PMU lists no event that means the same");
    return pmud_perf_try(&machine->perf, event);
}

/* On x86 it only opens the events: counters that perf has run are zeroed under the direct route. */
static enum pmud_status ask_kernel(const struct pmud_machine *machine,
                                   const struct pmud_request *request)
{
    struct pmud_perf_groups groups;
    enum pmud_status status = pmud_perf_lay_out(&groups, &machine->perf, request, PMUD_HARDWARE);

    if (status == PMUD_OK)
        status = pmud_perf_open(&groups, 0);
    if (status == PMUD_WATCHDOG)
        status = pmud_refuse(PMUD_NO_COUNTER, "these events do not fit the counters");
    if (status == PMUD_OK)
        status = pmud_has_x86_selectors(&machine->cpu) ? pmud_perf_check_beside_watchdog(&groups)
                                                       : pmud_perf_check_room(&groups);
    pmud_perf_free(&groups);
    return status;
}

enum pmud_status pmud_check_startable(const struct pmud_machine *machine,
                                      struct pmud_member *members, unsigned count)
{
    const struct pmud_request request = {
        {.domain = PMUD_USER, .cpu = PMUD_ANY_CPU}, count, members};
    const struct pmud_cpu *cpu = &machine->cpu;
    const bool may_ask =
        pmud_has_perf_hardware(machine) && !(pmud_has_direct(machine) && pmud_cpu_is_arm(cpu));
    /* A row for a whole Arm architecture only guesses how many counters there are. */
    bool limits_known = !may_ask || !(cpu->hybrid || cpu->chip->counters_vary ||
                                      (pmud_cpu_is_arm(cpu) && cpu->chip->architectural));
    bool stands_alone = true;
    struct pmud_plan plan;

    if (pmud_is_simulated(machine))
        return pmud_sim_check_request(&request);
    plan.count = 0;
    for (unsigned i = 0; i < count; i++) {
        const struct pmud_event *event = members[i].event;

        if (event->kind != PMUD_HARDWARE)
            continue;
        limits_known &= event->has_selector && !event->perf_only;
        stands_alone &= plan.count == 0 && !may_need_leader(event);
        if (pmud_plan_add(&plan, event, PMUD_USER) != PMUD_OK)
            return PMUD_NO_COUNTER;
    }
    /* On some chips the direct route cannot share the PMU at all. */
    if (plan.count > 0 && !pmud_has_perf_hardware(machine) &&
        machine->grant.in_use.status == PMUD_WATCHDOG)
        return pmud_repeat_reason(&machine->grant.in_use);
    if (plan.count == 0 || (stands_alone && !limits_known))
        return PMUD_OK;
    if (!limits_known && may_ask)
        return ask_kernel(machine, &request);

    const enum pmud_status status = pmud_check_fit(&machine->perf, &plan);
    /* Our limits for Intel are those of its strictest core. */
    return status != PMUD_OK && may_ask && cpu->chip->interface == PMUD_INTERFACE_INTEL
               ? ask_kernel(machine, &request)
               : status;
}
