// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes x86's CPUID describe the simulated caches, since sysconf and libraries size buffers by it.
 */
#ifndef PMUD_SIMULATOR_CPUID_H
#define PMUD_SIMULATOR_CPUID_H

#include "utils/simulator/valgrind.h"

void cpuid_intercept(IRSB *block);

#endif
