/* What a register interface supplies to the grant route. */
#ifndef PMUD_ROUTES_GRANT_DRIVER_H
#define PMUD_ROUTES_GRANT_DRIVER_H

#include "src/routes/direct/direct.h"
#include "src/routes/reader.h"

struct pmud_session;

/* A way to reach the registers of the session's CPU. */
struct pmud_transport {
    /* A cheap look for a grant, from any CPU, that spares most programs the full probe. */
    enum pmud_status (*granted)(struct pmud_session *session, int cpu);
    /* Opens what it needs, on the session's CPU. Refuses if access is not granted there. */
    enum pmud_status (*open)(struct pmud_session *session);
    /* Opens it again if the application has closed it. Optional; safe in a signal handler. */
    enum pmud_status (*reopen)(struct pmud_session *session);
    enum pmud_status (*read)(struct pmud_session *session, const uint32_t *ids, uint64_t *values,
                             unsigned count);
    enum pmud_status (*write)(struct pmud_session *session, uint32_t id, uint64_t value);
    /* Explains why a register does not hold what was written to it. */
    enum pmud_status (*ignored_write)(struct pmud_session *session,
                                      const struct pmud_setting *setting);
    bool needs_own_cpu;
};

struct pmud_driver {
    const struct pmud_transport *transport; /* NULL if this build cannot reach the registers */

    /* Asks the PMU what it has, into session->pmu. Optional. */
    enum pmud_status (*survey)(struct pmud_session *session);
    /* Learns how the counters take writes, once the CPU is locked. Optional. */
    enum pmud_status (*calibrate)(struct pmud_session *session);
    /* The counters that are switched on. */
    enum pmud_status (*find_busy)(struct pmud_session *session, uint64_t *busy);
    /* Fills the session's slots and marks their counters, before the settings are written. */
    enum pmud_status (*take)(struct pmud_session *session, const struct pmud_plan *plan);
    /* Completes the view, once they are. Optional. */
    enum pmud_status (*attach)(struct pmud_session *session, const struct pmud_plan *plan);
    /* Each count, extended to 64 bits, with every check that there is. On the session's CPU.
     * The poller's call may run beside the owner's, so it changes nothing. */
    enum pmud_status (*read)(struct pmud_session *session, uint64_t *counts);
    /* Clears what counting left in these counters' status bits. Optional. */
    void (*tidy)(struct pmud_session *session, uint64_t counters);
    /* Whether a hypervisor emulates each access, so that perf's fewer ones cost less. Optional. */
    bool (*is_trapped)(struct pmud_session *session);

    uint64_t shareable;     /* counters that others may have on while we use the rest */
    uint64_t last_resort;   /* counters to leave alone if the set fits without them */
    bool checks_cost_calls; /* so the poller makes them, whether or not a wrap is near */
};

/* NULL if user mode has no way to program that chip. */
const struct pmud_driver *pmud_driver_for(const struct pmud_cpu *cpu);

#endif
