#include "src/routes/guard_aarch64.inc"
#include "src/routes/perf/user_read.h"

#define USERENR_READ_EVENTS 3
#define LAST_INDEX 32

    rseq_descriptor .Lread

/* x0 the group's view, x1 baseline, x2 out, x3 the thread pointer */
function pmud_user_read
    assert_offset (GROUP_COUNT), (GROUP_RSEQ_OFFSET + 8)
    ldp x4, x5, [x0, #GROUP_RSEQ_OFFSET]
    ldr x0, [x0, #GROUP_PAGES]
    add x3, x3, x4
    adr x9, .Lentries
    adrp x4, .Lread_pointer
    ldr x4, [x4, :lo12:.Lread_pointer]
    str x4, [x3, #RSEQ_CS]
.Lread_start:
    /* A page keeps its index after the administrator turns user reads off. */
    mrs x4, pmuserenr_el0
    tbz x4, #USERENR_READ_EVENTS, .Lno_access
    /* Else the core may read the counters ahead of the code that they are to count. */
    isb
.Lnext_event:
    assert_offset (PAGE_VIEW_PAGE), 0
    assert_offset (PAGE_VIEW_UNUSED_BITS), 8
    ldp x3, x4, [x0], #PAGE_VIEW_SIZE
    assert_offset (MMAP_PAGE_INDEX), (MMAP_PAGE_LOCK + 4)
    ldp w6, w7, [x3, #MMAP_PAGE_LOCK]
    cmp w7, #LAST_INDEX
    b.hi .Lno_access
    add x7, x9, x7, lsl #ENTRY_SHIFT
    br x7

    .balign 1 << ENTRY_SHIFT
.Lentries:
    /* An index is the counter's number plus one, or 0 while the event has none. */
    landing
    b .Lno_access
    counter_entries

    ldr x7, [x3, #MMAP_PAGE_OFFSET]
    /* An overflow interrupt rewrites the page without preempting us. */
    ldr w10, [x3, #MMAP_PAGE_LOCK]
    cmp w10, w6
    b.ne .Lread_abort
    lsl x8, x8, x4
    asr x8, x8, x4
    ldr x6, [x1], #8
    add x8, x8, x7
    sub x8, x8, x6
    str x8, [x2], #8
    subs x5, x5, #1
    b.ne .Lnext_event
.Lread_end:
    mov w0, #PMUD_DONE
    ret

.Lno_access:
    mov w0, #PMUD_NO_ACCESS
    ret

    rseq_abort .Lread
    mov w0, #PMUD_INTERRUPTED
    ret
    .size pmud_user_read, . - pmud_user_read
