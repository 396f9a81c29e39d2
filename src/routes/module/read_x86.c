#include "src/routes/module/view.h"

#include "src/arch/arch.h"

static inline int read_counters(const struct pmud_module_view *view, const uint64_t *baseline,
                                uint64_t *out)
{
    const uint32_t sequence = view->page->sequence;
    const uint64_t mark = view->mark;
    const unsigned long count = view->count;
    unsigned long i = 0;

    if (view->page->readable != view->ticket)
        return PMUD_NO_ACCESS;
    pmud_fence_rdpmc();
    do {
        const uint64_t gain = pmud_rdpmc((uint32_t)view->counters[i].index) - mark;

        if (gain >= mark)
            return PMUD_CHANGED;
        out[i] = *view->counters[i].sum + gain - baseline[i];
    } while (++i != count);
    return view->page->sequence == sequence ? PMUD_DONE : PMUD_INTERRUPTED;
}

/* perf switches all the other fixed counters off when it uses one, and they keep their values. Each
 * of them moves while user mode runs, so one that stands still shows it. */
static PMUD_NOINLINE int read_with_fixed(const struct pmud_module_view *view,
                                         const uint64_t *baseline, uint64_t *out)
{
    if (view->page->readable != view->ticket)
        return PMUD_NO_ACCESS;
    const uint32_t sequence = view->page->sequence;
    const uint64_t before = pmud_rdpmc((uint32_t)view->fixed);
    const int result = read_counters(view, baseline, out);

    if (result == PMUD_DONE && pmud_rdpmc((uint32_t)view->fixed) == before)
        return PMUD_CHANGED;
    return view->page->sequence == sequence ? result : PMUD_INTERRUPTED;
}

int pmud_module_read(const void *source, const uint64_t *baseline, uint64_t *out,
                     void *thread_pointer)
{
    const struct pmud_module_view *view = source;

    (void)thread_pointer;
    return view->fixed == 0 ? read_counters(view, baseline, out)
                            : read_with_fixed(view, baseline, out);
}
