#include "components/pmudirect/high_level/events.h"

#include <stdlib.h>
#include <string.h>

#include "components/pmudirect/component.h"
#include "components/pmudirect/papi_fixes/overrides.h"
#include "src/base/log.h"
#include "src/base/spelling.h"

#define DEFAULT_EVENT "PAPI_TOT_CYC"
#define LAST_RESORT "perf::TASK-CLOCK"

struct pmud_hl_columns pmud_hl_columns;

const char *pmud_hl_cause(int result)
{
    if (pmud_last_refusal()->status != PMUD_OK)
        return pmud_last_refusal()->text;
    const char *text = PAPI_strerror(result);
    return text != NULL ? text : "unknown error";
}

static void forget_last_refusal(void)
{
    pmud_record_refusal(PMUD_OK, "%s", "");
}

static void destroy_set(int handle)
{
    PAPI_cleanup_eventset(handle);
    PAPI_destroy_eventset(&handle);
}

void pmud_hl_destroy_sets(struct pmud_hl_sets *sets)
{
    while (sets->count > 0)
        destroy_set(sets->each[--sets->count].handle);
}

/* Without multiplexing, as under a grant, the events that fit still count. */
static int create_set(int component, int *handle)
{
    *handle = PAPI_NULL;
    const int result = PAPI_create_eventset(handle);

    if (result == PAPI_OK && component == PMUD_CPU_SLOT && getenv("PAPI_MULTIPLEX") != NULL &&
        PAPI_assign_eventset_component(*handle, component) == PAPI_OK)
        PAPI_set_multiplex(*handle);
    return result;
}

/* Adds it to its component's set, which it makes if need be. Gives that component, or an error. */
static int add_event(struct pmud_hl_sets *sets, const char *name)
{
    struct pmud_hl_set *set = sets->each, *const end = set + sets->count;
    int code;

    forget_last_refusal();
    int result = pmud_name_to_code(name, &code);
    if (result != PAPI_OK)
        return result;
    const int component = PAPI_get_event_component(code);
    while (set < end && PAPI_get_eventset_component(set->handle) != component)
        set++;
    if (set == end)
        result =
            sets->count < PMUD_HL_MOST_SETS ? create_set(component, &set->handle) : PAPI_ECOUNT;
    if (result != PAPI_OK)
        return result;
    result = PAPI_add_event(set->handle, code);
    if (set == end && result == PAPI_OK)
        sets->count++;
    else if (set == end)
        destroy_set(set->handle);
    return result == PAPI_OK ? component : result;
}

static void arrange_sets(struct pmud_hl_sets *sets)
{
    for (struct pmud_hl_set *set = sets->each; set < sets->each + sets->count; set++) {
        struct pmud_hl_set placed = {set->handle, PMUD_HL_CLOCKS};
        const int component = PAPI_get_eventset_component(set->handle);

        while (pmud_hl_columns.each[placed.first_column].component != component)
            placed.first_column++;
        *set = component == PMUD_CPU_SLOT ? sets->each[0] : placed;
        if (component == PMUD_CPU_SLOT)
            sets->each[0] = placed;
    }
}

static bool cut_suffix(char *name, const char *suffix)
{
    char *last = strrchr(name, '=');

    if (last == NULL || strcmp(last, suffix) != 0)
        return false;
    *last = '\0';
    return true;
}

/* PAPI takes NVML's events for levels. From 7.3 on it knows three of them better. */
static enum pmud_hl_type take_type(char *name)
{
    const bool knows_more = PAPI_VERSION >= PAPI_VERSION_NUMBER(7, 3, 0, 0);
    const bool is_instant = !cut_suffix(name, "=delta") && cut_suffix(name, "=instant");

    if (strstr(name, "nvml:::") == NULL)
        return is_instant ? PMUD_HL_INSTANT : PMUD_HL_DELTA;
    if (knows_more && strstr(name, "total_energy_consumption") != NULL)
        return PMUD_HL_DELTA;
    return knows_more && (strstr(name, "gpu_inst_power") != NULL ||
                          strstr(name, "gpu_memory_avg_power") != NULL)
               ? PMUD_HL_AVERAGE
               : PMUD_HL_INSTANT;
}

static bool try_event(struct pmud_hl_sets *sets, const char *name, enum pmud_hl_type type)
{
    struct pmud_hl_column *columns = pmud_hl_columns.each;
    unsigned place = pmud_hl_columns.count;

    for (unsigned i = PMUD_HL_CLOCKS; i < pmud_hl_columns.count; i++)
        if (strcmp(columns[i].name, name) == 0)
            return true;
    const int component = add_event(sets, name);
    if (component < 0) {
        pmud_warn("the high-level run leaves out %.128s: %s", name, pmud_hl_cause(component));
        return false;
    }
    for (unsigned i = PMUD_HL_CLOCKS; i < pmud_hl_columns.count; i++)
        place = columns[i].component == component ? i + 1 : place;
    memmove(columns + place + 1, columns + place,
            (pmud_hl_columns.count++ - place) * sizeof *columns);
    columns[place] =
        (struct pmud_hl_column){name, _papi_hwd[component]->cmp_info.name, type, component};
    pmud_hl_columns.are_all_deltas &= type == PMUD_HL_DELTA;
    return true;
}

static void drop_blanks(char *text)
{
    char *next = text;

    for (; *text != '\0'; text++)
        if (strchr(" \t\r\n", *text) == NULL)
            *next++ = *text;
    *next = '\0';
}

/* The columns and their names are kept for the file, which is written at exit. */
int pmud_hl_choose_events(struct pmud_hl_sets *sets)
{
    const char *variable = getenv("PAPI_EVENTS"), *wanted = variable != NULL ? variable : "";
    const size_t room = PMUD_HL_CLOCKS + 1 + strlen(wanted) / 2;
    struct pmud_hl_column *columns = calloc(1, room * sizeof *columns + strlen(wanted) + 1);

    if (columns == NULL)
        return PAPI_ENOMEM;
    char *name = memcpy(columns + room, wanted, strlen(wanted) + 1);
    columns[PMUD_HL_CYCLES].name = "cycles";
    columns[PMUD_HL_NANOSECONDS].name = "real_time_nsec";
    pmud_hl_columns = (struct pmud_hl_columns){columns, PMUD_HL_CLOCKS, .are_all_deltas = true};
    drop_blanks(name);
    const bool is_default = *name == '\0';
    bool has_tried_default = false;
    for (size_t length; *name != '\0'; name += length) {
        length = pmud_length_of_item(name);
        if (name[length] == ',')
            name[length++] = '\0';
        const enum pmud_hl_type type = take_type(name);
        has_tried_default |= strcmp(name, DEFAULT_EVENT) == 0;
        if (*name != '\0')
            try_event(sets, name, type);
    }
    if (sets->count == 0) {
        const bool has_default =
            !has_tried_default && try_event(sets, DEFAULT_EVENT, PMUD_HL_DELTA);

        if (!has_default && !try_event(sets, LAST_RESORT, PMUD_HL_DELTA))
            return PAPI_EINVAL;
        if (!is_default || !has_default)
            pmud_warn("the high-level run can count none of its events, and counts %s instead",
                      columns[PMUD_HL_CLOCKS].name);
    }
    arrange_sets(sets);
    pmud_hl_columns.are_multiplexed = PAPI_get_multiplex(sets->each[0].handle) > 0;
    return PAPI_OK;
}

int pmud_hl_make_sets(struct pmud_hl_sets *sets)
{
    for (unsigned i = PMUD_HL_CLOCKS; i < pmud_hl_columns.count; i++) {
        const int component = add_event(sets, pmud_hl_columns.each[i].name);

        if (component < 0) {
            pmud_hl_destroy_sets(sets);
            return component;
        }
    }
    arrange_sets(sets);
    return PAPI_OK;
}

int pmud_hl_start_sets(struct pmud_hl_sets *sets)
{
    forget_last_refusal();
    for (unsigned left = sets->count; left > 0; left--) {
        const int result = PAPI_start(sets->each[left - 1].handle);

        if (result != PAPI_OK) {
            while (left < sets->count)
                PAPI_stop(sets->each[left++].handle, NULL);
            return result;
        }
    }
    return PAPI_OK;
}

/* After a loss, it takes a second stop. */
void pmud_hl_stop_sets(const struct pmud_hl_sets *sets)
{
    for (unsigned i = 0; i < sets->count; i++)
        if (PAPI_stop(sets->each[i].handle, NULL) == PAPI_ECLOST)
            PAPI_stop(sets->each[i].handle, NULL);
}
