#include "src/base/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

static _Thread_local struct pmud_reason last_refusal;

void pmud_record_refusal(enum pmud_status status, const char *format, ...)
{
    const int saved_errno = errno;
    struct pmud_reason reason = {.status = status};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);
    last_refusal = reason;
    errno = saved_errno;
}

const struct pmud_reason *pmud_last_refusal(void)
{
    return &last_refusal;
}

enum pmud_status pmud_refuse_errno(const char *what)
{
    if (errno == ENOMEM)
        return pmud_refuse(PMUD_NO_MEMORY, "%s: out of memory", what);
    if (errno == EMFILE || errno == ENFILE)
        return pmud_refuse(PMUD_NO_DESCRIPTOR, "%s: out of file descriptors" PMUD_FIX "%s", what,
                           "raise the limit with ulimit -n");
    return pmud_refuse(PMUD_SYSTEM, "%s: %m", what);
}

enum pmud_status pmud_keep_reason(struct pmud_reason *kept, enum pmud_status status)
{
    *kept = status == PMUD_OK ? (struct pmud_reason){.status = PMUD_OK} : last_refusal;
    return status;
}

enum pmud_status pmud_repeat_reason(const struct pmud_reason *kept)
{
    if (kept->status != PMUD_OK)
        last_refusal = *kept;
    return kept->status;
}
