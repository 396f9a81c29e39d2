/* What a misspelt name was probably meant to be. */
#ifndef PMUD_BASE_SPELLING_H
#define PMUD_BASE_SPELLING_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as {.typed = NAME}. */
struct pmud_guess {
    const char *typed;
    char best[128]; /* empty while nothing is near */
    unsigned words; /* how many of the typed name's it stands for: 2 is an event and a unit mask */
    unsigned slips;
};

/* True if the candidate's event is near, whatever its unit mask. Case, modifiers and the prefixes
 * "pmu::" and "PAPI_" make no difference. */
bool pmud_guess_consider(struct pmud_guess *guess, const char *candidate);

/* Up to a list's next comma, but not one between the slashes of cpu/event=0xc0,umask=0/. */
size_t pmud_length_of_item(const char *list);

#endif
