// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps a thread's program on the counters while the thread runs.
 *
 * Nothing reserves counters against perf, so each load checks that they are free, and each unload
 * that they stayed ours. If not, the program ends, and the counters are perf's.
 */

#include <linux/cpu.h>
#include <linux/hash.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "compat.h"
#include "pmudirect.h"

/* The timer takes no more than one part in this many, however dear a hypervisor makes it. */
#define TIMER_SHARE 20

struct cpu_state {
	bool is_usable;
	struct session *loaded;
	/* A context switch leaves it running, since that is cheaper. It ends when it finds none. */
	struct hrtimer timer;
	u32 period_ns; /* 0 while it is off */
	u32 ticks;
	u64 busy; /* as of the last survey */
};

static DEFINE_PER_CPU(struct cpu_state, cpu_states);

static bool has_called_exec(const struct session *session)
{
	return exec_id_of(session->task) != session->exec_id;
}

static bool has_ended(const struct session *session)
{
	return READ_ONCE(session->is_unmapped) || (session->task->flags & PF_EXITING) ||
	       has_called_exec(session);
}

static bool is_idle(const struct session *session)
{
	u32 keep = READ_ONCE(session->page->keep);

	if (keep == 0 || keep > PMUDIRECT_GRACE)
		return keep != session->ticket;
	WRITE_ONCE(session->page->keep, keep - 1);
	return false;
}

static void begin_writing(struct pmudirect_page *page)
{
	WRITE_ONCE(page->sequence, page->sequence | 1);
	/* Pairs with the fences of a reader in another thread. */
	smp_wmb();
}

static void end_writing(struct pmudirect_page *page)
{
	/* As above. */
	smp_wmb();
	WRITE_ONCE(page->sequence, page->sequence + 1);
}

static void end_program(struct session *session)
{
	session->ticket = 0;
	session->page->ticket = 0;
	session->page->readable = 0;
}

static void begin_turn(struct session *session, unsigned int first)
{
	session->first = first < session->slot_count ? first : 0;
	session->end = session->first;
	while (!session->slots[session->end++].ends_turn)
		;
	session->turn_ns = 0;
}

static void load(struct cpu_state *cpu, struct session *session)
{
	struct pmudirect_page *page = session->page;

	if (!session->ticket)
		return;
	WRITE_ONCE(session->cpu, smp_processor_id());
	/* While a vCPU is loaded, the register that allows reads is the guest's. */
	if (!cpu->is_usable || has_ended(session) || hook_is_under_vcpu(session) ||
	    !pmu_load(session->slots + session->first, session->slots + session->end)) {
		end_program(session);
		return;
	}
	cpu->loaded = session;
	page->ticket = session->ticket;
	page->readable = pmu_allow_reads() ? session->ticket : 0;
	if (session->takes_turns) {
		session->loaded_at = ktime_get_ns();
		page->loaded_at = session->loaded_at;
		page->first_slot = session->first;
	}
}

static void add_times(struct session *session)
{
	u64 elapsed = ktime_get_ns() - session->loaded_at;
	unsigned int i;

	session->turn_ns += elapsed;
	session->page->time_enabled += elapsed;
	for (i = session->first; i < session->end; i++)
		if (session->slots[i].position != PMUDIRECT_NO_POSITION)
			session->page->time_running[session->slots[i].position] += elapsed;
}

/*
 * A process that shared the thread's memory outlives its exec of what may be a setuid program. It
 * can read the page, and the counters too, so a second load overwrites those.
 */
static noinline void unload_after_exec(struct session *session)
{
	const struct pmudirect_slot *first = session->slots + session->first;
	const struct pmudirect_slot *end = session->slots + session->end;
	static u64 discarded[PMUDIRECT_POSITIONS];

	pmu_unload(first, end, discarded);
	if (pmu_load(first, end))
		pmu_unload(first, end, discarded);
	end_program(session);
}

static void unload(struct cpu_state *cpu, struct session *session)
{
	if (cpu->loaded != session)
		return;
	cpu->loaded = NULL;
	if (session->takes_turns)
		add_times(session);
	if (has_called_exec(session))
		unload_after_exec(session);
	else if (!pmu_unload(session->slots + session->first, session->slots + session->end,
			     session->page->counts))
		end_program(session);
}

/* From an interrupt. */
static void reload(struct cpu_state *cpu, struct session *session, bool is_tick)
{
	begin_writing(session->page);
	unload(cpu, session);
	if (is_tick && is_idle(session))
		end_program(session);
	if (is_tick && session->takes_turns)
		begin_turn(session, session->end);
	load(cpu, session);
	end_writing(session->page);
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct cpu_state *cpu = container_of(timer, struct cpu_state, timer);
	u64 began = ktime_get_ns(), now, wait;

	if (cpu->loaded)
		reload(cpu, cpu->loaded, true);
	cpu->period_ns = cpu->loaded ? cpu->loaded->period_ns : 0;
	if (!cpu->loaded)
		return HRTIMER_NORESTART;

	wait = cpu->period_ns;
	/* Turns of one length could keep step with a loop of the program's. */
	if (cpu->loaded->takes_turns)
		wait = wait / 2 + reciprocal_scale(hash_32(cpu->ticks++, 32), cpu->period_ns);
	now = ktime_get_ns();
	/* One tick that was held up is not to bring a long turn, or a wrap. */
	wait = clamp_t(u64, (now - began) * TIMER_SHARE, wait, max_t(u64, wait, 4 * NSEC_PER_MSEC));
	hrtimer_set_expires(timer, ns_to_ktime(now + wait));
	return HRTIMER_RESTART;
}

static void load_with_timer(struct session *session)
{
	struct cpu_state *cpu = this_cpu_ptr(&cpu_states);

	begin_writing(session->page);
	load(cpu, session);
	end_writing(session->page);
	if (!cpu->loaded || (cpu->period_ns && cpu->period_ns <= session->period_ns))
		return;
	cpu->period_ns = session->period_ns;
	hrtimer_start(&cpu->timer, ns_to_ktime(cpu->period_ns), HRTIMER_MODE_REL_PINNED_HARD);
}

/*
 * Reads are forbidden here, and never by an interrupt. That could come between the thread's check
 * and its read, and the read would then fault.
 */
static void leave_cpu(struct session *session, bool ends_program)
{
	begin_writing(session->page);
	unload(this_cpu_ptr(&cpu_states), session);
	if (ends_program)
		end_program(session);
	end_writing(session->page);
	pmu_forbid_reads();
}

void session_switch_in(struct session *session)
{
	if (!session->ticket)
		return;
	if (is_idle(session)) {
		leave_cpu(session, true);
		return;
	}
	/* The timer may never find a thread that runs in short bursts. */
	if (session->turn_ns >= session->period_ns)
		begin_turn(session, session->end);
	load_with_timer(session);
}

void session_switch_out(struct session *session)
{
	bool is_last = has_ended(session);

	leave_cpu(session, is_last);
	if (is_last) {
		hook_remove(session);
		session_put(session);
	}
}

static void free_session(struct rcu_head *head)
{
	struct session *session = container_of(head, struct session, rcu);
	unsigned int i;

	free_page((unsigned long)session->page);
	for (i = 0; i < PMUDIRECT_PROGRAMS; i++)
		kfree(session->programs[i].slots);
	kfree(session);
	module_put(THIS_MODULE);
}

/* The scheduler may be walking the hooks, and holds locks under which nothing can be freed. */
void session_put(struct session *session)
{
	if (refcount_dec_and_test(&session->users))
		call_rcu(&session->rcu, free_session);
}

/* Only a thread can unhook itself. Gives whether it has a session still. */
static bool unhook_if_ended(void)
{
	struct session *session;
	bool is_live;

	local_irq_disable();
	session = hook_find();
	is_live = session && !has_ended(session);
	if (session && !is_live)
		session_switch_out(session);
	local_irq_enable();
	if (session)
		session_put(session);
	return is_live;
}

struct session *session_create(void)
{
	struct session *session;

	if (unhook_if_ended())
		return ERR_PTR(-EBUSY);
	session = kzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);
	if (session)
		session->page = (void *)get_zeroed_page(GFP_MAPPABLE);
	if (!session || !session->page) {
		kfree(session);
		return ERR_PTR(-ENOMEM);
	}
	session->task = current;
	session->mm = current->mm;
	session->exec_id = exec_id_of(current);
	refcount_set(&session->users, 2);
	__module_get(THIS_MODULE);
	local_irq_disable();
	hook_add(session);
	local_irq_enable();
	return session;
}

static void sum_if_loaded(void *session)
{
	struct cpu_state *cpu = this_cpu_ptr(&cpu_states);

	if (cpu->loaded == session)
		reload(cpu, session, false);
}

/* If the thread is not on that CPU any more, it has added up as it left. */
void session_sum(struct session *session)
{
	smp_call_function_single(READ_ONCE(session->cpu), sum_if_loaded, session, true);
}

/* If this races with a load on another CPU, the timer ends the program there. */
void session_unmap(struct session *session)
{
	WRITE_ONCE(session->is_unmapped, true);
	session_sum(session);
	unhook_if_ended();
}

void session_stop(struct session *session)
{
	local_irq_disable();
	leave_cpu(session, true);
	local_irq_enable();
}

static int run(struct session *session, const struct program *program, unsigned int first_slot)
{
	int error = perf_has_thread_events() ? -EBUSY : 0;

	local_irq_disable();
	leave_cpu(session, true);
	if (has_ended(session))
		error = -ENXIO;
	if (!error) {
		session->slots = program->slots;
		session->slot_count = program->slot_count;
		session->period_ns = program->period_ns;
		session->ticket = program->ticket;
		begin_turn(session, first_slot);
		session->takes_turns = session->end - session->first < session->slot_count;
		load_with_timer(session);
		error = session->ticket ? 0 : -EBUSY;
	}
	local_irq_enable();
	return error;
}

int session_start(struct session *session, const struct pmudirect_program *request)
{
	struct program *program = &session->programs[request->ticket % PMUDIRECT_PROGRAMS];

	session_stop(session);
	return program_take(program, request) ?: run(session, program, request->first_slot);
}

int session_restart(struct session *session, unsigned long ticket)
{
	const struct program *program = &session->programs[ticket % PMUDIRECT_PROGRAMS];

	return ticket && program->ticket == ticket ? run(session, program, 0) : -ENOENT;
}

static void survey_cpu(void *unused)
{
	struct cpu_state *cpu = this_cpu_ptr(&cpu_states);
	const struct session *session = cpu->loaded;
	u64 loaded = 0;
	unsigned int i;

	for (i = session ? session->first : 0; session && i < session->end; i++)
		loaded |= BIT_ULL(session->slots[i].counter);
	cpu->busy = cpu->is_usable ? pmu_busy(loaded) : pmu_info.counters;
}

void session_survey(struct pmudirect_survey *survey)
{
	unsigned int cpu;

	cpus_read_lock();
	on_each_cpu_mask(&current->cpus_mask, survey_cpu, NULL, true);
	for_each_cpu_and(cpu, &current->cpus_mask, cpu_online_mask) {
		u64 busy = per_cpu(cpu_states, cpu).busy;

		survey->busy |= busy;
		survey->most_on_one_cpu = max_t(u64, survey->most_on_one_cpu, hweight64(busy));
	}
	cpus_read_unlock();
}

/* Both run on that CPU, in its hotplug thread, so no session is loaded. */
int session_cpu_online(unsigned int number)
{
	struct cpu_state *cpu = per_cpu_ptr(&cpu_states, number);
	bool is_known = pmu_info.counters && pmu_is_as_probed();
	int error = is_known ? perf_find_lists(number) : 0;

	if (error)
		pr_warn("pmudirect: CPU %u is not used, since perf refused an event there: error %d\n",
			number, error);
	hrtimer_setup(&cpu->timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	cpu->period_ns = 0;
	WRITE_ONCE(cpu->is_usable, is_known && !error);
	return 0;
}

int session_cpu_offline(unsigned int number)
{
	struct cpu_state *cpu = per_cpu_ptr(&cpu_states, number);

	WRITE_ONCE(cpu->is_usable, false);
	hrtimer_cancel(&cpu->timer);
	return 0;
}
