#include "src/resolver/components.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static const char from_7_2[] = ", from PAPI 7.2 or later", later[] = ", from a PAPI later than 7.2";

/* PAPI's optional components for Linux. */
static struct optional {
    const char *name, *release;
    atomic_bool was_named;
} optional[] = {
    {.name = "appio"},
    {.name = "coretemp"},
    {.name = "cuda"},
    {.name = "example"},
    {.name = "host_micpower"},
    {.name = "infiniband"},
    {.name = "intel_gpu"},
    {.name = "io"},
    {.name = "libmsr"},
    {.name = "lmsensors"},
    {.name = "lustre"},
    {.name = "micpower"},
    {.name = "mx"},
    {.name = "net"},
    {.name = "nvml"},
    {.name = "pcp"},
    {.name = "powercap"},
    {.name = "powercap_ppc"},
    {.name = "rapl"},
    {.name = "rocm"},
    {.name = "rocm_smi"},
    {.name = "sde"},
    {.name = "sensors_ppc"},
    {.name = "stealtime"},
    {.name = "vmware"},
    {"rocp_sdk", .release = from_7_2},
    {"topdown", .release = from_7_2},
    {"amd_smi", .release = later},
    {"gaudi2", .release = later},
};

static struct optional *find_optional(const char *component)
{
    for (size_t i = 0; i < sizeof optional / sizeof *optional; i++)
        if (strcmp(optional[i].name, component) == 0)
            return &optional[i];
    return NULL;
}

bool pmud_is_first_mention(const char *component)
{
    struct optional *known = find_optional(component);

    return known != NULL && !atomic_exchange(&known->was_named, true);
}

bool pmud_component_of(const char *name, char component[PMUD_COMPONENT_NAME_SIZE])
{
    const char *end = strstr(name, ":::");

    if (end != NULL)
        snprintf(component, PMUD_COMPONENT_NAME_SIZE, "%.*s", (int)(end - name), name);
    return end != NULL;
}

enum pmud_status pmud_refuse_missing_component(const char *component)
{
    const struct optional *known = find_optional(component);

    if (known != NULL)
        return pmud_refuse(PMUD_ABSENT_EVENT,
                           "PAPI's %s component is not built into this libpapi" PMUD_FIX
                           "build it with PAPI_CONFIGURE_FLAGS=--with-components=%s%s",
                           component, component, known->release != NULL ? known->release : "");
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
