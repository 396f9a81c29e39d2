// SPDX-License-Identifier: GPL-2.0-or-later
/* Vector instructions that Valgrind lacks or emulates slowly run on the host, in stubs. The IR then
 * no longer shows what each does, so notes say that, in the form of calls that are never made. */
#ifndef PMUD_SIMULATOR_STUBS_H
#define PMUD_SIMULATOR_STUBS_H

#include "utils/simulator/instrument.h"

/* A call's role is told by the address of its name. */
extern const char stub_call[];       /* to be made, but not counted */
extern const char access_note[];     /* its guard and effect on memory are the instruction's */
extern const char operations_note[]; /* its argument is how many FLOPs the mask lets through */
extern const char turns_note[]; /* its argument is how many more times the block ran to its exit */

/* `in` must be unoptimised. */
IRSB *with_stubs(IRSB *in, struct work work);

static inline bool has_role(const IRStmt *statement, const char *role)
{
    return statement->tag == Ist_Dirty && statement->Ist.Dirty.details->cee->name == role;
}

static inline bool is_note(const IRStmt *statement)
{
    return has_role(statement, access_note) || has_role(statement, operations_note) ||
           has_role(statement, turns_note);
}

#endif
