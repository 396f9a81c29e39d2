/* x86 model-specific registers, through msr_safe or /dev/cpu/N/msr. A register's id is its number.
 */
#ifndef PMUD_ROUTES_GRANT_MSR_TRANSPORT_H
#define PMUD_ROUTES_GRANT_MSR_TRANSPORT_H

#include "src/routes/grant/driver.h"

extern const struct pmud_transport pmud_msr_transport;

#endif
