// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/stubs.h"

/* Valgrind uses the host's vector instructions here. */
IRSB *with_stubs(IRSB *in, struct work work)
{
    (void)work;
    return in;
}
