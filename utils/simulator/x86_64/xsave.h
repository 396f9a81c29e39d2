// SPDX-License-Identifier: GPL-2.0-or-later
/* The dynamic linker saves a function's arguments with xsave while it binds it. The program's CPUID
 * leaves no room in the save area for AVX-512's registers, so they are kept beside it. */
#ifndef PMUD_SIMULATOR_X86_64_XSAVE_H
#define PMUD_SIMULATOR_X86_64_XSAVE_H

#include "utils/simulator/valgrind.h"

/* Does nothing unless the instruction is xsave or xrstor. */
void xsave_emit_added_state(IRSB *block, const uint8_t *code, Addr address);

#endif
