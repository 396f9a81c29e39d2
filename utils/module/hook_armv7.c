// SPDX-License-Identifier: GPL-2.0
/*
 * 32-bit Arm has no KVM, and so no preempt notifiers. Its thread notifier runs after perf has
 * unloaded the outgoing thread's events, which the sched_switch tracepoint does not.
 */

#include <linux/hashtable.h>
#include <linux/spinlock.h>

#include <asm/thread_notify.h>

#include "pmudirect.h"

static DEFINE_HASHTABLE(sessions, 8);
static DEFINE_RAW_SPINLOCK(sessions_lock);
/* In the middle of a switch, `current` is not to be relied on. */
static DEFINE_PER_CPU(struct session *, running);

static struct session *session_of(const struct task_struct *task)
{
	struct session *session;

	hash_for_each_possible_rcu(sessions, session, link, (unsigned long)task)
		if (session->task == task)
			return session;
	return NULL;
}

static int on_thread_event(struct notifier_block *block, unsigned long event, void *next)
{
	struct session *session;

	if (event != THREAD_NOTIFY_SWITCH)
		return NOTIFY_DONE;
	session = __this_cpu_read(running);
	if (session)
		session_switch_out(session);
	session = session_of(thread_task((struct thread_info *)next));
	__this_cpu_write(running, session);
	if (session)
		session_switch_in(session);
	return NOTIFY_DONE;
}

static struct notifier_block thread_notifier = {
	.notifier_call = on_thread_event,
};

int hook_init(void)
{
	return thread_register_notifier(&thread_notifier);
}

void hook_exit(void)
{
	thread_unregister_notifier(&thread_notifier);
}

void hook_add(struct session *session)
{
	raw_spin_lock(&sessions_lock);
	hash_add_rcu(sessions, &session->link, (unsigned long)session->task);
	raw_spin_unlock(&sessions_lock);
	__this_cpu_write(running, session);
}

void hook_remove(struct session *session)
{
	raw_spin_lock(&sessions_lock);
	hash_del_rcu(&session->link);
	raw_spin_unlock(&sessions_lock);
	__this_cpu_write(running, NULL);
}

struct session *hook_find(void)
{
	struct session *session;

	preempt_disable();
	session = __this_cpu_read(running);
	if (session)
		refcount_inc(&session->users);
	preempt_enable();
	return session;
}

bool hook_is_under_vcpu(const struct session *session)
{
	return false;
}
