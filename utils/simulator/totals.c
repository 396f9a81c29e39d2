// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/totals.h"

#include "utils/simulator/calls.h"
#include "utils/simulator/marks.h"
#include "utils/simulator/models.h"
#include "utils/simulator/threads.h"

#define LONGEST_NAME                                                                               \
    ((PMUD_SIM_LONGEST_WRITE - sizeof(struct pmud_sim_record)) / PMUD_SIM_NAMES - 1)
#define PATIENCE_MS 100
#define PROGRESS_MS 2000
#define BLOCKS_PER_LOOK 100000
#define POLLOUT 4
#define THREAD_NAME_SIZE 17

const char *totals_pipe;
uint64_t totals_events;
bool totals_show_progress;
bool totals_by_thread;

/* Whole records, so that those of several processes cannot mingle. */
static struct batch {
    char bytes[PMUD_SIM_LONGEST_WRITE];
    SizeT size;
    struct counts counts[SHARES];
    int32_t processes;
} batch;

static const char *const no_names[PMUD_SIM_NAMES] = {"", "", "", ""};
static struct counts unsent[SHARES];
static int32_t unsent_processes;
static uint64_t instructions_shown;
static unsigned hand_overs;
static Int sender;

/* For --per-thread. They wait here, since a mark may yet drop them. */
static struct thread_row {
    Int kernel_id;
    char name[THREAD_NAME_SIZE];
    struct counts counts;
    struct thread_row *next;
} * rows;

/* The pipe is opened each time, so that the program never meets a descriptor of ours. The first
 * open fails if the run is over. The second is a reader too, which rules out SIGPIPE. */
static Int try_to_write(void)
{
    const Int probe = VG_(fd_open)(totals_pipe, VKI_O_WRONLY | VKI_O_NONBLOCK, 0);

    if (probe < 0)
        return 0;
    VG_(close)(probe);

    struct vki_pollfd pipe = {VG_(fd_open)(totals_pipe, VKI_O_RDWR | VKI_O_NONBLOCK, 0), POLLOUT,
                              0};
    const Int result = VG_(write)(pipe.fd, batch.bytes, (Int)batch.size);
    if (result == -VKI_EAGAIN)
        VG_(poll)(&pipe, 1, PATIENCE_MS);
    VG_(close)(pipe.fd);
    return result;
}

/* What cannot be sent now goes with a later record. The reader notices if there is none. */
static void flush(void)
{
    Int result;

    do
        result = try_to_write();
    while (result == -VKI_EAGAIN);
    if (result == (Int)batch.size) {
        for (enum share share = OWN; share < SHARES; share++)
            subtract_counts(&unsent[share], &batch.counts[share]);
        unsent_processes -= batch.processes;
    }
    batch.size = 0;
    batch.counts[OWN] = batch.counts[WAITING] = no_counts;
    batch.processes = 0;
}

static void add_record(struct pmud_sim_record record, const char *const *names,
                       const struct counts *counts)
{
    SizeT lengths[PMUD_SIM_NAMES];

    record.sender = sender;
    for (unsigned event = 0; event < PMUD_SIM_EVENTS; event++)
        if (totals_events & BIT(event))
            record.counts[event] = value_of_event(event, counts);
    for (unsigned i = 0; i < PMUD_SIM_NAMES; i++) {
        lengths[i] = VG_(strnlen)(names[i], LONGEST_NAME);
        record.names_size += (uint32_t)lengths[i] + 1;
    }
    if (batch.size + sizeof record + record.names_size > sizeof batch.bytes)
        flush();
    VG_(memcpy)(batch.bytes + batch.size, &record, sizeof record);
    batch.size += sizeof record;
    for (unsigned i = 0; i < PMUD_SIM_NAMES; i++) {
        VG_(memcpy)(batch.bytes + batch.size, names[i], lengths[i]);
        batch.size += lengths[i];
        batch.bytes[batch.size++] = '\0';
    }
    if (record.kind == PMUD_SIM_OWN_WORK || record.kind == PMUD_SIM_WAITING)
        add_counts(&batch.counts[record.kind == PMUD_SIM_WAITING ? WAITING : OWN], counts);
    batch.processes += record.processes;
}

static void add_named(struct pmud_sim_record record, const struct function *function,
                      const char *file, const struct counts *counts)
{
    const char *const names[PMUD_SIM_NAMES] = {function->names[0], function->names[1],
                                               function->names[2], [PMUD_SIM_LINES_FILE] = file};

    add_record(record, names, counts);
}

static void add_line(const struct line *line)
{
    add_named((struct pmud_sim_record){PMUD_SIM_OWN_WORK, .line = (uint32_t)line->number},
              line->function, line->file, &line->counts);
}

static uint64_t id_of_function(struct function *function)
{
    if (function != NULL && function->sent_in != hand_overs) {
        function->sent_in = hand_overs;
        add_named((struct pmud_sim_record){PMUD_SIM_FUNCTION_ID, .id = (Addr)function}, function,
                  "", &no_counts);
    }
    return (Addr)function;
}

/* Names the contexts around it first. */
static uint64_t id_of_context(struct context *context)
{
    while (context != NULL && context->sent_in != hand_overs) {
        struct context *next = context;

        while (next->depth > 1 && next->parent->sent_in != hand_overs)
            next = next->parent;
        next->sent_in = hand_overs;
        add_record((struct pmud_sim_record){PMUD_SIM_CONTEXT_ID, .id = (Addr)next,
                                            .parent = next->depth > 1 ? (Addr)next->parent : 0,
                                            .callee = id_of_function(next->function)},
                   no_names, &no_counts);
    }
    return (Addr)context;
}

static void add_call(const struct call *call, const struct counts *counts)
{
    const char *const names[PMUD_SIM_NAMES] = {
        "", "", "", [PMUD_SIM_LINES_FILE] = call->site != NULL ? call->site->file : ""};

    add_record(
        (struct pmud_sim_record){
            PMUD_SIM_CALLS, .line = call->site ? (uint32_t)call->site->number : 0,
            .id = id_of_context(call->to), .caller = id_of_function(call->caller),
            .callee = id_of_function(call->callee), .calls = call->times},
        names, counts);
}

/* Until the program names a thread, the kernel knows it by this tool's name. */
static const char *name_of(const struct thread *thread)
{
    static char name[THREAD_NAME_SIZE];
    char path[48];

    VG_(sprintf)(path, "/proc/self/task/%d/comm", thread->kernel_id);
    const Int file = VG_(fd_open)(path, VKI_O_RDONLY, 0);
    const Int length = file >= 0 ? VG_(read)(file, name, sizeof name - 1) : 0;

    if (file >= 0)
        VG_(close)(file);
    name[length > 0 ? length - 1 : 0] = '\0';
    return *name != '\0' && !VG_STREQN(10, name, "pmudirect-")
               ? name
               : VG_(basename)(VG_(args_the_exename));
}

static struct counts take_news(struct thread *thread, enum share share)
{
    struct counts news = shares_value(&thread->stack.shares, share, counts_of_thread(thread));

    subtract_counts(&news, &thread->told[share]);
    add_counts(&thread->told[share], &news);
    add_counts(&unsent[share], &news);
    return news;
}

static void take_thread(struct thread *thread)
{
    const struct counts own = take_news(thread, OWN);

    take_news(thread, WAITING);
    if (!totals_by_thread)
        return;
    struct thread_row *row = VG_(malloc)("row", sizeof *row);

    *row = (struct thread_row){thread->kernel_id, .counts = own, .next = rows};
    VG_(strncpy)(row->name, name_of(thread), sizeof row->name - 1);
    rows = row;
}

static void add_row(const struct thread_row *row)
{
    const char *const names[PMUD_SIM_NAMES] = {row->name, "", "", ""};

    add_record((struct pmud_sim_record){PMUD_SIM_THREAD, .id = (uint64_t)row->kernel_id}, names,
               &row->counts);
}

static void take_threads(bool sends_rows)
{
    models_catch_up();
    for (struct thread *thread = threads_first(); thread != NULL; thread = thread->next)
        take_thread(thread);
    for (struct thread_row *row; (row = rows) != NULL; VG_(free)(row)) {
        if (sends_rows)
            add_row(row);
        rows = row->next;
    }
}

void totals_end_thread(ThreadId id)
{
    if (threads_with_id(id) != NULL)
        take_thread(threads_with_id(id));
    threads_end(id);
}

static void add_rest(struct pmud_sim_record record, enum share share)
{
    struct counts rest = unsent[share];

    subtract_counts(&rest, &batch.counts[share]);
    add_record(record, no_names, &rest);
}

void totals_send(int32_t processes, bool was_signalled)
{
    if (totals_pipe == NULL)
        return;
    sender = VG_(getpid)();
    hand_overs++;
    take_threads(true);
    profile_hand_over(add_line);
    calls_hand_over(add_call);
    add_rest((struct pmud_sim_record){.kind = PMUD_SIM_WAITING}, WAITING);
    unsent_processes += processes;
    add_rest((struct pmud_sim_record){PMUD_SIM_OWN_WORK, .was_signalled = was_signalled,
                                      .has_marks = marks_were_met(),
                                      .has_own_work = shares_were_own,
                                      .processes = unsent_processes,
                                      .matched_patterns = functions_matched_patterns()},
             OWN);
    flush();
}

void totals_announce(int32_t processes)
{
    if (totals_pipe == NULL)
        return;
    unsent_processes += processes;
    add_record((struct pmud_sim_record){.processes = unsent_processes}, no_names, &no_counts);
    flush();
}

void totals_drop(void)
{
    take_threads(false);
    profile_hand_over(NULL);
    calls_hand_over(NULL);
    unsent[OWN] = unsent[WAITING] = no_counts;
}

void totals_send_failure(void)
{
    if (totals_pipe == NULL)
        return;
    add_record((struct pmud_sim_record){.processes = unsent_processes - batch.processes - 1,
                                        .has_failed = true},
               no_names, &no_counts);
    flush();
}

void totals_send_progress(uint64_t blocks)
{
    static uint64_t looked_at;
    static UInt sent_at;

    /* A look at the clock is a system call. */
    if (!totals_show_progress || blocks - looked_at < BLOCKS_PER_LOOK)
        return;
    looked_at = blocks;
    const UInt now = VG_(read_millisecond_timer)();
    if (now - sent_at < PROGRESS_MS)
        return;
    sent_at = now;

    const struct counts news = {
        {[INSTRUCTIONS] = threads_sum().of[INSTRUCTIONS] - instructions_shown}};
    instructions_shown += news.of[INSTRUCTIONS];
    add_record((struct pmud_sim_record){.kind = PMUD_SIM_PROGRESS}, no_names, &news);
    flush();
}

void totals_begin(void)
{
    totals_drop();
    instructions_shown = threads_sum().of[INSTRUCTIONS];
    unsent_processes = 0;
}
