/* Standing in for the command: signals meant for it reach it once, and we stop when it stops. */
#ifndef PMUD_UTILS_LAUNCH_RELAY_H
#define PMUD_UTILS_LAUNCH_RELAY_H

#include <stdbool.h>
#include <sys/types.h>

/* From now on no catchable signal ends or stops us. Call it before any thread starts. */
void hold_signals(void);
/* Lets Ctrl-Z stop us again, while there is no command to decide that. */
void allow_stops(void);
/* Whether a signal has come that would have ended us. */
bool was_asked_to_stop(void);

/* Before the command's counters open, which the witness must not hold. `words` lie in argv. */
void relay_prepare(pid_t command, char *const *words);
void relay_start(bool is_traced);
/* For a traced command, whose stops only its tracer may wait for. */
void relay_take_stop(int number);
/* The command's id is no longer its own. */
void relay_forget_command(void);
void relay_end(void);

/* Sleeps so long, which is under a second, or until a child changes its state. */
void nap(double seconds);

#endif
