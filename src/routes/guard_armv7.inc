/* guard.inc for ARMv7, with the names of its PMU's registers. */

#include "src/routes/guard.inc"

#define USERENR_FULL_ACCESS 1
#define CYCLE_COUNTER 31

#define PMCR(r) p15, 0, r, c9, c12, 0
#define PMCNTENSET(r) p15, 0, r, c9, c12, 1
#define PMCNTENCLR(r) p15, 0, r, c9, c12, 2
#define PMOVSR(r) p15, 0, r, c9, c12, 3
#define PMSELR(r) p15, 0, r, c9, c12, 5
#define PMCEID0(r) p15, 0, r, c9, c12, 6
#define PMCEID1(r) p15, 0, r, c9, c12, 7
#define PMCCNTR(r) p15, 0, r, c9, c13, 0
#define PMXEVTYPER(r) p15, 0, r, c9, c13, 1
#define PMXEVCNTR(r) p15, 0, r, c9, c13, 2
#define PMUSERENR(r) p15, 0, r, c9, c14, 0

    .syntax unified
    .arm

/* Tells the kernel of the section; \area is the thread's rseq area. */
.macro enter_section name, area, scratch
    movw \scratch, #:lower16:\name\()_pointer - (1f + 8)
    movt \scratch, #:upper16:\name\()_pointer - (1f + 8)
1:  ldr \scratch, [pc, \scratch]
    str \scratch, [\area, #RSEQ_CS]
\name\()_start:
.endm
