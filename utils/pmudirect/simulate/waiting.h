/* The simulator runs one thread at a time, so a spin wait counts for as long as its turn lasts. */
#ifndef PMUD_UTILS_SIMULATE_WAITING_H
#define PMUD_UTILS_SIMULATE_WAITING_H

/* Sets the variables of each runtime for which the user has not chosen. Gives a sentence that
 * names them, or NULL if there are none. */
const char *make_waiting_passive(void);

#endif
