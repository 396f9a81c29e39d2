/* One thread's hold on the PMU of one CPU: the inside of the grant route. */
#ifndef PMUD_ROUTES_GRANT_SESSION_H
#define PMUD_ROUTES_GRANT_SESSION_H

#include <sys/types.h>

#include "src/base/descriptor.h"
#include "src/routes/grant/driver.h"
#include "src/routes/grant/grant.h"
#include "src/routes/grant/poller.h"
#include "src/routes/grant/view.h"
#include "src/routes/grant/watch.h"

struct pmud_session {
    struct pmud_grant_view view;
    pmud_read_fn *fast_read; /* NULL if every read takes system calls; its source is the view */

    const struct pmud_grant_host *host;
    const struct pmud_driver *driver;
    struct pmud_cpu pmu; /* this very CPU's, which on a hybrid machine is not every CPU's */
    bool can_chain;
    pid_t owner;

    bool is_claimed;
    struct pmud_descriptor lock, device, batch_device;
    bool is_msr_safe;
    void *rdpmc_page;
    bool has_wide_writes;   /* Intel: of the general counters, through their aliases */
    bool runs_on_tsc;       /* the clock of the deadline; else it is pmud_ticks */
    uint64_t may_be_zeroed; /* x86: the slots with a value of perf's that we could not replace */

    /* What is written, and so must be undone; it outlives a claim that could not undo it. */
    unsigned setting_count;
    struct pmud_setting settings[PMUD_MAX_SETTINGS];
    uint64_t replaced[PMUD_MAX_SETTINGS];
    uint64_t counters_taken, busy_before;

    struct pmud_poller poller;
    struct pmud_watch watch;
};

uint64_t pmud_session_clock(const struct pmud_session *session);

/* As the driver's `read`, by the quickest way. */
enum pmud_status pmud_session_read(struct pmud_session *session, bool by_owner, uint64_t *counts);

/* Writes the settings, having saved what they replace, and reads them back. */
enum pmud_status pmud_settings_apply(struct pmud_session *session, const struct pmud_plan *plan);

/* Puts back each register that still holds our value. False if the registers are out of reach. */
bool pmud_settings_undo(struct pmud_session *session);

/* The same, from any CPU, and as the last chance. */
void pmud_session_restore(struct pmud_session *session);

/* Refuses with the cause behind one of reader.h's results. */
enum pmud_status pmud_refuse_read(const struct pmud_session *session, int result);

#endif
