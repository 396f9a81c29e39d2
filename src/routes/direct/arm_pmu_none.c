/* A build for another architecture can work out an Arm PMU's settings, but not apply them. */
#include "src/routes/direct/arm_settings.h"
#include "src/routes/direct/interfaces.h"

const struct pmud_driver pmud_arm_driver = {.describe = pmud_arm_describe};
