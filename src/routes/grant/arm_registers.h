/* Guarded access to Arm's PMU registers, written in assembly once for each instruction set. */
#ifndef PMUD_ROUTES_GRANT_ARM_REGISTERS_H
#define PMUD_ROUTES_GRANT_ARM_REGISTERS_H

#include "src/routes/grant/view.h"
#include "src/routes/reader.h"

/* The operations of pmud_arm_access, in the order of its jump table. */
#define ARM_READ_USERENR 0 /* the only one that needs no grant */
#define ARM_READ_PMCR 1
#define ARM_WRITE_PMCR 2
#define ARM_READ_ENABLED 3
#define ARM_ENABLE 4
#define ARM_DISABLE 5
#define ARM_CLEAR_OVERFLOW 6
#define ARM_READ_CEID0 7
#define ARM_READ_CEID1 8
#define ARM_READ_TYPE 9
#define ARM_WRITE_TYPE 10
#define ARM_READ_COUNT 11
#define ARM_WRITE_COUNT 12
#define ARM_WRITE_CYCLES 13

/* An idle event counter that holds anything but zero. It is the last that a plan takes. */
#define CANARY 0

#define ACCESS_RSEQ 0
#define ACCESS_CPU PMUD_WORD
#define ACCESS_OPERATION (2 * PMUD_WORD)
#define ACCESS_COUNTER (3 * PMUD_WORD)
#define ACCESS_VALUE (4 * PMUD_WORD)

#ifndef __ASSEMBLER__

struct pmud_arm_access {
    void *rseq; /* the calling thread's area */
    long cpu;
    unsigned long operation;
    unsigned long counter;
    unsigned long value;
};

PMUD_ASSERT_FIELD(pmud_arm_access, rseq, ACCESS_RSEQ, PMUD_WORD);
PMUD_ASSERT_FIELD(pmud_arm_access, cpu, ACCESS_CPU, PMUD_WORD);
PMUD_ASSERT_FIELD(pmud_arm_access, operation, ACCESS_OPERATION, PMUD_WORD);
PMUD_ASSERT_FIELD(pmud_arm_access, counter, ACCESS_COUNTER, PMUD_WORD);
PMUD_ASSERT_FIELD(pmud_arm_access, value, ACCESS_VALUE, PMUD_WORD);

/* Both return one of reader.h's results. */
int pmud_arm_access(struct pmud_arm_access *access);
pmud_read_fn pmud_arm_read;

/* A slot's code, for a counter of that width; a chained pair has 64 bits. */
const void *pmud_arm_slot_code(unsigned counter, unsigned width, bool chained);
/* The code after the last slot. Unless `timed`, the caller has to check the deadline. */
const void *pmud_arm_end_code(bool timed, bool has_canary);

#endif
#endif
