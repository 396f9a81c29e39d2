/* Taking a step on the calling thread, through PAPI's public interface alone. */
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <time.h>

#include "ctests/sequences/runner.h"
#include "ctests/support.h"

#define TURNS_PER_PAGE 1000
#define PAGES_PER_ROUND 50
/* What PAPI_accum must add to. */
#define ACCUMULATED 1000000
/* With an offset of 0, this scale puts every hit in the first bucket. */
#define ONE_BUCKET 2

static int handles[SETS];
static int codes[EVENTS];
static atomic_int calls_by_position[SETS][EVENTS];
static atomic_uint buckets[SETS][EVENTS];
/* In a child, a set runs on into PAPI_library_init, and PAPI can tell its handler nothing there. */
static volatile bool is_initialising;

static _Thread_local sigjmp_buf landing;
static _Thread_local volatile bool is_to_jump;

static unsigned long thread_id(void)
{
    return (unsigned long)pthread_self();
}

int initialise_papi(void)
{
    static const char *const names[EVENTS] = {FAULTS, "perf::MINOR-FAULTS", CLOCK,
                                              "SUM",  "PAPI_TOT_INS",       "PAPI_TOT_CYC"};

    is_initialising = true;
    int result = PAPI_library_init(PAPI_VER_CURRENT);
    is_initialising = false;
    if (result == PAPI_VER_CURRENT)
        result = PAPI_thread_init(thread_id);
    if (result == PAPI_OK)
        result = PAPI_multiplex_init();
    for (enum event event = 0; event < EVENTS && result == PAPI_OK; event++)
        if (!is_hardware(event) || platform.route != ROUTE_NONE)
            result = PAPI_event_name_to_code(names[event], &codes[event]);
    return result;
}

void forget_handles(const struct model *model)
{
    /* After a shutdown they stay, for the calls that come too late. */
    for (int i = 0; i < SETS && model->is_initialised; i++)
        if (!model->sets[i].exists)
            handles[i] = PAPI_NULL;
}

static void on_overflow(int handle, void *address, long long vector, void *context)
{
    int positions[EVENTS], count = EVENTS, index = 0;

    (void)address;
    (void)context;
    if (is_initialising)
        return;
    while (index < SETS && handles[index] != handle)
        index++;
    if (index == SETS ||
        PAPI_get_overflow_event_index(handle, vector, positions, &count) != PAPI_OK || count == 0) {
        record_failure("overflow of no event", "handle %d, vector %#llx", handle, vector);
        return;
    }
    for (int i = 0; i < count; i++)
        calls_by_position[index][positions[i]]++;
    if (is_to_jump) {
        is_to_jump = false;
        siglongjmp(landing, 1);
    }
}

void collect_overflows(const struct model *model, struct outcome *outcome)
{
    for (int index = 0; index < SETS; index++)
        for (int i = 0; i < EVENTS; i++) {
            outcome->overflows[index][i] += atomic_exchange(&buckets[index][i], 0);
            outcome->overflows[index][model->sets[index].events[i]] +=
                atomic_exchange(&calls_by_position[index][i], 0);
        }
}

static int set_option(const struct step *step, int handle)
{
    const int on = step->number != 0;

    switch (step->action) {
    case DOMAIN:
        return PAPI_set_opt(
            PAPI_DOMAIN, &(PAPI_option_t){.domain = {.eventset = handle, .domain = step->number}});
    case GRANULARITY:
        return PAPI_set_opt(
            PAPI_GRANUL,
            &(PAPI_option_t){.granularity = {.eventset = handle,
                                             .granularity = on ? PAPI_GRN_SYS : PAPI_GRN_THR}});
    case INHERIT:
        return PAPI_set_opt(PAPI_INHERIT,
                            &(PAPI_option_t){.inherit = {.eventset = handle, .inherit = on}});
    default:
        return PAPI_set_opt(
            PAPI_CPU_ATTACH,
            &(PAPI_option_t){.cpu = {.eventset = handle, .cpu_num = (unsigned)platform.cpus[on]}});
    }
}

static int accumulate(int handle, long long *values)
{
    for (int i = 0; i < EVENTS; i++)
        values[i] = ACCUMULATED;
    const int result = PAPI_accum(handle, values);
    for (int i = 0; i < EVENTS; i++)
        values[i] -= ACCUMULATED;
    return result;
}

static int call(const struct step *step, pid_t target, long long *values)
{
    const int handle = handles[step->set], code = codes[step->event];

    switch (step->action) {
    case CREATE:
        return PAPI_create_eventset(&handles[step->set]);
    case ASSIGN:
        return PAPI_assign_eventset_component(handle, 0);
    case ADD:
        return PAPI_add_event(handle, code);
    case REMOVE:
        return PAPI_remove_event(handle, code);
    case CLEANUP:
        return PAPI_cleanup_eventset(handle);
    case DESTROY:
        return PAPI_destroy_eventset(&handles[step->set]);
    case START:
        return PAPI_start(handle);
    case STOP:
        return PAPI_stop(handle, values);
    case STOP_NULL:
        return PAPI_stop(handle, NULL);
    case READ:
        return PAPI_read(handle, values);
    case RESET:
        return PAPI_reset(handle);
    case ACCUM:
        return accumulate(handle, values);
    case ATTACH:
        return PAPI_attach(handle, (unsigned long)target);
    case DETACH:
        return PAPI_detach(handle);
    case MULTIPLEX:
        return PAPI_set_multiplex(handle);
    case OVERFLOW:
    case OVERFLOW_SW:
        return PAPI_overflow(handle, code, step->number,
                             step->action == OVERFLOW ? 0 : PAPI_OVERFLOW_FORCE_SW, on_overflow);
    case PROFIL:
    case PROFIL_SW:
        return PAPI_profil(&buckets[step->set][step->event], sizeof buckets[0][0], NULL, ONE_BUCKET,
                           handle, code, step->number,
                           PAPI_PROFIL_BUCKET_32 |
                               (step->action == PROFIL ? 0 : PAPI_PROFIL_FORCE_SW));
    default:
        return set_option(step, handle);
    }
}

void call_on_set(const struct model *model, const struct step *step, pid_t target,
                 struct outcome *outcome)
{
    int listed[EVENTS], length = EVENTS;

    outcome->result = call(step, target, outcome->values);
    if (!model->is_initialised || PAPI_state(handles[step->set], &outcome->state) != PAPI_OK ||
        PAPI_list_events(handles[step->set], listed, &length) != PAPI_OK)
        return;
    outcome->length = length;
    for (int i = 0; i < length; i++)
        while (outcome->events[i] < EVENTS && codes[outcome->events[i]] != listed[i])
            outcome->events[i]++;
}

/* Until it is done, it is overhead: a handler may jump out of it. */
void work(int pages, struct effort *effort)
{
    const long long instructions = (long long)pages * TURNS_PER_PAGE * INSTRUCTIONS_PER_TURN;

    effort->overhead += instructions + 20LL * pages;
    touch_pages(pages);
    known_loop((unsigned long)pages * TURNS_PER_PAGE);
    effort->pages += pages;
    effort->instructions += instructions;
    effort->overhead -= instructions;
}

/* PAPI's timer advances only when a scheduler tick finds the thread running. A thread on a
 * busy or virtual machine can be charged much time between ticks, so this clock counts those. */
static long long milliseconds_used(void)
{
    const clockid_t own_thread_by_ticks = -4;
    struct timespec time;

    CHECK_EQ(clock_gettime(own_thread_by_ticks, &time), 0);
    return time.tv_sec * 1000LL + time.tv_nsec / 1000000;
}

static bool has_overflowed(int index)
{
    for (int i = 0; i < EVENTS; i++)
        if (calls_by_position[index][i] > 0 || buckets[index][i] > 0)
            return true;
    return false;
}

void await_overflow(const struct model *model, const struct step *step, struct outcome *outcome)
{
    const int index = running_set_of(model, step->thread);
    /* A set that is lost may never overflow, so it gets only a few of the timer's periods. */
    const long long end = milliseconds_used() + (model->sets[index].loss == INTACT ? 500 : 25);

    if (sigsetjmp(landing, 1) != 0)
        return;
    is_to_jump = step->number != 0;
    do
        work(PAGES_PER_ROUND, &outcome->efforts[step->thread]);
    while (!has_overflowed(index) && milliseconds_used() < end);
    is_to_jump = false;
}
