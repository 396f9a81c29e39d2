/* The component that PAPI knows as "pmudirect". It has no events. PAPI initialises it before the
 * one named perf_event, and it then puts our vector in that one's slot. */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "components/pmudirect/component.h"
#include "components/pmudirect/natives.h"
#include "components/pmudirect/papi_fixes/overrides.h"
#include "components/pmudirect/unload.h"
#include "components/pmudirect/versions.h"
#include "src/base/log.h"

static papi_vector_t *stock_vector;
static struct pmud_settings settings;
static struct pmud_reason bad_settings;

static void describe(const char *text)
{
    PAPI_component_info_t *info = &_pmudirect_vector.cmp_info;

    snprintf(info->description, sizeof info->description, "%s", text);
}

/* PAPI's tools print the description, which has room for only a short reason. */
static void describe_lack(const struct pmud_reason *reason)
{
    static const char start[] = "Software events only: ",
                      end[] = "; see papi_avail -e PAPI_TOT_INS";
    PAPI_component_info_t *info = &_pmudirect_vector.cmp_info;
    const int room = (int)(sizeof info->description - sizeof start);
    const bool fits = (int)strlen(reason->text) <= room;
    const int cause = reason->fix_at != 0 ? reason->fix_at : room;

    snprintf(info->description, sizeof info->description, "%s%.*s%s", start,
             fits ? room : MIN(cause, room - (int)strlen(end)), reason->text, fits ? "" : end);
    snprintf(info->disabled_reason, sizeof info->disabled_reason, "%s", reason->text);
}

enum pmud_status pmud_installed_settings(struct pmud_settings *copy)
{
    *copy = settings;
    return pmud_repeat_reason(&bad_settings);
}

void pmud_installer_announce(const struct pmud_machine *machine)
{
    /* A forked child initialises again without a shutdown, and may then skip the installer. */
    pmud_before_presets_are_numbered();
    if (pmud_is_simulated(machine))
        describe("Simulated events, from a Valgrind tool");
    else if (pmud_has_module(machine))
        describe("Hardware events directly, through the pmudirect kernel module");
    else if (!pmud_has_grant(machine))
        describe("Hardware events through perf_event");
    else if (pmud_has_perf_hardware(machine))
        describe("Hardware events through perf_event, or directly where that is forbidden");
    else
        describe("Hardware events directly; the thread must be pinned");
    if (machine->hardware.status != PMUD_OK)
        describe_lack(&machine->hardware);
}

void pmud_uninstall(void)
{
    pmud_override_neighbours(false);
    if (_papi_hwd[PMUD_CPU_SLOT] == &pmud_cpu_vector)
        _papi_hwd[PMUD_CPU_SLOT] = stock_vector;
    _pmudirect_vector.cmp_info.disabled_reason[0] = '\0';
}

static int install(int index)
{
    _pmudirect_vector.cmp_info.CmpIdx = index;
    pmud_watch_for_exit();
    pmud_uninstall();
    pmud_before_presets_are_numbered();
    pmud_keep_reason(&bad_settings, pmud_settings_read(&settings));
    pmud_log_begin(settings.verbose);

    stock_vector = _papi_hwd[PMUD_CPU_SLOT];
    if (settings.route == PMUD_ROUTE_OFF && bad_settings.status == PMUD_OK) {
        describe("Off: PAPI's own perf_event component counts");
        pmud_explain("route off");
    } else if (stock_vector->cmp_info.disabled > 0) {
        /* By the program. An error code is left from a time when it ran and could not start. */
        describe("Off: the perf_event component is disabled");
    } else {
        describe("Hardware events");
        pmud_cpu_vector.cmp_info.disabled = 0;
        _papi_hwd[PMUD_CPU_SLOT] = &pmud_cpu_vector;
        pmud_override_neighbours(true);
    }
    return PAPI_OK;
}

static int shut_down(void)
{
    pmud_uninstall();
    return PAPI_OK;
}

static int nothing_for_thread(hwd_context_t *context)
{
    (void)context;
    return PAPI_OK;
}

// NOLINTBEGIN(readability-non-const-parameter): the types are PAPI's
static int no_event_by_name(const char *name, unsigned *code)
{
    (void)name;
    (void)code;
    return PAPI_ENOEVNT;
}

static int no_next_event(unsigned *code, int modifier)
{
    (void)code;
    (void)modifier;
    return PAPI_ENOEVNT;
}
// NOLINTEND(readability-non-const-parameter)

papi_vector_t _pmudirect_vector = {
    .cmp_info = {.name = "pmudirect", .short_name = "pmudirect", .version = PMUD_VERSION},
    .size = {.context = sizeof(struct pmud_thread_notes),
             .control_state = 1,
             .reg_value = 1,
             .reg_alloc = 1},
    .init_component = install,
    .shutdown_component = shut_down,
    .init_thread = nothing_for_thread,
    .shutdown_thread = nothing_for_thread,
    .ntv_name_to_code = no_event_by_name,
    .ntv_enum_events = no_next_event,
};
