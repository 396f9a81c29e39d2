/* Reading the counters that the module has loaded, with no system call. */
#ifndef PMUD_ROUTES_MODULE_VIEW_H
#define PMUD_ROUTES_MODULE_VIEW_H

#include "src/routes/layout.h"
#include "src/routes/reader.h"

#define MODULE_VIEW_MARK 0
#define MODULE_VIEW_TICKET 8
#define MODULE_VIEW_COUNT 12
#define MODULE_VIEW_PAGE 16
#define MODULE_VIEW_RSEQ_OFFSET (16 + PMUD_WORD)
#define MODULE_VIEW_ENABLED (16 + 2 * PMUD_WORD)
#define MODULE_VIEW_COUNTERS (16 + 4 * PMUD_WORD)

#define MODULE_PAGE_SEQUENCE 0
#define MODULE_PAGE_READABLE 4

#ifndef __ASSEMBLER__

#include "src/catalog/fit.h"
#include "src/routes/module/interface.h"

struct pmud_module_counter {
    unsigned long index; /* Arm: its number; x86: rdpmc's */
    const volatile __u64 *sum;
};

struct pmud_module_view {
    uint64_t mark;
    uint32_t ticket, count;
    volatile struct pmudirect_page *page;
    ptrdiff_t rseq_offset;
    unsigned long enabled; /* ARMv7: what PMCNTENSET must still hold */
    unsigned long fixed;   /* x86: the index of one of its fixed counters, or 0 */
    struct pmud_module_counter counters[PMUD_MAX_COUNTERS];
    struct pmud_module_part *part;
};

PMUD_ASSERT_FIELD(pmud_module_view, mark, MODULE_VIEW_MARK, 8);
PMUD_ASSERT_FIELD(pmud_module_view, ticket, MODULE_VIEW_TICKET, 4);
PMUD_ASSERT_FIELD(pmud_module_view, count, MODULE_VIEW_COUNT, 4);
PMUD_ASSERT_FIELD(pmud_module_view, page, MODULE_VIEW_PAGE, PMUD_WORD);
PMUD_ASSERT_FIELD(pmud_module_view, rseq_offset, MODULE_VIEW_RSEQ_OFFSET, PMUD_WORD);
PMUD_ASSERT_FIELD(pmud_module_view, enabled, MODULE_VIEW_ENABLED, PMUD_WORD);
PMUD_ASSERT_FIELD(pmud_module_view, counters[0], MODULE_VIEW_COUNTERS, 2 * PMUD_WORD);
PMUD_ASSERT_FIELD(pmudirect_page, sequence, MODULE_PAGE_SEQUENCE, 4);
PMUD_ASSERT_FIELD(pmudirect_page, readable, MODULE_PAGE_READABLE, 4);

static inline void pmud_module_view_add(struct pmud_module_view *view,
                                        const struct pmudirect_slot *slot)
{
    const unsigned long rdpmc_fixed = 1UL << 30;
    unsigned long index = slot->counter;

    if (index >= PMUDIRECT_FIRST_FIXED_COUNTER)
        index = view->fixed = rdpmc_fixed | (index - PMUDIRECT_FIRST_FIXED_COUNTER);
    view->counters[view->count++] =
        (struct pmud_module_counter){index, &view->page->counts[slot->position]};
}

/* Its source is a view with a counter or more. It fails at any sign that perf has come. */
pmud_read_fn pmud_module_read;

#endif
#endif
