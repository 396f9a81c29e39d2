#include "src/counting/offer.h"

#include <ctype.h>
#include <string.h>

#include "src/catalog/encode.h"
#include "src/catalog/selector.h"
#include "src/catalog/tables.h"
#include "src/routes/perf/open.h"
#include "src/routes/sim/sim.h"

enum pmud_status pmud_resolve(const struct pmud_machine *machine, const char *text,
                              struct pmud_event *event)
{
    const enum pmud_status status = pmud_encode(&machine->cpu, text, event);

    /* With the PMU hidden, even a rightly spelt name may be in no table that we would look in. */
    if (status == PMUD_UNKNOWN_EVENT && machine->cpu.pmu_hidden && isalpha((unsigned char)*text) &&
        strstr(text, "::") == NULL && machine->hardware.status != PMUD_OK)
        return pmud_refuse(status, "no event is named %.80s here, where %.380s", text,
                           machine->hardware.text);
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

static bool is_generic(const struct pmud_event *event)
{
    return event->perf.type == PERF_TYPE_HARDWARE || event->perf.type == PERF_TYPE_HW_CACHE;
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
    if (!pmud_has_perf_hardware(machine))
        return pmud_refuse(machine->perf.hardware.status,
                           "only perf can count this event, and %.400s",
                           machine->perf.hardware.text);
    if (!is_generic(event))
        return PMUD_OK;
    if (asker == PMUD_FOR_LISTING && pmud_has_direct(machine) && pmud_cpu_is_arm(cpu))
        return pmud_refuse(PMUD_ABSENT_EVENT, "this PMU lists no event that means the same");
    return pmud_perf_try(&machine->perf, event);
}
