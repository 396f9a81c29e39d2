#include "src/counting/estimate.h"

uint64_t pmud_estimate_update(struct pmud_estimate *estimate, uint64_t count,
                              struct pmud_perf_times times)
{
    if (!estimate->has_begun)
        *estimate = (struct pmud_estimate){.has_begun = true, .first_count = count, .first = times};

    const uint64_t counted = count - estimate->first_count;
    const uint64_t enabled = times.enabled - estimate->first.enabled;
    const uint64_t running = times.running - estimate->first.running;
    const bool ran_lately = running > estimate->running;

    if (running > 0 && enabled > running + estimate->time_made_up) {
        const uint64_t missed = enabled - running - estimate->time_made_up;
        const uint64_t seen = ran_lately ? counted - estimate->counted : counted;
        const uint64_t time_seen = ran_lately ? running - estimate->running : running;

        estimate->made_up += (double)missed * (double)seen / (double)time_seen;
        estimate->time_made_up += missed;
    }
    estimate->counted = counted;
    estimate->running = running;
    return counted + (uint64_t)estimate->made_up;
}
