// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/totals.h"

#include "utils/simulator/profile.h"
#include "utils/simulator/threads.h"

#define LONGEST_NAME                                                                               \
    ((PMUD_SIM_LONGEST_WRITE - sizeof(struct pmud_sim_record)) / PMUD_SIM_NAMES - 1)
#define PATIENCE_MS 100
#define PROGRESS_MS 2000
#define BLOCKS_PER_LOOK 100000
#define POLLOUT 4

const char *totals_pipe;
uint64_t totals_events;
bool totals_show_progress;
bool totals_by_thread;

/* Whole records, so that those of several processes cannot mingle. */
static struct batch {
    char bytes[PMUD_SIM_LONGEST_WRITE];
    SizeT size;
    struct counts counts;
    int32_t processes;
} batch;

static const char *const no_names[PMUD_SIM_NAMES] = {"", "", "", ""};
static struct counts sent;
static int32_t unsent_processes;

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
        add_counts(&sent, &batch.counts);
        unsent_processes -= batch.processes;
    }
    batch.size = 0;
    batch.counts = (struct counts){0};
    batch.processes = 0;
}

static void add_record(struct pmud_sim_record record, const char *const *names,
                       const struct counts *counts)
{
    SizeT lengths[PMUD_SIM_NAMES];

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
    if (record.thread == 0)
        add_counts(&batch.counts, counts);
    batch.processes += record.processes;
}

static void add_line(const struct line *line)
{
    add_record((struct pmud_sim_record){.line = (uint32_t)line->number}, line->names,
               &line->counts);
}

/* Until the program names a thread, the kernel knows it by this tool's name. */
static const char *name_of(const struct thread *thread)
{
    static char name[17];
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

static void add_thread(struct thread *thread)
{
    const char *const names[PMUD_SIM_NAMES] = {name_of(thread), "", "", ""};
    struct counts news = *counts_of_thread(thread);

    for (unsigned counter = 0; counter < COUNTERS; counter++)
        news.of[counter] -= thread->told.of[counter];
    add_counts(&thread->told, &news);
    add_record((struct pmud_sim_record){.thread = thread->kernel_id}, names, &news);
}

void totals_end_thread(ThreadId id)
{
    for (struct thread *thread = threads_first(); thread != NULL && totals_by_thread;
         thread = thread->next)
        if (thread->valgrind_id == id) {
            add_thread(thread);
            flush();
        }
    threads_end(id);
}

void totals_send(int32_t processes, bool was_signalled)
{
    if (totals_pipe == NULL)
        return;
    profile_hand_over(add_line);
    for (struct thread *thread = threads_first(); thread != NULL && totals_by_thread;
         thread = thread->next)
        add_thread(thread);

    struct counts rest = threads_sum();
    for (unsigned counter = 0; counter < COUNTERS; counter++)
        rest.of[counter] -= sent.of[counter] + batch.counts.of[counter];
    unsent_processes += processes;
    add_record(
        (struct pmud_sim_record){.processes = unsent_processes, .was_signalled = was_signalled},
        no_names, &rest);
    flush();
}

void totals_send_failure(void)
{
    if (totals_pipe == NULL)
        return;
    add_record((struct pmud_sim_record){.processes = unsent_processes - batch.processes - 1,
                                        .has_failed = true},
               no_names, &(struct counts){0});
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
    totals_send(0, false);
}

void totals_begin(void)
{
    sent = threads_sum();
    unsent_processes = 0;
}
