/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What QEMU's helpers ask of the PMU. Operands and results are in the guest's registers, and a
 * refused access raises #GP and does not return. */
#ifndef LAB_QEMU_PMU_H
#define LAB_QEMU_PMU_H

/* How often the guest has touched the PMU, on all its CPUs. It asks by a CPUID leaf. */
extern struct pmu_accesses {
    uint32_t rdmsr, wrmsr, rdpmc;
} pmu_accesses;

/* These two return false for an MSR that is not the PMU's. */
bool pmu_rdmsr(CPUX86State *env, uintptr_t return_address);
bool pmu_wrmsr(CPUX86State *env, uintptr_t return_address);

void pmu_rdpmc(CPUX86State *env, uintptr_t return_address);
void pmu_amend_cpuid(CPUX86State *env, uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx);

#endif
