// SPDX-License-Identifier: GPL-2.0-or-later
/* Valgrind catches the signals of job control, and drops those that should stop the program. */
#include "utils/simulator/valgrind.h"

SysRes VG_(do_sys_sigaction)(Int signal, const vki_sigaction_toK_t *action,
                             vki_sigaction_fromK_t *old);

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the names are the linker's
Bool __real_vgPlain_gdbserver_report_signal(vki_siginfo_t *signal, ThreadId thread);
Bool __wrap_vgPlain_gdbserver_report_signal(vki_siginfo_t *signal, ThreadId thread);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static bool should_stop(Int signal)
{
    vki_sigaction_fromK_t programs;

    return (signal == VKI_SIGTSTP || signal == VKI_SIGTTIN || signal == VKI_SIGTTOU) &&
           !sr_isError(VG_(do_sys_sigaction)(signal, NULL, &programs)) &&
           programs.ksa_handler == VKI_SIG_DFL;
}

static void take_default_action(Int signal)
{
    const vki_sigset_t only = {{BIT(signal - 1)}};
    vki_sigaction_fromK_t valgrinds;

    VG_(sigaction)(signal, &(vki_sigaction_toK_t){.ksa_handler = VKI_SIG_DFL}, &valgrinds);
    VG_(tkill)(VG_(gettid)(), signal);
    VG_(sigprocmask)(VKI_SIG_UNBLOCK, &only, NULL);
    VG_(sigprocmask)(VKI_SIG_BLOCK, &only, NULL);
    VG_(sigaction)(signal, &valgrinds, NULL);
}

/* Valgrind asks this before it delivers any signal. */
Bool __wrap_vgPlain_gdbserver_report_signal(vki_siginfo_t *signal, ThreadId thread)
{
    if (should_stop(signal->si_signo))
        take_default_action(signal->si_signo);
    return __real_vgPlain_gdbserver_report_signal(signal, thread);
}
