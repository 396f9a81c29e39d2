/* The PAPI_PMUDIRECT_* variables. */
#ifndef PMUD_BASE_SETTINGS_H
#define PMUD_BASE_SETTINGS_H

#include "src/base/status.h"

enum pmud_route_setting {
    PMUD_ROUTE_AUTO,
    PMUD_ROUTE_DIRECT,
    PMUD_ROUTE_PERF,
    PMUD_ROUTE_OFF,
};

/* Which stopped sets keep their counters. */
enum pmud_warm_setting {
    PMUD_WARM_NEVER,
    PMUD_WARM_ALWAYS,
    PMUD_WARM_IN_HOT_LOOPS,
};

struct pmud_settings {
    enum pmud_route_setting route;
    enum pmud_warm_setting warm;
    bool verbose;
    bool subtract;
};

/* An empty variable counts as unset, and so does every one in a set-uid program. */
enum pmud_status pmud_settings_read(struct pmud_settings *settings);

#endif
