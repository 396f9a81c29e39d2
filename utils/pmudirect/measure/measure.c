#include "utils/pmudirect/measure/measure.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "utils/pmudirect/launch/child.h"
#include "utils/pmudirect/launch/linkage.h"
#include "utils/pmudirect/launch/relay.h"
#include "utils/pmudirect/measure/cpu_list.h"
#include "utils/pmudirect/measure/other_tasks.h"
#include "utils/pmudirect/measure/restart.h"
#include "utils/pmudirect/measure/thread_totals.h"
#include "utils/pmudirect/simulate/waiting.h"

/* In seconds. The end of a process that is not our child sends no signal. */
#define LONGEST_NAP 0.1
#define LONGEST_NAP_WHILE_ATTACHED 0.01

struct run {
    struct counts *counts;
    const struct plan *plan;
    struct meters meters;
    struct child child;
    struct history history;
    bool uses_perf;
    bool is_traced, has_rows; /* the two ways to a command's threads */
    int exit_status;
    double began, last_interval;
    struct reading before[PMUD_MAX_EVENTS]; /* at the last interval's end */
};

static uint64_t simulated_events(const struct counts *counts)
{
    uint64_t events = 0;

    FOR_EACH_TERM(term, counts)
        events |= is_hardware(term) ? PMUD_BIT(term->event.selector) : 0;
    return events;
}

static void finish_simulated(struct counts *counts, struct simulation *simulation, int exit_status)
{
    struct tally *tally = &simulation->tally;
    struct result *result = counts->result;

    tally_end(tally);
    if (tally->failed != 0)
        add_fault(result,
                  "the simulator itself failed in %" PRId64 " of the command's "
                  "processes, whose counts are lost; its reason is on stderr",
                  tally->failed);
    else if (tally->missing != 0)
        add_fault(result,
                  "%" PRId64 " of the command's processes gave no simulated counts: killed by "
                  "SIGKILL, still running, run as another user, or not runnable on Valgrind",
                  tally->missing);
    /* A script that succeeds may have meant it, as with `yes | head`. */
    if (tally->signalled != 0 && childs_fatal_signal() == 0)
        add_remark(exit_status != 0 ? &result->faults : &result->notices,
                   kept("a signal ended %" PRId64 " of the command's processes; they are "
                        "counted up to there",
                        tally->signalled));
    selection_judge(&simulation->selection, tally, result);
    take_simulated(counts, tally->counts, counts->totals);
    take_simulated(counts, tally->waiting, counts->waiting);
    counts->has_waiting |= has_events(tally->waiting);
    for (const struct tallied_thread *thread = tally->threads; thread != NULL;
         thread = thread->next)
        take_simulated(counts, thread->counts,
                       add_thread_row(counts, thread->id, thread->name)->readings);
}

static bool counts_command(const struct plan *plan)
{
    return plan->cpus == NULL && plan->processes.count == 0;
}

/* Gives whether perf counts any event on the cores. */
static bool choose_route(struct counts *counts, const struct plan *plan)
{
    const struct pmud_machine *machine = &counts->target.machine;
    bool uses_perf = false;

    counts->result->origin.route = plan->simulation->is_wanted ? "sim" : "perf";
    FOR_EACH(term, counts->terms, plan->simulation->is_wanted ? 0 : counts->term_count) {
        if (term->outside != NULL)
            continue;
        if (plan->cpus != NULL && term->event.cpu != PMUD_ANY_CPU)
            misuse("%s names its own CPU; leave that to -a or -C", term->name);
        if (!is_hardware(term) || pmud_has_perf_hardware(machine))
            uses_perf = true;
        else if (counts_command(plan) && !plan->per_thread)
            counts->result->origin.route = "direct";
        else
            quit(EXIT_NOT_RUN, "only perf can count %s for -p, -a, -C or --per-thread, and %s",
                 term->name, machine->perf.hardware.text);
    }
    return uses_perf;
}

/* False if it cannot, which the report then says. */
static bool begin_history(struct run *run)
{
    const struct plan *plan = run->plan;
    const struct ids attached = threads_of(plan->processes, SIZE_MAX);
    const struct ids threads = counts_command(plan) ? (struct ids){&run->child.id, 1} : attached;
    const bool has_begun =
        history_begin(&run->history, &run->counts->target.machine.perf, threads) == PMUD_OK;

    free(attached.all);
    if (has_begun)
        return true;
    add_notice(run->counts->result, UNSEEN_ESCAPES "%s", pmud_last_refusal()->text);
    history_end(&run->history);
    history_free(&run->history);
    run->history = (struct history){0};
    return false;
}

/* A traced program is woken by the signals that it ignores, so tracing is the last resort. */
static enum pmud_status open_meters_by_thread(struct run *run)
{
    const pid_t command = run->child.id;

    run->history.keeps_ended = true;
    run->has_rows = begin_history(run) && rows_begin(run->counts, command);
    if (run->has_rows)
        return PMUD_OK;
    run->is_traced = run->meters.keeps_threads = true;
    const enum pmud_status status = meters_add(&run->meters, command, PMUD_ANY_CPU, false);
    return status == PMUD_OK ? follow(command) : status;
}

static enum pmud_status open_meters(struct run *run)
{
    const struct plan *plan = run->plan;
    enum pmud_status status = PMUD_OK;

    if (counts_command(plan) && plan->per_thread && run->uses_perf)
        return open_meters_by_thread(run);
    run->meters.keeps_threads = plan->per_thread && !counts_command(plan);
    if (counts_command(plan))
        status = meters_add(&run->meters, run->child.id, PMUD_ANY_CPU, true);
    else if (plan->cpus == NULL)
        status = attach_to(&run->meters, plan->processes);
    else
        for (int cpu = -1; status == PMUD_OK && (cpu = next_cpu(plan->cpus, cpu)) >= 0;)
            status = meters_add(&run->meters, 0, cpu, false);
    if (status == PMUD_OK && plan->cpus == NULL && run->uses_perf)
        begin_history(run);
    if (status == PMUD_OK && !counts_command(plan))
        meters_reset(&run->meters);
    return status;
}

static enum pmud_status start_outside(const struct counts *counts)
{
    FOR_EACH_TERM(term, counts)
        if (term->outside != NULL && term->outside->start(term->outside) != PMUD_OK)
            return pmud_refuse(PMUD_SYSTEM, "%.80s: %.400s", term->name, pmud_last_refusal()->text);
    return PMUD_OK;
}

static void read_terms(struct run *run, bool is_last)
{
    struct counts *counts = run->counts;

    counts->seconds = seconds_on(CLOCK_MONOTONIC) - run->began;
    if (is_last) {
        history_end(&run->history);
        rows_stop();
        meters_close_all(&run->meters);
    }
    meters_read(&run->meters);
    rows_read_totals(counts);
    FOR_EACH_TERM(term, counts) {
        struct reading *total = &counts->totals[term - counts->terms];

        if (term->outside == NULL || term->outside->read(term->outside, is_last, total) == PMUD_OK)
            continue;
        total->share = 0;
        add_fault(counts->result, "%s: %s", term->name, pmud_last_refusal()->text);
    }
}

static void end_interval(struct run *run)
{
    struct counts *counts = run->counts;
    struct part *interval = append_part(counts->result, (struct part){.kind = INTERVAL});
    struct reading gains[PMUD_MAX_EVENTS];

    interval->seconds = counts->seconds - run->last_interval;
    interval->end = run->last_interval = counts->seconds;
    for (unsigned i = 0; i < counts->term_count; i++) {
        const struct outside *outside = counts->terms[i].outside;
        const struct reading total = counts->totals[i];

        gains[i] = (struct reading){total.count - run->before[i].count,
                                    total.amount - run->before[i].amount, total.share};
        if (total.share > 0 && (outside == NULL || !outside->is_level))
            run->before[i] = total;
    }
    record_part(counts, interval, gains);
    run->plan->on_interval(run->plan->context, interval);
}

enum news {
    NONE,
    SOME,
    ENDED,
};

static enum news take_news(struct run *run, bool may_wait)
{
    const struct plan *plan = run->plan;
    int status;

    if (plan->words[0] == NULL)
        return was_asked_to_stop() || (plan->cpus == NULL && !is_any_running(plan->processes))
                   ? ENDED
                   : NONE;
    const bool follows = run->is_traced;
    const pid_t task = (pid_t)TEMP_FAILURE_RETRY(
        waitpid(follows ? -1 : run->child.id, &status, __WALL | (may_wait ? 0 : WNOHANG)));

    if (task < 0)
        quit(EXIT_NOT_RUN, "cannot wait for the command: %m");
    if (task > 0 && follows)
        follow_on(&run->meters, task, status);
    if (task != run->child.id)
        return task > 0 ? SOME : NONE;
    if (WIFSTOPPED(status)) {
        relay_take_stop(job_stop_signal(status));
        return SOME;
    }
    relay_forget_command();
    run->exit_status = child_has_ended(status);
    return ENDED;
}

/* Intervals end at whole multiples of their length, so that a late one delays no other. */
static void wait_for_end(struct run *run)
{
    const double interval = run->plan->interval;
    double next = interval > 0 ? interval : HUGE_VAL;

    for (enum news news; (news = take_news(run, interval == 0)) != ENDED;) {
        const double left = next - (seconds_on(CLOCK_MONOTONIC) - run->began);
        const double longest =
            run->plan->processes.count > 0 ? LONGEST_NAP_WHILE_ATTACHED : LONGEST_NAP;

        if (left <= 0) {
            read_terms(run, false);
            end_interval(run);
            next = interval * (1 + floor((seconds_on(CLOCK_MONOTONIC) - run->began) / interval));
        } else if (news == NONE) {
            nap(MIN(left, longest));
        }
    }
}

static void start_run(struct run *run)
{
    const struct plan *plan = run->plan;
    struct simulation *simulation = plan->simulation;
    char *const *words = plan->words;

    if (simulation->is_wanted) {
        simulation_count_throughout(simulation, simulated_events(run->counts));
        words = simulated_command(simulation, words);
    }
    if (words[0] != NULL) {
        run->child = child_prepare(words);
        relay_prepare(run->child.id, plan->words);
    }
    if (open_meters(run) != PMUD_OK || start_outside(run->counts) != PMUD_OK) {
        if (simulation->is_wanted)
            tally_end(&simulation->tally);
        quit(EXIT_NOT_RUN, "cannot count: %s", pmud_last_refusal()->text);
    }
    if (words[0] != NULL)
        relay_start(run->is_traced);
    run->began = seconds_on(CLOCK_MONOTONIC);
    if (words[0] != NULL)
        child_start(run->child);
}

static void finish_threads(struct run *run)
{
    struct counts *counts = run->counts;
    const struct plan *plan = run->plan;

    history_judge(&run->history, counts, counts_command(plan));
    if (run->has_rows) {
        rows_fill(counts, &run->history);
        rows_free();
    }
    if (plan->per_thread && !counts_command(plan) && run->history.life_count > counts->thread_count)
        add_notice(counts->result, "threads and children that started after -p attached "
                                   "count in the rows of their creators");
    history_free(&run->history);
    if (!restarted_all())
        add_notice(counts->result, "because of --per-thread, a signal that the command "
                                   "ignores failed a system call with EINTR");
}

/* Gives the exit status. */
static int run_once(struct counts *counts, const struct plan *plan, bool uses_perf)
{
    const bool is_simulated = plan->simulation->is_wanted;
    struct run run = {counts, plan, .meters = {.counts = counts}, .uses_perf = uses_perf};
    /* PAPI_PMUDIRECT_ROUTE=direct asks for the CPU's counts, whoever makes them. */
    const bool must_be_alone = strcmp(counts->result->origin.route, "direct") == 0 &&
                               counts->target.machine.settings.route == PMUD_ROUTE_AUTO;
    const struct cpu_use before = must_be_alone ? cpu_use_now() : (struct cpu_use){0};

    start_run(&run);
    wait_for_end(&run);
    read_terms(&run, true);
    if (plan->words[0] != NULL)
        relay_end();
    add_remark(&counts->result->faults, must_be_alone ? find_strangers(before) : NULL);
    if (plan->interval > 0)
        end_interval(&run);
    if (is_simulated)
        finish_simulated(counts, plan->simulation, run.exit_status);
    add_remark(&counts->result->faults, run.meters.loss);
    finish_threads(&run);
    if (run.meters.unserved > 0 && (plan->per_thread || !counts_command(plan)))
        add_notice(counts->result,
                   "on %zu threads or CPUs, some events never had their "
                   "turn, and the totals estimate that part from the "
                   "others" PMUD_FIX "count fewer events at once",
                   run.meters.unserved);
    if (counts_command(plan) && childs_fatal_signal() != 0)
        add_fault(counts->result,
                  "the command was ended by signal %d (%s), and is counted up to there",
                  childs_fatal_signal(), strsignal(childs_fatal_signal()));
    return run.exit_status;
}

/* A run that goes otherwise than the first would spoil the mean. */
static void repeat(struct counts *counts, const struct plan *plan, bool uses_perf)
{
    struct result *result = counts->result;

    for (unsigned done = 1; done < plan->repeats && result->faults.count == 0; done++) {
        if (was_asked_to_stop()) {
            add_fault(result, "a signal ended the repeats after %u of %u", done, plan->repeats);
            break;
        }
        const int status = run_once(counts, plan, uses_perf);
        if (result->faults.count == 0 && status != result->origin.exit_status)
            add_fault(result, "its status was %d, not %ld", status, result->origin.exit_status);
        if (result->faults.count == 0)
            record_run(counts);
        else
            result->faults.each[0] = kept("run %u of %u is left out, and was the last: %s",
                                          done + 1, plan->repeats, result->faults.each[0]);
        result->origin.exit_status = status;
    }
}

void measure(struct counts *counts, const struct plan *plan)
{
    const bool uses_perf = choose_route(counts, plan);

    if (plan->simulation->is_wanted) {
        add_remark(&counts->result->notices, make_waiting_passive());
        offer_our_library(plan->program);
    } else if (plan->per_thread && counts_command(plan) && is_privileged(plan->program)) {
        quit(EXIT_NOT_RUN,
             "--per-thread cannot follow %s, which is set-uid, set-gid, unreadable or has "
             "capabilities" PMUD_FIX "measure a plain copy, or run as its owner",
             plan->program);
    }
    hold_signals();
    if (plan->words[0] == NULL)
        allow_stops();
    if (pmud_counting_begin(&counts->target.machine) != PMUD_OK)
        quit(EXIT_NOT_RUN, "cannot count: %s", pmud_last_refusal()->text);

    counts->result->origin.exit_status = run_once(counts, plan, uses_perf);
    record_run(counts);
    if (plan->simulation->profile != NULL)
        profile_record(plan->simulation->profile, counts);
    if (uses_perf && counts_command(plan) && counts->result->faults.count == 0 &&
        is_privileged(plan->program))
        add_fault(counts->result,
                  "the kernel stops counting at %s, which is set-uid, set-gid, unreadable or has "
                  "capabilities" PMUD_FIX "measure a plain copy, or run as its owner",
                  plan->program);
    repeat(counts, plan, uses_perf);
    pmud_counting_end();
    allow_stops();
}
