/* Reading any groups, and explaining a failure. */
#include <errno.h>
#include <sys/ioctl.h>

#include "src/routes/perf/record.h"
#include "src/routes/perf/timekeeper.h"

#define USER_READ_TRIES 3

static enum pmud_status refuse_evicted(void)
{
    return pmud_refuse(PMUD_LOST, "the kernel gave this set's counters to other events" PMUD_FIX
                                  "end the other measurement, count fewer events, or multiplex");
}

static PMUD_COLD enum pmud_status forget_descriptors(struct pmud_perf_groups *groups)
{
    pmud_perf_close(groups);
    return pmud_refuse(PMUD_LOST, "the application closed this set's descriptors");
}

enum pmud_status pmud_perf_check_held(struct pmud_perf_groups *groups)
{
    const bool is_read_by_call =
        groups->is_open && groups->count > 0 && (!groups->is_mapped || groups->timed);

    return is_read_by_call && !pmud_descriptor_is_ours(&groups->counters->descriptor)
               ? forget_descriptors(groups)
               : PMUD_OK;
}

void pmud_perf_put_back(const struct pmud_descriptor *descriptor, ssize_t size)
{
    if (size > 0 && !pmud_descriptor_is_ours(descriptor))
        lseek(descriptor->number, -size, SEEK_CUR);
}

static PMUD_COLD enum pmud_status refuse_record(struct pmud_perf_groups *groups,
                                                const struct pmud_perf_counter *leader, ssize_t got)
{
    const int error = errno;

    for (unsigned i = 0; i < leader->record_size; i++)
        if (!pmud_descriptor_is_ours(&leader[i].descriptor))
            return forget_descriptors(groups);
    errno = error;
    return got < 0 ? pmud_refuse_errno("reading a perf event") : refuse_evicted();
}

static bool read_in_user_space(const struct pmud_perf_groups *groups, unsigned leader,
                               void *thread_pointer, uint64_t *counts)
{
    const struct pmud_group_view view = {.rseq_offset = groups->view.rseq_offset,
                                         .count = groups->counters[leader].group_size,
                                         .pages = groups->pages + leader};
    int result = PMUD_INTERRUPTED;

    for (unsigned try = 0; try < USER_READ_TRIES && result == PMUD_INTERRUPTED; try++)
        result = pmud_user_read(&view, pmud_zeros, counts, thread_pointer);
    return result == PMUD_DONE;
}

static enum pmud_status account_times(struct pmud_perf_groups *groups,
                                      const struct pmud_perf_counter *leader,
                                      struct pmud_times group, struct pmud_times *times)
{
    if (times != NULL) {
        /* Each kind of core is enabled for the whole time, and runs for its share of it. */
        for (unsigned i = 0; i < leader->record_size; i++) {
            times[leader[i].position].enabled = group.enabled;
            times[leader[i].position].running += group.running;
        }
    } else if (leader->group_size > 0 &&
               (int64_t)(group.enabled - group.running - groups->time_short) > 0) {
        groups->time_short = group.enabled - group.running;
        return refuse_evicted();
    }
    return PMUD_OK;
}

enum pmud_status pmud_perf_read(struct pmud_perf_groups *groups, void *thread_pointer,
                                uint64_t *values, struct pmud_times *times)
{
    struct pmud_perf_record record;
    uint64_t kept_time = 0;

    if (groups->has_timekeeper && !pmud_timekeeper_read(groups, &kept_time))
        return forget_descriptors(groups);
    for (unsigned first = 0; first < groups->count; first += groups->counters[first].record_size) {
        const struct pmud_perf_counter *leader = &groups->counters[first];
        const uint64_t *counts = record.words;

        if (!groups->is_mapped || groups->timed || thread_pointer == NULL ||
            !read_in_user_space(groups, first, thread_pointer, record.words))
            counts = pmud_perf_read_record(leader, groups->timed, &record);
        if (counts == NULL && leader->is_always_on && record.size == 0 &&
            pmud_descriptor_is_ours(&leader->descriptor)) {
            /* That revives it, if there is room by now. */
            ioctl(leader->descriptor.number, PERF_EVENT_IOC_ENABLE, 0);
            continue;
        }
        if (counts == NULL)
            return refuse_record(groups, leader, record.size);
        if (groups->timed) {
            struct pmud_times group = pmud_perf_times_of(&record);

            if (groups->has_timekeeper)
                group.enabled = kept_time;
            const enum pmud_status status = account_times(groups, leader, group, times);
            if (status != PMUD_OK)
                return status;
        }
        for (unsigned i = 0; i < leader->record_size; i++)
            values[leader[i].position] += counts[i];
    }
    return PMUD_OK;
}
