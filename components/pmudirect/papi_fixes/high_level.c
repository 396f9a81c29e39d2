/* What PAPI's high-level interface calls. Its users seldom check a result, and it goes on without
 * the events that fail, so each failure gets a line on stderr even if the log is not verbose. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "components/pmudirect/papi_fixes/overrides.h"
#include "src/base/log.h"

static void forget_last_refusal(void)
{
    pmud_record_refusal(PMUD_OK, "%s", "");
}

/* PAPI's core and other components give only a code. */
static const char *cause_of(int result)
{
    if (pmud_last_refusal()->status != PMUD_OK)
        return pmud_last_refusal()->text;
    const char *text = PAPI_strerror(result);
    return text != NULL ? text : "unknown error";
}

static void warn_of_absence(const char *name, int result)
{
    /* PAPI tries its default event twice. */
    static _Thread_local bool warned_of_cycles;

    if (strcmp(name, "PAPI_TOT_CYC") == 0) {
        if (warned_of_cycles)
            return;
        warned_of_cycles = true;
    }
    pmud_warn("the high-level run leaves out %.128s: %s", name, cause_of(result));
}

static void warn_if_cycles_stand_in(void)
{
    static atomic_bool warned;
    const char *wanted = getenv("PAPI_EVENTS");

    if (wanted != NULL && wanted[0] != '\0' && strcasestr(wanted, "PAPI_TOT_CYC") == NULL &&
        !atomic_exchange(&warned, true))
        pmud_warn("the high-level run can count nothing in PAPI_EVENTS, and counts PAPI_TOT_CYC "
                  "instead");
}

int pmud_hl_name_to_code(const char *name, int *code)
{
    forget_last_refusal();
    const int result = PAPI_event_name_to_code(name, code);

    if (result != PAPI_OK)
        warn_of_absence(name, result);
    return result;
}

int pmud_hl_add_event(int set, int code)
{
    char name[PAPI_MAX_STR_LEN] = "an event";

    PAPI_event_code_to_name(code, name);
    forget_last_refusal();
    const int result = PAPI_add_event(set, code);
    if (result != PAPI_OK)
        warn_of_absence(name, result);
    else if (code == PAPI_TOT_CYC)
        warn_if_cycles_stand_in();
    return result;
}

int pmud_hl_start(int set)
{
    forget_last_refusal();
    const int result = PAPI_start(set);

    if (result != PAPI_OK)
        pmud_warn("the high-level run cannot start, and will write no report: %s",
                  cause_of(result));
    return result;
}

/* After a failed read PAPI would drop the whole run, for an event whose first turn is yet to come.
 */
static int go_on_without_estimate(int result)
{
    static atomic_bool warned;

    if (result != PAPI_ECNFLCT)
        return result;
    if (!atomic_exchange(&warned, true))
        pmud_warn("some high-level regions lack an event's count: %s", cause_of(result));
    return PAPI_OK;
}

int pmud_hl_read(int set, long long *values)
{
    return go_on_without_estimate(PAPI_read(set, values));
}

int pmud_hl_read_ts(int set, long long *values, long long *cycles)
{
    const int result = PAPI_read_ts(set, values, cycles);

    if (result == PAPI_ECNFLCT)
        *cycles = PAPI_get_real_cyc();
    return go_on_without_estimate(result);
}

int pmud_hl_stop(int set, long long *values)
{
    return go_on_without_estimate(PAPI_stop(set, values));
}
