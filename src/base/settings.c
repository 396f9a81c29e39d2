#include "src/base/settings.h"

#include <stdlib.h>
#include <string.h>

struct variable {
    const char *name;
    const char *values[5]; /* in the order of their numbers */
    const char *choices;
    const char *unset;
};

static const struct variable route_variable = {
    .name = "PAPI_PMUDIRECT_ROUTE",
    .values = {"auto", "direct", "perf", "off"},
    .choices = "auto, direct, perf or off",
    .unset = PMUD_DEFAULT_ROUTE,
};
static const struct variable warm_variable = {
    .name = "PAPI_PMUDIRECT_WARM",
    .values = {"0", "1", "auto"},
    .choices = "auto, 0 or 1",
    .unset = "auto",
};
static const struct variable verbose_variable = {
    .name = "PAPI_PMUDIRECT_VERBOSE", .values = {"0", "1"}, .choices = "0 or 1", .unset = "0"};
static const struct variable subtract_variable = {
    .name = "PAPI_PMUDIRECT_SUBTRACT", .values = {"0", "1"}, .choices = "0 or 1", .unset = "0"};

static enum pmud_status read_variable(const struct variable *variable, unsigned *number)
{
    const char *value = secure_getenv(variable->name);

    if (value == NULL || *value == '\0')
        value = variable->unset;
    for (unsigned i = 0; variable->values[i] != NULL; i++)
        if (strcasecmp(value, variable->values[i]) == 0) {
            *number = i;
            return PMUD_OK;
        }
    return pmud_refuse(PMUD_BAD_SETTING, "%s is \"%.40s\"" PMUD_FIX "set it to %s", variable->name,
                       value, variable->choices);
}

enum pmud_status pmud_settings_read(struct pmud_settings *settings)
{
    unsigned route = PMUD_ROUTE_AUTO, warm = PMUD_WARM_IN_HOT_LOOPS, verbose = 0, subtract = 0;
    enum pmud_status status = read_variable(&route_variable, &route);

    if (status == PMUD_OK)
        status = read_variable(&warm_variable, &warm);
    if (status == PMUD_OK)
        status = read_variable(&verbose_variable, &verbose);
    if (status == PMUD_OK)
        status = read_variable(&subtract_variable, &subtract);
    *settings = (struct pmud_settings){
        .route = route, .warm = warm, .verbose = verbose != 0, .subtract = subtract != 0};
    return status;
}
