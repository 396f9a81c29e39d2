#include "src/routes/perf/timekeeper.h"

#include <sys/ioctl.h>

#include "src/base/files.h"
#include "src/routes/perf/open.h"
#include "src/routes/perf/record.h"

enum pmud_status pmud_timekeeper_open(struct pmud_perf_groups *groups,
                                      struct perf_event_attr hardware)
{
    struct pmud_perf_counter *keeper = &groups->timekeeper;
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .read_format = PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                  PERF_FORMAT_TOTAL_TIME_RUNNING,
                                   .disabled = 1,
                                   .inherit = groups->request->options.inherit,
                                   .exclude_kernel = 1};

    /* Before Linux 6.2, software events go by a clock of their own, which drifts from the group's
     * at each context switch. One that has followed a hardware event stays on the hardware's clock.
     * Leading one would do too, but the kernel then sleeps for milliseconds to move it. */
    hardware.disabled = 1;
    int leader = pmud_perf_open_attr(&hardware, groups->task, PMUD_ANY_CPU, -1);
    if (leader < 0)
        return pmud_perf_refusal(groups->host, &hardware, groups->task);
    const int opened = pmud_perf_open_attr(&attr, groups->task, PMUD_ANY_CPU, leader);
    const enum pmud_status status =
        opened < 0 ? pmud_perf_refusal(groups->host, &attr, groups->task) : PMUD_OK;
    pmud_close(&leader);
    if (status != PMUD_OK)
        return status;

    keeper->record_size = 1;
    if (!pmud_descriptor_keep(&keeper->descriptor, opened) ||
        ioctl(keeper->descriptor.number, PERF_EVENT_IOC_ID, &keeper->id) != 0)
        return pmud_refuse_errno("keeping a perf event");
    return PMUD_OK;
}

bool pmud_timekeeper_read(const struct pmud_perf_groups *groups, uint64_t *ns)
{
    struct pmud_perf_record record;

    if (pmud_perf_read_record(&groups->timekeeper, true, &record) == NULL)
        return false;
    *ns = pmud_perf_times_of(&record).enabled;
    return true;
}

enum pmud_status pmud_timekeeper_start(struct pmud_perf_groups *groups)
{
    struct pmud_perf_record record;
    uint64_t kept;

    if (ioctl(pmud_descriptor_checked(&groups->timekeeper.descriptor), PERF_EVENT_IOC_ENABLE, 0) !=
        0)
        return pmud_refuse_errno("enabling a perf event");
    /* The group's head starts would add up, and hide a loss. A failure comes again at the baseline.
     */
    if (pmud_perf_read_record(groups->counters, true, &record) != NULL &&
        pmud_timekeeper_read(groups, &kept))
        groups->time_short = kept - pmud_perf_times_of(&record).running;
    return PMUD_OK;
}
