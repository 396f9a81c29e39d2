#include "src/routes/grant/interfaces.h"

#include <stddef.h>

const struct pmud_driver *pmud_driver_for(const struct pmud_cpu *cpu)
{
    switch (cpu->chip->interface) {
    case PMUD_INTERFACE_PMUV3:
    case PMUD_INTERFACE_ARMV7:
        return &pmud_arm_driver;
    case PMUD_INTERFACE_P6:
        return &pmud_p6_driver;
    case PMUD_INTERFACE_WINCHIP:
        return &pmud_winchip_driver;
    case PMUD_INTERFACE_VIA_C3:
        return &pmud_via_c3_driver;
    case PMUD_INTERFACE_INTEL:
        return &pmud_intel_driver;
    case PMUD_INTERFACE_ZEN:
        return &pmud_zen_driver;
    default:
        return NULL;
    }
}
