/* Intel's architectural performance monitoring. */
#include "src/arch/arch.h"
#include "src/routes/grant/interfaces.h"
#include "src/routes/grant/session.h"
#include "src/routes/grant/x86_counters.h"
#include "src/routes/grant/x86_read.h"

#define FIRST_FIXED_MSR 0x309
#define CAPABILITIES 0x345
#define CAPABLE_OF_WIDE_WRITES PMUD_BIT(13)
#define CPUID_HAS_CAPABILITIES PMUD_BIT(15)
#define RDPMC_FIXED (1UL << 30)

static const struct pmud_msr_run counters = {0xc1, 1}, wide_counters = {0x4c1, 1};

/* An allow-list that hides the answer costs only the wide marks. */
static enum pmud_status find_wide_writes(struct pmud_session *session)
{
    const uint32_t msr = CAPABILITIES;
    struct pmud_cpuid features;
    uint64_t capabilities = 0;

    session->has_wide_writes =
        pmud_cpuid(1, &features) && (features.ecx & CPUID_HAS_CAPABILITIES) != 0 &&
        pmud_msr_transport.read(session, &msr, &capabilities, 1) == PMUD_OK &&
        (capabilities & CAPABLE_OF_WIDE_WRITES) != 0;
    return PMUD_OK;
}

/* GLOBAL_CTRL proves nothing: Linux keeps every bit of it set. */
static enum pmud_status find_busy(struct pmud_session *session, uint64_t *busy)
{
    const uint32_t msr = INTEL_FIXED_CONTROL;
    uint64_t fields = 0;
    enum pmud_status status = pmud_x86_find_selected(session, pmud_p6_selectors, X86_ENABLE, busy);

    if (status == PMUD_OK && session->pmu.counters >> PMUD_FIRST_FIXED_COUNTER != 0)
        status = pmud_msr_transport.read(session, &msr, &fields, 1);
    for (unsigned counter = PMUD_FIRST_FIXED_COUNTER; fields != 0; counter++) {
        *busy |= fields & (INTEL_FIXED_KERNEL | INTEL_FIXED_USER) ? PMUD_BIT(counter) : 0;
        fields >>= INTEL_FIXED_FIELD_BITS;
    }
    return status;
}

static uint32_t wide_msr_of(const struct pmud_session *session, const struct pmud_slot *slot)
{
    if ((slot->type & RDPMC_FIXED) != 0)
        return slot->counter;
    return session->has_wide_writes ? pmud_msr_of(wide_counters, (unsigned)slot->type) : 0;
}

static enum pmud_status take(struct pmud_session *session, const struct pmud_plan *plan)
{
    pmud_x86_fill_slots(session, plan, counters);
    for (unsigned i = 0; i < plan->count; i++) {
        struct pmud_slot *slot = &session->view.slots[i];

        if (plan->placements[i].counter < PMUD_FIRST_FIXED_COUNTER)
            continue;
        const unsigned fixed = plan->placements[i].counter - (unsigned)PMUD_FIRST_FIXED_COUNTER;
        slot->type = RDPMC_FIXED | fixed;
        slot->counter = FIRST_FIXED_MSR + fixed;
        slot->width = (uint16_t)session->pmu.fixed_width;
    }
    return pmud_x86_take(session, plan, wide_msr_of);
}

const struct pmud_driver pmud_intel_driver = {
    .transport = &pmud_msr_transport,
    .calibrate = find_wide_writes,
    .find_busy = find_busy,
    .take = take,
    .read = pmud_x86_read,
    .checks_cost_calls = true,
    .shareable = UINT64_MAX,
};
