// SPDX-License-Identifier: GPL-2.0
/* The device. interface.h says what it does. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/compat.h>
#include <linux/cpuhotplug.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "pmudirect.h"

static enum cpuhp_state hotplug_state;

static void mapping_open(struct vm_area_struct *vma)
{
	struct session *session = vma->vm_private_data;

	refcount_inc(&session->users);
}

static void mapping_close(struct vm_area_struct *vma)
{
	struct session *session = vma->vm_private_data;

	/* A forked child's copy gives it nothing, and ends nothing. */
	if (vma->vm_mm == session->mm && !READ_ONCE(session->is_unmapped)) {
		session_unmap(session);
		pmu_remove_reader(vma->vm_mm);
	}
	session_put(session);
}

static const struct vm_operations_struct mapping_operations = {
	.open = mapping_open,
	.close = mapping_close,
};

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct session *session;
	int error;

	if (!pmu_info.counters)
		return -ENODEV;
	if (vma_pages(vma) != 1 || vma->vm_pgoff || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	session = session_create();
	if (IS_ERR(session))
		return PTR_ERR(session);
	error = vm_insert_page(vma, vma->vm_start, virt_to_page(session->page));
	if (error) {
		session_unmap(session);
		session_put(session);
		return error;
	}
	vma->vm_private_data = session;
	vma->vm_ops = &mapping_operations;
	pmu_add_reader(vma->vm_mm);
	return 0;
}

static int give_info(struct pmudirect_info __user *out)
{
	struct pmudirect_info info = pmu_info;

	if (get_user(info.version, &out->version))
		return -EFAULT;
	if (info.version != PMUDIRECT_VERSION)
		return -EPROTO;
	if (!info.counters)
		return -ENODEV;
	info.may_count_kernel = may_count_kernel();
	/* An ARMv7 program's checks need full access, which arm64 does not give. */
	if (IS_ENABLED(CONFIG_ARM64) && in_compat_syscall())
		info.has_user_reads = false;
	return copy_to_user(out, &info, sizeof(info)) ? -EFAULT : 0;
}

static int give_survey(struct pmudirect_survey __user *out)
{
	struct pmudirect_survey survey = {};

	session_survey(&survey);
	return copy_to_user(out, &survey, sizeof(survey)) ? -EFAULT : 0;
}

static int sum_at(unsigned long address)
{
	struct vm_area_struct *vma;
	int error = -ENXIO;

	mmap_read_lock(current->mm);
	vma = find_vma(current->mm, address);
	if (vma && vma->vm_start == address && vma->vm_ops == &mapping_operations) {
		struct session *session = vma->vm_private_data;

		if (session->mm == current->mm) {
			session_sum(session);
			error = 0;
		}
	}
	mmap_read_unlock(current->mm);
	return error;
}

static int start(struct session *session, const void __user *address)
{
	struct pmudirect_program request;

	if (copy_from_user(&request, address, sizeof(request)))
		return -EFAULT;
	return session_start(session, &request);
}

static long device_ioctl(struct file *file, unsigned int request, unsigned long argument)
{
	void __user *address = (void __user *)argument;
	struct session *session;
	int error = 0;

	switch (request) {
	case PMUDIRECT_INFO:
		return give_info(address);
	case PMUDIRECT_SURVEY:
		return give_survey(address);
	case PMUDIRECT_SUM:
		if (argument)
			return sum_at(argument);
		break;
	case PMUDIRECT_START:
	case PMUDIRECT_RESTART:
	case PMUDIRECT_STOP:
		break;
	default:
		return -ENOTTY;
	}

	session = hook_find();
	if (!session)
		return -ENXIO;
	if (request == PMUDIRECT_RESTART)
		error = session_restart(session, argument);
	else if (request == PMUDIRECT_START)
		error = start(session, address);
	else if (request == PMUDIRECT_STOP)
		session_stop(session);
	else
		session_sum(session);
	session_put(session);
	return error;
}

static int device_open(struct inode *inode, struct file *file)
{
	if (file->f_flags & PMUDIRECT_OPEN_FLAG)
		return 0;
	pr_info_once("refused a libpapi of an earlier release; upgrade it to match the module\n");
	return -EPROTO;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.mmap = device_mmap,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "pmudirect",
	.fops = &device_operations,
	.mode = 0600,
};

/* It loads even with no PMU, so that the library can tell its user that cause. */
static int __init pmudirect_init(void)
{
	struct perf_event *probe = NULL;
	int result;

	BUILD_BUG_ON(sizeof(struct pmudirect_page) > PAGE_SIZE);
	preempt_disable();
	pmu_init();
	preempt_enable();

	/* Each CPU opens one too, and x86's driver sets up all CPUs whenever it had no event. */
	if (IS_ENABLED(CONFIG_X86) && pmu_info.counters)
		probe = perf_open_probe(raw_smp_processor_id());
	result = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "pmudirect:online", session_cpu_online,
				   session_cpu_offline);
	perf_close_probe(probe);
	if (result < 0)
		return result;
	hotplug_state = result;
	result = hook_init();
	if (result)
		goto remove_hotplug_state;
	result = misc_register(&device);
	if (result)
		goto remove_hook;
	return 0;

remove_hook:
	hook_exit();
remove_hotplug_state:
	cpuhp_remove_state(hotplug_state);
	return result;
}

/* Each session holds the module, so none is left. */
static void __exit pmudirect_exit(void)
{
	misc_deregister(&device);
	hook_exit();
	cpuhp_remove_state(hotplug_state);
	/* The callback that let go of the module may still be returning. */
	rcu_barrier();
}

module_init(pmudirect_init);
module_exit(pmudirect_exit);
MODULE_DESCRIPTION("Performance counters of its own for each thread");
MODULE_LICENSE("GPL");
