#include "src/counting/offer.h"

#include "src/catalog/libpfm.h"
#include "src/catalog/selector.h"
#include "src/catalog/tables.h"
#include "src/routes/perf/open.h"

enum pmud_status pmud_resolve(const struct pmud_machine *machine, const char *text,
                              struct pmud_event *event)
{
    struct pmud_name name;
    struct pmud_reason ours;
    struct pmud_event theirs;
    enum pmud_status status = pmud_name_parse(text, &name);

    if (status != PMUD_OK)
        return status;
    if (pmud_keep_reason(&ours, pmud_tables_encode(&machine->cpu, &name, event)) == PMUD_OK &&
        pmud_cpu_has_event(&machine->cpu, event) == PMUD_OK)
        return PMUD_OK;
    /* libpfm4 has more modifiers, and its table for the exact core can vouch for more events. */
    status = pmud_libpfm_encode(&machine->cpu, &name, &theirs);
    if (status == PMUD_OK)
        *event = theirs;
    else if (ours.status != PMUD_UNKNOWN_EVENT)
        return pmud_repeat_reason(&ours);
    else if (status == PMUD_UNKNOWN_EVENT && machine->cpu.pmu_hidden && *name.pmu == '\0' &&
             machine->hardware.status != PMUD_OK)
        return pmud_refuse(status, "no event is named %.80s here, where %.380s", name.event,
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
    if (cpu->no_privilege_filter && (event->levels_off & (PMUD_USER | PMUD_KERNEL)) != 0)
        return pmud_refuse(PMUD_BAD_MODIFIER,
                           "this PMU counts user and kernel mode together" PMUD_FIX
                           "leave out :u and :k");

    const enum pmud_status status = pmud_cpu_has_event(cpu, event);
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
