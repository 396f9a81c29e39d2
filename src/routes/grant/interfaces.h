/* One driver for each register interface. */
#ifndef PMUD_ROUTES_GRANT_INTERFACES_H
#define PMUD_ROUTES_GRANT_INTERFACES_H

#include "src/routes/grant/driver.h"

extern const struct pmud_driver pmud_arm_driver, pmud_p6_driver, pmud_winchip_driver,
    pmud_via_c3_driver, pmud_intel_driver, pmud_zen_driver;

#endif
