/* Each call fails in turn, while software events count on this machine's own kernel. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ctests/faults/measurement.h"
#include "ctests/faults/seams.h"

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

#define STEPS 3
#define REGIONS_FILE "papi_hl_output/rank_000000.json"

static struct fault *fault;
static unsigned failing_call;

/* Like most programs, it ignores the results. */
static void run_regions(void)
{
    init_papi();
    touch_pages(1);
    fail_call(failing_call, fault);
    PAPI_hl_region_begin("outer");
    for (int i = 0; i < STEPS; i++) {
        PAPI_hl_region_begin("step");
        touch_pages(PAGES);
        PAPI_hl_region_end("step");
        PAPI_hl_read("outer");
    }
    PAPI_hl_region_end("outer");
    exit(EXIT_SUCCESS);
}

static long long number_after(const char *text, const char *key)
{
    const char *found = strstr(text, key);

    CHECK(found != NULL);
    return strtoll(found + strcspn(found, "0123456789"), NULL, 10);
}

/* Checks the count of each, in a record or a sum. */
static long long count_steps_in_file(void)
{
    char text[16384] = "";
    FILE *file = fopen(REGIONS_FILE, "re");
    long long steps = 0;

    if (file == NULL)
        return 0;
    CHECK(fread(text, 1, sizeof text - 1, file) < sizeof text - 1);
    CHECK(fclose(file) == 0 && unlink(REGIONS_FILE) == 0);
    for (const char *entry = text;
         strstr(text, FAULTS) != NULL && (entry = strstr(entry + 1, "\"step\"")) != NULL;) {
        const char *sum = strstr(entry, "\"calls\"");
        const long long calls =
            sum != NULL && sum < strstr(entry, FAULTS) ? number_after(sum, "calls") : 1;

        CHECK_RANGE(number_after(entry, FAULTS), calls * PAGES, calls * PAGES * 3 / 2);
        steps += calls;
    }
    return steps;
}

TEST(regions_are_right_or_named_as_missing)
{
    char folder[] = "/tmp/regionsXXXXXX";

    CHECK(mkdtemp(folder) != NULL && chdir(folder) == 0);
    setenv("PAPI_OUTPUT_DIRECTORY", folder, 1);
    setenv("PAPI_EVENTS", FAULTS, 1);
    setenv("OMPI_COMM_WORLD_RANK", "0", 1);
    fault = mmap(NULL, sizeof *fault, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(fault != MAP_FAILED);
    capture_stderr(false);
    do {
        failing_call++;
        fault->function = NULL;
        CHECK_EQ(status_of_child(run_regions), 0);
        const long long steps = count_steps_in_file();
        const char *said = captured();

        CHECK(steps == STEPS ||
              (steps < STEPS && fault->function != NULL && strstr(said, "the high-level") != NULL));
        rmdir("papi_hl_output");
    } while (fault->function != NULL);
    printf("# %u calls failed in turn\n", failing_call - 1);
    CHECK(failing_call > 10 && rmdir(folder) == 0);
}
