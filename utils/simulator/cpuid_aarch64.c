// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/cpuid.h"

/* Arm tells user mode no cache's size. */
void cpuid_intercept(IRSB *block)
{
    (void)block;
}
