/* Estimates for a set whose events the module rotates. */
#include "src/routes/module/part.h"

static bool is_ours(const struct pmud_module_part *part, unsigned position)
{
    return part->request->members[position].event->kind == PMUD_HARDWARE;
}

static bool lacks_estimate(const struct pmud_module_part *part)
{
    for (unsigned i = 0; i < part->request->count; i++)
        if (pmud_estimate_is_missing(&part->estimates[i]))
            return true;
    return false;
}

/* The events that had a turn come first, since the others are advanced by what those show. */
static void end_stretch(const struct pmud_module_part *part,
                        const struct pmud_module_readings *readings, uint64_t *counts)
{
    uint8_t waiting[PMUD_MAX_EVENTS];
    unsigned waiting_count = 0;
    double activity = 1;

    for (unsigned i = 0; i < part->request->count; i++) {
        if (!is_ours(part, i))
            continue;
        if (pmud_had_turn(&part->estimates[i], readings->times[i]))
            counts[i] = pmud_estimate_update(&part->estimates[i], readings->counts[i],
                                             readings->times[i], &activity);
        else
            waiting[waiting_count++] = (uint8_t)i;
    }
    while (waiting_count > 0) {
        const unsigned i = waiting[--waiting_count];

        counts[i] = pmud_estimate_update(&part->estimates[i], readings->counts[i],
                                         readings->times[i], &activity);
    }
}

enum pmud_status pmud_module_estimate(const struct pmud_module_part *part, enum pmud_moment moment,
                                      const struct pmud_module_readings *readings, uint64_t *counts)
{
    const bool is_start = moment == PMUD_AT_WARM_START;

    if (!is_start)
        end_stretch(part, readings, counts);
    const bool is_missing = lacks_estimate(part);
    if (moment == PMUD_AT_END)
        return is_missing ? pmud_refuse_missing_estimate() : PMUD_OK;
    for (unsigned i = 0; i < part->request->count; i++) {
        struct pmud_estimate *estimate = &part->estimates[i];

        pmud_estimate_begin_region(estimate, is_missing);
        if (is_start && is_ours(part, i)) {
            counts[i] = pmud_estimate_skip(estimate, readings->counts[i], readings->times[i]);
            estimate->on = estimate->off = 0;
        }
    }
    return PMUD_OK;
}

/* A signal handler's read may use `out` too, so that gets nothing but the results. */
static int read_at(const struct pmud_module_part *part, enum pmud_moment moment,
                   const uint64_t *baseline, uint64_t *out, void *thread_pointer)
{
    struct pmud_module_readings readings;

    if (!pmud_module_take_quickly(part, thread_pointer, &readings))
        return PMUD_INTERRUPTED;
    if (pmud_module_estimate(part, moment, &readings, readings.counts) != PMUD_OK)
        return PMUD_LATE;
    for (unsigned i = 0; i < part->request->count; i++)
        out[i] = readings.counts[i] - baseline[i];
    return PMUD_DONE;
}

static int read_quickly(const void *source, const uint64_t *baseline, uint64_t *out,
                        void *thread_pointer)
{
    /* A reading with no baseline is to be the next one. */
    return read_at(source, baseline == pmud_zeros ? PMUD_AT_BASELINE : PMUD_AT_END, baseline, out,
                   thread_pointer);
}

static int start_quickly(const void *source, const uint64_t *baseline, uint64_t *out,
                         void *thread_pointer)
{
    const struct pmud_module_part *part = source;

    if (!pmud_module_claim(&part->view))
        return PMUD_NO_ACCESS;
    const int result = read_at(part, PMUD_AT_WARM_START, baseline, out, thread_pointer);
    if (result != PMUD_DONE)
        part->view.page->keep = PMUDIRECT_GRACE;
    return result;
}

struct pmud_reader pmud_module_multiplexed_reader(const struct pmud_module_part *part)
{
    return (struct pmud_reader){read_quickly, start_quickly, part};
}
