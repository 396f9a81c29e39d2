#include "src/counting/estimate.h"

/* In nanoseconds. A glimpse much shorter than a tick may have seen nothing but our own read. */
#define WEIGHT_OF_MEAN 500e3

uint64_t pmud_estimate_update(struct pmud_estimate *estimate, uint64_t count,
                              struct pmud_perf_times times)
{
    if (!estimate->has_begun)
        *estimate = (struct pmud_estimate){.has_begun = true, .first_count = count, .first = times};

    const uint64_t counted = count - estimate->first_count;
    const uint64_t enabled = times.enabled - estimate->first.enabled;
    const uint64_t running = times.running - estimate->first.running;

    if (running > 0 && enabled > running + estimate->time_made_up) {
        const uint64_t missed = enabled - running - estimate->time_made_up;
        const double mean_rate = (double)counted / (double)running;
        const double rate = ((double)(counted - estimate->counted) + mean_rate * WEIGHT_OF_MEAN) /
                            ((double)(running - estimate->running) + WEIGHT_OF_MEAN);

        estimate->made_up += (double)missed * rate;
        estimate->time_made_up += missed;
    }
    estimate->counted = counted;
    estimate->running = running;
    return counted + (uint64_t)estimate->made_up;
}
