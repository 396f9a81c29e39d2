#include "src/routes/grant/advice.h"

#include "src/routes/direct/direct.h"

bool pmud_module_would_serve(const struct pmud_cpu *cpu)
{
    /* The module leaves out version 1 of Intel's architectural counters. */
    if (cpu->chip->interface == PMUD_INTERFACE_INTEL && !cpu->global_control)
        return false;
    return !cpu->hybrid && !cpu->pmu_hidden && pmud_direct_permitted(cpu) == PMUD_OK;
}

enum pmud_status pmud_refuse_grant(const struct pmud_cpu *cpu, enum pmud_status status,
                                   const char *cause, const char *own_fix)
{
    if (!pmud_module_would_serve(cpu))
        return pmud_refuse(status, "%s" PMUD_FIX "%s", cause, own_fix);
    return pmud_refuse_with_command(
        status, "sudo modprobe pmudirect",
        "%s" PMUD_FIX "use pmudirect's kernel module (or else %s): ", cause, own_fix);
}
