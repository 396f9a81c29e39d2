// SPDX-License-Identifier: GPL-2.0
/* Taking a program from user space, and checking every value in it. */

#include <linux/slab.h>
#include <linux/uaccess.h>

#include "pmudirect.h"

static int check_slots(const struct pmudirect_slot *slots, unsigned int count, unsigned int first)
{
	const struct pmudirect_slot *slot;
	bool counts_kernel = false;
	u64 taken = 0, lower_halves = 0;

	if (!slots[count - 1].ends_turn || first >= count || (first && !slots[first - 1].ends_turn))
		return -EINVAL;
	for (slot = slots; slot < slots + count; slot++) {
		if (slot->counter >= BITS_PER_TYPE(taken) ||
		    !(pmu_info.counters & ~taken & BIT_ULL(slot->counter)) ||
		    !pmu_is_valid(slot, &counts_kernel))
			return -EINVAL;
		if (slot->position >= PMUDIRECT_POSITIONS) {
			if (slot->position != PMUDIRECT_NO_POSITION)
				return -EINVAL;
			lower_halves |= BIT_ULL(slot->counter) >> 1;
		}
		taken |= BIT_ULL(slot->counter);
		if (slot->ends_turn) {
			/* An upper half alone would join a counter that may be perf's. */
			if (lower_halves & ~taken)
				return -EINVAL;
			taken = 0;
			lower_halves = 0;
		}
	}
	return counts_kernel && !may_count_kernel() ? -EACCES : 0;
}

/* The program must not be running. */
int program_take(struct program *program, const struct pmudirect_program *request)
{
	unsigned int count = request->slot_count;
	int error;

	program->ticket = 0;
	if (!count || count > PMUDIRECT_MAX_SLOTS || request->ticket <= PMUDIRECT_GRACE ||
	    request->period_ns < PMUDIRECT_MIN_PERIOD_NS ||
	    request->period_ns > PMUDIRECT_MAX_PERIOD_NS)
		return -EINVAL;
	if (count > program->capacity) {
		kfree(program->slots);
		program->slots = kmalloc_array(count, sizeof(*program->slots), GFP_KERNEL_ACCOUNT);
		program->capacity = program->slots ? count : 0;
		if (!program->slots)
			return -ENOMEM;
	}
	if (copy_from_user(program->slots, u64_to_user_ptr(request->slots),
			   count * sizeof(*program->slots)))
		return -EFAULT;
	error = check_slots(program->slots, count, request->first_slot);
	if (error)
		return error;
	program->slot_count = count;
	program->period_ns = request->period_ns;
	program->ticket = request->ticket;
	return 0;
}
