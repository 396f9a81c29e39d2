// SPDX-License-Identifier: GPL-2.0-or-later
/* The notes that tell what an instruction in a stub does: see stubs.h. */
#ifndef PMUD_SIMULATOR_X86_64_NOTES_H
#define PMUD_SIMULATOR_X86_64_NOTES_H

#include "utils/simulator/valgrind.h"
#include "utils/simulator/x86_64/vector.h"

/* The notes read these from the thread's state, which must be up to date for them. */
struct registers registers_for_notes(const struct vector_instruction *vector, const uint8_t *code,
                                     uint64_t counters);

/* `address` is that of its memory, less the indices of a gather or scatter. */
void emit_notes(IRSB *out, const struct vector_instruction *vector, const uint8_t *code,
                uint64_t counters, IRExpr *address);

void note_amount(IRSB *out, const char *role, IRExpr *amount);
/* With no guard, the access always happens. */
void note_access(IRSB *out, bool stores, IRExpr *guard, IRExpr *address, uint64_t size);

#endif
