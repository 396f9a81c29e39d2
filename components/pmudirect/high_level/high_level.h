/* PAPI's high-level API: PAPI_hl_region_begin and its kin. docs/regions.md describes it.
 *
 * calls.c has the four functions, events.c the event sets, log.c what a thread has counted, and
 * output.c and json.c the file. This header is what the rest of the component needs. */
#ifndef PMUD_HIGH_LEVEL_H
#define PMUD_HIGH_LEVEL_H

#include <stdbool.h>

/* PAPI is about to drop every thread's event sets, or those of the calling thread. */
void pmud_hl_forget_sets(void);
void pmud_hl_forget_own_sets(void);

/* At dlclose, after the file is written. */
void pmud_hl_unload(void);

/* Whether that is the set of the calling thread's regions. */
bool pmud_hl_has_set(int handle);

#endif
