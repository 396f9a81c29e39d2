// SPDX-License-Identifier: GPL-2.0-or-later
/* Instructions that send a line back to memory. */
#ifndef PMUD_SIMULATOR_FLUSHES_H
#define PMUD_SIMULATOR_FLUSHES_H

#include <stdint.h>

enum flush {
    NO_FLUSH,
    CLEANS, /* the caches keep the line */
    EVICTS
};

enum flush flush_of(const uint8_t *code);

/* x86 only, where Valgrind knows one flush. Gives any other spelt as that one, in a buffer that the
 * next call reuses. Gives `code` itself if it is no flush. */
const uint8_t *flush_for_valgrind(const uint8_t *code);

#endif
