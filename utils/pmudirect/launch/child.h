/* Finding and running the user's command. */
#ifndef PMUD_UTILS_LAUNCH_CHILD_H
#define PMUD_UTILS_LAUNCH_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

/* As env and timeout have them, apart from the statuses that commands commonly give. */
#define EXIT_NOT_RUN 125
#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND 127

/* The file that execvp would run. Quits if there is none. */
const char *find_program(const char *name);
/* Whether running it gains privileges, or uses a file that we may not read. */
bool is_privileged(const char *path);
_Noreturn void become(char *const *words);

struct child {
    pid_t id;
    int gate;
};

/* Each process keeps one end of the pair. The new one gets the id 0. */
struct child fork_with_channel(void);

/* Notes our signals and limits, which each child gets, and raises the limits for us alone. */
void remember_start(void);
/* An alarm that was set before we started is meant for the command. */
void take_timers_for_child(void);
/* The child waits until it is run, and ends if we do first. */
struct child child_prepare(char *const *words);
void child_start(struct child child);
/* Takes its last status from waitpid. Gives the exit status, or 128 plus the signal. */
int child_has_ended(int status);
/* The signal that ended it, or 0. */
int childs_fatal_signal(void);
/* Ends us by SIGINT if that ended the child, since only then does a shell's loop stop. */
void share_childs_interrupt(void);

/* All that the command prints on stdout, or NULL if it fails. */
char *output_of(char *const *words);
/* The same with its stderr, whether or not it succeeds. NULL if it prints nothing. */
char *all_output_of(char *const *words, bool *has_succeeded);

#endif
