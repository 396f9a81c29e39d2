/* A second process in our process group. No field of a signal says whether it was sent to the
 * group or to us alone, but only in the first case does the witness get it too. */
#ifndef PMUD_UTILS_LAUNCH_GROUP_SIGNALS_H
#define PMUD_UTILS_LAUNCH_GROUP_SIGNALS_H

#include <signal.h>

#include "utils/pmudirect/launch/child.h"

/* The caller has blocked the signals that it will ask about. The witness ends when we do. */
struct child witness_start(pid_t command, char *const *words);
void witness_end(struct child witness);

/* Whether it got that signal from the same sender. Each one that it got answers only once. */
bool witness_got(struct child witness, const siginfo_t *signal, bool may_wait);
/* Until the next question, it sends us SIGCONT whenever the command is not stopped. */
void witness_stand_in(struct child witness);

#endif
