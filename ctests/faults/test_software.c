/* Each call fails in turn, while software events count on this machine's own kernel. */
#include <stdlib.h>

#include "ctests/faults/measurement.h"

#define PAGES 200

static void cause_faults(int units)
{
    touch_pages(units * PAGES);
}

static struct scenario page_faults = {
    .events = {{FAULTS, PAGES, PAGES - 1}, {"perf::MINOR-FAULTS", PAGES, PAGES - 1}},
    .work = cause_faults,
    .route = "only software events",
};

TEST(software_events)
{
    capture_stderr(true);
    fail_each_call(&page_faults);
}

static void ignore_overflow(int set, void *address, long long overflowed, void *context)
{
    (void)set;
    (void)address;
    (void)overflowed;
    (void)context;
}

static int ask_for_overflow(int set)
{
    int code;
    const int result = PAPI_event_name_to_code(FAULTS, &code);

    return result == PAPI_OK ? PAPI_overflow(set, code, PAGES / 2, 0, ignore_overflow) : result;
}

TEST(software_events_that_overflow)
{
    capture_stderr(true);
    page_faults.spares_initialisation = true;
    page_faults.set_options = ask_for_overflow;
    fail_each_call(&page_faults);
}
