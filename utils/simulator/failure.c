// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/failure.h"

#include "utils/simulator/totals.h"

#define TOTALS_OPTION "--totals="
#define EXIT_FAILED 125
/* As a shell has them, for a program that cannot be run or found. */
#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND 127

static bool may_exit;

void failure_rule_out(void)
{
    may_exit = true;
}

/* Valgrind can fail before it has read the options, as under `ulimit -v`. */
static const char *find_pipe(void)
{
    static char words[2 * VKI_PATH_MAX];
    const Int file = VG_(fd_open)("/proc/self/cmdline", VKI_O_RDONLY, 0);

    if (file < 0 || VG_(read)(file, words, sizeof words - 2) < 0)
        return NULL;
    for (const char *word = words; *word != '\0' && !VG_STREQ(word, "--");
         word += VG_(strlen)(word) + 1)
        if (VG_STREQN(sizeof TOTALS_OPTION - 1, word, TOTALS_OPTION))
            return word + sizeof TOTALS_OPTION - 1;
    return NULL;
}

static void report(void)
{
    VG_(printf)
    ("pmudirect: the simulator itself failed, for the reason above; fix: if it lacked memory, "
     "raise ulimit -v or free some; otherwise report this to pmudirect, not to Valgrind\n");
    if (totals_pipe == NULL)
        totals_pipe = find_pipe();
    totals_send_failure();
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the names are the linker's
system_call __real_vgPlain_do_syscall, __wrap_vgPlain_do_syscall;
void __real_vgPlain_am_show_nsegments(Int level, const HChar *why);
void __wrap_vgPlain_am_show_nsegments(Int level, const HChar *why);

/* This begins pages of statistics, in which Valgrind crashes if it has no threads yet. */
void __wrap_vgPlain_am_show_nsegments(Int level, const HChar *why)
{
    if (VG_STREQ(why, "out_of_memory"))
        run_out_of_memory("Valgrind");
    __real_vgPlain_am_show_nsegments(level, why);
}

/* Panics, assertions and the lack of memory leave by several ways, which meet only here. */
SysRes __wrap_vgPlain_do_syscall(UWord number, RegWord first, RegWord b, RegWord c, RegWord d,
                                 RegWord e, RegWord f, RegWord g, RegWord h)
{
    if (number == __NR_exit_group && !may_exit && first != 0 && first != EXIT_CANNOT_EXECUTE &&
        first != EXIT_NOT_FOUND) {
        may_exit = true;
        report();
        first = EXIT_FAILED;
    }
    return __real_vgPlain_do_syscall(number, first, b, c, d, e, f, g, h);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
