#include "src/routes/module/probe.h"

#include "src/catalog/tables.h"
#include "src/routes/direct/direct.h"
#include "src/routes/module/program.h"

#define SELF_CHECK_TURNS 200

/* Some hypervisors accept every write and count nothing. */
static enum pmud_status check_counting(const struct pmud_module_host *host,
                                       const struct pmud_cpu *cpu)
{
    struct pmud_event cycles;
    const struct pmud_request request = {
        {.domain = PMUD_USER, .cpu = PMUD_ANY_CPU}, 1, &(struct pmud_member){.event = &cycles}};
    struct pmudirect_slot slots[3];
    struct pmud_program program = {.slots = slots};
    struct pmud_module_thread thread = {0};

    pmud_row_encode(cpu, pmud_generic_row(cpu->chip, PMUD_GENERIC_CYCLES), &cycles);
    enum pmud_status status = pmud_program_make(&program, &request, cpu, host->info.counters);
    if (status == PMUD_OK)
        status = pmud_module_map(host, &thread);
    if (status != PMUD_OK)
        return status;

    const struct pmudirect_program start = {.slots = (uintptr_t)slots,
                                            .slot_count = program.slot_count,
                                            .period_ns = PMUDIRECT_MAX_PERIOD_NS,
                                            .ticket = PMUDIRECT_GRACE + 1};
    thread.page->keep = start.ticket;
    /* Counters that are in use count, and may be free later. */
    if (pmud_module_request(host, PMUDIRECT_START, (uintptr_t)&start) == 0) {
        for (volatile unsigned turn = 0; turn < SELF_CHECK_TURNS; turn++)
            continue;
        pmud_module_request(host, PMUDIRECT_STOP, 0);
        if (thread.page->counts[0] == 0)
            status = pmud_refuse_not_counting();
    }
    pmud_module_unmap(&thread);
    return status;
}

static enum pmud_status check_chip(const struct pmud_module_host *host, const struct pmud_cpu *cpu,
                                   const struct pmud_perf_host *perf)
{
    if (cpu->hybrid)
        return pmud_refuse(PMUD_UNSUPPORTED, "the cores of a hybrid CPU differ in their PMUs");
    if (pmud_cpu_is_arm(cpu) && perf->watchdog)
        return pmud_refuse_with_command(
            PMUD_WATCHDOG, PMUD_STOP_WATCHDOG,
            "the NMI watchdog has a counter, and Arm's PMU cannot be shared with perf" PMUD_FIX);
    if (!host->info.has_user_reads && perf->hardware.status == PMUD_OK &&
        perf->user_reads.status == PMUD_OK)
        return pmud_refuse(PMUD_UNSUPPORTED,
                           "this kernel lets perf allow reads from user space, but no module, so "
                           "perf's reads are cheaper" PMUD_FIX
                           "none is needed, but PAPI_PMUDIRECT_ROUTE=direct overrides this");
    return PMUD_OK;
}

static enum pmud_status probe(struct pmud_module_host *host, struct pmud_cpu *cpu,
                              const struct pmud_perf_host *perf)
{
    enum pmud_status status = pmud_module_open(host);

    if (host->is_loaded && pmud_direct_permitted(cpu) != PMUD_OK)
        return pmud_last_refusal()->status;
    if (status == PMUD_OK)
        status = check_chip(host, cpu, perf);
    if (status != PMUD_OK)
        return status;

    struct pmud_cpu surveyed = *cpu;
    const struct pmud_common_events common =
        pmud_common_events_of(host->info.common_events[0], host->info.common_events[1]);
    if (pmud_cpu_is_arm(cpu))
        surveyed.counters = host->info.counters;
    pmud_common_events_intersect(&surveyed.common, &common);
    status = check_counting(host, &surveyed);
    if (status == PMUD_OK)
        *cpu = surveyed;
    return status;
}

void pmud_module_probe(struct pmud_module_host *host, struct pmud_cpu *cpu,
                       const struct pmud_perf_host *perf)
{
    if (pmud_keep_reason(&host->access, probe(host, cpu, perf)) != PMUD_OK)
        pmud_descriptor_close(&host->device);
}
