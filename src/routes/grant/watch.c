#include "src/routes/grant/watch.h"

#include <errno.h>
#include <sys/param.h>
#include <time.h>

#include "src/arch/arch.h"
#include "src/catalog/tables.h"
#include "src/routes/grant/busy_time.h"
#include "src/routes/grant/session.h"

/* Two context switches, with next to nothing between them, take about this long. */
#define QUIET_NS 4000U
#define NS_PER_MS 1000000U
#define MOST_TRIES 8
/* Of instructions or cycles: far fewer than a moment that the scheduler's times would let pass. */
#define FEW_COUNTS 20000

static enum pmud_status read_counts(struct pmud_session *session, bool by_owner, uint64_t *counts)
{
    const enum pmud_status status = pmud_session_read(session, by_owner, counts);

    for (unsigned i = 0; i < session->view.count && status == PMUD_OK; i++)
        counts[i] -= session->watch.left_out[i];
    return status;
}

static void read_clocks(struct pmud_watch *watch)
{
    watch->own_time = pmud_clock_ns(watch->clock);
    watch->time = pmud_clock_ns(CLOCK_MONOTONIC);
}

/* Gives the times since it was last asked. It asks again if another task came between the answer
 * and the clocks, since that one would belong to no interval. */
static struct pmud_run_times ask_scheduler(struct pmud_session *session, bool by_owner)
{
    struct pmud_watch *watch = &session->watch;
    const struct pmud_run_times before = watch->run_times;
    struct pmud_run_times *now = &watch->run_times;
    const int saved_errno = errno;
    unsigned tries = 0;

    do {
        now->thread = pmud_clock_ns(watch->clock);
        if (by_owner) {
            pmud_leave_cpu();
            watch->switches = pmud_own_switches();
        }
        now->poller = session->poller.is_running ? pmud_clock_ns(session->poller.clock) : 0;
        now->is_known = pmud_cpu_busy_time(&watch->schedstat, session->view.cpu, &now->all);
        now->migrations = pmud_migrations(&watch->sched, session->owner);
        read_clocks(watch);
    } while (by_owner && pmud_own_switches() != watch->switches && ++tries < MOST_TRIES);
    errno = saved_errno;
    /* A poller that was started anew has a new clock. */
    return (struct pmud_run_times){
        before.is_known && now->is_known, now->all - before.all, now->thread - before.thread,
        now->poller - MIN(now->poller, before.poller), now->migrations - before.migrations};
}

/* The scheduler does not tell kernel threads from others, so a moment of theirs may have been in
 * user mode. But a thread that sleeps has too little time of its own to hide much of that. */
static bool has_too_many(const struct pmud_session *session, const uint64_t *counts, uint64_t ns)
{
    const uint64_t most = (ns + QUIET_NS) * session->pmu.chip->max_events_per_ns;

    for (unsigned i = 0; i < session->view.count; i++)
        if (counts[i] - session->watch.counts[i] > most)
            return true;
    return false;
}

/* Since the last look the thread was on its CPU for `own` nanoseconds, and off it for `away`. Then
 * it napped, and we take it that others ran for all of that. */
static void judge(struct pmud_session *session, const uint64_t *counts,
                  struct pmud_run_times shares, uint64_t own, uint64_t away, uint64_t napped)
{
    struct pmud_watch *watch = &session->watch;
    const uint64_t ours = shares.thread + shares.poller;
    const uint64_t others =
        shares.is_known ? MIN(away, shares.all - MIN(shares.all, ours + napped)) : away;

    /* The times alone show a visit elsewhere only if no other task ran here meanwhile. */
    if (shares.migrations != 0 ||
        (shares.is_known && ours > shares.all + PMUD_MOMENT_NS + pmud_tolerated_time(ours, 0))) {
        watch->verdict = PMUD_AWAY;
        return;
    }
    /* However long kernel threads ran, a count of user mode shows that little else did. */
    if (watch->progress >= 0 &&
        counts[watch->progress] - watch->counts[watch->progress] < FEW_COUNTS)
        return;
    if (others > watch->allowance || has_too_many(session, counts, own + shares.poller))
        watch->verdict = shares.is_known ? PMUD_SHARED : PMUD_UNKNOWN;
    else
        watch->allowance -= others;
}

/* Judges the time since the last look by these counts. With none, that time is of no interest. */
static enum pmud_status look(struct pmud_session *session, bool by_owner, const uint64_t *counts)
{
    struct pmud_watch *watch = &session->watch;
    const uint64_t began = watch->time, own_before = watch->own_time;
    uint64_t after[PMUD_MAX_COUNTERS];

    read_clocks(watch);
    const uint64_t own = watch->own_time - own_before, elapsed = watch->time - began;
    watch->allowance = MIN(watch->allowance, PMUD_MOMENT_NS) + pmud_tolerated_time(own, elapsed);
    /* Interrupts and a hypervisor also take time, with no switch. */
    if (elapsed <= own + QUIET_NS || (by_owner && pmud_own_switches() == watch->switches))
        return PMUD_OK;
    struct pmud_run_times shares = ask_scheduler(session, by_owner);
    if (counts == NULL)
        return PMUD_OK;

    /* Asking gives the CPU away. What ran then is left out of the counts, and so spoils none. */
    const uint64_t asking = watch->time - began - elapsed;
    const uint64_t own_asking = watch->own_time - own_before - own;
    const uint64_t napped = asking - MIN(asking, own_asking);
    const enum pmud_status status = read_counts(session, by_owner, after);
    if (status != PMUD_OK)
        return status;
    for (unsigned i = 0; i < session->view.count; i++)
        watch->left_out[i] += after[i] - counts[i];
    judge(session, counts, shares, own, elapsed - own, napped);
    return PMUD_OK;
}

static int find_progress(const struct pmud_session *session, const struct pmud_plan *plan)
{
    int progress = -1;

    for (unsigned i = 0; i < plan->count; i++) {
        const struct pmud_placement *placed = &plan->placements[i];

        if (placed->domain & PMUD_KERNEL)
            return -1;
        if (pmud_event_is_generic(&session->pmu, placed->event, PMUD_GENERIC_INSTRUCTIONS) ||
            (progress < 0 &&
             pmud_event_is_generic(&session->pmu, placed->event, PMUD_GENERIC_CYCLES)))
            progress = (int)i;
    }
    return progress;
}

void pmud_watch_begin(struct pmud_session *session, const struct pmud_plan *plan)
{
    struct pmud_watch *watch = &session->watch;

    /* Sets in turn start often, and what is known of the CPU still holds. */
    if (!watch->is_on) {
        *watch = (struct pmud_watch){.is_on = true,
                                     .quiet_stamps = pmud_stamps_per_ms() * QUIET_NS / NS_PER_MS,
                                     .allowance = PMUD_MOMENT_NS,
                                     .switches = -1};
        pthread_getcpuclockid(pthread_self(), &watch->clock);
    }
    watch->progress = find_progress(session, plan);
    watch->whole =
        (struct pmud_watched){session, session->fast_read, &session->view, .count = plan->count};
    for (unsigned i = 0; i < plan->count; i++)
        watch->whole.slots[i] = (uint8_t)i;
    /* The counters are new, so the baseline must look at them. */
    watch->stamp = 0;
}

void pmud_watch_end(struct pmud_session *session)
{
    session->watch.is_on = false;
    pmud_descriptor_close(&session->watch.schedstat);
    pmud_descriptor_close(&session->watch.sched);
}

static enum pmud_status refuse(const struct pmud_session *session)
{
    const long cpu = session->view.cpu;

    if (session->watch.verdict == PMUD_AWAY)
        return pmud_refuse(PMUD_SPOILT,
                           "the thread ran on another CPU than %ld for a while" PMUD_FIX
                           "keep it pinned while it counts",
                           cpu);
    if (session->watch.verdict == PMUD_UNKNOWN)
        return pmud_refuse(
            PMUD_SPOILT,
            "the thread left CPU %ld, and with no /proc/schedstat to read we cannot tell "
            "whether other tasks were counted" PMUD_FIX
            "let perf count, or set PAPI_PMUDIRECT_ROUTE=direct to count the CPU",
            cpu);
    return pmud_refuse(PMUD_SPOILT,
                       "other tasks ran on CPU %ld, and its counters counted them too" PMUD_FIX
                       "give the thread a CPU of its own, or let perf count",
                       cpu);
}

enum pmud_status pmud_watch_read(struct pmud_session *session, bool by_owner, bool is_baseline,
                                 uint64_t *counts)
{
    struct pmud_watch *watch = &session->watch;

    if (is_baseline) {
        look(session, by_owner, NULL);
        watch->verdict = PMUD_ALONE;
    }
    enum pmud_status status = read_counts(session, by_owner, counts);
    if (status == PMUD_OK && !is_baseline)
        status = look(session, by_owner, counts);
    if (status != PMUD_OK)
        return status;
    for (unsigned i = 0; i < session->view.count; i++)
        watch->counts[i] = counts[i];
    return watch->verdict == PMUD_ALONE ? PMUD_OK : refuse(session);
}

static PMUD_NOINLINE bool check(struct pmud_session *session, bool is_baseline)
{
    uint64_t counts[PMUD_MAX_COUNTERS];

    return pmud_watch_read(session, true, is_baseline, counts) == PMUD_OK;
}

static inline int read_less_left_out(const struct pmud_watched *watched, const uint64_t *baseline,
                                     uint64_t *out, void *thread_pointer)
{
    const int result = watched->read(watched->source, baseline, out, thread_pointer);

    for (unsigned i = 0; i < watched->count; i++)
        out[i] -= watched->session->watch.left_out[watched->slots[i]];
    return result;
}

/* A check comes before a baseline and after any other reading, so that no region counts it. */
int pmud_watch_reader(const void *source, const uint64_t *baseline, uint64_t *out,
                      void *thread_pointer)
{
    const struct pmud_watched *watched = source;
    struct pmud_watch *watch = &watched->session->watch;
    const bool is_baseline = baseline == pmud_zeros;
    const int result =
        is_baseline ? PMUD_DONE : read_less_left_out(watched, baseline, out, thread_pointer);
    const uint64_t now = pmud_stamp();

    if (result != PMUD_DONE)
        return result;
    if (now - watch->stamp > watch->quiet_stamps && !check(watched->session, is_baseline))
        return PMUD_NO_ACCESS;
    watch->stamp = now;
    return is_baseline ? read_less_left_out(watched, baseline, out, thread_pointer) : PMUD_DONE;
}
