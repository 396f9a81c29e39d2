#include "src/routes/grant/arm_registers.h"
#include "src/routes/guard_armv7.inc"

/* r3 is the slot. The type is read after the count: an interrupt may reprogram it in between. */
.macro slot read_count:vararg
    assert_offset (SLOT_TYPE), 4
    assert_offset (SLOT_LAST), 8
    assert_offset (SLOT_COUNTER), 16
    ldmib r3, {r5-r7, lr} /* type, last, counter */
    mcr PMSELR(lr)
    isb
    \read_count
    mrc PMXEVTYPER(lr)
    sub r4, r4, r6
    cmp lr, r5
    tsteq r4, #-(1 << NARROW_MARK_BIT)
    bne .Lchanged
    adds r6, r6, r4
    adc r7, r7, #0
    ldrd r4, r5, [r1], #8
    subs r6, r6, r4
    sbc r7, r7, r5
    strd r6, r7, [r2], #8
    assert_offset (SLOT_CODE), 0
    ldr pc, [r3, #SLOT_SIZE]!
.endm

.macro check_canary
    mov r4, #CANARY
    mcr PMSELR(r4)
    isb
    mrc PMXEVCNTR(r4)
    cmp r4, #0
    beq .Lchanged
.endm

    rseq_descriptor .Lread

/* r0 the view, r1 baseline, r2 out, r3 the thread pointer. Each slot jumps to the next one's code.
 * PMSELR is put back for any task that was preempted between selecting and reading. */
function pmud_arm_read
    push {r4-r7, lr}
    assert_offset (VIEW_CPU), (VIEW_RSEQ_OFFSET + 4)
    ldrd r4, r5, [r0, #VIEW_RSEQ_OFFSET]
    add r3, r3, r4
    enter_section .Lread, r3, r4
    ldr r4, [r3, #RSEQ_CPU_ID]
    cmp r4, r5
    bne .Lmoved
    mrc PMUSERENR(r4)
    tst r4, #USERENR_FULL_ACCESS
    beq .Lno_access
    mrc PMSELR(ip)
    add r3, r0, #VIEW_SLOTS
    ldr pc, [r3, #SLOT_CODE]

.Levent_slot:
    slot mrc PMXEVCNTR(r4)
.Lcycle_slot:
    slot mrc PMCCNTR(r4)

.Luntimed_canary_end:
    check_canary
    b .Luntimed_end
.Ltimed_canary_end:
    check_canary
.Ltimed_end:
    mrrc p15, 1, r4, r5, c14
    ldrd r6, r7, [r0, #VIEW_DEADLINE]
    subs r4, r6, r4
    sbcs r5, r7, r5
    blo .Llate
.Luntimed_end:
    mcr PMSELR(ip)
    mrc PMCR(r4)
    mrc PMCNTENSET(r5)
.Lread_end:
    assert_offset (VIEW_ENABLED), (VIEW_CONTROL + 4)
    ldrd r6, r7, [r0, #VIEW_CONTROL]
    cmp r4, r6
    cmpeq r5, r7
    bne .Lchanged
    mov r0, #PMUD_DONE
    pop {r4-r7, pc}

    rseq_abort .Lread
    mov r0, #PMUD_INTERRUPTED
    pop {r4-r7, pc}
.Lmoved:
    mov r0, #PMUD_MOVED
    pop {r4-r7, pc}
.Lno_access:
    mov r0, #PMUD_NO_ACCESS
    pop {r4-r7, pc}
.Lchanged:
    mov r0, #PMUD_CHANGED
    pop {r4-r7, pc}
.Llate:
    mov r0, #PMUD_LATE
    pop {r4-r7, pc}
    .size pmud_arm_read, . - pmud_arm_read

/* r0 counter; every counter has 32 bits, and none is chained. */
function pmud_arm_slot_code
    cmp r0, #CYCLE_COUNTER
    adrne r0, .Levent_slot
    adreq r0, .Lcycle_slot
    bx lr
    .size pmud_arm_slot_code, . - pmud_arm_slot_code

/* r0 timed, r1 has_canary */
function pmud_arm_end_code
    cmp r1, #0
    adreq r2, .Ltimed_end
    adreq r3, .Luntimed_end
    adrne r2, .Ltimed_canary_end
    adrne r3, .Luntimed_canary_end
    cmp r0, #0
    movne r0, r2
    moveq r0, r3
    bx lr
    .size pmud_arm_end_code, . - pmud_arm_end_code

.macro operation instruction:vararg
    \instruction
    b .Ldone
.endm

    rseq_descriptor .Laccess

/* r0 the access. r3 is its operation, r4 its counter, r5 its value. */
function pmud_arm_access
    push {r4-r7, lr}
    assert_offset (ACCESS_RSEQ), 0
    assert_offset (ACCESS_CPU), 4
    assert_offset (ACCESS_OPERATION), 8
    assert_offset (ACCESS_COUNTER), 12
    assert_offset (ACCESS_VALUE), 16
    ldm r0, {r1-r5}
    enter_section .Laccess, r1, r6
    mrc PMUSERENR(r6)
    cmp r3, #ARM_READ_USERENR
    moveq r5, r6
    beq .Laccess_end
    ldr r7, [r1, #RSEQ_CPU_ID]
    cmp r7, r2
    bne .Lmoved
    tst r6, #USERENR_FULL_ACCESS
    beq .Lno_access
    mrc PMSELR(ip)
    mcr PMSELR(r4)
    isb
    sub r3, r3, #1
    add pc, pc, r3, lsl #3 /* pc reads as the address of the first operation */
    nop
    operation mrc PMCR(r5)
    operation mcr PMCR(r5)
    operation mrc PMCNTENSET(r5)
    operation mcr PMCNTENSET(r5)
    operation mcr PMCNTENCLR(r5)
    operation mcr PMOVSR(r5)
    operation mrc PMCEID0(r5)
    operation mrc PMCEID1(r5)
    operation mrc PMXEVTYPER(r5)
    operation mcr PMXEVTYPER(r5)
    operation mrc PMXEVCNTR(r5)
    operation mcr PMXEVCNTR(r5)
    operation mcr PMCCNTR(r5)
.Ldone:
    mcr PMSELR(ip)
    isb
.Laccess_end:
    str r5, [r0, #ACCESS_VALUE]
    mov r0, #PMUD_DONE
    pop {r4-r7, pc}

    rseq_abort .Laccess
    mov r0, #PMUD_INTERRUPTED
    pop {r4-r7, pc}
    .size pmud_arm_access, . - pmud_arm_access
