/* Which sets each thread holds, so that thread exit, fork, shutdown and exit can find them. */
#ifndef PMUD_COUNTING_THREADS_H
#define PMUD_COUNTING_THREADS_H

#include "src/counting/set.h"

struct pmud_thread {
    void *pointer;
    pid_t id;
    LIST_HEAD(, pmud_set) sets;
    struct pmud_session *session;
    struct pmud_set *direct_set; /* the one that the session counts for */
    LIST_ENTRY(pmud_thread) link;
};

const struct pmud_machine *pmud_counting_machine(void);

/* Makes the set the calling thread's. Until pmud_leave, that thread may work on all its sets. */
enum pmud_status pmud_enter(struct pmud_set *set);
/* Until pmud_leave, the caller may work on any thread's sets and lists. */
void pmud_enter_alone(void);
/* Until pmud_leave, no other thread works on sets that are not its own. */
void pmud_enter_shared(void);
void pmud_leave(void);

/* Frees the descriptors of stopped sets, which open again at their next start. False if that gains
 * nothing. The caller has not entered. */
bool pmud_close_idle_sets(void);

/* Empties the set and takes it from its thread. The caller has entered alone. */
void pmud_set_discard(struct pmud_set *set);

#endif
