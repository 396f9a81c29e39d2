/* One thread's hold on the PMU of one CPU: the inside of the direct route. */
#ifndef PMUD_ROUTES_DIRECT_SESSION_H
#define PMUD_ROUTES_DIRECT_SESSION_H

#include <sys/types.h>

#include "src/routes/direct/bank.h"
#include "src/routes/direct/direct.h"
#include "src/routes/direct/driver.h"
#include "src/routes/direct/keeper.h"

struct pmud_session {
    struct pmud_bank bank;
    unsigned count; /* slots in use */

    const struct pmud_direct_host *host;
    const struct pmud_driver *driver;
    struct pmud_cpu pmu; /* this very CPU's, which on a hybrid machine is not every CPU's */
    bool can_chain;
    pid_t owner;

    bool is_claimed;
    int lock, device, batch_device;
    bool is_leased; /* closing `device` stops the counters */
    bool is_msr_safe;

    /* What is written, and so must be undone; it outlives a claim that could not undo it. */
    unsigned setting_count;
    struct pmud_setting settings[PMUD_MAX_SETTINGS];
    uint64_t replaced[PMUD_MAX_SETTINGS];
    uint64_t counters_taken, busy_before;

    /* Where checking the settings costs system calls: when it is due, and the counts it vouched
     * for last. */
    uint64_t next_check;
    bool checks_lag;
    unsigned checks_made;
    uint64_t checked_counts[PMUD_MAX_COUNTERS];

    struct pmud_keeper keeper;
};

/* Writes the settings, having saved what they replace, and reads them back. */
enum pmud_status pmud_settings_apply(struct pmud_session *session, const struct pmud_plan *plan);

/* Puts back each register that still holds our value. False if the registers are out of reach. */
bool pmud_settings_undo(struct pmud_session *session);

/* Refuses with the cause behind one of sampler.h's results. */
enum pmud_status pmud_refuse_sample(const struct pmud_session *session, int result);

#endif
