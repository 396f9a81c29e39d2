/* perf's pages count as locked memory. For a guest that allows user-space reads. */
#include <sys/resource.h>
#include <unistd.h>

#include "ctests/support.h"

#define NOBODY 65534

TEST(with_no_memory_to_lock_reads_use_system_calls)
{
    long long values[2];

    write_file("/proc/sys/kernel/perf_event_mlock_kb", "0");
    CHECK_EQ(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0}), 0);
    CHECK_EQ(setuid(NOBODY), 0);
    capture_stderr(true);
    init_papi();
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_TOT_CYC");
    CHECK_OK(PAPI_start(set));
    known_loop(100000);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_RANGE(values[0], 300000, 306000);
    const char *said = captured();
    CHECK_STR_HAS(said, "route perf with system calls");
    CHECK_STR_HAS(said, "ulimit -l");
}
