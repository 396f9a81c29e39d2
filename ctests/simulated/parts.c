/* Usage: parts STEP... Each step is a number of operations, a mark, or a function below. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#include "flops.h"

/* Valgrind 3.19 has no cachegrind.h. */
#define CACHEGRIND(request)                                                                        \
    VALGRIND_DO_CLIENT_REQUEST_STMT(VG_USERREQ_TOOL_BASE('C', 'G') + (request), 0, 0, 0, 0, 0)
#define TEAM 3

static volatile char array[16 << 10];

FUNCTION void region(long count)
{
#pragma omp parallel num_threads(TEAM)
    leaf(count);
}

FUNCTION void solve(void)
{
    region(1000);
    flops(1);
}

FUNCTION void check(void)
{
    region(10);
    flops(2);
}

FUNCTION void nest(void)
{
#pragma omp parallel num_threads(2)
    {
        solve();
#pragma omp barrier
        check();
    }
}

FUNCTION void sweep(void)
{
    for (size_t i = 0; i < sizeof array; i += 64)
        array[i] = 1;
}

FUNCTION void resweep(void)
{
    sweep();
}

static void mark(const char *step)
{
    if (strcmp(step, "zero") == 0)
        CALLGRIND_ZERO_STATS;
    else if (strcmp(step, "dump") == 0)
        CALLGRIND_DUMP_STATS;
    else if (strcmp(step, "toggle") == 0)
        CALLGRIND_TOGGLE_COLLECT;
    else if (strcmp(step, "start") == 0)
        CALLGRIND_START_INSTRUMENTATION;
    else if (strcmp(step, "stop") == 0)
        CALLGRIND_STOP_INSTRUMENTATION;
    else
        CACHEGRIND(strcmp(step, "cg_stop") == 0);
}

int main(int argc, char **argv)
{
    for (char **step = argv + 1; step < argv + argc; step++) {
        if (**step <= '9')
            leaf(strtol(*step, NULL, 10));
        else if (strcmp(*step, "solve") == 0)
            solve();
        else if (strcmp(*step, "check") == 0)
            check();
        else if (strcmp(*step, "nest") == 0)
            nest();
        else if (strcmp(*step, "sweep") == 0)
            sweep();
        else if (strcmp(*step, "resweep") == 0)
            resweep();
        else if (strcmp(*step, "fork") != 0)
            mark(*step);
        else if (fork() == 0)
            _exit(0);
        else
            wait(NULL);
    }
    return 0;
}
