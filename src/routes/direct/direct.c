#include "src/routes/direct/direct.h"

#include <string.h>

#include "src/base/files.h"
#include "src/routes/direct/arm_settings.h"
#include "src/routes/direct/x86_settings.h"

static bool has_word(const char *line, const char *word)
{
    for (size_t length; (length = strcspn(line, " \n")) > 0; line += strspn(line, " ")) {
        if (length == strlen(word) && strncmp(line, word, length) == 0)
            return true;
        line += length;
    }
    return false;
}

/* The time stamp counter is put together from the two counters, so changing their events corrupts
 * it, and can hang a C6 (erratum I-13). */
static enum pmud_status winchip_permitted(void)
{
    char cpuinfo[4096];

    pmud_read_text(cpuinfo, sizeof cpuinfo, "/proc/cpuinfo");
    const char *flags = pmud_find_field(cpuinfo, "flags");
    if (flags != NULL && !has_word(flags, "tsc"))
        return PMUD_OK;
    return pmud_refuse(PMUD_UNSUPPORTED,
                       "the TSC is in use, and a WinChip builds it from its counters" PMUD_FIX
                       "boot with notsc, on a kernel built without CONFIG_X86_TSC");
}

enum pmud_status pmud_direct_permitted(const struct pmud_cpu *cpu)
{
    if (cpu->chip->no_direct != NULL)
        return pmud_refuse(PMUD_UNSUPPORTED, "%s", cpu->chip->no_direct);
    if (cpu->chip->interface == PMUD_INTERFACE_INTEL && cpu->hybrid)
        return pmud_refuse(PMUD_UNSUPPORTED, "the cores of a hybrid x86 CPU differ in their PMUs");
    return cpu->chip->interface == PMUD_INTERFACE_WINCHIP ? winchip_permitted() : PMUD_OK;
}

enum pmud_status pmud_refuse_not_counting(void)
{
    return pmud_refuse(PMUD_NOT_COUNTING,
                       "the counters take their settings but count nothing" PMUD_FIX
                       "enable the hypervisor's virtual PMU (QEMU: -cpu host,pmu=on)");
}

enum pmud_status pmud_direct_check_events(const struct pmud_request *request)
{
    const char *feature = pmud_request_needs_kernel(request);

    if (feature != NULL)
        return pmud_refuse(PMUD_UNSUPPORTED, "%s needs perf", feature);
    for (unsigned i = 0; i < request->count; i++) {
        const struct pmud_event *event = request->members[i].event;

        if (event->kind == PMUD_HARDWARE &&
            (!pmud_event_can_go_direct(event) ||
             pmud_event_domain(event, request->options.domain) == PMUD_HYPERVISOR))
            return pmud_refuse(PMUD_UNSUPPORTED, "event %u of the set needs perf", i + 1);
    }
    return PMUD_OK;
}

enum pmud_status pmud_plan_request(const struct pmud_request *request, struct pmud_plan *plan)
{
    enum pmud_status status = pmud_direct_check_events(request);

    plan->count = 0;
    for (unsigned i = 0; i < request->count && status == PMUD_OK; i++)
        if (request->members[i].event->kind == PMUD_HARDWARE)
            status = pmud_plan_add(plan, request->members[i].event, request->options.domain);
    return status;
}

unsigned pmud_describe_plan(const struct pmud_plan *plan, const struct pmud_cpu *cpu,
                            struct pmud_setting *settings)
{
    switch (cpu->chip->interface) {
    case PMUD_INTERFACE_PMUV3:
    case PMUD_INTERFACE_ARMV7:
        return pmud_arm_describe(plan, cpu, settings);
    case PMUD_INTERFACE_P6:
        return pmud_p6_describe(plan, cpu, settings);
    case PMUD_INTERFACE_WINCHIP:
        return pmud_winchip_describe(plan, cpu, settings);
    case PMUD_INTERFACE_VIA_C3:
        return pmud_via_c3_describe(plan, cpu, settings);
    case PMUD_INTERFACE_INTEL:
        return pmud_intel_describe(plan, cpu, settings);
    case PMUD_INTERFACE_ZEN:
        return pmud_zen_describe(plan, cpu, settings);
    default:
        return 0;
    }
}
