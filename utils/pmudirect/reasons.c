#include "utils/pmudirect/reasons.h"

#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/text.h"

struct parts {
    struct pmud_reason whole; /* cut short at the fix */
    const char *fix;
    char command[sizeof(struct pmud_reason)];
};

/* These are a promise to users: see docs/command.md. */
const char *cause_name(enum pmud_status status)
{
    static const char *const names[] = {
        [PMUD_BAD_SETTING] = "bad_setting", [PMUD_ABSENT_EVENT] = "absent_event",
        [PMUD_NO_PMU] = "no_pmu",           [PMUD_NOT_COUNTING] = "not_counting",
        [PMUD_NO_DRIVER] = "no_driver",     [PMUD_NO_MSR_MODULE] = "no_msr_module",
        [PMUD_PARANOID] = "paranoid",       [PMUD_SECCOMP] = "seccomp",
        [PMUD_FILE_MODE] = "file_mode",     [PMUD_CAPABILITY] = "capability",
        [PMUD_LOCKDOWN] = "lockdown",       [PMUD_ALLOW_LIST] = "allow_list",
        [PMUD_NOT_GRANTED] = "not_granted", [PMUD_DENIED] = "denied",
        [PMUD_NOT_PINNED] = "not_pinned",   [PMUD_BUSY] = "busy",
        [PMUD_WATCHDOG] = "watchdog",       [PMUD_NO_USER_READS] = "no_user_reads",
        [PMUD_UNSUPPORTED] = "unsupported",
    };

    return status < sizeof names / sizeof *names && names[status] != NULL ? names[status] : "other";
}

/* In a fix, a command begins with echo or sudo, and ends with its clause. */
static void take_apart(const struct pmud_reason *reason, struct parts *parts)
{
    *parts = (struct parts){.whole = *reason, .fix = ""};
    char *mark = strstr(parts->whole.text, PMUD_FIX);

    if (mark == NULL)
        return;
    *mark = '\0';
    parts->fix = mark + strlen(PMUD_FIX);
    /* A setting's reason quotes the user's text, which must not pass for a command of ours. */
    if (reason->status == PMUD_BAD_SETTING)
        return;
    const char *command = strncmp(parts->fix, "echo ", strlen("echo ")) == 0
                              ? parts->fix
                              : strstr(parts->fix, "sudo ");
    if (command != NULL)
        snprintf(parts->command, sizeof parts->command, "%.*s", (int)strcspn(command, ","),
                 command);
}

static void print_part(FILE *out, const char *label, const char *text)
{
    char *line = printable(text);

    if (*line != '\0')
        fprintf(out, "    %s%s\n", label, line);
    free(line);
}

void print_reason(FILE *out, const struct pmud_reason *reason)
{
    struct parts parts;

    take_apart(reason, &parts);
    print_part(out, "", parts.whole.text);
    if (strcmp(parts.fix, parts.command) != 0)
        print_part(out, "fix: ", parts.fix);
    print_part(out, "run: ", parts.command);
}

void json_reason(struct json *json, const char *key, const struct pmud_reason *reason)
{
    struct parts parts;

    if (reason->status == PMUD_OK) {
        json_text(json, key, NULL);
        return;
    }
    take_apart(reason, &parts);
    json_open(json, key, '{');
    json_text(json, "cause", cause_name(reason->status));
    json_text(json, "reason", parts.whole.text);
    json_text(json, "fix", parts.fix);
    json_text(json, "command", parts.command);
    json_close(json, '}');
}
