#include "src/routes/guard_aarch64.inc"
#include "src/routes/module/view.h"

/* The module sets this bit of PMUSERENR, and perf clears it whenever it starts the PMU. */
#define USERENR_OF_MODULE 1

    rseq_descriptor .Lread

/* x0 the view, x1 baseline, x2 out, x3 the thread pointer
 *
 * perf can also stop the PMU, and we may not read PMCR. So the cycle counter is always on, and must
 * move between the first instruction and the last. */
function pmud_module_read
    assert_offset (MODULE_VIEW_RSEQ_OFFSET), (MODULE_VIEW_PAGE + 8)
    ldp x4, x5, [x0, #MODULE_VIEW_PAGE]
    add x3, x3, x5
    assert_offset (MODULE_VIEW_COUNT), (MODULE_VIEW_TICKET + 4)
    ldp w7, w11, [x0, #MODULE_VIEW_TICKET]
    assert_offset (MODULE_VIEW_MARK), 0
    ldr x12, [x0], #MODULE_VIEW_COUNTERS
    adr x9, .Lentries
    adrp x5, .Lread_pointer
    ldr x5, [x5, :lo12:.Lread_pointer]
    str x5, [x3, #RSEQ_CS]
.Lread_start:
    mrs x5, pmuserenr_el0
    tbz x5, #USERENR_OF_MODULE, .Lno_access
    assert_offset (MODULE_PAGE_SEQUENCE), 0
    assert_offset (MODULE_PAGE_READABLE), 4
    ldp w6, w5, [x4]
    cmp w5, w7
    b.ne .Lno_access
    mrs x10, pmccntr_el0
    /* Else the core may read the counters ahead of the code that they are to count. */
    isb
.Lnext_counter:
    ldp x3, x5, [x0], #16
    add x3, x9, x3, lsl #ENTRY_SHIFT
    br x3

    .balign 1 << ENTRY_SHIFT
.Lentries:
    counter_entries
    sub x8, x8, x12
    cmp x8, x12
    b.hs .Lchanged
    ldr x5, [x5]
    ldr x3, [x1], #8
    add x8, x8, x5
    sub x8, x8, x3
    str x8, [x2], #8
    subs w11, w11, #1
    b.ne .Lnext_counter
    mrs x8, pmccntr_el0
.Lread_end:
    /* The module's timer rewrites the page without preempting us. */
    ldr w5, [x4]
    cmp w5, w6
    b.ne .Lread_abort
    cmp x8, x10
    b.eq .Lchanged
    mov w0, #PMUD_DONE
    ret

.Lno_access:
    mov w0, #PMUD_NO_ACCESS
    ret
.Lchanged:
    mov w0, #PMUD_CHANGED
    ret

    rseq_abort .Lread
    mov w0, #PMUD_INTERRUPTED
    ret
    .size pmud_module_read, . - pmud_module_read
