/* One driver for each register interface. */
#ifndef PMUD_ROUTES_DIRECT_INTERFACES_H
#define PMUD_ROUTES_DIRECT_INTERFACES_H

#include "src/routes/direct/driver.h"

extern const struct pmud_driver pmud_arm_driver;

#endif
