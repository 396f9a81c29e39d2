#include "src/routes/sim/sim.h"

#include <linux/perf_event.h>

#include "src/routes/reader.h"
#include "src/routes/sim/client.h"

#define WITHOUT_SIMULATOR PMUD_FIX "run without --sim, on a machine with a PMU"

enum pmud_status pmud_sim_find(bool *is_running)
{
    const uint64_t version = pmud_sim_ask(PMUD_SIM_HELLO, PMUD_SIM_VERSION, 0, 0, 0);

    *is_running = version != 0;
    if (version == 0 || version == PMUD_SIM_VERSION)
        return PMUD_OK;
    return pmud_refuse(PMUD_UNSUPPORTED, "the simulator and this libpapi are of different "
                                         "releases" PMUD_FIX "link against the simulator's");
}

struct pmud_sim_geometry pmud_sim_geometry_of(enum pmud_sim_cache cache)
{
    struct pmud_sim_geometry geometry = pmud_sim_default_geometry(cache);

    pmud_sim_ask(PMUD_SIM_DESCRIBE, cache, (uintptr_t)&geometry, 0, 0);
    return geometry;
}

enum pmud_status pmud_sim_check_event(const struct pmud_event *event)
{
    if (event->row == NULL && !(event->perf.type == PERF_TYPE_HARDWARE && event->has_selector))
        return pmud_refuse(PMUD_ABSENT_EVENT, "the simulator has no such event" PMUD_FIX
                                              "choose one that pmudirect events --pmu sim lists");
    if (pmud_event_domain(event, PMUD_USER) != PMUD_USER)
        return pmud_refuse(PMUD_UNSUPPORTED,
                           "the simulator sees user mode only" PMUD_FIX "leave out :k and :h");
    if (!pmud_event_can_go_direct(event))
        return pmud_refuse(PMUD_UNSUPPORTED, "the simulator takes no modifier but :u");
    return PMUD_OK;
}

static bool is_simulated(const struct pmud_member *member)
{
    return member->event->kind == PMUD_HARDWARE;
}

static bool has_alarm(const struct pmud_member *member)
{
    return is_simulated(member) && member->period != 0;
}

static uint64_t alarm_of(const struct pmud_request *request, const struct pmud_member *member)
{
    uint64_t alarm = member->event->selector;

    for (const struct pmud_member *earlier = request->members; earlier < member; earlier++)
        if (has_alarm(earlier) && earlier->event->selector == member->event->selector)
            alarm += PMUD_SIM_EVENTS;
    return alarm;
}

struct masks {
    uint64_t counted, alarmed;
    bool alarms_clash;
};

static struct masks masks_of(const struct pmud_request *request)
{
    struct masks masks = {0};

    for (const struct pmud_member *member = request->members;
         member < request->members + request->count; member++) {
        const uint64_t bit = is_simulated(member) ? PMUD_BIT(member->event->selector) : 0;

        masks.counted |= bit;
        if (has_alarm(member)) {
            masks.alarms_clash |= alarm_of(request, member) >= PMUD_SIM_ALARMS;
            masks.alarmed |= bit;
        }
    }
    return masks;
}

enum pmud_status pmud_sim_check_request(const struct pmud_request *request)
{
    const struct pmud_options *options = &request->options;

    if (options->task != 0 || options->whole_cpu || options->cpu != PMUD_ANY_CPU)
        return pmud_refuse(PMUD_UNSUPPORTED, "the simulator counts only the calling thread, so "
                                             "it cannot attach" WITHOUT_SIMULATOR);
    if (options->inherit)
        return pmud_refuse(PMUD_UNSUPPORTED,
                           "the simulator does not add children's counts to a set" PMUD_FIX
                           "start a set in each thread, or use pmudirect stat --sim");
    if (options->domain != PMUD_USER)
        return pmud_refuse(PMUD_UNSUPPORTED, "the simulator sees user mode only" WITHOUT_SIMULATOR);
    if (masks_of(request).alarms_clash)
        return pmud_refuse(PMUD_NO_COUNTER,
                           "at most two names for one simulated count can overflow" PMUD_FIX
                           "leave out the others");
    return PMUD_OK;
}

void pmud_sim_hold(const struct pmud_request *request)
{
    const struct masks masks = masks_of(request);

    pmud_sim_ask(PMUD_SIM_HOLD, masks.counted, masks.alarmed, 0, 0);
}

void pmud_sim_release(const struct pmud_request *request)
{
    const struct masks masks = masks_of(request);

    pmud_sim_ask(PMUD_SIM_RELEASE, masks.counted, masks.alarmed, 0, 0);
}

void pmud_sim_drop_unheld(void)
{
    pmud_sim_ask(PMUD_SIM_TRIM, 0, 0, 0, 0);
}

enum pmud_status pmud_sim_read(const struct pmud_request *request, pid_t thread, uint64_t *counts)
{
    uint8_t codes[PMUD_MAX_EVENTS];

    for (unsigned i = 0; i < request->count; i++)
        codes[i] = is_simulated(&request->members[i]) ? (uint8_t)request->members[i].event->selector
                                                      : PMUD_SIM_SKIP;
    if (pmud_sim_ask(PMUD_SIM_READ, (uint64_t)thread, (uintptr_t)codes, request->count,
                     (uintptr_t)counts) == 0)
        return pmud_refuse(PMUD_LOST, "the set's thread has ended");
    return PMUD_OK;
}

void pmud_sim_set_alarms(const struct pmud_request *request, pid_t thread, bool on)
{
    for (const struct pmud_member *member = request->members;
         member < request->members + request->count; member++)
        if (has_alarm(member))
            pmud_sim_ask(PMUD_SIM_SET_ALARM, (uint64_t)thread, alarm_of(request, member),
                         on ? member->period : 0, (uint64_t)request->options.overflow_signal);
}

uint64_t pmud_sim_take_alarms(const struct pmud_request *request, const struct pmud_member *member)
{
    if (!has_alarm(member))
        return 0;
    return pmud_sim_ask(PMUD_SIM_TAKE_ALARMS, alarm_of(request, member), 0, 0, 0);
}
