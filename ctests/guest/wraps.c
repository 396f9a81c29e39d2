/* Counts past 32 bits. For a guest where an instruction takes 64 ns, and so 64 cycles. */
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/support.h"

#define WRAP (1LL << 32)
#define CYCLES_PER_TURN (64LL * INSTRUCTIONS_PER_TURN)

/* Cycles twice: one takes the cycle counter, and the other a 32-bit event counter. */
static int start_cycles(void)
{
    pin_to(0);
    capture_stderr(true);
    init_papi();
    const int set = NEW_SET("CPU_CYCLES", "cpu_cycles", "INST_RETIRED");
    CHECK_OK(PAPI_start(set));
    CHECK_STR_HAS(captured(), getenv("EXPECTED_ROUTE"));
    return set;
}

/* Direct counts also hold the keeper's few hundred instructions a wake. */
static void check_turns(const long long values[3], long long turns)
{
    const long long cycles = turns * CYCLES_PER_TURN, instructions = turns * INSTRUCTIONS_PER_TURN;

    CHECK_RANGE(values[0], cycles, cycles + cycles / 1000);
    CHECK_RANGE(values[1], cycles, cycles + cycles / 1000);
    CHECK_RANGE(values[2], instructions, instructions + instructions / 1000);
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
    const int set = start_cycles();
    long long values[3], last = 0;

    while (last < WRAP + WRAP / 8) {
        known_loop(20000);
        CHECK_OK(PAPI_read(set, values));
        CHECK_RANGE(values[1] - last, 20000 * CYCLES_PER_TURN, 25000 * CYCLES_PER_TURN);
        last = values[1];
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
    CHECK_RANGE(values[2], 0, 1000000);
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
    CHECK_OK(PAPI_stop(set, values));
}
