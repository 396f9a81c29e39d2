/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUDIRECT_H
#define PMUDIRECT_H

#include <linux/capability.h>
#include <linux/mm_types.h>
#include <linux/perf_event.h>
#include <linux/preempt.h>
#include <linux/refcount.h>
#include <linux/sched.h>

#include "interface.h"

/* One that has passed the checks, unless its ticket is 0. */
struct program {
	struct pmudirect_slot *slots;
	unsigned int slot_count, capacity;
	u32 ticket, period_ns;
};

/*
 * One thread's counters. The mapping and the hook each hold a reference. Unless a field says
 * otherwise, only the thread and its CPU's interrupts touch it, with interrupts off.
 */
struct session {
	struct pmudirect_page *page; /* user space can write it, so nothing in it is trusted */
	struct program programs[PMUDIRECT_PROGRAMS];
	const struct pmudirect_slot *slots; /* this and the next few are the present program's */
	unsigned int slot_count;
	unsigned int first, end; /* the slots of the present turn */
	u32 ticket; /* 0 while there is no program */
	u32 period_ns;
	bool takes_turns;
	u64 loaded_at, turn_ns;

	int cpu; /* where it was last loaded; anybody may read this */
	bool is_unmapped; /* set by any thread */
	struct mm_struct *mm; /* only ever compared */
	struct task_struct *task; /* valid while it is hooked */
	u64 exec_id;
	refcount_t users;
	struct rcu_head rcu;

#ifdef CONFIG_ARM
	struct hlist_node link;
#else
	struct preempt_notifier notifier;
#endif
};

/* session.c */
struct session *session_create(void);
void session_put(struct session *session);
void session_unmap(struct session *session);
int session_start(struct session *session, const struct pmudirect_program *request);
int session_restart(struct session *session, unsigned long ticket);
void session_stop(struct session *session);
void session_sum(struct session *session);
void session_switch_in(struct session *session);
void session_switch_out(struct session *session);
void session_survey(struct pmudirect_survey *survey);
int session_cpu_online(unsigned int cpu);
int session_cpu_offline(unsigned int cpu);

/* program.c */
int program_take(struct program *program, const struct pmudirect_program *request);

/* hook_*.c: calls the two session_switch functions. All act on the current thread. */
int hook_init(void);
void hook_exit(void);
void hook_add(struct session *session);
void hook_remove(struct session *session);
/* Gives a reference, or NULL. */
struct session *hook_find(void);
bool hook_is_under_vcpu(const struct session *session);

/* perf.c */
#ifdef CONFIG_PERF_EVENTS
struct perf_event *perf_open_probe(unsigned int cpu);
void perf_close_probe(struct perf_event *probe);
/* On that CPU, before any session is loaded there. */
int perf_find_lists(unsigned int cpu);
/* Those of this CPU that perf has, though the registers may not show it. With interrupts off. */
u64 perf_hidden_counters(void);
/* Hardware events of the current thread. */
bool perf_has_thread_events(void);
#else
static inline struct perf_event *perf_open_probe(unsigned int cpu) { return NULL; }
static inline void perf_close_probe(struct perf_event *probe) {}
static inline int perf_find_lists(unsigned int cpu) { return 0; }
static inline u64 perf_hidden_counters(void) { return 0; }
static inline bool perf_has_thread_events(void) { return false; }
#endif

/* x86.c and arm.c: the registers of the current CPU. */
extern struct pmudirect_info pmu_info;

/* Fills pmu_info; it has no counters if there is no PMU that we know. */
void pmu_init(void);
bool pmu_is_as_probed(void);
/* May set the flag, but not where the PMU has no filter, since nobody could count there then. */
bool pmu_is_valid(const struct pmudirect_slot *slot, bool *counts_kernel);

/* These run with interrupts off, so that perf cannot load an event meanwhile. */
u64 pmu_busy(u64 loaded);
bool pmu_load(const struct pmudirect_slot *slot, const struct pmudirect_slot *end);
/* False if a counter was disturbed. Those that perf has taken are left alone. */
bool pmu_unload(const struct pmudirect_slot *slot, const struct pmudirect_slot *end, u64 *counts);
/* For the thread on this CPU. */
bool pmu_allow_reads(void);
#ifdef CONFIG_X86
static inline void pmu_forbid_reads(void) {}
static inline bool pmu_runs_for_a_grant(void) { return false; }
static inline void pmu_resume(void) {}
#else
void pmu_forbid_reads(void);
/* Opening a perf event stops the PMU, which another module may have started for its users. */
bool pmu_runs_for_a_grant(void);
void pmu_resume(void);
#endif

/* For an active event of perf's. Arm's driver does not note that it has stopped one. */
#if defined(CONFIG_PERF_EVENTS) && defined(CONFIG_X86)
static inline bool pmu_may_hide(const struct hw_perf_event *hw)
{
	return hw->state & PERF_HES_STOPPED;
}

u64 pmu_counters_of(const struct hw_perf_event *hw);
#else
static inline bool pmu_may_hide(const struct hw_perf_event *hw) { return true; }
static inline u64 pmu_counters_of(const struct hw_perf_event *hw) { return pmu_info.counters; }
#endif

/* For a process with a session, under its mmap lock. */
void pmu_add_reader(struct mm_struct *mm);
void pmu_remove_reader(struct mm_struct *mm);

/* Stricter than perf, whose perf_event_paranoid a module cannot see. */
static inline bool may_count_kernel(void)
{
	return perfmon_capable();
}

static inline u64 pmu_first_value(const struct pmudirect_slot *slot)
{
	return slot->position == PMUDIRECT_NO_POSITION ? 0 : pmu_info.mark;
}

/* For a slot that has a position. */
static inline bool pmu_add_gain(const struct pmudirect_slot *slot, u64 value, u64 *counts)
{
	u64 gain = value - pmu_info.mark;

	if (gain >= pmu_info.mark)
		return false;
	counts[slot->position] += gain;
	return true;
}

#endif
