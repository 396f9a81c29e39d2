#include "src/routes/sim/sim.h"

#include <errno.h>
#include <linux/perf_event.h>

#include "src/routes/sim/client.h"

#define WITHOUT_SIMULATOR PMUD_FIX "run without --sim, on a machine with a PMU"
#define THREAD_HAS_ENDED "the set's thread has ended"

enum pmud_status pmud_sim_find(bool *is_running)
{
    const uint64_t version = pmud_sim_ask(PMUD_SIM_HELLO, 0, 0, 0, 0);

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

void pmud_sim_forget(struct pmud_sim_target *target)
{
    if (target->family != 0)
        pmud_sim_ask(PMUD_SIM_DISSOLVE_FAMILY, target->family, 0, 0, 0);
    *target = (struct pmud_sim_target){0};
}

static void list_codes(const struct pmud_request *request, struct pmud_sim_target *target)
{
    target->count = request->count;
    for (unsigned i = 0; i < request->count; i++)
        target->codes[i] = is_simulated(&request->members[i])
                               ? (uint8_t)request->members[i].event->selector
                               : PMUD_SIM_SKIP;
}

enum pmud_status pmud_sim_aim(struct pmud_sim_target *target, const struct pmud_request *request,
                              pid_t thread)
{
    int64_t family = 0;

    if (target->thread == thread)
        return PMUD_OK;
    pmud_sim_forget(target);
    if (request->options.inherit)
        family = (int64_t)pmud_sim_ask(PMUD_SIM_FOUND_FAMILY, (uint64_t)thread,
                                       masks_of(request).counted, 0, 0);
    if (family == -ESRCH)
        return pmud_refuse(PMUD_LOST, THREAD_HAS_ENDED);
    if (family < 0)
        return pmud_refuse(PMUD_SYSTEM,
                           "a simulated set that inherits needs System V shared memory, and got "
                           "error %d" PMUD_FIX "allow shmget, or raise kernel.shmmni",
                           (int)-family);
    *target = (struct pmud_sim_target){thread, .family = (uint64_t)family};
    list_codes(request, target);
    return PMUD_OK;
}

static enum pmud_status status_of_reading(uint64_t reading, bool is_baseline)
{
    if (reading == PMUD_SIM_GONE)
        return pmud_refuse(PMUD_LOST, THREAD_HAS_ENDED);
    if (reading == PMUD_SIM_CHILD_KILLED && !is_baseline)
        return pmud_refuse(PMUD_LOST, "a child was killed before it gave its last counts" PMUD_FIX
                                      "end it by a signal other than SIGKILL");
    if (reading == PMUD_SIM_CHILD_STRAYED)
        return pmud_refuse(PMUD_LOST,
                           "the simulator cannot count a child that changed its user or IPC "
                           "namespace before an exec" PMUD_FIX "leave out PAPI_INHERIT_ALL");
    return PMUD_OK;
}

static inline uint64_t ask_for_counts(const struct pmud_sim_target *target, uint64_t *counts)
{
    const bool is_family = target->family != 0;

    return pmud_sim_ask(is_family ? PMUD_SIM_READ_FAMILY : PMUD_SIM_READ,
                        is_family ? target->family : (uint64_t)target->thread,
                        (uintptr_t)target->codes, target->count, (uintptr_t)counts);
}

enum pmud_status pmud_sim_read(const struct pmud_sim_target *target, bool is_baseline,
                               uint64_t *counts)
{
    return status_of_reading(ask_for_counts(target, counts), is_baseline);
}

/* The thread that calls it is alive, so this cannot fail. */
static int read_own_counts(const void *source, const uint64_t *baseline, uint64_t *out,
                           void *thread_pointer)
{
    const struct pmud_sim_target *target = source;

    (void)thread_pointer;
    ask_for_counts(target, out);
    for (unsigned i = 0; i < target->count; i++)
        out[i] -= baseline[i];
    return PMUD_DONE;
}

struct pmud_reader pmud_sim_reader(const struct pmud_sim_target *target)
{
    return target->family == 0 ? (struct pmud_reader){read_own_counts, read_own_counts, target}
                               : (struct pmud_reader){0};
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
