/* SPDX-License-Identifier: GPL-2.0 */
/* What kernels have renamed or moved. Kbuild looks in their headers, since vendors backport. */
#ifndef PMUDIRECT_COMPAT_H
#define PMUDIRECT_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/sched.h>
#include <linux/version.h>

#if defined(CONFIG_X86) && defined(HAVE_cpuid_eax)
#include <asm/cpuid/api.h>
#endif

#ifndef HAVE_hrtimer_setup
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *timer),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

static inline u64 exec_id_of(const struct task_struct *task)
{
#if defined(RHEL_MAJOR) && RHEL_MAJOR == 8
	return task->task_struct_rh->self_exec_id;
#else
	return task->self_exec_id;
#endif
}

/* Until Linux 5.11, a page that is charged to a cgroup cannot be mapped into a process. */
#ifdef HAVE_Kmemcg
#define GFP_MAPPABLE GFP_KERNEL
#else
#define GFP_MAPPABLE GFP_KERNEL_ACCOUNT
#endif

#ifndef HAVE_kthread_use_mm
#define kthread_use_mm use_mm
#define kthread_unuse_mm unuse_mm
#endif

#ifdef HAVE_LEAVE_MM_CPU
#define leave_lazy_mm() leave_mm(smp_processor_id())
#else
#define leave_lazy_mm() leave_mm()
#endif

#endif
