/* Arm's PMU registers as a transport. */
#ifndef PMUD_ROUTES_GRANT_ARM_TRANSPORT_H
#define PMUD_ROUTES_GRANT_ARM_TRANSPORT_H

#include "src/routes/direct/arm_settings.h"
#include "src/routes/grant/driver.h"

extern const struct pmud_transport pmud_arm_transport;

/* One of arm_registers.h's operations. `value` goes in and comes out. */
enum pmud_status pmud_arm_operate(struct pmud_session *session, unsigned operation,
                                  unsigned counter, uint64_t *value);

/* Preemption between two instructions is rare, so this many in a row means that something is
 * single-stepping us. */
#define ARM_MAX_TRIES 100

#endif
