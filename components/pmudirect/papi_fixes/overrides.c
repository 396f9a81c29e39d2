/* Overrides of what PAPI knows of its components. overrides.h says why. */
#include "components/pmudirect/papi_fixes/overrides.h"

#include <string.h>

#include "components/pmudirect/control.h"
#include "components/pmudirect/natives.h"
#include "components/pmudirect/presets.h"
#include "src/base/log.h"
#include "src/resolver/components.h"

/* The number of native events */

static atomic_bool native_count_is_due;

void pmud_native_count_set_due(bool due)
{
    native_count_is_due = due;
}

static PMUD_COLD const PAPI_component_info_t *count_natives(void)
{
    _papi_hwi_lock(NAMELIB_LOCK);
    if (native_count_is_due)
        pmud_cpu_vector.cmp_info.num_native_events = (int)pmud_count_listed(&pmud_machine);
    native_count_is_due = false;
    _papi_hwi_unlock(NAMELIB_LOCK);
    return &pmud_cpu_vector.cmp_info;
}

PMUD_EXPORTED const PAPI_component_info_t *PAPI_get_component_info(int cidx)
{
    if (cidx < 0 || cidx >= papi_num_components)
        return NULL;
    return _papi_hwd[cidx] == &pmud_cpu_vector && native_count_is_due ? count_natives()
                                                                      : &_papi_hwd[cidx]->cmp_info;
}

PMUD_EXPORTED int PAPI_get_cmp_opt(int option, PAPI_option_t *ptr, int cidx)
{
    /* The list of libraries would go into tables that are not set up. */
    if (option == PAPI_SHLIBINFO && init_level == PAPI_NOT_INITED)
        return pmud_fail(PAPI_ENOINIT);
    const int result = pmud_papis_get_cmp_opt(option, ptr, cidx);

    if (result == PAPI_OK && option == PAPI_COMPONENTINFO)
        ptr->cmp_info = (PAPI_component_info_t *)PAPI_get_component_info(cidx);
    return result;
}

/* Names that PAPI answers itself */

static papi_vector_t *find_component(const char *name)
{
    for (int i = 0; i < papi_num_components; i++)
        if (strcmp(_papi_hwd[i]->cmp_info.name, name) == 0)
            return _papi_hwd[i];
    return NULL;
}

/* PAPI has refused the name. If it is another component's, this records why. */
static void blame_component(const char *name)
{
    char prefix[PMUD_COMPONENT_NAME_SIZE];

    if (!pmud_component_of(name, prefix))
        return;
    const papi_vector_t *vector = find_component(prefix);
    if (vector == NULL)
        pmud_report(pmud_refuse_missing_component(prefix), name);
    else if (vector != _papi_hwd[PMUD_CPU_SLOT])
        pmud_report(pmud_refuse_event_of(prefix, vector->cmp_info.disabled
                                                     ? vector->cmp_info.disabled_reason
                                                     : NULL),
                    name);
}

static bool is_preset_with_modifier(const char *name, size_t length)
{
    for (int i = 0; i < PAPI_MAX_PRESET_EVENTS; i++) {
        const char *preset = _papi_hwi_presets[i].symbol;

        if (preset != NULL && strncasecmp(preset, name, length) == 0 && preset[length] == '\0')
            return true;
    }
    return false;
}

/* Whether the name is pmu::NAME, and no component lists that PMU. */
static bool has_unknown_pmu(const char *name, size_t length)
{
    if (name[length + 1] != ':' || strstr(name, ":::") != NULL ||
        _papi_hwd[PMUD_CPU_SLOT] != &pmud_cpu_vector || pmud_cpu_vector.cmp_info.disabled)
        return false;
    for (int component = 0; component < papi_num_components; component++)
        for (int i = 0; i < PAPI_PMU_MAX; i++) {
            const char *pmu = _papi_hwd[component]->cmp_info.pmu_names[i];

            if (pmu != NULL && strncmp(pmu, name, length) == 0 && pmu[length] == '\0')
                return false;
        }
    return true;
}

static int refuse_name(const char *name, const char *why)
{
    return pmud_fail(pmud_report(pmud_refuse(PMUD_UNKNOWN_EVENT, "%s", why), name));
}

int pmud_name_to_code(const char *in, int *out)
{
    static const char no_such_pmu[] =
        "this machine has no PMU of that name" PMUD_FIX "papi_component_avail lists them";
    const char *colon = in != NULL ? strchr(in, ':') : NULL;

    if (in == NULL || out == NULL || init_level == PAPI_NOT_INITED)
        return pmud_papis_event_name_to_code(in, out);
    const bool is_like_preset = strncmp(in, "PAPI_", strlen("PAPI_")) == 0;

    if (colon == NULL)
        return is_like_preset && _papi_hwd[PMUD_CPU_SLOT] == &pmud_cpu_vector &&
                       pmud_preset_code_of(in, out)
                   ? PAPI_OK
                   : pmud_papis_event_name_to_code(in, out);
    const size_t length = (size_t)(colon - in);

    if (is_like_preset && is_preset_with_modifier(in, length))
        return refuse_name(in, "a preset takes no modifier" PMUD_FIX
                               "set the domain, or name its native events");
    if (length >= PAPI_MAX_STR_LEN && strstr(colon, "::") != NULL)
        return refuse_name(in, no_such_pmu);
    const int result = pmud_papis_event_name_to_code(in, out);

    if (result < PAPI_OK)
        blame_component(in);
    return result < PAPI_OK && has_unknown_pmu(in, length) ? refuse_name(in, no_such_pmu) : result;
}

/* "Event does not exist" would send the user looking for a misspelling. Once for each component is
 * enough, since a tool may try many names. */
PMUD_EXPORTED int PAPI_event_name_to_code(const char *in, int *out)
{
    const int result = pmud_name_to_code(in, out);
    char prefix[PMUD_COMPONENT_NAME_SIZE];

    if (result == PAPI_ENOEVNT && pmud_component_of(in, prefix) && find_component(prefix) == NULL &&
        !pmud_log_is_verbose() && pmud_is_first_mention(prefix)) {
        pmud_refuse_missing_component(prefix);
        pmud_warn("%.128s: %s", in, pmud_last_refusal()->text);
    }
    return result;
}

/* Other components. Each name that we refuse goes on to them. */

static int (*uncores_name_to_code)(const char *, unsigned *);

/* The uncore component copies a name to its stack, whatever the length. PAPI could not give a
 * longer one back. */
static int refuse_long_name(const char *name, unsigned *code)
{
    return strlen(name) < PAPI_HUGE_STR_LEN ? uncores_name_to_code(name, code) : PAPI_ENOEVNT;
}

static int keep_devices(void)
{
    return PAPI_OK;
}

void pmud_override_neighbours(bool installed)
{
    papi_vector_t *uncore = find_component("perf_event_uncore");
    papi_vector_t *sysdetect = find_component("sysdetect");

    /* It finds its devices once in a process, but would free them at every shutdown. */
    if (sysdetect != NULL)
        sysdetect->shutdown_component = keep_devices;
    /* PAPI reports what the last component said of a bare name. That is sysdetect, which has no
     * events and says "Not supported by component". We have it repeat our answer. */
    if (sysdetect != NULL && sysdetect == _papi_hwd[papi_num_components - 1])
        sysdetect->ntv_name_to_code = installed ? pmud_native_repeat_refusal : NULL;
    if (uncore == NULL)
        return;
    if (uncores_name_to_code == NULL)
        uncores_name_to_code = uncore->ntv_name_to_code;
    uncore->ntv_name_to_code = installed ? refuse_long_name : uncores_name_to_code;
}
