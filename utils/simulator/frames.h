// SPDX-License-Identifier: GPL-2.0-or-later
/* A thread's stack of frames, which stacks.c keeps and calls.c counts by. */
#ifndef PMUD_SIMULATOR_FRAMES_H
#define PMUD_SIMULATOR_FRAMES_H

#include "utils/simulator/profile.h"
#include "utils/simulator/shares.h"

/* What a frame is inside. A new thread starts with its creator's. */
enum inside {
    IN_MPI = 1,
    IN_OPENMP = 2, /* the runtime, and not the program's code that it calls */
    IN_ONLY = 4,
    IN_SKIPPED = 8
};

struct frame {
    struct function *function;
    Addr stack_pointer; /* at its entry */
    unsigned inside;
    bool is_repeat;    /* its function is further out too */
    bool was_toggled;  /* the thread, at its entry */
    bool is_plain;     /* it has a call, and is inside just what its caller is */
    struct call *call; /* NULL if it collects no counts */
    struct context *context;
    const struct function *body; /* of the parallel region that it starts, or NULL */
};

/* A call has the thread's counts subtracted as it begins, and added as it ends. For the counters of
 * the caches that waits until they change, which during most calls they do not. */
struct open_calls {
    Word with_caches;          /* the frames before this index have had them subtracted */
    uint64_t traffic;          /* changes whenever they do */
    uint64_t caches[COUNTERS]; /* when it last changed, in the order of a call's counts */
};

struct stack {
    struct frame *frames, *top, *end; /* the first frame is no function's */
    struct shares shares;
    struct open_calls open_calls;
    const struct line *site; /* of its last call, while another thread runs */
    bool is_toggled;         /* by CALLGRIND_TOGGLE_COLLECT */
    bool has_found_team;     /* by a region's body */
    ThreadId creator;
    /* While a handler runs on the alternate signal stack, the index of a frame that marks its
     * start. */
    Word signal_frame;
    Addr signal_stack, signal_stack_size;
};

#endif
