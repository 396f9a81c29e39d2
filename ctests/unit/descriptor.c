/* Kept descriptors, against a program that closes and opens files at random. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ctests/harness.h"
#include "src/base/descriptor.h"

#define LIMIT 24
#define KEPT 12
#define NOBODY (-1)
#define PROGRAM (-2)

static struct pmud_descriptor kept[KEPT];
static int owners[LIMIT];

static void keep(int which)
{
    if (owners[kept[which].number < 0 ? 0 : kept[which].number] == which)
        owners[kept[which].number] = NOBODY;
    pmud_descriptor_close(&kept[which]);
    if (!pmud_descriptor_open(&kept[which], "/dev/null", O_RDONLY)) {
        CHECK_EQ(errno, EMFILE);
        return;
    }
    CHECK_EQ(owners[kept[which].number], NOBODY);
    owners[kept[which].number] = which;
}

static void act_as_program(int number, bool opens)
{
    if (opens)
        number = open("/dev/null", O_RDONLY | O_CLOEXEC);
    else
        close(number);
    if (number >= 0)
        owners[number] = opens ? PROGRAM : NOBODY;
}

static void check_owners(void)
{
    for (int number = STDERR_FILENO + 1; number < LIMIT; number++)
        CHECK_EQ(fcntl(number, F_GETFD) >= 0, owners[number] != NOBODY);
    for (int i = 0; i < KEPT; i++)
        CHECK_EQ(pmud_descriptor_is_ours(&kept[i]),
                 kept[i].number >= 0 && owners[kept[i].number] == i);
}

TEST(each_is_ours_until_the_program_closes_it_and_never_again)
{
    struct rlimit limit;
    unsigned seed = 12;

    CHECK_EQ(getrlimit(RLIMIT_NOFILE, &limit), 0);
    limit.rlim_cur = LIMIT;
    CHECK_EQ(setrlimit(RLIMIT_NOFILE, &limit), 0);
    for (int number = 0; number < LIMIT; number++)
        owners[number] = fcntl(number, F_GETFD) >= 0 ? PROGRAM : NOBODY;
    if (fcntl(STDOUT_FILENO, F_DUPFD, LIMIT) >= 0)
        SKIP("the limit on descriptors is only emulated here");

    for (int step = 0; step < 20000; step++) {
        const int choice = rand_r(&seed) % 8, number = rand_r(&seed);

        if (choice < 3)
            keep(number % KEPT);
        else
            act_as_program(STDERR_FILENO + 1 + number % (LIMIT - STDERR_FILENO - 1), choice < 5);
        check_owners();
    }
}
