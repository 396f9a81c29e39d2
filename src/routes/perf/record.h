/* Reading one group by a system call. */
#ifndef PMUD_ROUTES_PERF_RECORD_H
#define PMUD_ROUTES_PERF_RECORD_H

#include <unistd.h>

#include "src/routes/perf/groups.h"

/* A group gives its size, the two times if asked for, and its counts. An event that is read alone
 * gives its count, the times, and its id. */
struct pmud_perf_record {
    uint64_t words[3 + PMUD_MAX_EVENTS];
    ssize_t size; /* what read() returned */
};

/* A high number is read on trust. If it was the program's file after all, this undoes the read. */
PMUD_COLD void pmud_perf_put_back(const struct pmud_descriptor *descriptor, ssize_t size);

/* Gives the counts, which are in the record, or NULL if it is not that group's. */
static inline const uint64_t *pmud_perf_read_record(const struct pmud_perf_counter *leader,
                                                    bool timed, struct pmud_perf_record *record)
{
    const unsigned count = leader->record_size, heading = timed ? 3 : 1;
    const size_t size = (heading + count) * sizeof(uint64_t);

    record->size = read(pmud_descriptor_for_reading(&leader->descriptor), record->words, size);
    if (record->size == (ssize_t)size) {
        if (count == 1 && record->words[heading] == leader->id)
            return record->words;
        if (count > 1 && record->words[0] == count)
            return record->words + heading;
    }
    pmud_perf_put_back(&leader->descriptor, record->size);
    return NULL;
}

static inline struct pmud_times pmud_perf_times_of(const struct pmud_perf_record *record)
{
    return (struct pmud_times){record->words[1], record->words[2]};
}

#endif
