/* A profile in Callgrind's format, for callgrind_annotate and KCachegrind. */
#ifndef PMUD_UTILS_SIMULATE_CALLGRIND_H
#define PMUD_UTILS_SIMULATE_CALLGRIND_H

#include "utils/pmudirect/simulate/profile.h"

void write_for_callgrind(const struct counts *counts, const struct profile *profile, FILE *out);

#endif
