/* Finding the threads to count: those of running processes, or a command's as they start. */
#ifndef PMUD_UTILS_MEASURE_TASKS_H
#define PMUD_UTILS_MEASURE_TASKS_H

#include "utils/pmudirect/measure/event_sets.h"

struct ids {
    pid_t *all;
    size_t count;
};

/* Quits unless the text is the id of a running process. */
void add_process(struct ids *processes, const char *text);
/* At most so many, of those that are running. The list is on the heap. */
struct ids threads_of(struct ids processes, size_t most);
bool is_any_running(struct ids processes);
/* Each thread gets a meter, which also counts the threads and children that it starts. */
enum pmud_status attach_to(struct meters *meters, struct ids processes);

/* From now on, waitpid(-1) tells of each thread and process that the child starts. */
enum pmud_status follow(pid_t child);
/* Takes such a status, opens or closes a meter, and lets the thread go on. */
void follow_on(struct meters *meters, pid_t task, int status);
/* For a status that is a stop: the signal if job control caused it, else 0. */
int job_stop_signal(int status);

#endif
