/* None of these explains a failure: pmud_perf_read will meet it again. */
#include "src/routes/perf/readers.h"

#include <stdlib.h>

#include "src/routes/perf/record.h"

struct selection {
    struct pmud_group_view view;
    const struct pmud_perf_groups *groups;
    uint8_t counters[PMUD_MAX_EVENTS];
    struct pmud_page_view pages[];
};

static bool is_one_group(const struct pmud_perf_groups *groups)
{
    return !groups->timed && groups->counters[0].record_size == groups->count;
}

static int read_by_call(const void *source, const uint64_t *baseline, uint64_t *out,
                        void *thread_pointer)
{
    const struct pmud_perf_groups *groups = source;
    struct pmud_perf_record record;
    const uint64_t *counts = pmud_perf_read_record(groups->counters, false, &record);

    (void)thread_pointer;
    if (counts == NULL)
        return PMUD_NO_ACCESS;
    for (unsigned i = 0; i < groups->count; i++) {
        const unsigned position = groups->counters[i].position;

        out[position] = counts[i] - baseline[position];
    }
    return PMUD_DONE;
}

static int start_by_call(const void *source, const uint64_t *baseline, uint64_t *out,
                         void *thread_pointer)
{
    const struct pmud_perf_groups *groups = source;

    if (!pmud_descriptor_is_ours(&groups->counters->descriptor))
        return PMUD_NO_ACCESS;
    return read_by_call(source, baseline, out, thread_pointer);
}

struct pmud_reader pmud_perf_reader(const struct pmud_perf_groups *groups)
{
    if (!is_one_group(groups) || groups->count != groups->request->count)
        return (struct pmud_reader){0};
    return groups->is_mapped ? (struct pmud_reader){pmud_user_read, pmud_user_read, &groups->view}
                             : (struct pmud_reader){read_by_call, start_by_call, groups};
}

static int read_selected_pages(const void *source, const uint64_t *baseline, uint64_t *out,
                               void *thread_pointer)
{
    const struct selection *selection = source;

    /* Another set's loss may have closed the group, and its pages with it. */
    if (!selection->groups->is_enabled)
        return PMUD_NO_ACCESS;
    return pmud_user_read(&selection->view, baseline, out, thread_pointer);
}

static int read_selected_by_call(const void *source, const uint64_t *baseline, uint64_t *out,
                                 void *thread_pointer)
{
    const struct selection *selection = source;
    struct pmud_perf_record record;
    const uint64_t *counts =
        selection->groups->is_enabled
            ? pmud_perf_read_record(selection->groups->counters, false, &record)
            : NULL;

    (void)thread_pointer;
    if (counts == NULL)
        return PMUD_NO_ACCESS;
    for (unsigned long i = 0; i < selection->view.count; i++)
        out[i] = counts[selection->counters[i]] - baseline[i];
    return PMUD_DONE;
}

static int start_selected_by_call(const void *source, const uint64_t *baseline, uint64_t *out,
                                  void *thread_pointer)
{
    const struct selection *selection = source;

    if (!pmud_descriptor_is_ours(&selection->groups->counters->descriptor))
        return PMUD_NO_ACCESS;
    return read_selected_by_call(source, baseline, out, thread_pointer);
}

struct pmud_reader pmud_perf_select(const struct pmud_perf_groups *groups, const uint8_t *positions,
                                    unsigned count)
{
    struct selection *selection =
        is_one_group(groups) ? malloc(sizeof *selection + count * sizeof *selection->pages) : NULL;

    if (selection == NULL)
        return (struct pmud_reader){0};
    selection->groups = groups;
    selection->view = (struct pmud_group_view){groups->view.rseq_offset, count, selection->pages};
    for (unsigned i = 0; i < count; i++) {
        uint8_t counter = 0;

        while (groups->counters[counter].position != positions[i])
            counter++;
        selection->counters[i] = counter;
        selection->pages[i] = groups->pages[counter];
    }
    return groups->is_mapped
               ? (struct pmud_reader){read_selected_pages, read_selected_pages, selection}
               : (struct pmud_reader){read_selected_by_call, start_selected_by_call, selection};
}
