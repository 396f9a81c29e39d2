#include "src/routes/grant/poller.h"

#include <time.h>

#include "src/arch/arch.h"
#include "src/base/libc.h"
#include "src/routes/grant/on_cpu.h"
#include "src/routes/grant/session.h"

#define NS_PER_SECOND 1000000000U
#define NS_PER_MS 1000000U
/* So that the poller may be kept waiting for three quarters of the time to a wrap. */
#define POLLS_PER_WRAP 4
/* The deadline takes each tick of the TSC for a nanosecond, so it comes up to this much sooner. */
#define TSC_TICKS_PER_NS 4
#define NEVER UINT64_MAX

static uint64_t least_time_to_wrap(const struct pmud_session *session)
{
    unsigned width = 64;

    for (unsigned i = 0; i < session->view.count; i++)
        if (session->view.slots[i].width < width)
            width = session->view.slots[i].width;
    return width < 64 ? PMUD_BIT(width) / session->pmu.chip->max_events_per_ns : 0;
}

static uint64_t period_of(const struct pmud_session *session)
{
    uint64_t period = session->poller.safe_ns / POLLS_PER_WRAP;

    if (session->runs_on_tsc)
        period /= TSC_TICKS_PER_NS;
    return session->driver->checks_cost_calls && period > NS_PER_SECOND ? NS_PER_SECOND : period;
}

/* The read fails if the old deadline has passed, so a late poll renews nothing. */
static enum pmud_status poll_counters(struct pmud_session *session)
{
    const uint64_t safe_ticks = session->poller.safe_ticks;
    const uint64_t began = pmud_session_clock(session);
    uint64_t counts[PMUD_MAX_COUNTERS];
    const enum pmud_status status = session->driver->read(session, counts);

    if (status != PMUD_OK)
        return status;
    for (unsigned i = 0; i < session->view.count; i++)
        session->view.slots[i].last = counts[i];
    session->view.deadline = safe_ticks != 0 ? began + safe_ticks : NEVER;
    return PMUD_OK;
}

/* The owner sees only which CPU it is on at each call, not where it was in between. */
static enum pmud_status check_owner_pinned(const struct pmud_session *session)
{
    if (pmud_only_cpu_of(session->owner) != session->view.cpu)
        return pmud_refuse_read(session, PMUD_MOVED);
    return PMUD_OK;
}

static void fail(struct pmud_session *session, enum pmud_status status)
{
    struct pmud_poller *poller = &session->poller;

    if (!poller->has_failed)
        pmud_keep_reason(&poller->failure, status);
    poller->has_failed = true;
    poller->safe_ns = 0;
    session->view.deadline = 0;
}

void pmud_poller_fail(struct pmud_session *session, enum pmud_status status)
{
    pthread_mutex_lock(&session->poller.lock);
    fail(session, status);
    pthread_mutex_unlock(&session->poller.lock);
}

static void poll_or_fail(struct pmud_session *session)
{
    enum pmud_status status = check_owner_pinned(session);

    if (status == PMUD_OK)
        status = poll_counters(session);
    if (status != PMUD_OK)
        fail(session, status);
}

static void doze(struct pmud_poller *poller, uint64_t ns)
{
    struct timespec until;

    if (ns == 0) {
        sem_wait(&poller->wake);
        return;
    }
    clock_gettime(PMUD_SEM_CLOCK, &until);
    /* A 64-bit division costs ARMv7 hundreds of instructions, which direct counts would hold. */
    for (ns += (uint64_t)until.tv_nsec; ns >= NS_PER_SECOND; ns -= NS_PER_SECOND)
        until.tv_sec++;
    until.tv_nsec = (long)ns;
    pmud_sem_wait_until(&poller->wake, &until);
}

static void work_and_doze(struct pmud_session *session, bool briefly)
{
    struct pmud_poller *poller = &session->poller;

    pthread_mutex_lock(&poller->lock);
    if (poller->safe_ns != 0 && !poller->quit)
        poll_or_fail(session);
    const uint64_t period = poller->period_ns = period_of(session);
    pthread_mutex_unlock(&poller->lock);
    doze(poller, briefly ? 1 : period);
}

static void *run(void *argument)
{
    struct pmud_session *session = argument;
    struct pmud_poller *poller = &session->poller;

    pthread_setname_np(pthread_self(), "pmudirect");
    pthread_getcpuclockid(pthread_self(), &poller->clock);
    /* The first round resolves symbols and faults pages in, which no measurement should count. */
    work_and_doze(session, true);
    sem_post(&poller->ready);
    while (!poller->quit)
        work_and_doze(session, false);
    return NULL;
}

void pmud_poller_init(struct pmud_poller *poller)
{
    *poller = (struct pmud_poller){.lock = PTHREAD_MUTEX_INITIALIZER};
    sem_init(&poller->wake, 0, 0);
    sem_init(&poller->ready, 0, 0);
}

void pmud_poller_suspend(struct pmud_poller *poller)
{
    pthread_mutex_lock(&poller->lock);
    poller->safe_ns = 0;
    poller->has_failed = false;
    pthread_mutex_unlock(&poller->lock);
}

static enum pmud_status spawn(struct pmud_session *session)
{
    struct pmud_poller *poller = &session->poller;
    const enum pmud_status status =
        pmud_spawn_on_cpu(&poller->thread, (int)session->view.cpu, run, session);

    poller->is_running = status == PMUD_OK;
    while (poller->is_running && sem_wait(&poller->ready) != 0)
        continue;
    return status;
}

enum pmud_status pmud_poller_resume(struct pmud_session *session)
{
    struct pmud_poller *poller = &session->poller;
    const uint64_t safe_ns = least_time_to_wrap(session);

    pthread_mutex_lock(&poller->lock);
    poller->safe_ns = safe_ns;
    /* The TSC's rate is unknown. But a chip's greatest gain allows for a clock of several GHz, so
     * it also holds for one tick. */
    poller->safe_ticks =
        session->runs_on_tsc ? safe_ns : safe_ns / NS_PER_MS * (pmud_ticks_per_second() / 1000);
    session->view.most_gain = period_of(session) * session->pmu.chip->max_events_per_ns;
    session->view.deadline = NEVER;
    enum pmud_status status = poll_counters(session);
    const bool wakes_in_time = poller->period_ns == period_of(session);
    pthread_mutex_unlock(&poller->lock);

    if (status != PMUD_OK || safe_ns == 0)
        return status;
    if (poller->is_running) {
        if (!wakes_in_time)
            sem_post(&poller->wake);
        return PMUD_OK;
    }
    return spawn(session);
}

void pmud_poller_dismiss(struct pmud_poller *poller)
{
    if (poller->is_running && !atomic_exchange(&poller->quit, true))
        sem_post(&poller->wake);
}

void pmud_poller_join(struct pmud_poller *poller)
{
    pmud_poller_dismiss(poller);
    if (poller->is_running)
        pmud_join(poller->thread, &poller->clock);
    poller->is_running = false;
    poller->quit = false;
}
