#include "utils/pmudirect/common/reasons.h"

#include <string.h>

#include "utils/pmudirect/common/text.h"

struct parts {
    struct pmud_reason whole; /* cut short at the fix */
    const char *fix, *command;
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

static void take_apart(const struct pmud_reason *reason, struct parts *parts)
{
    *parts = (struct parts){.whole = *reason, .fix = "", .command = ""};
    if (reason->fix_at != 0) {
        parts->whole.text[reason->fix_at] = '\0';
        parts->fix = reason->text + reason->fix_at + strlen(PMUD_FIX);
    }
    if (reason->command_at != 0)
        parts->command = reason->text + reason->command_at;
}

static void print_part(FILE *out, const char *label, const char *text)
{
    if (*text != '\0')
        fprintf(out, "    %s%s\n", label, printable(text));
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

void json_reason(json_object *parent, const char *key, const struct pmud_reason *reason)
{
    struct parts parts;

    if (reason->status == PMUD_OK) {
        json_text(parent, key, NULL);
        return;
    }
    take_apart(reason, &parts);
    json_object *object = json_add_object(parent, key);
    json_text(object, "cause", cause_name(reason->status));
    json_text(object, "reason", parts.whole.text);
    json_text(object, "fix", parts.fix);
    json_text(object, "command", parts.command);
}
