// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/totals.h"

#include "utils/simulator/threads.h"

const char *totals_file;

static struct counts already_written;

/* The file is opened each time, so that the program never meets a descriptor of ours. */
static void append(const struct pmud_sim_record *record)
{
    const Int file = VG_(fd_open)(totals_file, VKI_O_WRONLY | VKI_O_APPEND, 0);

    /* A process that outlives the run finds the file gone. The reader notices any other loss. */
    if (file < 0)
        return;
    VG_(write)(file, record, sizeof *record);
    VG_(close)(file);
}

void totals_begin(void)
{
    already_written = threads_sum();
}

void totals_write(int64_t processes)
{
    if (totals_file == NULL)
        return;
    const struct counts now = threads_sum();
    struct pmud_sim_record record = {.processes = processes};

    for (unsigned event = 0; event < PMUD_SIM_EVENTS; event++)
        record.counts[event] =
            value_of_event(event, &now) - value_of_event(event, &already_written);
    already_written = now;
    append(&record);
}
