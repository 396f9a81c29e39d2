/* SPDX-License-Identifier: GPL-2.0 */
/* What kernels have renamed. Kbuild looks in their headers, since vendors backport. */
#ifndef PMUDIRECT_COMPAT_H
#define PMUDIRECT_COMPAT_H

#include <linux/hrtimer.h>

#ifndef HAVE_hrtimer_setup
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *timer),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef HAVE_rdmsrq_safe
#define rdmsrq_safe rdmsrl_safe
#define wrmsrq_safe wrmsrl_safe
#endif

#endif
