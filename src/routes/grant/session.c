#include "src/routes/grant/session.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "src/arch/arch.h"
#include "src/base/libc.h"
#include "src/catalog/tables.h"
#include "src/routes/grant/claims.h"
#include "src/routes/grant/on_cpu.h"
#include "src/routes/grant/rdpmc.h"

#define SELF_CHECK_TURNS 200

enum pmud_status pmud_pinned_cpu(int *cpu)
{
    *cpu = pmud_only_cpu_of(0);
    return *cpu >= 0 ? PMUD_OK : pmud_refuse_unpinned();
}

enum pmud_status pmud_refuse_unpinned(void)
{
    return pmud_refuse(PMUD_NOT_PINNED,
                       "the thread is not pinned to one CPU" PMUD_FIX
                       "pin it, as with taskset -c N, srun --cpu-bind or OMP_PROC_BIND");
}

enum pmud_status pmud_refuse_read(const struct pmud_session *session, int result)
{
    const long cpu = session->view.cpu;

    switch (result) {
    case PMUD_MOVED:
        return pmud_refuse(PMUD_LOST, "the thread is no longer pinned to CPU %ld", cpu);
    case PMUD_CHANGED:
        return pmud_refuse(PMUD_LOST, "CPU %ld's counters were reprogrammed or reset, as by perf",
                           cpu);
    case PMUD_LATE:
        return pmud_refuse(PMUD_LOST, "CPU %ld's counters went unread long enough to wrap", cpu);
    default:
        return pmud_refuse(PMUD_LOST, "access to CPU %ld's counters was withdrawn", cpu);
    }
}

uint64_t pmud_session_clock(const struct pmud_session *session)
{
    return session->runs_on_tsc ? pmud_rdtsc() : pmud_ticks();
}

struct pmud_session *pmud_grant_new(const struct pmud_grant_host *host)
{
    struct pmud_session *session = calloc(1, sizeof *session);

    if (session == NULL)
        return NULL;
    session->host = host;
    session->driver = pmud_driver_for(host->cpu);
    session->owner = gettid();
    pmud_poller_init(&session->poller);
    return session;
}

void pmud_grant_free(struct pmud_session *session)
{
    if (session == NULL)
        return;
    pmud_grant_release(session);
    pmud_rdpmc_disallow(&session->rdpmc_page);
    free(session);
}

/* The registers cannot settle a race between two threads that both find them free. Any user can
 * lock the CPU's sysfs folder, and the kernel unlocks it when its holder dies. */
static enum pmud_status lock_cpu(struct pmud_session *session)
{
    char path[64];

    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%ld", session->view.cpu);
    if (pmud_descriptor_open(&session->lock, path, O_RDONLY) &&
        flock(session->lock.number, LOCK_EX | LOCK_NB) == 0)
        return PMUD_OK;
    if (errno != EWOULDBLOCK)
        return pmud_refuse_errno(path);
    return pmud_refuse(PMUD_BUSY,
                       "another thread counts directly on CPU %ld" PMUD_FIX
                       "pin each thread to a CPU of its own",
                       session->view.cpu);
}

static void unlock_cpu(struct pmud_session *session)
{
    /* A child that was just forked may still have a copy, which would keep the lock. */
    if (pmud_descriptor_is_ours(&session->lock))
        flock(session->lock.number, LOCK_UN);
    pmud_descriptor_close(&session->lock);
}

static enum pmud_status refuse_busy(const struct pmud_session *session, uint64_t busy)
{
    const int counter = __builtin_ctzll(busy);
    char name[32] = "the cycle counter";

    if (counter != PMUD_CYCLE_COUNTER)
        snprintf(name, sizeof name, "%scounter %d", counter > PMUD_CYCLE_COUNTER ? "fixed " : "",
                 counter % PMUD_FIRST_FIXED_COUNTER);
    if (session->host->watchdog && __builtin_popcountll(busy) == 1)
        return pmud_refuse_with_command(
            PMUD_WATCHDOG, PMUD_STOP_WATCHDOG,
            "%s of CPU %ld is in use, and the NMI watchdog is on" PMUD_FIX, name,
            session->view.cpu);
    return pmud_refuse(PMUD_BUSY,
                       "%s of CPU %ld is in use, by perf or by a program that left it on" PMUD_FIX
                       "end that measurement, or take the CPU offline and back",
                       name, session->view.cpu);
}

static enum pmud_status place(struct pmud_session *session, struct pmud_plan *plan)
{
    enum pmud_status status = session->driver->find_busy(session, &session->busy_before);

    for (unsigned i = 0; i < plan->count && status == PMUD_OK; i++)
        status = pmud_cpu_has_event(&session->pmu, plan->placements[i].event);
    if (status != PMUD_OK)
        return status;

    const uint64_t busy = session->busy_before, available = session->pmu.counters & ~busy;
    if ((busy & ~session->driver->shareable) != 0)
        return refuse_busy(session, busy & ~session->driver->shareable);
    if (session->can_chain && pmud_plan_place(plan, &session->pmu, available, true) == PMUD_OK)
        return PMUD_OK;
    if (session->driver->last_resort != 0 &&
        pmud_plan_place(plan, &session->pmu, available & ~session->driver->last_resort, false) ==
            PMUD_OK)
        return PMUD_OK;
    status = pmud_plan_place(plan, &session->pmu, available, false);
    return status != PMUD_OK && busy != 0 ? refuse_busy(session, busy) : status;
}

static enum pmud_status load(struct pmud_session *session, struct pmud_plan *plan)
{
    if (!pmud_settings_undo(session))
        return pmud_repeat_reason(pmud_last_refusal());
    enum pmud_status status = place(session, plan);

    session->view.count = plan->count;
    session->view.deadline = UINT64_MAX;
    if (status == PMUD_OK)
        status = session->driver->take(session, plan);
    if (status == PMUD_OK)
        status = pmud_settings_apply(session, plan);
    if (status == PMUD_OK && session->driver->attach != NULL)
        status = session->driver->attach(session, plan);
    return status;
}

/* Some hypervisors accept every write and count nothing. */
static enum pmud_status check_counting(struct pmud_session *session)
{
    struct pmud_plan plan = {0};
    struct pmud_event cycles;
    uint64_t before = 0, after = 0;

    pmud_row_encode(&session->pmu, pmud_generic_row(session->pmu.chip, PMUD_GENERIC_CYCLES),
                    &cycles);
    pmud_plan_add(&plan, &cycles, PMUD_USER);
    enum pmud_status status = load(session, &plan);
    if (status == PMUD_OK)
        status = session->driver->read(session, &before);
    for (volatile unsigned turn = 0; turn < SELF_CHECK_TURNS; turn++)
        continue;
    if (status == PMUD_OK)
        status = session->driver->read(session, &after);
    if (status == PMUD_OK && before == after)
        return pmud_refuse_not_counting();
    return status;
}

static enum pmud_status claim(struct pmud_session *session, int cpu)
{
    const struct pmud_driver *driver = session->driver;

    /* What could not be undone on another CPU is past helping. */
    if (cpu != session->view.cpu)
        session->setting_count = 0;
    session->view.cpu = cpu;
    session->pmu = *session->host->cpu;

    enum pmud_status status = driver->transport->open(session);
    if (status == PMUD_OK && driver->survey != NULL)
        status = driver->survey(session);
    if (status == PMUD_OK)
        status = lock_cpu(session);
    session->is_claimed = status == PMUD_OK;
    if (status == PMUD_OK && driver->calibrate != NULL)
        status = driver->calibrate(session);
    return status == PMUD_OK ? check_counting(session) : status;
}

static enum pmud_status start(struct pmud_session *session, int cpu, struct pmud_plan *plan)
{
    enum pmud_status status = PMUD_OK;
    struct pmud_reason failure;

    if (session->is_claimed && cpu == session->view.cpu && !session->poller.quit &&
        !session->poller.has_failed) {
        pmud_poller_suspend(&session->poller);
        if (load(session, plan) == PMUD_OK && pmud_poller_resume(session) == PMUD_OK)
            return PMUD_OK;
    }
    /* A new claim is also the cure for an old one that was lost while no set ran. */
    pmud_grant_release(session);
    pmud_poller_suspend(&session->poller);
    status = claim(session, cpu);
    if (status == PMUD_OK)
        status = load(session, plan);
    if (status == PMUD_OK)
        status = pmud_poller_resume(session);
    if (pmud_keep_reason(&failure, status) != PMUD_OK)
        pmud_grant_release(session);
    return pmud_repeat_reason(&failure);
}

enum pmud_status pmud_grant_start(struct pmud_session *session, int cpu, struct pmud_plan *plan,
                                  bool thread_only)
{
    pmud_claims_unlist(session);
    const enum pmud_status status = start(session, cpu, plan);

    if (status != PMUD_OK)
        return status;
    pmud_claims_list(session);
    if (thread_only)
        pmud_watch_begin(session, plan);
    else
        pmud_watch_end(session);
    return PMUD_OK;
}

enum pmud_status pmud_session_read(struct pmud_session *session, bool by_owner, uint64_t *counts)
{
    if (by_owner && session->fast_read != NULL &&
        session->fast_read(&session->view, pmud_zeros, counts, pmud_thread_pointer()) == PMUD_DONE)
        return PMUD_OK;
    return session->driver->read(session, counts);
}

struct reading {
    struct pmud_session *session;
    bool by_owner, is_baseline;
    uint64_t *counts;
};

static enum pmud_status read_on_cpu(void *argument)
{
    const struct reading *reading = argument;
    struct pmud_session *session = reading->session;

    return session->watch.is_on
               ? pmud_watch_read(session, reading->by_owner, reading->is_baseline, reading->counts)
               : pmud_session_read(session, reading->by_owner, reading->counts);
}

enum pmud_status pmud_grant_read(
    struct pmud_session *session, bool by_owner, bool is_baseline,
    uint64_t *counts) // NOLINT(readability-non-const-parameter): written through `reading`
{
    struct reading reading = {session, by_owner, is_baseline, counts};
    enum pmud_status status;

    if (!session->is_claimed)
        return pmud_refuse_read(session, PMUD_NO_ACCESS);
    if (by_owner)
        status = read_on_cpu(&reading);
    else if (pmud_only_cpu_of(session->owner) != session->view.cpu)
        status = pmud_refuse_read(session, PMUD_MOVED);
    else
        status = pmud_run_on_cpu((int)session->view.cpu, read_on_cpu, &reading);
    /* The poller stops all reads by ending the deadline, but it knows the true cause. */
    return session->poller.has_failed ? pmud_repeat_reason(&session->poller.failure) : status;
}

struct pmud_reader pmud_grant_reader(const struct pmud_session *session)
{
    if (session->watch.is_on && session->fast_read != NULL)
        return (struct pmud_reader){pmud_watch_reader, pmud_watch_reader, &session->watch.whole};
    return (struct pmud_reader){session->fast_read, session->fast_read, &session->view};
}

void pmud_grant_abandon(struct pmud_session *session)
{
    pmud_claims_unlist(session);
    pmud_poller_dismiss(&session->poller);
    session->view.deadline = 0;
    if (!session->is_claimed)
        return;
    pmud_settings_undo(session);
    if (session->setting_count == 0) {
        session->is_claimed = false;
        unlock_cpu(session);
    } else {
        pmud_claims_list(session);
    }
}

static enum pmud_status undo(void *session)
{
    /* Once more, since a system call can fail for a moment and this is the last chance. */
    if (!pmud_settings_undo(session))
        pmud_settings_undo(session);
    return PMUD_OK;
}

void pmud_session_restore(struct pmud_session *session)
{
    if (!session->is_claimed || session->setting_count == 0)
        return;
    if (session->driver->transport->needs_own_cpu)
        pmud_run_on_cpu((int)session->view.cpu, undo, session);
    else
        undo(session);
}

static void close_devices(struct pmud_session *session)
{
    session->is_claimed = false;
    pmud_watch_end(session);
    pmud_descriptor_close(&session->device);
    pmud_descriptor_close(&session->batch_device);
}

void pmud_grant_release(struct pmud_session *session)
{
    pmud_claims_unlist(session);
    pmud_poller_join(&session->poller);
    session->view.deadline = 0;
    pmud_session_restore(session);
    close_devices(session);
    unlock_cpu(session);
    /* If this is another thread, the owner may be about to run rdpmc. */
    if (session->owner == gettid())
        pmud_rdpmc_disallow(&session->rdpmc_page);
}

void pmud_grant_disown(struct pmud_session *session)
{
    pmud_claims_disown(session);
    close_devices(session);
    pmud_descriptor_close(&session->lock);
    session->setting_count = 0;
    session->rdpmc_page = NULL;
    session->owner = gettid();
    pmud_poller_init(&session->poller);
}

struct probe {
    struct pmud_session *session;
    int cpu;
    bool is_trapped;
};

static bool is_in_use(enum pmud_status status)
{
    return status == PMUD_BUSY || status == PMUD_WATCHDOG;
}

static enum pmud_status claim_once(void *argument)
{
    struct probe *probe = argument;
    const struct pmud_driver *driver = probe->session->driver;
    struct pmud_reason outcome;

    pmud_keep_reason(&outcome, claim(probe->session, probe->cpu));
    /* This spares the first start the list's page faults. */
    if (outcome.status == PMUD_OK)
        pmud_claims_list(probe->session);
    pmud_grant_release(probe->session);
    if (driver->is_trapped != NULL && probe->session->host->perf_may_stand_in &&
        (outcome.status == PMUD_OK || is_in_use(outcome.status)))
        probe->is_trapped = driver->is_trapped(probe->session);
    return pmud_repeat_reason(&outcome);
}

static enum pmud_status probe_access(struct pmud_grant_host *host, struct pmud_cpu *cpu)
{
    const struct pmud_driver *driver = pmud_driver_for(cpu);
    enum pmud_status status = pmud_direct_permitted(cpu);

    if (status != PMUD_OK)
        return status;
    if (driver == NULL || driver->transport == NULL)
        return pmud_refuse(PMUD_UNSUPPORTED, "this build cannot reach the %s's counter registers",
                           cpu->chip->title);

    struct probe probe = {.cpu = sched_getcpu()};
    if (probe.cpu >= 0)
        probe.session = pmud_grant_new(host);
    if (probe.session == NULL)
        return pmud_refuse_errno("probing direct access");
    probe.session->pmu = *cpu;
    status = driver->transport->granted(probe.session, probe.cpu);
    if (status == PMUD_OK)
        status = pmud_run_on_cpu(probe.cpu, claim_once, &probe);
    /* Counters in use now may be free at the start; they are checked again then. */
    if (is_in_use(status)) {
        pmud_keep_reason(&host->in_use, status);
        status = PMUD_OK;
    }
    host->is_trapped = status == PMUD_OK && probe.is_trapped;
    if (host->is_trapped)
        status =
            pmud_refuse(PMUD_UNSUPPORTED,
                        "a hypervisor traps each access to the PMU, and perf makes fewer" PMUD_FIX
                        "none is needed, but PAPI_PMUDIRECT_ROUTE=direct overrides this");
    if (status == PMUD_OK) {
        cpu->counters = probe.session->pmu.counters;
        pmud_common_events_intersect(&cpu->common, &probe.session->pmu.common);
    }
    pmud_grant_free(probe.session);
    return status;
}

void pmud_grant_probe(struct pmud_grant_host *host, struct pmud_cpu *cpu)
{
    host->cpu = cpu;
    pmud_keep_reason(&host->access, probe_access(host, cpu));
}
