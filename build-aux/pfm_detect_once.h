/* Goes before pfmlib_arm.c of the bundled libpfm4. Each of its dozens of Arm PMUs calls
 * pfm_arm_detect, which reads /proc/cpuinfo three times and leaves the same answer in a global. */
int pmud_pfm_arm_detect(void *pmu);

int pfm_arm_detect(void *pmu)
{
    static int result = -1;

    if (result != 0)
        result = pmud_pfm_arm_detect(pmu);
    return result;
}

#define pfm_arm_detect pmud_pfm_arm_detect
