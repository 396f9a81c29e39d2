#include "src/routes/perf/user_read.h"

#include <stdatomic.h>

#include "src/arch/arch.h"
#include "src/base/files.h"

const uint64_t pmud_user_read_request = 0;

enum pmud_status pmud_refuse_user_reads(void)
{
    return pmud_refuse_with_command(PMUD_NO_USER_READS,
                                    "echo 1 | sudo tee /sys/bus/event_source/devices/cpu/rdpmc",
                                    "rdpmc is turned off" PMUD_FIX);
}

enum pmud_status pmud_user_reads_allowed(void)
{
    /* A thread can move between finding its counter's index and using it. */
    if (pmud_read_number("/sys/bus/event_source/devices/cpu_atom/type", 0) != 0)
        return pmud_refuse(PMUD_NO_USER_READS,
                           "on a hybrid CPU, rdpmc of a P core's counter faults on an E core");
    /* Only root may read this file; for others the mapped page tells. */
    if (pmud_read_number("/sys/bus/event_source/devices/cpu/rdpmc", 1) == 0)
        return pmud_refuse_user_reads();
    return PMUD_OK;
}

uint64_t pmud_user_clock(void)
{
    return pmud_rdtsc();
}

int pmud_user_read(const void *source, const uint64_t *baseline, uint64_t *out,
                   void *thread_pointer)
{
    const struct pmud_group_view *group = source;

    (void)thread_pointer;
    pmud_fence_rdpmc();
    for (unsigned long i = 0; i < group->count; i++) {
        const volatile struct perf_event_mmap_page *page = group->pages[i].page;
        const unsigned long unused_bits = group->pages[i].unused_bits;
        const uint32_t generation = page->lock;
        const uint32_t index = page->index;

        if (index == 0)
            return PMUD_NO_ACCESS;
        const uint64_t offset = (uint64_t)page->offset;
        const int64_t raw = (int64_t)(pmud_rdpmc(index - 1) << unused_bits) >> unused_bits;
        /* The kernel writes the page from this same CPU, so only the compiler needs a fence. */
        atomic_signal_fence(memory_order_seq_cst);
        if (page->lock != generation)
            return PMUD_INTERRUPTED;
        out[i] = offset + (uint64_t)raw - baseline[i];
    }
    return PMUD_DONE;
}
