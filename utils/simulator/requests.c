// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/requests.h"

#include "utils/simulator/families.h"
#include "utils/simulator/marks.h"
#include "utils/simulator/models.h"
#include "utils/simulator/threads.h"

struct holds {
    long on[PMUD_SIM_EVENTS];
};

static struct holds counted, alarmed;
static struct work work;

struct work requested_work(void)
{
    return work;
}

static void change_holds(struct holds *holds, uint64_t events, long change)
{
    for (unsigned event = 0; event < PMUD_SIM_EVENTS; event++)
        if (events & BIT(event))
            holds->on[event] += change;
}

static uint64_t held(const struct holds *holds)
{
    uint64_t events = 0;

    for (unsigned event = 0; event < PMUD_SIM_EVENTS; event++)
        if (holds->on[event] > 0)
            events |= BIT(event);
    return events;
}

void requests_hold_throughout(uint64_t events)
{
    change_holds(&counted, events, 1);
    work.counters = counters_for_events(events | families_events());
    models_run_prefetcher((work.counters & BIT(L2_PREFETCHED)) != 0);
}

void requests_translate_anew(void)
{
    VG_(discard_translations)(VKI_PAGE_SIZE, -(SizeT)VKI_PAGE_SIZE, "pmudirect");
}

static void do_what_is_held_and(struct work more)
{
    const uint64_t events = held(&counted) | families_events();
    const struct work wanted = {.counters = counters_for_events(events) | more.counters,
                                .alarms = held(&alarmed) | more.alarms,
                                .handles_faults = work.handles_faults,
                                .shares_memory = work.shares_memory};

    if (wanted.counters != work.counters || wanted.alarms != work.alarms)
        requests_translate_anew();
    models_allow_lag(wanted.alarms == 0);
    models_run_prefetcher((wanted.counters & BIT(L2_PREFETCHED)) != 0);
    threads_empty_models(work.counters & ~wanted.counters);
    work = wanted;
}

void requests_change_hold(uint64_t events, long change)
{
    change_holds(&counted, events, change);
    do_what_is_held_and((struct work){0});
    requests_translate_anew();
}

void requests_expect_faults(void)
{
    if (work.handles_faults)
        return;
    work.handles_faults = true;
    vex_control.iropt_register_updates_default = VexRegUpdAllregsAtMemAccess;
    requests_translate_anew();
}

void requests_expect_sharing(void)
{
    if (work.shares_memory)
        return;
    work.shares_memory = true;
    requests_translate_anew();
}

/* Arm has another default, since its programs must announce new code. */
void requests_expect_changing_files(void)
{
    if (VG_(clo_smc_check) != SMC_CHECK_ALL_NON_FILE)
        return;
    VG_(clo_smc_check) = SMC_CHECK_ALL;
    requests_translate_anew();
}

/* The request ends with the codes, their number and the place for their values. */
static bool store_values(const struct counts *counts, const UWord *request)
{
    const Addr codes = request[2], values = request[4];
    const UWord count = request[3];

    if (count > UINT16_MAX || !VG_(am_is_valid_for_client)(codes, count, VKI_PROT_READ) ||
        !VG_(am_is_valid_for_client)(values, count * sizeof(uint64_t), VKI_PROT_WRITE))
        return false;
    for (UWord i = 0; i < count; i++) {
        const unsigned event = ((const uint8_t *)codes)[i];

        if (event < PMUD_SIM_EVENTS)
            ((uint64_t *)values)[i] = value_of_event(event, counts);
    }
    return true;
}

static enum pmud_sim_reading read_thread(const UWord *request)
{
    const struct thread *thread = threads_find((Int)request[1]);

    return thread != NULL && store_values(counts_of_thread(thread), request) ? PMUD_SIM_WHOLE
                                                                             : PMUD_SIM_GONE;
}

static enum pmud_sim_reading read_family(const UWord *request)
{
    struct counts counts;
    const enum pmud_sim_reading reading = families_read((Word)request[1], &counts);

    return reading != PMUD_SIM_GONE && store_values(&counts, request) ? reading : PMUD_SIM_GONE;
}

static Word found_family(Int kernel_id, uint64_t events)
{
    const struct thread *thread = threads_find(kernel_id);

    return thread != NULL ? families_found(thread->valgrind_id, events) : -VKI_ESRCH;
}

static bool set_alarm(Int kernel_id, UWord alarm, uint64_t period, Int signal)
{
    struct thread *thread = threads_find(kernel_id);

    if (thread == NULL || alarm >= PMUD_SIM_ALARMS)
        return false;
    alarms_set(&thread->alarms, counts_of_thread(thread), (unsigned)alarm, period, signal);
    return true;
}

static bool describe(UWord index, struct pmud_sim_geometry *geometry)
{
    if (index >= PMUD_SIM_CACHES ||
        !VG_(am_is_valid_for_client)((Addr)geometry, sizeof *geometry, VKI_PROT_WRITE))
        return false;
    geometry->lines = caches[index].sets * caches[index].ways;
    geometry->ways = caches[index].ways;
    geometry->line_size = BIT(caches[index].line_bits);
    return true;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type is Valgrind's
Bool requests_answer(ThreadId id, UWord *request, UWord *answer)
{
    (void)id;
    switch (request[0]) {
    case PMUD_SIM_HELLO:
        *answer = PMUD_SIM_VERSION;
        return True;
    case PMUD_SIM_READ:
        *answer = read_thread(request);
        return True;
    case PMUD_SIM_FOUND_FAMILY:
        *answer = (UWord)found_family((Int)request[1], request[2]);
        return True;
    case PMUD_SIM_READ_FAMILY:
        *answer = read_family(request);
        return True;
    case PMUD_SIM_DISSOLVE_FAMILY:
        families_dissolve((Word)request[1]);
        break;
    case PMUD_SIM_SET_ALARM:
        *answer = set_alarm((Int)request[1], request[2], request[3], (Int)request[4]);
        return True;
    case PMUD_SIM_TAKE_ALARMS:
        *answer = request[1] < PMUD_SIM_ALARMS ? alarms_take((unsigned)request[1]) : 0;
        return True;
    case PMUD_SIM_DESCRIBE:
        *answer = describe(request[1], (void *)request[2]);
        return True;
    case PMUD_SIM_HOLD:
        change_holds(&counted, request[1], 1);
        change_holds(&alarmed, request[2], 1);
        do_what_is_held_and(work);
        break;
    case PMUD_SIM_RELEASE:
        change_holds(&counted, request[1], -1);
        change_holds(&alarmed, request[2], -1);
        break;
    case PMUD_SIM_TRIM:
        do_what_is_held_and((struct work){0});
        break;
    default:
        *answer = 0;
        return stacks_are_enabled() && marks_obey(request[0]);
    }
    *answer = true;
    return True;
}
