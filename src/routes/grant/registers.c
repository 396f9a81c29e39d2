/* Writing a plan's settings, and undoing them. */
#include "src/routes/grant/session.h"

static enum pmud_status read_one(struct pmud_session *session, uint32_t id, uint64_t *value)
{
    return session->driver->transport->read(session, &id, value, 1);
}

static uint64_t with_bits(uint64_t current, uint64_t value, uint64_t bits)
{
    return (current & ~bits) | (value & bits);
}

static enum pmud_status apply_next(struct pmud_session *session)
{
    const struct pmud_transport *transport = session->driver->transport;
    struct pmud_setting *setting = &session->settings[session->setting_count];
    uint64_t *replaced = &session->replaced[session->setting_count];
    uint64_t held = 0;
    enum pmud_status status = read_one(session, setting->id, replaced);

    if (status != PMUD_OK)
        return status;
    session->setting_count++;
    const uint64_t wanted = with_bits(*replaced, setting->value, setting->bits);
    if (wanted == *replaced)
        return PMUD_OK;
    status = transport->write(session, setting->id, wanted);
    if (status == PMUD_OK)
        status = read_one(session, setting->id, &held);
    if (status != PMUD_OK)
        return status;
    if (((held ^ setting->value) & setting->bits & ~setting->optional_bits) != 0)
        status = transport->ignored_write(session, setting);
    /* Whatever part of it did stick is ours to watch and to undo. */
    setting->value = held & setting->bits;
    return status;
}

enum pmud_status pmud_settings_apply(struct pmud_session *session, const struct pmud_plan *plan)
{
    const unsigned count = pmud_describe_plan(plan, &session->pmu, session->settings);
    enum pmud_status status = PMUD_OK;

    session->counters_taken = pmud_plan_counters(plan);
    while (session->setting_count < count && status == PMUD_OK)
        status = apply_next(session);
    return status;
}

/* A register with a bit for each counter is undone bit by bit; any other is ours whole or not. */
static uint64_t bits_still_ours(const struct pmud_setting *setting, uint64_t current,
                                uint64_t counters_still_ours)
{
    const uint64_t changed = (current ^ setting->value) & setting->bits;

    if (setting->enables_counters)
        return setting->bits & counters_still_ours;
    return changed == 0 ? setting->bits : 0;
}

/* Drops the counters whose selectors someone else has written since. */
static bool find_counters_still_ours(struct pmud_session *session, uint64_t *ours)
{
    *ours = session->counters_taken;
    for (unsigned i = 0; i < session->setting_count; i++) {
        const struct pmud_setting *setting = &session->settings[i];
        uint64_t current;

        if (setting->selects == 0)
            continue;
        if (read_one(session, setting->id, &current) != PMUD_OK)
            return false;
        if ((current & setting->bits) != setting->value)
            *ours &= ~setting->selects;
    }
    return true;
}

/* Of the bits that govern other users' counters too: all if somebody has begun to count. */
static bool find_bits_needed_by_others(struct pmud_session *session, uint64_t ours,
                                       uint64_t *needed)
{
    uint64_t shared = 0, busy = 0;

    for (unsigned i = 0; i < session->setting_count; i++)
        shared |= session->settings[i].shared_bits;
    if (shared != 0 && session->driver->find_busy(session, &busy) != PMUD_OK)
        return false;
    *needed = (busy & ~ours & ~session->busy_before) != 0 ? shared : 0;
    return true;
}

bool pmud_settings_undo(struct pmud_session *session)
{
    const struct pmud_driver *driver = session->driver;
    uint64_t ours, needed;

    if (session->setting_count == 0)
        return true;
    if (driver->transport->reopen != NULL && driver->transport->reopen(session) != PMUD_OK)
        return false;
    if (!find_counters_still_ours(session, &ours) ||
        !find_bits_needed_by_others(session, ours, &needed))
        return false;

    for (unsigned i = session->setting_count; i-- > 0; session->setting_count = i) {
        const struct pmud_setting *setting = &session->settings[i];
        const uint64_t replaced = session->replaced[i];
        const uint64_t needed_by_others = needed & setting->shared_bits;
        uint64_t current;

        if (read_one(session, setting->id, &current) != PMUD_OK)
            return false;
        const uint64_t restored = with_bits(
            current, replaced, bits_still_ours(setting, current, ours) & ~needed_by_others);
        if (restored != current &&
            driver->transport->write(session, setting->id, restored) != PMUD_OK)
            return false;
    }
    if (driver->tidy != NULL)
        driver->tidy(session, ours);
    return true;
}
