#include "utils/pmudirect/simulate/tally.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "utils/pmudirect/launch/child.h"

#define FIRST_PROGRESS_SECONDS 3
#define LONGEST_SILENCE_SECONDS 60

/* The path is absolute, since the command may change its folder. NULL if it cannot be made. */
static char *make_pipe_in(const char *folder)
{
    char *base = folder != NULL ? realpath(folder, NULL) : NULL;

    if (base == NULL)
        return NULL;
    char *name = formatted("%s/pmudirect-XXXXXX", base);
    const int file = mkstemp(name);

    free(base);
    if (file >= 0 && close(file) == 0 && unlink(name) == 0 && mkfifo(name, 0600) == 0)
        return name;
    free(name);
    return NULL;
}

/* Records are written whole. Not through stdio, whose lock would hold up a fork. */
static bool read_part(const struct tally *tally, void *part, size_t size)
{
    return TEMP_FAILURE_RETRY(read(tally->pipe, part, size)) == (ssize_t)size;
}

/* In whole lines, ever more rarely: one that is redrawn would wipe out the command's own output. */
static void show_progress(struct tally *tally)
{
    const time_t elapsed = (time_t)seconds_on(CLOCK_MONOTONIC) - tally->began;

    if (elapsed < tally->next_progress || tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;
    tally->next_progress = elapsed + MIN(elapsed, LONGEST_SILENCE_SECONDS);
    complain("%.2f billion instructions simulated in %ld s", (double)tally->instructions_run / 1e9,
             (long)elapsed);
}

static int by_id(const void *one, const void *other)
{
    return ((const struct tallied_thread *)one)->id - ((const struct tallied_thread *)other)->id;
}

static void add_to_thread(struct tally *tally, const struct pmud_sim_record *record,
                          const char *name)
{
    const struct tallied_thread key = {(pid_t)record->id, .next = tally->threads};
    bool is_new;
    struct tallied_thread *thread =
        find_or_add(&tally->threads_by_id, &key, sizeof key, by_id, &is_new);

    tally->threads = is_new ? thread : tally->threads;
    snprintf(thread->name, sizeof thread->name, "%.15s", name);
    add_events(thread->counts, record->counts);
}

static void take_record(struct tally *tally, const struct pmud_sim_record *record,
                        const char *const *names)
{
    tally->missing += record->processes;
    tally->signalled += record->was_signalled;
    tally->failed += record->has_failed;
    tally->has_marks |= record->has_marks != 0;
    tally->has_own_work |= record->has_own_work != 0;
    tally->matched_patterns |= record->matched_patterns;
    if (record->kind == PMUD_SIM_OWN_WORK) {
        add_events(tally->counts, record->counts);
    } else if (record->kind == PMUD_SIM_WAITING) {
        add_events(tally->waiting, record->counts);
    } else if (record->kind == PMUD_SIM_THREAD) {
        add_to_thread(tally, record, names[0]);
    } else if (record->kind == PMUD_SIM_PROGRESS) {
        tally->instructions_run += record->counts[PMUD_SIM_INSTRUCTIONS];
        show_progress(tally);
    }
    if (tally->profile != NULL)
        profile_add(tally->profile, record, names);
}

/* A record without names is our own, and ends the reading. */
static void *read_records(void *context)
{
    struct tally *tally = context;
    struct pmud_sim_record record;
    char text[PMUD_SIM_LONGEST_WRITE + PMUD_SIM_NAMES];

    while (read_part(tally, &record, sizeof record) && record.names_size != 0 &&
           record.names_size <= PMUD_SIM_LONGEST_WRITE &&
           read_part(tally, text, record.names_size)) {
        const char *names[PMUD_SIM_NAMES] = {text};

        memset(text + record.names_size, '\0', PMUD_SIM_NAMES);
        for (unsigned i = 1; i < PMUD_SIM_NAMES; i++)
            names[i] = strchr(names[i - 1], '\0') + 1;
        take_record(tally, &record, names);
    }
    return NULL;
}

void tally_begin(struct tally *tally, struct profile *profile)
{
    /* The command itself is missing until it ends. */
    *tally = (struct tally){.missing = 1,
                            .shows_progress = isatty(STDERR_FILENO),
                            .began = (time_t)seconds_on(CLOCK_MONOTONIC),
                            .next_progress = FIRST_PROGRESS_SECONDS,
                            .profile = profile,
                            .pipe_name = make_pipe_in(getenv("TMPDIR"))};
    if (tally->pipe_name == NULL)
        tally->pipe_name = make_pipe_in("/tmp");
    if (tally->pipe_name == NULL)
        quit(EXIT_NOT_RUN,
             "cannot create a named pipe in /tmp: %m" PMUD_FIX "set TMPDIR to a folder of yours");
    tally->pipe = open(tally->pipe_name, O_RDWR | O_CLOEXEC);
    if (tally->pipe < 0 || pthread_create(&tally->reader, NULL, read_records, tally) != 0) {
        unlink(tally->pipe_name);
        quit(EXIT_NOT_RUN, "cannot read the simulator's counts: %m");
    }
}

void tally_end(struct tally *tally)
{
    static const struct pmud_sim_record last;

    unlink(tally->pipe_name);
    if (TEMP_FAILURE_RETRY(write(tally->pipe, &last, sizeof last)) < 0)
        quit(EXIT_NOT_RUN, "cannot read the simulator's counts: %m");
    pthread_join(tally->reader, NULL);
    close(tally->pipe);
    free(tally->pipe_name);
}
