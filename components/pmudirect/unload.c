#include "components/pmudirect/unload.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>

#include "components/pmudirect/component.h"
#include "components/pmudirect/high_level/high_level.h"
#include "components/pmudirect/papi_fixes/overrides.h"
#include "src/routes/guard.h"

/* Destructors also run at exit, where other threads may still be counting and PAPI must stay up. */
static bool came_with_program, watches_exit, exit_handler_ran, is_unloading;

static bool is_in_library(const void *address)
{
    Dl_info theirs, ours;

    return dladdr(address, &theirs) != 0 && dladdr(&is_unloading, &ours) != 0 &&
           theirs.dli_fbase == ours.dli_fbase;
}

/* dlopen makes a library's symbols global only after its constructors, if at all. */
__attribute__((constructor)) static void note_how_loaded(void)
{
    void *program = dlopen(NULL, RTLD_LAZY);

    if (program == NULL)
        return;
    came_with_program = is_in_library(dlsym(program, "PAPI_library_init"));
    dlclose(program);
}

static void note_exit(void)
{
    exit_handler_ran = true;
}

void pmud_watch_for_exit(void)
{
    if (!watches_exit && !came_with_program)
        watches_exit = atexit(note_exit) == 0;
}

/* At exit, a library's exit handlers precede its destructors. In dlclose they follow those that
 * have no priority, like this one. */
__attribute__((destructor)) static void note_why_ending(void)
{
    is_unloading = watches_exit && !exit_handler_ran;
}

/* PAPI leaves its overflow handlers in place, and their signals may still be queued. */
static void ignore_our_signals(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;

        if (sigaction(number, NULL, &action) == 0 && is_in_library((void *)action.sa_handler))
            sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    }
}

/* After the destructor that writes a high-level run's file. */
__attribute__((destructor(102))) static void unload(void)
{
    if (!is_unloading)
        return;
    if (init_level != PAPI_NOT_INITED)
        PAPI_shutdown();
    pmud_free_left_sets();
    pmud_hl_unload();
    ignore_our_signals();
    pmud_guard_unload();
}
