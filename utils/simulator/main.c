// SPDX-License-Identifier: GPL-2.0-or-later
/* A Valgrind tool that is a PMU: its options, and its place in Valgrind's course of events. */
#include "utils/simulator/calls.h"
#include "utils/simulator/cpuid.h"
#include "utils/simulator/failure.h"
#include "utils/simulator/families.h"
#include "utils/simulator/idling.h"
#include "utils/simulator/launch.h"
#include "utils/simulator/marks.h"
#include "utils/simulator/models.h"
#include "utils/simulator/profile.h"
#include "utils/simulator/requests.h"
#include "utils/simulator/threads.h"
#include "utils/simulator/totals.h"

static struct pmud_sim_geometry geometries[PMUD_SIM_CACHES];
static bool is_forking, has_exited, with_waiting, fast_forwards;

/* What follows --NAME=, or NULL. */
static const char *value_of_option(const char *option, const char *name)
{
    const SizeT length = VG_(strlen)(name);

    if (VG_(strncmp)(option, "--", 2) != 0 || VG_(strncmp)(option + 2, name, length) != 0)
        return NULL;
    return option[2 + length] == '=' ? option + 3 + length : NULL;
}

static uint64_t take_number(const char *option, const char **text, char follower)
{
    char *end;
    const uint64_t number = VG_(strtoull10)(*text, &end);

    if (end == *text || *end != follower)
        VG_(fmsg_bad_option)(option, "See --help for its form.\n");
    *text = end + 1;
    return number;
}

static Bool take_option(const HChar *option)
{
    const char *value;

    for (struct pmud_sim_geometry *cache = geometries; cache < geometries + PMUD_SIM_CACHES;
         cache++) {
        if ((value = value_of_option(option, cache->name)) == NULL)
            continue;
        cache->lines = take_number(option, &value, ',');
        cache->ways = take_number(option, &value, ',');
        cache->line_size = take_number(option, &value, '\0');
        if (pmud_sim_geometry_fault(cache) != NULL)
            VG_(fmsg_bad_option)(option, "%s\n", pmud_sim_geometry_fault(cache));
        return True;
    }
    if ((value = value_of_option(option, "events")) != NULL)
        totals_events = take_number(option, &value, '\0');
    else if ((value = value_of_option(option, "totals")) != NULL)
        totals_pipe = value;
    else if ((value = value_of_option(option, "family")) != NULL)
        families_rejoin((Word)take_number(option, &value, '\0'));
    else if ((value = value_of_option(option, "only")) != NULL)
        return functions_add_pattern(value, false);
    else if ((value = value_of_option(option, "skip")) != NULL)
        return functions_add_pattern(value, true);
    else if (VG_STREQ(option, "--with-waiting=yes"))
        with_waiting = true;
    else if (VG_STREQ(option, "--fast-forward=yes"))
        fast_forwards = true;
    else if (VG_STREQ(option, "--profile=yes"))
        profile_enable();
    else if (VG_STREQ(option, "--progress=yes"))
        totals_show_progress = true;
    else if (VG_STREQ(option, "--per-thread=yes"))
        totals_by_thread = true;
    else
        return False;
    return True;
}

static void print_usage(void)
{
    VG_(printf)
    ("    `pmudirect run --sim` and `pmudirect stat --sim` give these:\n"
     "    --l1i, --l1d, --l2, --l3, --itlb, --dtlb=LINES,WAYS,LINE_SIZE\n"
     "    --events=MASK   count these events throughout: bit n is code n\n"
     "    --totals=PIPE   send each process's counts to this named pipe\n"
     "    --profile=yes   send them by source line and by call\n"
     "    --progress=yes  send all that has run every few seconds\n"
     "    --only=PATTERN, --skip=PATTERN, --with-waiting=yes, --fast-forward=yes\n"
     "                    as for `pmudirect stat`\n");
}

static void print_no_usage(void)
{
}

static IRSB *translate(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                       const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                       IRType host_word)
{
    VexArch architecture;

    (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    VG_(machine_get_VexArchInfo)(&architecture, NULL);
    cpuid_intercept(in);

    /* The optimiser runs after the counting is in place, where Valgrind would run it before. */
    IRSB *out = instrument(in, closure->nraddr, requested_work());
    vex_control.iropt_level = 2;
    out = do_iropt_BB(out, GUEST(spechelper), GUEST(state_requires_precise_mem_exns),
                      vex_control.iropt_register_updates_default, closure->nraddr, architecture);
    vex_control.iropt_level = 0;
    return out;
}

static void on_running(ThreadId id, ULong blocks)
{
    (void)blocks;
    threads_switch_to(id);
    stacks_choose_share();
    families_resume(id);
}

static void on_pausing(ThreadId id, ULong blocks)
{
    models_catch_up();
    families_pause(id);
    totals_send_progress(blocks);
    stacks_review();
    idling_review(blocks);
}

static void on_new_thread(ThreadId creator, ThreadId id)
{
    families_add_thread(creator, id);
    stacks_announce_thread(creator, id);
}

static void on_signal(ThreadId id, Int signal, Bool has_own_stack)
{
    threads_switch_to(id);
    stacks_enter_handler(id, has_own_stack);
    alarms_enter_handler(signal);
}

static void after_signal(ThreadId id, Int signal)
{
    threads_switch_to(id);
    alarms_leave_handler(signal);
}

/* The child is announced first, since either process may be killed as soon as there are two. */
static void before_fork(ThreadId id)
{
    (void)id;
    is_forking = true;
    totals_announce(1);
}

static void in_forked_child(ThreadId id)
{
    threads_keep_only(id);
    totals_begin();
}

/* A JIT may write its code through a second mapping, and a patcher makes the program's writable. */
static bool lets_file_code_change(UInt number, const UWord *arguments, SysRes result)
{
    if ((number != __NR_mmap && number != __NR_mprotect) || (arguments[2] & VKI_PROT_EXEC) == 0)
        return false;
    const NSegment *segment =
        VG_(am_find_nsegment)(number == __NR_mmap ? sr_Res(result) : arguments[0]);

    return segment != NULL && segment->kind == SkFileC &&
           (number == __NR_mprotect || segment->hasW || (arguments[3] & VKI_MAP_SHARED) != 0);
}

// NOLINTBEGIN(readability-non-const-parameter): the types are Valgrind's
static void before_system_call(ThreadId id, UInt number, UWord *arguments, UInt count)
{
    (void)arguments, (void)count;
    if (number == __NR_execve || number == __NR_execveat) {
        totals_send(0, false);
        families_prepare_exec(id);
    }
    if (number == __NR_exit_group || (number == __NR_exit && VG_(gettid)() == VG_(getpid)()))
        has_exited = true;
}

static void after_system_call(ThreadId id, UInt number, UWord *arguments, UInt count, SysRes result)
{
    const vki_sigaction_toK_t *action = (const void *)arguments[1];

    (void)id, (void)count;
    if (is_forking && sr_isError(result))
        totals_announce(-1);
    is_forking = false;
    if (number == __NR_rt_sigaction && !sr_isError(result) && action != NULL &&
        (arguments[0] == VKI_SIGSEGV || arguments[0] == VKI_SIGBUS) &&
        action->ksa_handler != VKI_SIG_DFL && action->ksa_handler != VKI_SIG_IGN)
        requests_expect_faults();
    if (!sr_isError(result) &&
        (number == __NR_shmat || (number == __NR_mmap && (arguments[3] & VKI_MAP_SHARED) != 0)))
        requests_expect_sharing();
    if (!sr_isError(result) && lets_file_code_change(number, arguments, result))
        requests_expect_changing_files();
}
// NOLINTEND(readability-non-const-parameter)

static void begin(void)
{
    const bool has_patterns = functions_have_pattern(false) || functions_have_pattern(true);

    launch_after_options();
    /* After the options, since counts are wrong with any other values. */
    VG_(clo_vex_control).iropt_level = 0;
    VG_(clo_vex_control).guest_chase = False;
    models_configure(geometries);
    if (totals_pipe != NULL)
        stacks_enable(with_waiting);
    if (profile_is_enabled())
        calls_enable(totals_events);
    if (fast_forwards && !has_patterns)
        marks_await();
    if (fast_forwards)
        idling_allow(totals_events, functions_have_pattern(false) || !has_patterns);
    else
        requests_hold_throughout(totals_events);
}

static void end(Int exit_status)
{
    (void)exit_status;
    totals_send(-1, !has_exited);
    failure_rule_out();
}

static void introduce(void)
{
    VG_(details_name)("pmudirect");
    VG_(details_version)(PMUD_VERSION);
    VG_(details_description)("a simulated PMU");
    VG_(details_copyright_author)("Copyright the pmudirect authors, under the GNU GPL.");
    VG_(details_bug_reports_to)("the pmudirect project");
    VG_(details_avg_translation_sizeB)(400);

    for (enum pmud_sim_cache cache = 0; cache < PMUD_SIM_CACHES; cache++)
        geometries[cache] = pmud_sim_default_geometry(cache);
    VG_(basic_tool_funcs)(begin, translate, end);
    VG_(needs_command_line_options)(take_option, print_usage, print_no_usage);
    VG_(needs_client_requests)(requests_answer);
    VG_(needs_syscall_wrapper)(before_system_call, after_system_call);
    VG_(track_start_client_code)(on_running);
    VG_(track_stop_client_code)(on_pausing);
    VG_(track_pre_thread_ll_create)(on_new_thread);
    VG_(track_pre_thread_ll_exit)(totals_end_thread);
    VG_(track_pre_deliver_signal)(on_signal);
    VG_(track_post_deliver_signal)(after_signal);
    VG_(atfork)(before_fork, NULL, in_forked_child);
    launch_before_options();
}

VG_DETERMINE_INTERFACE_VERSION(introduce)
