#include "src/resolver/components.h"

#include <stdio.h>
#include <string.h>

/* PAPI's optional components for Linux, each between spaces. */
static const struct {
    const char *names, *release;
} optional[] = {
    {" appio coretemp cuda example host_micpower infiniband intel_gpu io libmsr lmsensors lustre "
     "micpower mx net nvml pcp powercap powercap_ppc rapl rocm rocm_smi sde sensors_ppc stealtime "
     "vmware ",
     ""},
    {" rocp_sdk topdown ", ", from PAPI 7.2 or later"},
    {" amd_smi gaudi2 ", ", from a PAPI later than 7.2"},
};

bool pmud_component_of(const char *name, char component[PMUD_COMPONENT_NAME_SIZE])
{
    const char *end = strstr(name, ":::");

    if (end != NULL)
        snprintf(component, PMUD_COMPONENT_NAME_SIZE, "%.*s", (int)(end - name), name);
    return end != NULL;
}

enum pmud_status pmud_refuse_missing_component(const char *component)
{
    char word[PMUD_COMPONENT_NAME_SIZE + 2];

    snprintf(word, sizeof word, " %s ", component);
    for (size_t i = 0; i < sizeof optional / sizeof *optional; i++)
        if (strchr(component, ' ') == NULL && strstr(optional[i].names, word) != NULL)
            return pmud_refuse(PMUD_ABSENT_EVENT,
                               "PAPI's %s component is not built into this libpapi" PMUD_FIX
                               "build it with PAPI_CONFIGURE_FLAGS=--with-components=%s%s",
                               component, component, optional[i].release);
    return pmud_refuse(PMUD_UNKNOWN_EVENT,
                       "PAPI has no component named %s" PMUD_FIX
                       "papi_component_avail lists those that are built in",
                       component);
}

enum pmud_status pmud_refuse_event_of(const char *component, const char *disabled_reason)
{
    if (disabled_reason != NULL)
        return pmud_refuse(PMUD_ABSENT_EVENT, "PAPI's %s component is disabled: %.300s", component,
                           disabled_reason);
    return pmud_refuse(PMUD_UNKNOWN_EVENT,
                       "PAPI's %s component has no such event" PMUD_FIX
                       "papi_native_avail lists those that it has",
                       component);
}
