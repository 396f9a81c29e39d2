/* Direct access under a grant: msr-safe, the msr device, or an Arm module that sets PMUSERENR.
 * This process programs the counters, and they count the CPU that a thread is pinned to. */
#ifndef PMUD_ROUTES_GRANT_GRANT_H
#define PMUD_ROUTES_GRANT_GRANT_H

#include "src/catalog/fit.h"
#include "src/routes/reader.h"

struct pmud_grant_host {
    const struct pmud_cpu *cpu;
    bool plain_msr;         /* root's /dev/cpu/N/msr may be used, though nobody granted it */
    bool perf_may_stand_in; /* so refuse where a hypervisor makes its reads far cheaper */
    bool watchdog;
    bool is_trapped; /* it was refused for that reason alone */
    struct pmud_reason access;
    struct pmud_reason in_use; /* who had the counters of the probed CPU just then */
};

/* Tries direct access once, from a thread of its own, and adds what the PMU says to `cpu`. */
void pmud_grant_probe(struct pmud_grant_host *host, struct pmud_cpu *cpu);

/* The one CPU that the calling thread may run on. */
enum pmud_status pmud_pinned_cpu(int *cpu);
enum pmud_status pmud_refuse_unpinned(void);

struct pmud_session;

/* For the calling thread. NULL if there is no memory. */
struct pmud_session *pmud_grant_new(const struct pmud_grant_host *host);
void pmud_grant_free(struct pmud_session *session);

/* Makes the plan count on that CPU, in place of any other. On failure nothing is held.
 * With `thread_only`, a read gives PMUD_SPOILT if other tasks have run there since the last. */
enum pmud_status pmud_grant_start(struct pmud_session *session, int cpu, struct pmud_plan *plan,
                                  bool thread_only);

/* Counts in the plan's order. Any other failure means that they can no longer be trusted. */
enum pmud_status pmud_grant_read(struct pmud_session *session, bool by_owner, bool is_baseline,
                                 uint64_t *counts);

struct pmud_reader pmud_grant_reader(const struct pmud_session *session);
/* As the `select` of route.h, for these places in the plan. */
struct pmud_reader pmud_grant_select(struct pmud_session *session, const uint8_t *slots,
                                     unsigned count);

/* Gives up as much as is safe in a signal handler. pmud_grant_release does the rest. */
void pmud_grant_abandon(struct pmud_session *session);
/* Restores the registers and lets go, from any thread. */
void pmud_grant_release(struct pmud_session *session);
/* In a forked child: forgets the parent's registers without touching them. */
void pmud_grant_disown(struct pmud_session *session);

#endif
