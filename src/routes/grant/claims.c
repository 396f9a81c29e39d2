#include "src/routes/grant/claims.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "src/base/libc.h"
#include "src/routes/grant/on_cpu.h"
#include "src/routes/grant/session.h"

#define LOCK_PAUSE_NS 1000000
#define LOCK_TRIES 1000

/* A lock for each CPU, so that threads share none. No mutex, since handlers may exec. */
struct claim {
    atomic_bool is_locked;
    struct pmud_session *_Atomic session;
};

static struct claim claims[PMUD_MAX_CPUS];
static atomic_int claim_count;

/* It gives up after a second: a handler may have interrupted the holder. */
static bool lock(struct claim *claim)
{
    for (unsigned try = 0; try < LOCK_TRIES; try++) {
        if (!atomic_exchange(&claim->is_locked, true))
            return true;
        nanosleep(&(struct timespec){.tv_nsec = LOCK_PAUSE_NS}, NULL);
    }
    return false;
}

static struct claim *claim_of(const struct pmud_session *session)
{
    return &claims[session->view.cpu];
}

void pmud_claims_list(struct pmud_session *session)
{
    const int cpu = (int)session->view.cpu;

    for (int count = claim_count; count <= cpu;)
        atomic_compare_exchange_weak(&claim_count, &count, cpu + 1);
    claim_of(session)->session = session;
}

void pmud_claims_unlist(struct pmud_session *session)
{
    struct claim *claim = claim_of(session);

    if (claim->session != session)
        return;
    const bool has_lock = lock(claim);
    claim->session = NULL;
    if (has_lock)
        claim->is_locked = false;
}

void pmud_claims_disown(struct pmud_session *session)
{
    claim_of(session)->is_locked = false;
    pmud_claims_unlist(session);
}

/* The CPU's session, with the lock held; or NULL. */
static struct pmud_session *borrow(int cpu)
{
    struct claim *claim = &claims[cpu];

    if (claim->session == NULL || !lock(claim))
        return NULL;
    struct pmud_session *session = claim->session;
    if (session == NULL)
        claim->is_locked = false;
    return session;
}

static void give_back(const struct pmud_session *session)
{
    claim_of(session)->is_locked = false;
}

void pmud_grant_before_exec(void)
{
    for (int cpu = 0; cpu < claim_count; cpu++) {
        struct pmud_session *session = borrow(cpu);

        if (session == NULL)
            continue;
        /* A child of vfork sees its parent's sessions. */
        if (tgkill(getpid(), session->owner, 0) == 0) {
            pmud_poller_fail(
                session,
                pmud_refuse(PMUD_LOST, "CPU %d's counters were given back for an exec", cpu));
            pmud_session_restore(session);
        }
        give_back(session);
    }
}
