/* guard.inc for AArch64, with a jump table that reads a counter by its number. */

#include "src/routes/guard.inc"

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define ENTRY_SHIFT 4
#else
#define ENTRY_SHIFT 3
#endif

.macro counter_entry number
    .balign 1 << ENTRY_SHIFT
    landing
    mrs x8, pmevcntr\number\()_el0
    b 9f
.endm

/* Entry n puts counter n in x8, and goes on after the table. The last is the cycle counter's. */
.macro counter_entries
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
    counter_entry \n
    .endr
    .balign 1 << ENTRY_SHIFT
    landing
    mrs x8, pmccntr_el0
9:
.endm
