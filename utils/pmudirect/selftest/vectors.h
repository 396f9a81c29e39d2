/* Which of the floating-point kernels this CPU can run. */
#ifndef PMUD_UTILS_SELFTEST_VECTORS_H
#define PMUD_UTILS_SELFTEST_VECTORS_H

#include <stdbool.h>

struct vectors {
    bool fuses;
    unsigned fixed_bits; /* the longest, SVE's apart */
    unsigned sve_bits;   /* or 0 */
};

/* The simulator has fewer than its host, so ask in the process that runs the kernels. It is
 * NULL where there are no such kernels. */
__attribute__((weak)) struct vectors find_vectors(void);

#endif
