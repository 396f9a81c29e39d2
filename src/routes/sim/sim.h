/* The sim route: counts that our Valgrind tool keeps. All of it is safe in a signal handler. */
#ifndef PMUD_ROUTES_SIM_SIM_H
#define PMUD_ROUTES_SIM_SIM_H

#include "src/base/status.h"
#include "src/routes/reader.h"
#include "src/routes/request.h"
#include "src/routes/sim/protocol.h"

/* Fails if the tool is there but belongs to another release. */
enum pmud_status pmud_sim_find(bool *is_running);
struct pmud_sim_geometry pmud_sim_geometry_of(enum pmud_sim_cache cache);

enum pmud_status pmud_sim_check_event(const struct pmud_event *event);
enum pmud_status pmud_sim_check_request(const struct pmud_request *request);

/* The tool simulates what is held. Since a change is slow, it drops the rest only when told. */
void pmud_sim_hold(const struct pmud_request *request);
void pmud_sim_release(const struct pmud_request *request);
void pmud_sim_drop_unheld(void);

/* A thread, and if the set inherits, the family of those that descend from it. */
struct pmud_sim_target {
    pid_t thread;
    uint64_t family;
    unsigned count;
    uint8_t codes[PMUD_MAX_EVENTS]; /* of the request's events */
};

/* A target that has this thread already keeps its family. All zeros is none. */
enum pmud_status pmud_sim_aim(struct pmud_sim_target *target, const struct pmud_request *request,
                              pid_t thread);
void pmud_sim_forget(struct pmud_sim_target *target);

/* Stores the count of each of the request's hardware events, at that event's position. What was
 * lost before a baseline is no failure. */
enum pmud_status pmud_sim_read(const struct pmud_sim_target *target, bool is_baseline,
                               uint64_t *counts);
/* For the target's own thread. A family has none, since its reading can fail. */
struct pmud_reader pmud_sim_reader(const struct pmud_sim_target *target);

/* Begins or ends the overflow signals that the request asks for. */
void pmud_sim_set_alarms(const struct pmud_request *request, pid_t thread, bool on);
/* In the signal's handler: how often the member has overflowed since the last time. */
uint64_t pmud_sim_take_alarms(const struct pmud_request *request, const struct pmud_member *member);

#endif
