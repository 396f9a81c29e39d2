/* The two limits of a roofline, and a short measurement of this machine's. */
#ifndef PMUD_UTILS_RESULTS_HTML_ROOFS_H
#define PMUD_UTILS_RESULTS_HTML_ROOFS_H

#include <stdbool.h>

/* Billions of operations in double precision, and of bytes, a second. */
struct roofs {
    double gflops, gbytes;
    bool is_disturbed; /* other work took the CPUs during the measurement */
};

/* Measures those that are 0, on every CPU that this process may use. Gives the number of threads
 * that it took, or 0 if both were known. */
unsigned measure_roofs(struct roofs *roofs);

#endif
