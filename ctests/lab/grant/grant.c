// SPDX-License-Identifier: GPL-2.0
/*
 * Gives user mode full access to the Arm PMU, as third-party modules do: once, with no regard for
 * perf or CPU hotplug. For test guests only.
 */

#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/smp.h>

#ifdef CONFIG_ARM64
#define PMUSERENR_FULL_ACCESS 0xfUL
#define WRITE_PMUSERENR "msr pmuserenr_el0, %0"
#define WRITE_PMINTENSET "msr pmintenset_el1, %0"
#else
#define PMUSERENR_FULL_ACCESS 0x1UL
#define WRITE_PMUSERENR "mcr p15, 0, %0, c9, c14, 0"
#define WRITE_PMINTENSET "mcr p15, 0, %0, c9, c14, 1"
#endif

static struct hrtimer withdrawal_timer;

static void write_pmuserenr(unsigned long value)
{
    asm volatile(WRITE_PMUSERENR : : "r"(value));
    isb();
}

static void grant_on_this_cpu(void *unused)
{
    write_pmuserenr(PMUSERENR_FULL_ACCESS);
}

static void withdraw_on_this_cpu(void *unused)
{
    write_pmuserenr(0);
}

static enum hrtimer_restart withdraw_from_interrupt(struct hrtimer *timer)
{
    withdraw_on_this_cpu(NULL);
    return HRTIMER_NORESTART;
}

static void set_access_everywhere(bool granted)
{
    /* A withdrawal left pending by one test must not hit the next. */
    hrtimer_cancel(&withdrawal_timer);
    on_each_cpu(granted ? grant_on_this_cpu : withdraw_on_this_cpu, NULL, 1);
}

/* Parameters given to insmod are set before the timer exists. */
static bool is_loaded(void)
{
    return THIS_MODULE->state == MODULE_STATE_LIVE;
}

static int set_access(const char *text, const struct kernel_param *parameter)
{
    bool granted;

    if (!is_loaded())
        return -EBUSY;
    if (kstrtobool(text, &granted))
        return -EINVAL;
    set_access_everywhere(granted);
    return 0;
}

static int set_withdraw_after_ns(const char *text, const struct kernel_param *parameter)
{
    s64 delay_ns;

    if (!is_loaded())
        return -EBUSY;
    if (kstrtos64(text, 0, &delay_ns) || delay_ns < 0)
        return -EINVAL;
    hrtimer_cancel(&withdrawal_timer);
    hrtimer_start(&withdrawal_timer, ns_to_ktime(delay_ns), HRTIMER_MODE_REL_PINNED_HARD);
    return 0;
}

static int set_interrupts(const char *text, const struct kernel_param *parameter)
{
    unsigned long counters;

    if (kstrtoul(text, 0, &counters))
        return -EINVAL;
    asm volatile(WRITE_PMINTENSET : : "r"(counters));
    isb();
    return 0;
}

static const struct kernel_param_ops access_ops = {.set = set_access};
module_param_cb(access, &access_ops, NULL, 0200);
MODULE_PARM_DESC(access, "0 withdraws access on every CPU, 1 grants it again");

static const struct kernel_param_ops withdraw_after_ns_ops = {.set = set_withdraw_after_ns};
module_param_cb(withdraw_after_ns, &withdraw_after_ns_ops, NULL, 0200);
MODULE_PARM_DESC(withdraw_after_ns, "Withdraw access on the writing CPU from a timer interrupt");

static const struct kernel_param_ops interrupts_ops = {.set = set_interrupts};
module_param_cb(interrupts, &interrupts_ops, NULL, 0200);
MODULE_PARM_DESC(interrupts, "Set these bits of the writing CPU's PMINTENSET, as a reset may");

static int __init grant_init(void)
{
    hrtimer_init(&withdrawal_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
    withdrawal_timer.function = withdraw_from_interrupt;
    set_access_everywhere(true);
    return 0;
}

static void __exit grant_exit(void)
{
    set_access_everywhere(false);
}

module_init(grant_init);
module_exit(grant_exit);
MODULE_DESCRIPTION("User-mode access to the Arm PMU, for tests");
MODULE_LICENSE("GPL");
