// SPDX-License-Identifier: GPL-2.0-or-later
/* Puts Valgrind's large tables on huge pages, where the kernel gives those only on request. Faults
 * on small ones are much of each start. The program's own memory stays as it is. */
#include "utils/simulator/valgrind.h"

#define HUGE_PAGE (2 << 20)
#define MADV_HUGEPAGE 14

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the names are the linker's
SysRes __real_vgPlain_am_mmap_anon_float_valgrind(SizeT size);
SysRes __wrap_vgPlain_am_mmap_anon_float_valgrind(SizeT size);

SysRes __wrap_vgPlain_am_mmap_anon_float_valgrind(SizeT size)
{
    const SysRes pages = __real_vgPlain_am_mmap_anon_float_valgrind(size);

    if (!sr_isError(pages) && size >= 2UL * HUGE_PAGE)
        VG_(do_syscall)(__NR_madvise, sr_Res(pages), size, MADV_HUGEPAGE, 0, 0, 0, 0, 0);
    return pages;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
