// SPDX-License-Identifier: GPL-2.0
/* Preempt notifiers. Ours runs after perf has loaded the incoming thread's events. */

#include <linux/rculist.h>

#include "pmudirect.h"

#ifndef CONFIG_PREEMPT_NOTIFIERS
#error "pmudirect needs CONFIG_PREEMPT_NOTIFIERS; fix: use a kernel with KVM, which selects it"
#endif

static void sched_in(struct preempt_notifier *notifier, int cpu)
{
	unsigned long flags;

	local_irq_save(flags);
	session_switch_in(container_of(notifier, struct session, notifier));
	local_irq_restore(flags);
}

static void sched_out(struct preempt_notifier *notifier, struct task_struct *next)
{
	session_switch_out(container_of(notifier, struct session, notifier));
}

static struct preempt_ops hook_operations = {
	.sched_in = sched_in,
	.sched_out = sched_out,
};

int hook_init(void)
{
	preempt_notifier_inc();
	return 0;
}

void hook_exit(void)
{
	preempt_notifier_dec();
}

void hook_add(struct session *session)
{
	preempt_notifier_init(&session->notifier, &hook_operations);
	preempt_notifier_register(&session->notifier);
}

/* preempt_notifier_unregister() would poison the link that the scheduler follows next. */
void hook_remove(struct session *session)
{
	hlist_del_rcu(&session->notifier.link);
}

struct session *hook_find(void)
{
	struct preempt_notifier *notifier;
	struct session *session = NULL;

	preempt_disable();
	hlist_for_each_entry(notifier, &current->preempt_notifiers, link)
		if (notifier->ops == &hook_operations)
			session = container_of(notifier, struct session, notifier);
	if (session)
		refcount_inc(&session->users);
	preempt_enable();
	return session;
}

/* KVM puts a notifier ahead of ours for as long as the thread has a vCPU loaded. */
bool hook_is_under_vcpu(const struct session *session)
{
	return current->preempt_notifiers.first != &session->notifier.link;
}
