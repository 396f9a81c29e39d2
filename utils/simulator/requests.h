// SPDX-License-Identifier: GPL-2.0-or-later
/* The answers to the library's client requests, and the work that they call for. */
#ifndef PMUD_SIMULATOR_REQUESTS_H
#define PMUD_SIMULATOR_REQUESTS_H

#include "utils/simulator/instrument.h"

Bool requests_answer(ThreadId id, UWord *request, UWord *answer);

/* Before any code runs: these events count from the first instruction to the last. */
void requests_hold_throughout(uint64_t events);

/* These two are safe only between blocks, as in a client request or around a system call. */
void requests_change_hold(uint64_t events, long change);
void requests_translate_anew(void);

/* The program has a handler for bad accesses. From now on its registers and its counts are up to
 * date at each access, which is slower. */
void requests_expect_faults(void);

/* The program has mapped shared memory. From now on its loads run in order, which is slower. */
void requests_expect_sharing(void);

/* Code that is mapped from a file may change. From now on every block checks its own bytes, which
 * is slower. */
void requests_expect_changing_files(void);

struct work requested_work(void);

#endif
