/*
 * Linux's perf_event, for one task: sysfs, groups, scheduling, times and the mapped page. It keeps
 * counts of its own, apart from the chip's registers. It has no sampling and no inheritance.
 */
#ifndef PMUD_CTESTS_MODELS_PERF_H
#define PMUD_CTESTS_MODELS_PERF_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "ctests/models/model.h"

#define MAX_PMUS 4

/* Lists of these end with a row of zeros. */
struct generic_event {
    bool exists;
    uint32_t type;
    uint64_t config, code;
};

struct constraint {
    uint64_t code, code_bits;
    uint64_t counters;
};

struct perf_pmu {
    const char *name;
    uint32_t type;
    uint64_t cpus; /* 0: all of them, and no "cpus" file */
    uint64_t counters;
    uint64_t ordinary_counters; /* those of an event with no constraint */
    unsigned width;
    uint64_t config_bits; /* the driver drops the rest of a raw code */
    bool has_rdpmc;
    bool no_privilege_filter;
    bool needs_exclude_guest;
    bool is_arm;                  /* its check of a group leaves out the events that are off */
    bool has_topdown;             /* metrics, which only a group that the slots lead may have */
    const uint16_t *listed_codes; /* in sysfs; ends with 0 */
    const struct generic_event *generic_events;
    const struct constraint *constraints;
};

struct perf_setup {
    const struct perf_pmu *pmus[MAX_PMUS];
    int paranoid;
    int rdpmc; /* the sysfs setting */
    bool watchdog;
    bool privileged;        /* root */
    bool seccomp;           /* a filter fails perf_event_open with EPERM */
    bool has_perfmon;       /* the capability, which a filter or a policy may outrank */
    bool policy;            /* a security module fails perf_event_open with EACCES */
    bool no_extended_types; /* a generic event cannot name its PMU, as on Arm under Linux 6.1 */
    bool counts_nothing;
    uint64_t ever_present; /* the code of an event that any work brings, as it does cycles */
};

void perf_boot(const struct perf_setup *setup);
/* Gives these counters to pinned events of the whole CPU, which outrank the task's. */
void perf_reserve(const struct perf_pmu *pmu, uint64_t counters);
/* Takes a nanosecond a cycle. If some group had to wait, those that are not pinned then rotate. */
void perf_count(const struct work *work);
/* Places the groups anew, as after a migration. */
void perf_reschedule(void);

/* The hardware event that was opened last, as the library described it. */
const struct perf_event_attr *perf_last_hardware_event(void);

/* The number of events in the group of the first open event with that code, or 0. */
unsigned perf_group_size(uint64_t code);

/* Gives a descriptor, or minus an errno. */
long perf_open(const struct perf_event_attr *attr, pid_t task, int cpu, int leader);
/* The hardware's side of rdpmc. False unless a mapped event allows the instruction. */
bool perf_rdpmc(uint32_t index, uint64_t *value);
bool perf_allows_rdpmc(void);
void perf_forget_page(const void *address);
bool perf_is_filtered(void);

#endif
