/* To number the native events, each has to be tried, which would be a third of PAPI_library_init.
 * So it is done when the program first asks for the component's description. Rules.pmudirect
 * renames PAPI's three functions that give it, and these take their place. */
#include "components/pmudirect/natives.h"

#define EXPORTED __attribute__((visibility("default")))

const PAPI_component_info_t *pmud_papis_get_component_info(int component);
int pmud_papis_get_cmp_opt(int option, PAPI_option_t *value, int component);
int pmud_papis_get_opt(int option, PAPI_option_t *value);

static bool is_due;

void pmud_census_set_due(bool due)
{
    is_due = due;
}

static void complete(const PAPI_component_info_t *info)
{
    if (info != &pmud_cpu_vector.cmp_info)
        return;
    _papi_hwi_lock(NAMELIB_LOCK);
    if (is_due)
        pmud_cpu_vector.cmp_info.num_native_events = (int)pmud_count_listed(&pmud_machine);
    is_due = false;
    _papi_hwi_unlock(NAMELIB_LOCK);
}

static int complete_option(int result, int option, const PAPI_option_t *value)
{
    if (result == PAPI_OK && option == PAPI_COMPONENTINFO)
        complete(value->cmp_info);
    return result;
}

EXPORTED const PAPI_component_info_t *PAPI_get_component_info(int cidx)
{
    const PAPI_component_info_t *info = pmud_papis_get_component_info(cidx);

    complete(info);
    return info;
}

EXPORTED int PAPI_get_cmp_opt(int option, PAPI_option_t *ptr, int cidx)
{
    return complete_option(pmud_papis_get_cmp_opt(option, ptr, cidx), option, ptr);
}

EXPORTED int PAPI_get_opt(int option, PAPI_option_t *ptr)
{
    return complete_option(pmud_papis_get_opt(option, ptr), option, ptr);
}
