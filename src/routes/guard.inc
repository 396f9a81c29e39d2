/* Assembly macros for guarded code; guard.h explains the guard. */

#define RSEQ_CPU_ID 4
#define RSEQ_CS 8

/* Describes to the kernel the rseq section from \name\()_start to \name\()_end. */
.macro rseq_descriptor name
    .pushsection .data.rel.ro, "aw"
    .balign 32
\name\()_descriptor:
    .long 0, 0
#ifdef __aarch64__
    .quad \name\()_start, \name\()_end - \name\()_start, \name\()_abort
#else
    .long \name\()_start, 0, \name\()_end - \name\()_start, 0, \name\()_abort, 0
#endif
    .popsection
.endm

/* The kernel jumps only to code that follows the signature which glibc registered. */
.macro rseq_abort name
#ifdef __aarch64__
    .inst 0xd428bc00
#else
    .inst 0xe7f5def3
#endif
\name\()_abort:
.endm

.macro function name
    .globl \name
    .hidden \name
    .type \name, %function
    .balign 16
\name:
#ifdef __ARM_FEATURE_BTI_DEFAULT
    hint 34
#endif
.endm

/* Marks the target of a computed jump. */
.macro landing
#ifdef __ARM_FEATURE_BTI_DEFAULT
    hint 36
#endif
.endm

    .section .note.GNU-stack, "", %progbits
#ifdef __ARM_FEATURE_BTI_DEFAULT
    /* One object without this note would turn off branch protection for all of libpapi. */
    .section .note.gnu.property, "a"
    .balign 8
    .long 4, 16, 5
    .asciz "GNU"
    .long 0xc0000000, 4, 3, 0
#endif
    .section pmud_guarded, "ax", %progbits
