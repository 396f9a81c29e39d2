/* The one error convention: a status, and a sentence that names the cause and the fix. */
#ifndef PMUD_BASE_STATUS_H
#define PMUD_BASE_STATUS_H

#include <stdbool.h>

enum pmud_status {
    PMUD_OK,
    PMUD_BAD_SETTING,
    PMUD_BAD_ARGUMENT,
    PMUD_UNKNOWN_EVENT,
    PMUD_BAD_MODIFIER,
    PMUD_ABSENT_EVENT,
    PMUD_NO_PMU,
    PMUD_NOT_COUNTING,
    PMUD_NO_DRIVER,
    PMUD_NO_MSR_MODULE,
    PMUD_PARANOID,
    PMUD_SECCOMP,
    PMUD_FILE_MODE,
    PMUD_CAPABILITY,
    PMUD_LOCKDOWN,
    PMUD_ALLOW_LIST,
    PMUD_NOT_GRANTED,
    PMUD_DENIED,
    PMUD_NOT_PINNED,
    PMUD_NO_COUNTER,
    PMUD_BUSY,
    PMUD_WATCHDOG,
    PMUD_NO_USER_READS,
    PMUD_UNSUPPORTED,
    PMUD_NO_MEMORY,
    PMUD_NO_DESCRIPTOR,
    PMUD_SYSTEM,
    PMUD_LOST,
    PMUD_SPOILT, /* a loss after which the same counters can go on */
};

/* Stands between the cause and the fix in a refusal's format. In an argument it is mere text. */
#define PMUD_FIX "; fix: "
#define PMUD_STOP_WATCHDOG "sudo sysctl kernel.nmi_watchdog=0"

struct pmud_reason {
    enum pmud_status status;
    /* The offsets of PMUD_FIX in the text, and of the shell command that ends it; 0 if absent. */
    unsigned short fix_at, command_at;
    char text[500];
};

#define PMUD_PRINTF(string, first) __attribute__((format(printf, string, first)))
#define PMUD_NOINLINE __attribute__((noinline))
#define PMUD_COLD __attribute__((cold, noinline))

/* Records why this thread's call fails. The arguments may quote the previous reason. */
PMUD_COLD PMUD_PRINTF(2, 3) void pmud_record_refusal(enum pmud_status status, const char *format,
                                                     ...);
const struct pmud_reason *pmud_last_refusal(void);

/* A macro, so that compilers and analysers see which status comes back. */
#define pmud_refuse(status, ...) (pmud_record_refusal(status, __VA_ARGS__), status)

/* For a fix that the user can paste into a shell. The command follows the formatted text. */
#define pmud_refuse_with_command(status, command, ...)                                             \
    (pmud_record_refusal(status, __VA_ARGS__), pmud_append_command(command), status)
PMUD_COLD void pmud_append_command(const char *command);

/* The formatted text leads up to another reason, whose fix becomes this one's. */
#define pmud_refuse_because(status, cause, ...)                                                    \
    (pmud_record_refusal(status, __VA_ARGS__), pmud_append_reason(cause), status)
PMUD_COLD void pmud_append_reason(const struct pmud_reason *cause);

/* Refuses with errno's text after `what`, and leaves errno as it is. */
enum pmud_status pmud_refuse_errno(const char *what);

/* A reason found once, as by a probe, is kept and repeated to each caller that meets it. */
enum pmud_status pmud_keep_reason(struct pmud_reason *kept, enum pmud_status status);
enum pmud_status pmud_repeat_reason(const struct pmud_reason *kept);

#endif
