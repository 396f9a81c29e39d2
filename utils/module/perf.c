// SPDX-License-Identifier: GPL-2.0
/*
 * What perf has, by its own lists. The registers cannot tell: an event that is throttled leaves
 * them as one that is gone does, but perf will read its counter again.
 */

#include <linux/percpu.h>
#include <linux/perf_event.h>

#include "pmudirect.h"

/* Since Linux 6.2, each PMU has a part of a context. Before, the hardware had a whole one. */
#ifdef HAVE_perf_cpu_pmu_context
#define event_lists perf_event_pmu_context
#define lists_of(event) ((event)->pmu_ctx)
#define thread_lists_beside(lists) (container_of(lists, struct perf_cpu_pmu_context, epc)->task_epc)
#else
#define event_lists perf_event_context
#define lists_of(event) ((event)->ctx)
#define thread_lists_beside(lists) (container_of(lists, struct perf_cpu_context, ctx)->task_ctx)
#endif

/* Both last as long as the kernel, and are NULL where perf has no driver. */
struct driver {
	const struct pmu *pmu;
	struct event_lists *lists; /* of the events of the whole CPU */
};

static DEFINE_PER_CPU(struct driver, drivers);

/* It is never enabled. Every driver takes this raw code, though some lack an event for cycles. */
struct perf_event *perf_open_probe(unsigned int cpu)
{
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attributes),
		.disabled = true,
	};

	return perf_event_create_kernel_counter(&attributes, cpu, NULL, NULL, NULL);
}

void perf_close_probe(struct perf_event *probe)
{
	if (!IS_ERR_OR_NULL(probe))
		perf_event_release_kernel(probe);
}

/* The kernel exports no way to the lists but through an event. */
int perf_find_lists(unsigned int cpu)
{
	struct driver *driver = per_cpu_ptr(&drivers, cpu);
	struct perf_event *probe;
	bool is_granted;

	if (driver->lists)
		return 0;
	is_granted = pmu_runs_for_a_grant();
	probe = perf_open_probe(cpu);
	if (IS_ERR(probe))
		return PTR_ERR(probe) == -ENOENT ? 0 : PTR_ERR(probe);
	local_irq_disable();
	*driver = (struct driver) { .pmu = probe->pmu, .lists = lists_of(probe) };
	local_irq_enable();
	perf_close_probe(probe);
	if (is_granted)
		pmu_resume();
	return 0;
}

static u64 counters_of_event(const struct perf_event *event)
{
	if (event->pmu != __this_cpu_read(drivers.pmu) || event->state != PERF_EVENT_STATE_ACTIVE)
		return 0;
	return pmu_may_hide(&event->hw) ? pmu_counters_of(&event->hw) : 0;
}

/* Another CPU may be adding a disabled member. */
static u64 counters_of_group(struct perf_event *leader)
{
	u64 counters = counters_of_event(leader);
	struct perf_event *sibling;

	raw_spin_lock(&leader->ctx->lock);
	for_each_sibling_event(sibling, leader)
		counters |= counters_of_event(sibling);
	raw_spin_unlock(&leader->ctx->lock);
	return counters;
}

static u64 counters_of_groups(struct list_head *leaders)
{
	struct perf_event *leader;
	u64 counters = 0;

	list_for_each_entry(leader, leaders, active_list)
		counters |= counters_of_group(leader);
	return counters;
}

static u64 counters_of_lists(struct event_lists *lists)
{
	if (!lists)
		return 0;
	return counters_of_groups(&lists->pinned_active) |
	       counters_of_groups(&lists->flexible_active);
}

static noinline u64 counters_of_cpu_and_thread(struct event_lists *lists)
{
	return counters_of_lists(lists) | counters_of_lists(thread_lists_beside(lists));
}

/* Only this CPU changes the lists of its active groups, so they need no lock. */
u64 perf_hidden_counters(void)
{
	struct event_lists *lists = __this_cpu_read(drivers.lists);
	struct perf_event *leader;

	if (!lists)
		return 0;
	if (thread_lists_beside(lists) || !list_empty(&lists->flexible_active))
		return counters_of_cpu_and_thread(lists);
	/* A context switch usually finds only the NMI watchdog, or nothing. */
	list_for_each_entry(leader, &lists->pinned_active, active_list)
		if (leader->nr_siblings || pmu_may_hide(&leader->hw))
			return counters_of_cpu_and_thread(lists);
	return 0;
}

/* Even a disabled one may take a counter at any time, and on Arm it stops the PMU at a switch. */
bool perf_has_thread_events(void)
{
	/* Until Linux 6.2 this is an array, and the hardware's context is its first. */
	struct perf_event_context __rcu **contexts = (void *)&current->perf_event_ctxp;
	struct perf_event_context *context;
	struct perf_event *event;
	bool found = false;

	rcu_read_lock();
	context = rcu_dereference(*contexts);
	if (context)
		list_for_each_entry_rcu(event, &context->event_list, event_entry)
			found |= !is_software_event(event);
	rcu_read_unlock();
	return found;
}
