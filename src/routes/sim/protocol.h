/* All that passes between the Valgrind tool and the rest of pmudirect. Needs no C library. */
#ifndef PMUD_ROUTES_SIM_PROTOCOL_H
#define PMUD_ROUTES_SIM_PROTOCOL_H

#include <stddef.h>
#include <stdint.h>

#include "events/simulated.h"

/* Goes up with every change to this file or to the event codes. */
#define PMUD_SIM_VERSION 5

/* Client requests, with their arguments. Anything but our tool answers each with 0.
 * EVENTS has a bit for each event code. THREAD is the kernel's id of a thread in this process. */
enum pmud_sim_request {
    /* Gives the tool's version, which must be the asker's. */
    PMUD_SIM_HELLO = 'P' << 24 | 'D' << 16,
    /* EVENTS to count, EVENTS that may overflow. They work until released as often as held. */
    PMUD_SIM_HOLD = PMUD_SIM_HELLO + 0x101,
    PMUD_SIM_RELEASE,
    /* Stops the work for events that nobody holds. A change costs milliseconds. */
    PMUD_SIM_TRIM,
    /* THREAD, uint8_t codes[], their number, uint64_t counts[]. Gives a pmud_sim_reading. */
    PMUD_SIM_READ,
    /* THREAD, alarm, period, signal: signals the thread after each period, or with 0 no more. */
    PMUD_SIM_SET_ALARM,
    /* alarm. In that signal's handler, gives the periods that have ended since the last time. */
    PMUD_SIM_TAKE_ALARMS,
    /* enum pmud_sim_cache, struct pmud_sim_geometry *: fills in its numbers. */
    PMUD_SIM_DESCRIBE,
    /* THREAD, EVENTS. Gives a FAMILY, or a negated errno. It counts that thread, and the threads
     * and processes that descend from it from now on. */
    PMUD_SIM_FOUND_FAMILY,
    /* As PMUD_SIM_READ, with a FAMILY for the THREAD. */
    PMUD_SIM_READ_FAMILY,
    /* FAMILY */
    PMUD_SIM_DISSOLVE_FAMILY,
};

enum pmud_sim_reading {
    PMUD_SIM_GONE,
    PMUD_SIM_WHOLE,
    PMUD_SIM_CHILD_KILLED,  /* since the last read, with its latest counts */
    PMUD_SIM_CHILD_STRAYED, /* it is not counted since its exec */
};

/* An alarm watches the code that is its number modulo PMUD_SIM_EVENTS. Each code has two, since a
 * level's misses and the next one's accesses may overflow at different thresholds. */
enum {
    PMUD_SIM_ALARMS = 2 * PMUD_SIM_EVENTS
};

/* Among the codes to read, leaves that count as it is. */
#define PMUD_SIM_SKIP 0xff

/* The tool's file, in the folder that VALGRIND_LIB names. It is run without Valgrind's launcher. */
#define PMUD_SIM_PROGRAM "pmudirect-sim"

enum pmud_sim_name {
    PMUD_SIM_OBJECT,
    PMUD_SIM_FUNCTIONS_FILE,
    PMUD_SIM_FUNCTION,
    PMUD_SIM_LINES_FILE,
    PMUD_SIM_NAMES
};

#define PMUD_SIM_MOST_PATTERNS 64 /* of --only and --skip together */
#define PMUD_SIM_DEEPEST_CONTEXT 999

enum pmud_sim_record_kind {
    /* The program's own work. With --profile=yes, that of one source line, or else of none. The
     * counts of all these add up to the run's. */
    PMUD_SIM_OWN_WORK,
    PMUD_SIM_WAITING,
    /* With --per-thread=yes, own work again. The first name is the thread's, and so is the id. */
    PMUD_SIM_THREAD,
    /* With --progress=yes, the instructions that ran since the last of these. */
    PMUD_SIM_PROGRESS,

    /* The rest come with --profile=yes. An id holds in its process until it is given anew. */

    /* Gives an id to the function of those names. */
    PMUD_SIM_FUNCTION_ID,
    /* Gives one to the path of calls that is `parent`, or 0 for none, and then `callee`. */
    PMUD_SIM_CONTEXT_ID,
    /* `caller`, or 0 for none, called `callee` from a line, with these counts until it returned. A
     * recursive call has no counts. The id is the callee's context, or 0 if it has none. */
    PMUD_SIM_CALLS,
};

/*
 * With --totals=PIPE, a process sends its counts before it execs and as it ends, and announces a
 * child before it forks. One that never sends its last record is thereby missed, whatever stopped
 * it.
 */
struct pmud_sim_record {
    uint16_t kind;
    uint16_t was_signalled; /* in the last */
    uint16_t has_failed;    /* the simulator has, and this last record lacks the counts */
    uint8_t has_marks;      /* Callgrind's or Cachegrind's, in the program */
    uint8_t has_own_work;   /* something ran that was neither left out nor waiting */
    int32_t processes;      /* 1 for a child, and -1 in the last */
    int32_t sender;
    uint32_t line;
    uint32_t names_size; /* a string for each enum pmud_sim_name follows, "" if it is unknown */
    uint64_t matched_patterns; /* a bit for each, in the order of the options */
    uint64_t id, parent, caller, callee, calls;
    uint64_t counts[PMUD_SIM_EVENTS];
};

/* Linux's PIPE_BUF. A pipe, unlike a file, needs no room and is not bound by `ulimit -f`. */
#define PMUD_SIM_LONGEST_WRITE 4096

enum pmud_sim_cache {
    PMUD_SIM_L1I,
    PMUD_SIM_L1D,
    PMUD_SIM_L2,
    PMUD_SIM_L3,
    PMUD_SIM_ITLB,
    PMUD_SIM_DTLB,
    PMUD_SIM_CACHES
};

#define PMUD_SIM_SMALLEST_LINE 16

/* The tool takes it as --NAME=LINES,WAYS,LINE_SIZE. A TLB is a cache whose lines are pages. */
struct pmud_sim_geometry {
    const char *name;
    uint64_t lines, ways, line_size;
};

static inline struct pmud_sim_geometry pmud_sim_default_geometry(enum pmud_sim_cache cache)
{
    static const struct pmud_sim_geometry defaults[PMUD_SIM_CACHES] = {
        [PMUD_SIM_L1I] = {"l1i", (32 << 10) / 64, 8, 64},
        [PMUD_SIM_L1D] = {"l1d", (32 << 10) / 64, 8, 64},
        [PMUD_SIM_L2] = {"l2", (512 << 10) / 64, 8, 64},
        [PMUD_SIM_L3] = {"l3", (8 << 20) / 64, 16, 64},
        [PMUD_SIM_ITLB] = {"itlb", 64, 4, 4096},
        [PMUD_SIM_DTLB] = {"dtlb", 64, 4, 4096},
    };

    return defaults[cache];
}

/* Why the tool cannot model that, or NULL. */
static inline const char *pmud_sim_geometry_fault(const struct pmud_sim_geometry *geometry)
{
    if (geometry->line_size < PMUD_SIM_SMALLEST_LINE || geometry->line_size > 1 << 30 ||
        (geometry->line_size & (geometry->line_size - 1)) != 0)
        return "the size of a line or page must be a power of two, from 16 to 1G";
    if (geometry->ways < 1 || geometry->ways > 1024)
        return "there must be from 1 to 1024 ways";
    if (geometry->lines < geometry->ways || geometry->lines > 1 << 24)
        return "there must be at least one line or entry for each way, and at most 16M in all";
    if (geometry->lines % geometry->ways != 0)
        return "each way must have the same number of lines or entries";
    return NULL;
}

#endif
