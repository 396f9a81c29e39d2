/* The two limits of a roofline, and a short measurement of this machine's. */
#ifndef PMUD_UTILS_RESULTS_HTML_ROOFS_H
#define PMUD_UTILS_RESULTS_HTML_ROOFS_H

#include <stdbool.h>

/* Billions of operations in double precision, and of bytes, a second. */
struct roofs {
    double gflops, gbytes;
    double l3_gbytes;  /* from L3 into L2 */
    bool is_disturbed; /* other work took the CPUs during the measurement */
};

/* The bytes that an intensity is per, which its roof must be of too. */
enum traffic {
    MEMORY_TRAFFIC,
    MEMORY_READS,
    L3_READS,
};

/* Measures `gflops` and `gbytes` where they are 0, on every CPU that this process may use. Gives
 * the number of threads that it took, or 0 if both were known. `gbytes` stays 0 if it is to be of
 * L3, and the size of L2 is unknown. */
unsigned measure_roofs(struct roofs *roofs, enum traffic traffic);

#endif
