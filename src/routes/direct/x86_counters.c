#include "src/routes/direct/x86_counters.h"

#include <sched.h>
#include <string.h>

#include "src/arch/arch.h"
#include "src/base/files.h"
#include "src/routes/direct/session.h"

/* With rdpmc, a read skips the system calls that check the selectors if they ran this recently. */
#define CHECKS_PER_SECOND 100
#define RDPMC_FOR_EVERYBODY 2

uint64_t pmud_x86_selector(const struct pmud_placement *placed)
{
    return placed->event->selector | (placed->domain & PMUD_USER ? X86_COUNT_USER : 0) |
           (placed->domain & PMUD_KERNEL ? X86_COUNT_KERNEL : 0);
}

struct pmud_setting pmud_x86_select(const char *name, struct pmud_msr_run selectors,
                                    unsigned counter, uint64_t value)
{
    return (struct pmud_setting){.name = name,
                                 .number = (int)counter,
                                 .id = pmud_msr_of(selectors, counter),
                                 .value = value,
                                 .bits = UINT64_MAX,
                                 .selects = PMUD_BIT(counter)};
}

struct pmud_setting pmud_x86_global_enable(uint32_t msr, const struct pmud_plan *plan)
{
    const uint64_t counters = pmud_plan_counters(plan);

    return (struct pmud_setting){.name = "GLOBAL_CTRL",
                                 .number = -1,
                                 .id = msr,
                                 .value = counters,
                                 .bits = counters,
                                 .enables_counters = true};
}

enum pmud_status pmud_x86_find_selected(struct pmud_session *session, struct pmud_msr_run selectors,
                                        uint64_t bits, uint64_t *selected)
{
    const unsigned count =
        (unsigned)__builtin_popcountll(session->pmu.counters & PMUD_PROGRAMMABLE_COUNTERS);
    uint32_t msrs[PMUD_MAX_COUNTERS] = {0};
    uint64_t values[PMUD_MAX_COUNTERS];

    for (unsigned counter = 0; counter < count; counter++)
        msrs[counter] = pmud_msr_of(selectors, counter);
    const enum pmud_status status = pmud_msr_transport.read(session, msrs, values, count);
    *selected = 0;
    for (unsigned counter = 0; counter < count && status == PMUD_OK; counter++)
        *selected |= values[counter] & bits ? PMUD_BIT(counter) : 0;
    return status;
}

void pmud_x86_attach(struct pmud_session *session, const struct pmud_plan *plan,
                     struct pmud_msr_run counters, bool may_use_rdpmc)
{
    for (unsigned i = 0; i < plan->count; i++) {
        struct pmud_slot *slot = &session->bank.slots[i];

        slot->type = plan->placements[i].counter;
        slot->counter = pmud_msr_of(counters, plan->placements[i].counter);
        slot->width = session->pmu.width;
    }
    /* Only root may read this file, and nothing else tells safely whether rdpmc would fault. */
    session->checks_lag =
        may_use_rdpmc &&
        pmud_read_number("/sys/bus/event_source/devices/cpu/rdpmc", 0) == RDPMC_FOR_EVERYBODY;
    session->next_check = 0;
}

/* The selectors are read after the counters, so that they vouch for them. */
static enum pmud_status read_and_check(struct pmud_session *session, uint64_t *raw)
{
    uint32_t msrs[PMUD_MAX_COUNTERS + PMUD_MAX_SETTINGS] = {0};
    uint64_t values[PMUD_MAX_COUNTERS + PMUD_MAX_SETTINGS];
    const unsigned count = session->count, setting_count = session->setting_count;

    for (unsigned i = 0; i < count; i++)
        msrs[i] = session->bank.slots[i].counter;
    for (unsigned i = 0; i < setting_count; i++)
        msrs[count + i] = session->settings[i].id;
    const enum pmud_status status =
        pmud_msr_transport.read(session, msrs, values, count + setting_count);
    if (status != PMUD_OK)
        return status;
    for (unsigned i = 0; i < setting_count; i++)
        if ((values[count + i] & session->settings[i].bits) != session->settings[i].value)
            return pmud_refuse_sample(session, PMUD_CHANGED);
    memcpy(raw, values, count * sizeof *raw);
    return PMUD_OK;
}

static enum pmud_status read_counts(struct pmud_session *session, bool checked, uint64_t *counts)
{
    const struct pmud_slot *slots = session->bank.slots;
    uint64_t raw[PMUD_MAX_COUNTERS];
    enum pmud_status status = PMUD_OK;
    const unsigned count = session->count;

    /* Before the counters: the keeper may fold at any moment. */
    for (unsigned i = 0; i < count; i++)
        counts[i] = slots[i].last;
    if (checked)
        status = read_and_check(session, raw);
    for (unsigned i = 0; i < count && status == PMUD_OK; i++) {
        const uint64_t now = checked ? raw[i] : pmud_rdpmc((uint32_t)slots[i].type);

        counts[i] += (now - counts[i]) & (UINT64_MAX >> (64 - slots[i].width));
    }
    return status;
}

static bool has_moved(const struct pmud_session *session, enum pmud_purpose purpose)
{
    return purpose == PMUD_FOR_READ && sched_getcpu() != session->bank.cpu;
}

enum pmud_status pmud_x86_sample(struct pmud_session *session, uint64_t *counts,
                                 enum pmud_purpose purpose)
{
    const bool checked =
        purpose != PMUD_FOR_READ || !session->checks_lag || pmud_ticks() >= session->next_check;
    uint64_t deadline, now;

    /* If this thread was held up past the deadline but the keeper was not, read again. */
    do {
        deadline = session->bank.deadline;
        if (has_moved(session, purpose))
            return pmud_refuse_sample(session, PMUD_MOVED);
        const enum pmud_status status = read_counts(session, checked, counts);
        if (status != PMUD_OK)
            return status;
        now = pmud_ticks();
    } while (now > deadline && deadline != session->bank.deadline);

    if (has_moved(session, purpose))
        return pmud_refuse_sample(session, PMUD_MOVED);
    if (now > deadline)
        return pmud_refuse_sample(session, PMUD_LATE);
    if (checked && session->checks_lag && purpose != PMUD_FOR_FOLD) {
        memcpy(session->checked_counts, counts, session->count * sizeof *counts);
        session->checks_made++;
        session->next_check = now + pmud_ticks_per_second() / CHECKS_PER_SECOND;
    }
    return PMUD_OK;
}
