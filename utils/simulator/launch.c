// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/launch.h"

#include "utils/simulator/profile.h"

#define STDERR 2
#define DEBUG_FOLDER "/usr/lib/debug/"
#define EXIT_CANNOT_EXECUTE 126

static vki_sigaction_fromK_t on_large_file;
static bool stderr_was_closed;

/* Valgrind's own launcher is linked dynamically, so LD_PRELOAD would run in it at each exec,
 * outside the simulator. The tool is static, and can be its own. */
static HChar *name_of_launcher(const HChar *folder)
{
    static HChar name[VKI_PATH_MAX];

    if (folder == NULL)
        return NULL;
    VG_(snprintf)(name, sizeof name, "%s/" PMUD_SIM_PROGRAM, folder);
    return name;
}

static bool needs_debug_files(void)
{
    return profile_is_enabled() || functions_have_pattern(false) || functions_have_pattern(true);
}

/* Valgrind is about to copy the command line to a file, which `ulimit -f` may cut short. */
static void survive_file_size_limit(void)
{
    const vki_sigaction_toK_t ignore = {.ksa_handler = VKI_SIG_IGN};

    VG_(sigaction)(VKI_SIGXFSZ, &ignore, &on_large_file);
}

/* The linker sends Valgrind's calls here. That is the only way in before the program is loaded. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the names are the linker's
HChar *__real_vgPlain_getenv(const HChar *name);
HChar *__wrap_vgPlain_getenv(const HChar *name);
Int __real_vgPlain_load_ELF(Int file, const HChar *name, void *facts);
Int __wrap_vgPlain_load_ELF(Int file, const HChar *name, void *facts);
void *__real_vgModuleLocal_img_from_local_file(const HChar *path);
void *__wrap_vgModuleLocal_img_from_local_file(const HChar *path);

HChar *__wrap_vgPlain_getenv(const HChar *name)
{
    static bool has_begun;
    HChar *value = __real_vgPlain_getenv(name);

    if (!has_begun)
        survive_file_size_limit();
    has_begun = true;
    if (VG_STREQ(name, "VALGRIND_LAUNCHER"))
        return name_of_launcher(__real_vgPlain_getenv("VALGRIND_LIB"));
    /* Without it, Valgrind uses /tmp. The program's own variable stays. */
    if (VG_STREQ(name, "TMPDIR") && value != NULL && VG_(access)(value, False, True, True) != 0)
        return NULL;
    return VG_STREQ(name, "DEBUGINFOD_URLS") && !needs_debug_files() ? NULL : value;
}

/* Unpacking glibc's debug file takes half of each start. */
void *__wrap_vgModuleLocal_img_from_local_file(const HChar *path)
{
    if (!needs_debug_files() && VG_STREQN(sizeof DEBUG_FOLDER - 1, path, DEBUG_FOLDER))
        return NULL;
    return __real_vgModuleLocal_img_from_local_file(path);
}

/* Valgrind would go on to try a program for another machine as a shell script. */
Int __wrap_vgPlain_load_ELF(Int file, const HChar *name, void *facts)
{
    const Int error = __real_vgPlain_load_ELF(file, name, facts);

    if (error != VKI_ENOEXEC)
        return error;
    VG_(printf)
    ("pmudirect: %s is no 64-bit program for this CPU, so it cannot be simulated\n", name);
    VG_(exit)(EXIT_CANNOT_EXECUTE);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* With no stderr to copy, Valgrind would keep descriptor 2 for its log, and fail the program's
 * open that gets it. */
void launch_before_options(void)
{
    struct vg_stat facts;

    VG_(sigaction)(VKI_SIGXFSZ, &on_large_file, NULL);
    stderr_was_closed = VG_(fstat)(STDERR, &facts) != 0;
    if (!stderr_was_closed)
        return;
    const Int nowhere = VG_(fd_open)("/dev/null", VKI_O_WRONLY, 0);

    if (nowhere >= 0 && nowhere != STDERR) {
        VG_(dup2)(nowhere, STDERR);
        VG_(close)(nowhere);
    }
}

void launch_after_options(void)
{
    if (stderr_was_closed)
        VG_(close)(STDERR);
}
