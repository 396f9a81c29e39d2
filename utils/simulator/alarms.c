// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/alarms.h"

#include "utils/simulator/emit.h"

/* Valgrind looks for signals at most 300 blocks after a yield. */
#define MOST_WAITS 400

static struct alarms *running;
/* Where translated code has to stop. */
static uint64_t limits[PMUD_SIM_EVENTS];

static unsigned event_of(unsigned number)
{
    return number % PMUD_SIM_EVENTS;
}

static void publish(void)
{
    const bool may_stop =
        !running->is_in_handler && (!running->is_signalled || running->waits_left > 0);

    for (unsigned event = 0; event < PMUD_SIM_EVENTS; event++)
        limits[event] = UINT64_MAX;
    for (unsigned number = 0; may_stop && number < PMUD_SIM_ALARMS; number++)
        if (running->of[number].period != 0)
            limits[event_of(number)] =
                VG_MIN(limits[event_of(number)], running->of[number].deadline);
}

void alarms_switch_to(struct alarms *alarms)
{
    running = alarms;
    publish();
}

void alarms_set(struct alarms *alarms, const struct counts *counts, unsigned number,
                uint64_t period, Int signal)
{
    alarms->of[number] =
        (struct alarm){.period = period,
                       .deadline = value_of_event(event_of(number), counts) + period,
                       .left = period};
    alarms->signal = signal;
    /* The program may have left an earlier handler by longjmp. */
    alarms->is_signalled = alarms->is_in_handler = false;
    publish();
}

/* The block yields to its own start until the signal comes, so that the handler sees the right
 * address. If the signal is blocked, the program has to go on. */
static void ring(void)
{
    if (!running->is_signalled) {
        running->is_signalled = true;
        running->waits_left = MOST_WAITS;
        VG_(tkill)(VG_(gettid)(), running->signal);
    } else if (--running->waits_left == 0) {
        publish();
    }
}

void alarms_enter_handler(Int signal)
{
    if (signal != running->signal || running->is_in_handler)
        return;
    for (unsigned number = 0; number < PMUD_SIM_ALARMS; number++) {
        struct alarm *alarm = &running->of[number];

        if (alarm->period == 0)
            continue;
        const uint64_t now = value_of_event(event_of(number), &live);
        const uint64_t ended =
            now < alarm->deadline ? 0 : (now - alarm->deadline) / alarm->period + 1;
        alarm->rung += ended;
        alarm->deadline += ended * alarm->period;
        alarm->left = alarm->deadline - now;
    }
    running->is_signalled = false;
    running->is_in_handler = true;
    publish();
}

void alarms_leave_handler(Int signal)
{
    if (signal != running->signal || !running->is_in_handler)
        return;
    for (unsigned number = 0; number < PMUD_SIM_ALARMS; number++)
        if (running->of[number].period != 0)
            running->of[number].deadline =
                value_of_event(event_of(number), &live) + running->of[number].left;
    running->is_in_handler = false;
    publish();
}

uint64_t alarms_take(unsigned number)
{
    const uint64_t rung = running->of[number].rung;

    running->of[number].rung = 0;
    return rung;
}

static IRExpr *emit_value_of_event(IRSB *out, unsigned event)
{
    IRExpr *sum = constant(0);

    for (enum counter counter = 0; counter < COUNTERS; counter++) {
        const int weight = weight_in_event(event, counter);

        if (weight == 0)
            continue;
        IRExpr *term = emit_load(out, constant((Addr)&live.of[counter]));
        if (weight != 1)
            term = emit_binary(out, Iop_Mul64, term, constant((uint64_t)weight));
        sum = emit_binary(out, Iop_Add64, term, sum);
    }
    return sum;
}

void alarms_emit_check(IRSB *out, Addr entry, uint64_t events)
{
    for (unsigned event = 0; event < PMUD_SIM_EVENTS; event++) {
        if ((events & BIT(event)) == 0)
            continue;
        IRExpr *limit = emit_load(out, constant((Addr)&limits[event]));
        IRExpr *is_due = emit_binary(out, Iop_CmpLE64U, limit, emit_value_of_event(out, event));

        emit_call(out, is_due, ring, mkIRExprVec_0());
        emit_yield(out, is_due, entry);
    }
}
