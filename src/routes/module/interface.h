/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/*
 * The interface of /dev/pmudirect, which gives a thread counters of its own.
 *
 * A thread maps one shared page of the device, and then has a session until that page is
 * unmapped or moved, or the thread ends or calls exec. Requests act on the calling thread, so any
 * descriptor of the device serves, and none needs to stay open.
 *
 * The module sets each counter to `mark` whenever it loads it, and adds what it has gained to
 * the page whenever it unloads it. So a count is
 *
 *	counts[position] + counter - mark
 *
 * A counter that has gained `mark` or more, or is below it, is not ours: perf loads values in
 * the upper half of the range, and Linux zeroes the counters that perf has left.
 */
/* clang-format off */
#ifndef PMUDIRECT_INTERFACE_H
#define PMUDIRECT_INTERFACE_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* Any change to this file needs a new one. Version 1 had no requests. */
#define PMUDIRECT_VERSION 2
/* Version 1's library does not pass this to open(), which lets the module refuse it. */
#define PMUDIRECT_OPEN_FLAG O_NONBLOCK

/* Lower numbers are those of the general counters. */
#define PMUDIRECT_ARM_CYCLE_COUNTER 31
#define PMUDIRECT_FIRST_FIXED_COUNTER 32

#define PMUDIRECT_POSITIONS 129
#define PMUDIRECT_PROGRAMS 16
#define PMUDIRECT_MAX_SLOTS 1024
#define PMUDIRECT_MIN_PERIOD_NS 50000
#define PMUDIRECT_MAX_PERIOD_NS 1000000000

struct pmudirect_info {
	__u32 version; /* in */
	__u16 has_user_reads;
	__u16 may_count_kernel;
	__u64 counters; /* bit n is counter n */
	__u64 mark;
	__u64 common_events[2]; /* Arm's PMCEID0 and PMCEID1, or zeros */
};

/* What others use just now, on the CPUs that the caller may run on. */
struct pmudirect_survey {
	__u64 busy;
	__u64 most_on_one_cpu;
};

/* For the upper half of AMD's merged pair, which is set to zero and has no count of its own. */
#define PMUDIRECT_NO_POSITION 0xff

struct pmudirect_slot {
	__u64 selector; /* as it stands in its register */
	__u8 counter;
	__u8 position;
	__u8 ends_turn; /* the slots up to here are on the counters together */
	__u8 unused[5];
};

struct pmudirect_program {
	__u64 slots; /* their address */
	__u32 slot_count;
	__u32 first_slot; /* of the turn to begin with */
	__u32 period_ns; /* the mean length of a turn; with one turn, the time between sums */
	__u32 ticket; /* its name: any number above PMUDIRECT_GRACE */
};

#define PMUDIRECT_GRACE 2

struct pmudirect_page {
	__u32 sequence; /* odd while the module writes */
	__u32 readable; /* the ticket, if the thread may read the counters itself; else 0 */
	__u32 ticket; /* 0 once the program has ended, or has lost a counter */
	/*
	 * The thread writes the ticket here while it needs counts. Otherwise it writes for how many
	 * timer ticks and context switches the program is to stay, up to PMUDIRECT_GRACE.
	 */
	__u32 keep;
	__u64 counts[PMUDIRECT_POSITIONS]; /* never reset */

	/* Only for a program of several turns. Times are in CLOCK_MONOTONIC's nanoseconds. */
	__u64 first_slot; /* of the present turn */
	__u64 loaded_at;
	__u64 time_enabled;
	__u64 time_running[PMUDIRECT_POSITIONS];
};

/* EPROTO for another version, ENODEV if there is no PMU that the module can drive. */
#define PMUDIRECT_INFO _IOWR(0xbd, 0xe0, struct pmudirect_info)
#define PMUDIRECT_SURVEY _IOR(0xbd, 0xe1, struct pmudirect_survey)
/*
 * Ends the thread's program, and starts this one. ENXIO with no session; EINVAL for a bad value;
 * EACCES for kernel mode without CAP_PERFMON; EBUSY if perf has one of the counters, or has
 * hardware events on this thread.
 */
#define PMUDIRECT_START _IOW(0xbd, 0xe2, struct pmudirect_program)
/*
 * The same, from the first turn, for the program whose ticket is the argument. ENOENT if the module
 * has it no more: a start replaces the one whose ticket is the same modulo PMUDIRECT_PROGRAMS.
 */
#define PMUDIRECT_RESTART _IO(0xbd, 0xe5)
#define PMUDIRECT_STOP _IO(0xbd, 0xe3)
/* Adds up now. The argument is the address of another thread's page, or 0 for the caller's. */
#define PMUDIRECT_SUM _IO(0xbd, 0xe4)

#endif
