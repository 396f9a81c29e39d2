/* Short cuts from the code of one of our native events to its texts. overrides.h says why. */
#include <string.h>

#include "components/pmudirect/natives.h"
#include "components/pmudirect/papi_fixes/overrides.h"

static const struct pmud_native *find_ours(unsigned code)
{
    return _papi_hwd[PMUD_CPU_SLOT] == &pmud_cpu_vector && !pmud_cpu_vector.cmp_info.disabled
               ? pmud_native_of_code((int)code)
               : NULL;
}

int pmud_get_native_name(unsigned code, char *name, int size)
{
    const struct pmud_native *native = find_ours(code);

    return native != NULL ? pmud_native_code_to_name(native->number, name, size)
                          : _papi_hwi_native_code_to_name(code, name, size);
}

int pmud_get_native_info(unsigned code, PAPI_event_info_t *info)
{
    const struct pmud_native *native = find_ours(code);

    if (native == NULL)
        return _papi_hwi_get_native_event_info(code, info);
    memset(info, 0, sizeof *info);
    info->event_code = code;
    info->component_index = PMUD_CPU_SLOT;
    return pmud_native_code_to_info(native->number, info);
}
