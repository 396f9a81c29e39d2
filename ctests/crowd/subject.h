/* What a counting thread does in a scene. */
#ifndef PMUD_CTESTS_CROWD_SUBJECT_H
#define PMUD_CTESTS_CROWD_SUBJECT_H

#include "ctests/crowd/stage.h"

/* Ends the process if the test's own call failed, which the director reports as a crash. */
void require(bool holds, const char *what);
/* Says that this task is ready, and returns when all are. */
void await_the_others(struct performance *now);
void play_subject(struct stage *stage, int index);

/* Both give what the subject's own set should have counted of it. */
struct work act(struct ledger *ledger, const struct subject *subject);
struct work rest(struct ledger *ledger, int milliseconds);

#endif
