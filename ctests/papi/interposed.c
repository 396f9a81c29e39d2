/* The C library's functions that libpapi defines must behave as the C library's. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/support.h"

#define SHELL "/bin/sh"
#define SCRIPT "exit $(($0 + $1 + TERM_OF_SUM))"

static char *words[] = {"sh", "-c", SCRIPT, "1", "2", NULL};
static char *variables[] = {"TERM_OF_SUM=40", NULL};

TEST(libpapi_comes_before_the_c_library)
{
    static const char *const names[] = {"execl",    "execle", "execlp",  "execv",  "execve",
                                        "execveat", "execvp", "execvpe", "fexecve"};
    Dl_info found;

    init_papi();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        CHECK(dladdr(dlsym(RTLD_DEFAULT, names[i]), &found) != 0);
        CHECK_STR_HAS(found.dli_fname, "libpapi");
    }
}

#define TEST_EXEC(function, sum, ...)                                                              \
    static void call_##function(void)                                                              \
    {                                                                                              \
        function(__VA_ARGS__);                                                                     \
    }                                                                                              \
    TEST(function##_passes_its_words_and_variables)                                                \
    {                                                                                              \
        setenv("TERM_OF_SUM", "20", 1);                                                            \
        CHECK_EQ(status_of_child(call_##function), W_EXITCODE(sum, 0));                            \
    }

TEST_EXEC(execl, 23, SHELL, "sh", "-c", SCRIPT, "1", "2", NULL)
TEST_EXEC(execle, 43, SHELL, "sh", "-c", SCRIPT, "1", "2", NULL, variables)
TEST_EXEC(execlp, 23, "sh", "sh", "-c", SCRIPT, "1", "2", NULL)
TEST_EXEC(execv, 23, SHELL, words)
TEST_EXEC(execve, 43, SHELL, words, variables)
TEST_EXEC(execvp, 23, "sh", words)
TEST_EXEC(execvpe, 43, "sh", words, variables)
TEST_EXEC(fexecve, 43, open(SHELL, O_RDONLY | O_CLOEXEC), words, variables)
#if __GLIBC_PREREQ(2, 34)
TEST_EXEC(execveat, 43, AT_FDCWD, SHELL, words, variables, 0)
#endif

TEST(failures_keep_their_errno)
{
    CHECK_EQ(execl("/absent", "absent", NULL), -1);
    CHECK_EQ(errno, ENOENT);
}
