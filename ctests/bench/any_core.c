/* Stock PAPI counts not even software events on a CPU that libpfm4 does not know. Preloaded, this
 * passes the kernel's generic events off as the core's, so that there is a peer to measure. */
#include <dlfcn.h>
#include <perfmon/pfmlib.h>

pfm_err_t pfm_get_pmu_info(pfm_pmu_t pmu, pfm_pmu_info_t *output)
{
    pfm_err_t (*original)(pfm_pmu_t, pfm_pmu_info_t *) = dlsym(RTLD_NEXT, __func__);
    const pfm_err_t result = original(pmu, output);

    if (result == PFM_SUCCESS && pmu == PFM_PMU_PERF_EVENT)
        output->type = PFM_PMU_TYPE_CORE;
    return result;
}
