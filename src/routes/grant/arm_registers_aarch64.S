#include "src/routes/grant/arm_registers.h"
#include "src/routes/guard.inc"

#define USERENR_FULL_ACCESS 0
#define CODE_SHIFT 7
#define COUNTERS 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30

/* The frame of every slot's code. x0 is the slot and x5 its type; the code leaves the count in x7.
 * The type register is read after the count: an interrupt may reprogram the counter in between. */
.macro slot_begin
    .balign 1 << CODE_SHIFT
    landing
.endm

.macro slot_end
    ldr x8, [x1], #8
    sub x7, x7, x8
    str x7, [x2], #8
    assert_offset (SLOT_CODE), 0
    assert_offset (SLOT_TYPE), 8
    ldp x4, x5, [x0, #SLOT_SIZE]!
    br x4
.endm

.macro narrow_slot n
    slot_begin
    ldr x6, [x0, #SLOT_LAST]
    mrs x7, pmevcntr\n\()_el0
    mrs x8, pmevtyper\n\()_el0
    sub w7, w7, w6
    eor x8, x8, x5
    orr x8, x8, x7, lsr #NARROW_MARK_BIT
    cbnz x8, .Lchanged
    add x7, x7, x6
    slot_end
.endm

.macro wide_slot_end type_register
    mrs x8, \type_register
    cmp x8, x5
    b.ne .Lchanged
    tbz x7, #WIDE_MARK_BIT, .Lchanged
    slot_end
.endm

.macro check_canary
    landing
    mrs x7, pmevcntr0_el0
    cbz x7, .Lchanged
.endm

/* Without the barriers a core may read the halves in any order, and a carry would go unseen. */
.macro chained_slot low, high
    slot_begin
1:  mrs x6, pmevcntr\high\()_el0
    isb
    mrs x7, pmevcntr\low\()_el0
    isb
    mrs x8, pmevcntr\high\()_el0
    cmp x6, x8
    b.ne 1b
    bfi x7, x6, #32, #32
    wide_slot_end pmevtyper\low\()_el0
.endm

    rseq_descriptor .Lread

/* x0 the view, x1 baseline, x2 out, x3 the thread pointer.
 * Each slot holds the address of code for its very counter, and each jumps to the next. That
 * spares a loop, and the pipeline flush that selecting a counter through PMSELR takes. */
function pmud_arm_read
    assert_offset (VIEW_CPU), (VIEW_RSEQ_OFFSET + 8)
    ldp x4, x5, [x0, #VIEW_RSEQ_OFFSET]
    add x3, x3, x4
    adrp x4, .Lread_pointer
    ldr x4, [x4, :lo12:.Lread_pointer]
    str x4, [x3, #RSEQ_CS]
.Lread_start:
    ldr w4, [x3, #RSEQ_CPU_ID]
    cmp w4, w5
    b.ne .Lmoved
    mrs x4, pmuserenr_el0
    tbz x4, #USERENR_FULL_ACCESS, .Lno_access
    /* Else the core may read the counters ahead of the code that they are to count. */
    isb
    ldp x4, x5, [x0, #VIEW_SLOTS]!
    br x4

    .balign 1 << CODE_SHIFT
.Lnarrow_slots:
    .irp n, COUNTERS
    narrow_slot \n
    .endr

    .balign 1 << CODE_SHIFT
.Lwide_slots:
    .irp n, COUNTERS
    slot_begin
    mrs x7, pmevcntr\n\()_el0
    wide_slot_end pmevtyper\n\()_el0
    .endr
    slot_begin
    mrs x7, pmccntr_el0
    wide_slot_end pmccfiltr_el0

    .balign 1 << CODE_SHIFT
.Lchained_slots:
    chained_slot 0, 1
    chained_slot 2, 3
    chained_slot 4, 5
    chained_slot 6, 7
    chained_slot 8, 9
    chained_slot 10, 11
    chained_slot 12, 13
    chained_slot 14, 15
    chained_slot 16, 17
    chained_slot 18, 19
    chained_slot 20, 21
    chained_slot 22, 23
    chained_slot 24, 25
    chained_slot 26, 27
    chained_slot 28, 29

/* After the last slot, x5 is the view. */
.Luntimed_canary_end:
    check_canary
    b .Luntimed_end
.Ltimed_canary_end:
    check_canary
.Ltimed_end:
    landing
    mrs x7, cntvct_el0
    ldr x6, [x5, #VIEW_DEADLINE]
    cmp x7, x6
    b.hi .Llate
.Luntimed_end:
    landing
    assert_offset (VIEW_ENABLED), (VIEW_CONTROL + 8)
    ldp x5, x6, [x5, #VIEW_CONTROL]
    mrs x7, pmcr_el0
    mrs x8, pmcntenset_el0
.Lread_end:
    cmp x7, x5
    ccmp x8, x6, #0, eq
    b.ne .Lchanged
    mov w0, #PMUD_DONE
    ret

    rseq_abort .Lread
    mov w0, #PMUD_INTERRUPTED
    ret
.Lmoved:
    mov w0, #PMUD_MOVED
    ret
.Lno_access:
    mov w0, #PMUD_NO_ACCESS
    ret
.Lchanged:
    mov w0, #PMUD_CHANGED
    ret
.Llate:
    mov w0, #PMUD_LATE
    ret
    .size pmud_arm_read, . - pmud_arm_read

/* w0 counter, w1 width, w2 chained */
function pmud_arm_slot_code
    adr x3, .Lnarrow_slots
    adr x4, .Lwide_slots
    cmp w1, #32
    csel x3, x3, x4, eq
    tbz w2, #0, 1f
    adr x3, .Lchained_slots
    lsr w0, w0, #1
1:  lsl w0, w0, #CODE_SHIFT
    add x0, x3, x0
    ret
    .size pmud_arm_slot_code, . - pmud_arm_slot_code

/* w0 timed, w1 has_canary */
function pmud_arm_end_code
    adr x2, .Ltimed_end
    adr x3, .Luntimed_end
    tbz w1, #0, 1f
    adr x2, .Ltimed_canary_end
    adr x3, .Luntimed_canary_end
1:  tst w0, #1
    csel x0, x2, x3, ne
    ret
    .size pmud_arm_end_code, . - pmud_arm_end_code

.macro operation instruction:vararg
    .balign 16
    landing
    \instruction
    b .Ldone
.endm

    rseq_descriptor .Laccess

/* x0 the access. x3 is its operation, x4 its counter, x5 its value. */
function pmud_arm_access
    assert_offset (ACCESS_CPU), (ACCESS_RSEQ + 8)
    ldp x1, x2, [x0, #ACCESS_RSEQ]
    assert_offset (ACCESS_COUNTER), (ACCESS_OPERATION + 8)
    ldp x3, x4, [x0, #ACCESS_OPERATION]
    ldr x5, [x0, #ACCESS_VALUE]
    adrp x6, .Laccess_pointer
    ldr x6, [x6, :lo12:.Laccess_pointer]
    str x6, [x1, #RSEQ_CS]
.Laccess_start:
    mrs x6, pmuserenr_el0
    cbnz x3, 1f
    mov x5, x6
    b .Laccess_end
1:  ldr w7, [x1, #RSEQ_CPU_ID]
    cmp w7, w2
    b.ne .Lmoved
    tbz x6, #USERENR_FULL_ACCESS, .Lno_access
    mrs x7, pmselr_el0
    msr pmselr_el0, x4
    isb
    adr x6, .Loperations - 16
    add x6, x6, x3, lsl #4
    br x6

    .balign 16
.Loperations:
    operation mrs x5, pmcr_el0
    operation msr pmcr_el0, x5
    operation mrs x5, pmcntenset_el0
    operation msr pmcntenset_el0, x5
    operation msr pmcntenclr_el0, x5
    operation msr pmovsclr_el0, x5
    operation mrs x5, pmceid0_el0
    operation mrs x5, pmceid1_el0
    operation mrs x5, pmxevtyper_el0
    operation msr pmxevtyper_el0, x5
    operation mrs x5, pmxevcntr_el0
    operation msr pmxevcntr_el0, x5
    operation msr pmccntr_el0, x5

.Ldone:
    msr pmselr_el0, x7
    isb
.Laccess_end:
    str x5, [x0, #ACCESS_VALUE]
    mov w0, #PMUD_DONE
    ret

    rseq_abort .Laccess
    mov w0, #PMUD_INTERRUPTED
    ret
    .size pmud_arm_access, . - pmud_arm_access
