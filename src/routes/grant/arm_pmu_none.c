/* A build for another architecture cannot reach an Arm PMU's registers. */
#include "src/routes/grant/interfaces.h"

const struct pmud_driver pmud_arm_driver = {0};
