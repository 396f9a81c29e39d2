// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/flushes.h"

#define REGISTER 0x1fU

/* dc cvau is left out: it only makes new code visible, and need not reach memory. */
enum flush flush_of(const uint8_t *code)
{
    switch (*(const uint32_t *)code & ~REGISTER) {
    case 0xd50b7a20: /* dc cvac */
    case 0xd50b7c20: /* dc cvap */
    case 0xd50b7d20: /* dc cvadp */
        return CLEANS;
    case 0xd50b7e20: /* dc civac */
        return EVICTS;
    default:
        return NO_FLUSH;
    }
}
