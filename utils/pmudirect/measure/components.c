/* The events of PAPI's other components, through PAPI's own calls. */
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/resolver/components.h"
#include "utils/pmudirect/command.h"
#include "utils/pmudirect/common/target.h"
#include "utils/pmudirect/measure/machine_events.h"

#define MOST_COMPONENTS 64

/* What PAPI's descriptions do not say. */
static const struct habit {
    const char *component;
    bool sees_only_caller, gives_levels;
    unsigned stale_seconds; /* it repeats its last answer for so long */
} habits[] = {
    {"appio", .sees_only_caller = true},     {"cuda", .sees_only_caller = true},
    {"intel_gpu", .sees_only_caller = true}, {"io", .sees_only_caller = true},
    {"rocm", .sees_only_caller = true},      {"rocp_sdk", .sees_only_caller = true},
    {"sde", .sees_only_caller = true},       {"topdown", .sees_only_caller = true},
    {"coretemp", .gives_levels = true},      {"lmsensors", .gives_levels = true},
    {"micpower", .gives_levels = true},      {"host_micpower", .gives_levels = true},
    {"nvml", .gives_levels = true},          {"rocm_smi", .gives_levels = true},
    {"sensors_ppc", .gives_levels = true},   {"net", .stale_seconds = 1},
};

/* PAPI runs one set of each component at a time. Its first event starts and reads it for all. */
static struct set {
    int handle, count;
    struct habit habit;
    long long values[PMUD_MAX_EVENTS];
    int result;
} sets[MOST_COMPONENTS];

struct member {
    struct outside outside;
    struct set *set;
    int position, type;
};

static enum pmud_status check(const struct set *set, int result)
{
    if (result == PAPI_OK)
        return PMUD_OK;
    return pmud_refuse(PMUD_SYSTEM,
                       "PAPI's %s component says \"%s\"" PMUD_FIX
                       "papi_native_avail -e shows the event's modifiers, such as :cpu=0",
                       set->habit.component, PAPI_strerror(result));
}

static enum pmud_status start(struct outside *event)
{
    const struct member *member = (struct member *)event;

    return member->position == 0 ? check(member->set, PAPI_start(member->set->handle)) : PMUD_OK;
}

static enum pmud_status read_member(struct outside *event, bool is_last, struct reading *reading)
{
    const struct member *member = (struct member *)event;
    struct set *set = member->set;

    if (member->position == 0 && is_last) {
        for (unsigned left = set->habit.stale_seconds; left > 0;)
            left = sleep(left);
        set->result = PAPI_stop(set->handle, set->values);
    } else if (member->position == 0) {
        set->result = PAPI_read(set->handle, set->values);
    }
    const long long value = set->values[member->position];
    double real;

    memcpy(&real, &value, sizeof real);
    *reading = (struct reading){.share = 1};
    if (member->type == PAPI_DATATYPE_FP64)
        reading->amount = real;
    else if (member->type == PAPI_DATATYPE_INT64)
        reading->amount = (long double)value;
    else
        reading->amount = (long double)(unsigned long long)value;
    return check(set, set->result);
}

static struct habit habit_of(const char *component)
{
    for (size_t i = 0; i < LENGTH(habits); i++)
        if (strcmp(habits[i].component, component) == 0)
            return habits[i];
    return (struct habit){.component = component};
}

enum pmud_status component_open(const char *name, struct outside **event)
{
    const PAPI_component_info_t *named = NULL;
    char prefix[PMUD_COMPONENT_NAME_SIZE];
    PAPI_event_info_t info;
    int code;

    start_papi_without_cpu();
    if (pmud_component_of(name, prefix) &&
        (named = PAPI_get_component_info(PAPI_get_component_index(prefix))) == NULL)
        return pmud_refuse_missing_component(prefix);
    if (PAPI_event_name_to_code(name, &code) != PAPI_OK ||
        PAPI_get_event_info(code, &info) != PAPI_OK || info.component_index <= 0 ||
        info.component_index >= MOST_COMPONENTS)
        return named == NULL
                   ? PMUD_UNKNOWN_EVENT
                   : pmud_refuse_event_of(prefix, named->disabled ? named->disabled_reason : NULL);

    struct set *set = &sets[info.component_index];
    if (set->count == 0) {
        *set = (struct set){.handle = PAPI_NULL,
                            .habit = habit_of(PAPI_get_component_info(info.component_index)->name)};
        if (check(set, PAPI_create_eventset(&set->handle)) != PMUD_OK)
            return PMUD_SYSTEM;
    }
    if (set->habit.sees_only_caller)
        return pmud_refuse(PMUD_UNSUPPORTED,
                           "PAPI's %s component sees only the process that calls it" PMUD_FIX
                           "call PAPI in the program",
                           set->habit.component);
    if (check(set, PAPI_add_named_event(set->handle, name)) != PMUD_OK)
        return PMUD_SYSTEM;

    struct member *member = allocated(malloc(sizeof *member));
    *member = (struct member){
        {.is_level = set->habit.gives_levels || info.value_type == PAPI_VALUETYPE_ABSOLUTE,
         .start = start,
         .read = read_member},
        set,
        set->count++,
        info.data_type};
    *event = &member->outside;
    snprintf((*event)->unit, sizeof(*event)->unit, "%.31s", info.units);
    snprintf((*event)->note, sizeof(*event)->note, "by PAPI's %.64s, not the command's alone%s",
             set->habit.component,
             (*event)->is_level         ? "; the last reading"
             : set->habit.stale_seconds ? "; until a second after its end"
                                        : "");
    return PMUD_OK;
}

/* An event that has unit masks needs one of them. */
static void list_with_masks(int code, const char *component, outside_visitor *visit)
{
    static PAPI_event_info_t info;
    bool has_mask = false;

    for (int mask = code; PAPI_enum_event(&mask, PAPI_NTV_ENUM_UMASKS) == PAPI_OK;)
        if (PAPI_get_event_info(mask, &info) == PAPI_OK && strchr(info.symbol, '=') == NULL) {
            visit(component, info.symbol, info.long_descr);
            has_mask = true;
        }
    if (!has_mask && PAPI_get_event_info(code, &info) == PAPI_OK)
        visit(component, info.symbol, info.long_descr);
}

void list_component_events(outside_visitor *visit)
{
    start_papi_without_cpu();
    for (int index = 1; index < PAPI_num_components(); index++) {
        const char *component = PAPI_get_component_info(index)->name;
        int code = PAPI_NATIVE_MASK;

        /* The uncore's names repeat for each unit, and PAPI lists them whether they count or not.
         */
        if (habit_of(component).sees_only_caller || strcmp(component, "perf_event_uncore") == 0)
            continue;
        for (int step = PAPI_ENUM_FIRST; PAPI_enum_cmp_event(&code, step, index) == PAPI_OK;
             step = PAPI_ENUM_EVENTS)
            list_with_masks(code, component, visit);
    }
}
