/* The perf events behind one part of a set. */
#ifndef PMUD_ROUTES_PERF_GROUPS_H
#define PMUD_ROUTES_PERF_GROUPS_H

#include "src/base/descriptor.h"
#include "src/routes/estimate.h"
#include "src/routes/perf/host.h"
#include "src/routes/perf/user_read.h"
#include "src/routes/request.h"

struct pmud_perf_counter {
    struct pmud_descriptor descriptor;
    uint64_t id;         /* the kernel's, if it is read alone */
    uint8_t position;    /* in the set */
    uint8_t group_size;  /* 0 unless it leads; its followers come next */
    uint8_t record_size; /* how many counts a read of it gives; 0 if its leader's has them */
    uint8_t core_type;
    bool is_always_on; /* pinned, though the set is multiplexed; that group is the last */
};

struct pmud_perf_groups {
    const struct pmud_perf_host *host;
    const struct pmud_request *request;
    enum pmud_kind kind;
    bool has_software; /* it follows the hardware events, so that one system call reads all */
    unsigned count;
    struct pmud_perf_counter *counters;
    struct pmud_page_view *pages; /* beside the counters */
    struct pmud_group_view view;
    pid_t task;
    bool is_open, is_enabled, is_mapped;
    bool needs_turns;    /* multiplexed, and its first open has yet to divide the events */
    bool may_separate;   /* multiplexed, and smaller groups would need fewer free counters */
    bool timed;          /* reads give times, because the groups may be off the counters unseen */
    uint64_t time_short; /* how far their running time was behind, at the last start or loss */
    volatile unsigned reads_under_way; /* multiplexed; a signal handler may have interrupted one */
    bool has_timekeeper;
    struct pmud_perf_counter timekeeper;
};

/* Allocates all that later calls need, and opens nothing. `request` must outlive the groups. */
enum pmud_status pmud_perf_lay_out(struct pmud_perf_groups *groups,
                                   const struct pmud_perf_host *host,
                                   const struct pmud_request *request, enum pmud_kind kind);
void pmud_perf_free(struct pmud_perf_groups *groups);

/* `owner` is the thread to count if the request names no task. The groups open disabled. The first
 * open of a multiplexed set allocates. */
enum pmud_status pmud_perf_open(struct pmud_perf_groups *groups, pid_t owner);
void pmud_perf_close(struct pmud_perf_groups *groups);
/* In a forked child: the mapped pages stayed with the parent. */
void pmud_perf_disown(struct pmud_perf_groups *groups);

/* Follows pmud_perf_open, which sees that the descriptors are still ours. */
enum pmud_status pmud_perf_enable(struct pmud_perf_groups *groups);
void pmud_perf_disable(struct pmud_perf_groups *groups);

/* Opens and enables running groups anew, with each event apart. Their counts begin again at 0. */
enum pmud_status pmud_perf_separate(struct pmud_perf_groups *groups);

/* Runs the groups for an instant, since only then does the kernel say whether they have room. */
enum pmud_status pmud_perf_check_room(struct pmud_perf_groups *groups);
/* Where they cannot be run: asks whether each open group would also hold the watchdog's event. */
enum pmud_status pmud_perf_check_beside_watchdog(const struct pmud_perf_groups *groups);

/* Readies reads from user space once the groups are enabled. True if they are in use. */
bool pmud_perf_map(struct pmud_perf_groups *groups);

/* For a start: refuses if the application has closed the descriptors that reads would use. */
enum pmud_status pmud_perf_check_held(struct pmud_perf_groups *groups);

/* Adds each count to values[position], and its times to times[position] unless that is NULL.
 * An evicted group of a multiplexed set adds nothing. Only the owner may pass its thread pointer,
 * which allows reads from user space. */
enum pmud_status pmud_perf_read(struct pmud_perf_groups *groups, void *thread_pointer,
                                uint64_t *values, struct pmud_times *times);

#endif
