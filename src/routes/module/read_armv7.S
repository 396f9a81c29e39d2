#include "src/routes/guard_armv7.inc"
#include "src/routes/module/view.h"

#define PMCR_ENABLE 1

    rseq_descriptor .Lread

/* r0 the view, r1 baseline, r2 out, r3 the thread pointer
 *
 * perf leaves PMUSERENR alone here. It shows by a counter that it has enabled or loaded, or by the
 * PMU that it has stopped on leaving. */
function pmud_module_read
    push {r4-r11, lr}
    assert_offset (MODULE_VIEW_MARK), 0
    assert_offset (MODULE_VIEW_TICKET), 8
    assert_offset (MODULE_VIEW_COUNT), 12
    assert_offset (MODULE_VIEW_PAGE), 16
    assert_offset (MODULE_VIEW_RSEQ_OFFSET), 20
    assert_offset (MODULE_VIEW_ENABLED), 24
    assert_offset (MODULE_VIEW_COUNTERS), 32
    ldm r0!, {r4-r11} /* r4 mark, r6 ticket, r7 count, r8 page, r9 rseq's offset, r10 enabled */
    add r3, r3, r9
    enter_section .Lread, r3, r5
    mrc PMUSERENR(r5)
    tst r5, #USERENR_FULL_ACCESS
    beq .Lno_access
    ldr r11, [r8, #MODULE_PAGE_SEQUENCE]
    ldr r5, [r8, #MODULE_PAGE_READABLE]
    cmp r5, r6
    bne .Lno_access
.Lnext_counter:
    ldm r0!, {r3, r5}
    cmp r3, #CYCLE_COUNTER
    mcrne PMSELR(r3)
    isb
    mrcne PMXEVCNTR(r3)
    mrceq PMCCNTR(r3)
    sub r3, r3, r4
    cmp r3, r4
    bhs .Lchanged
    ldm r5, {r5, r6}
    adds r5, r5, r3
    adc r6, r6, #0
    ldm r1!, {r3, r9}
    subs r5, r5, r3
    sbc r6, r6, r9
    stm r2!, {r5, r6}
    subs r7, r7, #1
    bne .Lnext_counter
    mrc PMCR(r5)
    mrc PMCNTENSET(r6)
.Lread_end:
    /* The module's timer rewrites the page without preempting us. */
    ldr r3, [r8, #MODULE_PAGE_SEQUENCE]
    cmp r3, r11
    bne .Lread_abort
    tst r5, #PMCR_ENABLE
    beq .Lchanged
    cmp r6, r10
    bne .Lchanged
    mov r0, #PMUD_DONE
    pop {r4-r11, pc}

.Lno_access:
    mov r0, #PMUD_NO_ACCESS
    pop {r4-r11, pc}
.Lchanged:
    mov r0, #PMUD_CHANGED
    pop {r4-r11, pc}

    rseq_abort .Lread
    mov r0, #PMUD_INTERRUPTED
    pop {r4-r11, pc}
    .size pmud_module_read, . - pmud_module_read
