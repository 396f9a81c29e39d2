/* Counts past the end of a counter. A guest's script sets WIDTH to the bits that one has, and SHIFT
 * to its own --shift. */
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/support.h"

#define WRAP (1LL << number_from("WIDTH"))
#define CYCLES_PER_TURN ((long long)INSTRUCTIONS_PER_TURN << number_from("SHIFT"))

/* Cycles twice, for the cycle counter and an event counter. A small chip takes the first few. */
static const char *const names[] = {"PAPI_TOT_CYC", "perf::cycles", "PAPI_TOT_INS"};
static int event_count;
/* As on a chip with no privilege filter. */
static bool counts_the_kernel;

static long number_from(const char *variable)
{
    const char *text = getenv(variable);

    test_check(TEST_SITE(variable), text != NULL);
    return strtol(text, NULL, 10);
}

static int start_cycles(void)
{
    pin_to(0);
    capture_stderr(true);
    init_papi_for_route(getenv("EXPECTED_ROUTE"));
    counts_the_kernel = PAPI_get_component_info(0)->default_domain & PAPI_DOM_KERNEL;
    const int set = NEW_SET(names[0]);
    for (event_count = 1; event_count < 3 && event_count < PAPI_num_cmp_hwctrs(0); event_count++)
        CHECK_OK(PAPI_add_named_event(set, names[event_count]));
    CHECK_OK(PAPI_start(set));
    CHECK_STR_HAS(captured(), getenv("EXPECTED_ROUTE"));
    return set;
}

/* Direct counts also hold the poller's few hundred instructions a wake. */
static void check_turns(const long long values[3], long long turns)
{
    for (int i = 0; i < event_count; i++) {
        const long long least = turns * (i < 2 ? CYCLES_PER_TURN : INSTRUCTIONS_PER_TURN);

        CHECK_RANGE(values[i], least, least + least / (counts_the_kernel ? 8 : 1000));
    }
}

TEST(three_wraps_with_no_read)
{
    const long long turns = (3 * WRAP + WRAP / 3) / CYCLES_PER_TURN;
    const int set = start_cycles();
    long long values[3];

    known_loop((unsigned long)turns);
    CHECK_OK(PAPI_stop(set, values));
    check_turns(values, turns);
}

TEST(reads_across_a_wrap_never_jump)
{
    const long long end = WRAP + WRAP / 8, step = 20000 * CYCLES_PER_TURN;
    const int set = start_cycles();
    const long long most_extra = counts_the_kernel ? WRAP / 64 : step / 4;
    long long values[3], last[2] = {0, 0};

    while (last[0] < end) {
        known_loop(20000);
        CHECK_OK(PAPI_read(set, values));
        for (int i = 0; i < MIN(2, event_count); i++) {
            CHECK_RANGE(values[i] - last[i], step, step + most_extra);
            last[i] = values[i];
        }
    }
}

/* epoll_wait is one of the calls that no signal's SA_RESTART resumes. */
TEST(sleeping_is_neither_interrupted_nor_a_loss)
{
    const int set = start_cycles(), events = epoll_create1(0);
    struct epoll_event event;
    long long values[3];

    CHECK_EQ(epoll_wait(events, &event, 1, 15000), 0);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_RANGE(values[event_count - 1], 0, counts_the_kernel ? WRAP / 2 : 1000000);
}

/* Another task keeps the CPU busy, and so the direct counters running, while we are stopped. */
TEST(wraps_under_sigstop_are_a_loss)
{
    const pid_t parent = getpid();
    long long values[3];
    int go[2];

    CHECK_EQ(pipe(go), 0);
    const pid_t child = fork();
    if (child == 0) {
        CHECK_EQ(read(go[0], values, 1), 1);
        kill(parent, SIGSTOP);
        known_loop((unsigned long)((WRAP + WRAP / 100) / CYCLES_PER_TURN));
        kill(parent, SIGCONT);
        _exit(0);
    }
    const int set = start_cycles();
    CHECK_EQ(write(go[1], "", 1), 1);
    waitpid(child, NULL, 0);
    CHECK_EQ(PAPI_stop(set, values), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "long enough to wrap");
    CHECK_OK(PAPI_stop(set, NULL));
}
