/* PAPI_add_events and PAPI_remove_events open a set only once. They must still do what the single
 * calls do. */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ctests/support.h"

#define MINOR "perf::MINOR-FAULTS"
#define MAJOR "perf::MAJOR-FAULTS"
#define PAGES 40
#define MOST_AT_ONCE 4

/* Each counts a page fault `weight` times. The user's events share terms with the others. */
static const struct {
    const char *name;
    int weight;
} kinds[] = {{FAULTS, 1}, {MINOR, 1},  {MAJOR, 0},   {FAULTS ":u=1", 1}, {MAJOR ":u=1", 0},
             {"BOTH", 2}, {"NONE", 0}, {"THREE", 3}, {"ALONE", 1}};

enum {
    KINDS = sizeof kinds / sizeof *kinds
};
static int codes[KINDS];

static void check_set(int set, const int *events, int count)
{
    int listed[KINDS], listed_count = KINDS;
    long long values[KINDS];

    CHECK_EQ(PAPI_num_events(set), count);
    if (count == 0)
        return;
    CHECK_OK(PAPI_list_events(set, listed, &listed_count));
    CHECK_OK(PAPI_start(set));
    touch_pages(PAGES);
    CHECK_OK(PAPI_stop(set, values));
    for (int i = 0; i < count; i++) {
        int kind = 0;

        while (codes[kind] != events[i])
            kind++;
        CHECK_EQ(listed[i], events[i]);
        CHECK_RANGE(values[i], kinds[kind].weight * PAGES, kinds[kind].weight * (PAGES + STRAY));
    }
}

/* Returns the limit that there was. */
static rlim_t limit_descriptors(rlim_t most)
{
    struct rlimit limit;

    CHECK_EQ(getrlimit(RLIMIT_NOFILE, &limit), 0);
    const rlim_t before = limit.rlim_cur;
    limit.rlim_cur = most;
    CHECK_EQ(setrlimit(RLIMIT_NOFILE, &limit), 0);
    return before;
}

static int index_of(int code, const int *events, int count)
{
    while (--count >= 0 && events[count] != code)
        continue;
    return count;
}

TEST(random_changes_that_are_refused_half_way_leave_the_right_counts)
{
    int set = PAPI_NULL, events[KINDS], count = 0, cut_short = 0;
    unsigned random = 1;

    use_event_file("PAPI_USER_EVENTS_FILE",
                   "EVENT,BOTH,DERIVED_ADD," FAULTS "," MINOR "\n"
                   "EVENT,NONE,DERIVED_ADD," MAJOR "," MAJOR ":u=1\n"
                   "EVENT,THREE,DERIVED_ADD," MINOR "," FAULTS ":u=1," MINOR ":u=1\n"
                   "EVENT,ALONE,NOT_DERIVED," MINOR "\n");
    init_papi();
    for (int i = 0; i < KINDS; i++)
        codes[i] = code_of(kinds[i].name);
    touch_pages(PAGES);
    CHECK_OK(PAPI_create_eventset(&set));
    const int descriptors = count_descriptors(), lowest_free = dup(STDIN_FILENO);
    close(lowest_free);

    for (int turn = 0; turn < 3000; turn++) {
        const int number = 1 + rand_r(&random) % MOST_AT_ONCE;
        const bool adds = count == 0 || rand_r(&random) % 2;
        int changed[MOST_AT_ONCE], result;

        for (int i = 0; i < number; i++)
            changed[i] = adds ? codes[rand_r(&random) % KINDS] : events[rand_r(&random) % count];
        if (adds) {
            const rlim_t usual = limit_descriptors((rlim_t)lowest_free + 1 + rand_r(&random) % 12);

            result = PAPI_add_events(set, changed, number);
            limit_descriptors(usual);
        } else {
            result = PAPI_remove_events(set, changed, number);
        }
        const int done = result == PAPI_OK ? number : result;
        for (int i = 0; i < done; i++) {
            const int at = index_of(changed[i], events, count);

            CHECK_EQ(at < 0, adds);
            if (adds)
                events[count++] = changed[i];
            else
                memmove(&events[at], &events[at + 1], (size_t)(--count - at) * sizeof *events);
        }
        cut_short +=
            adds && done > 0 && done < number && index_of(changed[done], events, count) < 0;
        check_set(set, events, count);
        if (count == 0)
            CHECK_EQ(count_descriptors(), descriptors);
    }
    CHECK_RANGE(cut_short, 20, 3000);
}
