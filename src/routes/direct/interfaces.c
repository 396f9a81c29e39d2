#include "src/routes/direct/interfaces.h"

#include <stddef.h>

const struct pmud_driver *pmud_driver_for(const struct pmud_cpu *cpu)
{
    switch (cpu->chip->interface) {
    case PMUD_INTERFACE_PMUV3:
    case PMUD_INTERFACE_ARMV7:
        return &pmud_arm_driver;
    default:
        return NULL;
    }
}
