// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/instrument.h"

#include "utils/simulator/accesses.h"
#include "utils/simulator/alarms.h"
#include "utils/simulator/emit.h"
#include "utils/simulator/idling.h"
#include "utils/simulator/stacks.h"
#include "utils/simulator/stubs.h"

#define MOST_INSTRUCTIONS 100 /* in one of Valgrind's blocks */

const char stub_call[] = "stub", access_note[] = "access", operations_note[] = "operations",
           turns_note[] = "turns";

/* An amount that only the running code knows. */
struct late_debt {
    struct line *line;
    enum counter counter;
    IRExpr *amount;
};

struct walk {
    const IRSB *in;
    IRSB *out;
    uint64_t counters;
    struct access_queue accesses;
    /* What the counters lack at this point of the block. They are brought up to date at exits. */
    int64_t owed[COUNTERS];
    struct late_debt *late_debts;
    unsigned late_debt_count;
    IRExpr *earlier_turns; /* NULL unless a stub runs the block as a loop */

    /* The instruction that the walk is in. */
    Addr address, next_address;
    struct function *function; /* NULL unless stacks are enabled */
    struct line *line;
    struct instruction instruction;
    unsigned access_kinds;
    bool is_taken_if_it_stays; /* a conditional branch that passed its exit */
};

static void begin_instruction(struct walk *walk, Int mark)
{
    const IRSB *in = walk->in;
    const UInt size = in->stmts[mark]->Ist.IMark.len;

    walk->line = profile_line_at(walk->function, in->stmts[mark]->Ist.IMark.addr);
    walk->accesses.line = walk->line;
    walk->address = in->stmts[mark]->Ist.IMark.addr;
    walk->next_address = walk->address + size;
    walk->instruction = size > 0 ? decode((const uint8_t *)walk->address) : (struct instruction){0};
    walk->is_taken_if_it_stays = false;
    walk->access_kinds = 0;
    for (Int i = mark + 1; i < in->stmts_used && in->stmts[i]->tag != Ist_IMark; i++)
        if (!has_role(in->stmts[i], stub_call))
            walk->access_kinds |= kinds_of_access(in, in->stmts[i]);
    if (walk->instruction.never_loads)
        walk->access_kinds &= ~(1U << READ);
    if (walk->instruction.never_stores)
        walk->access_kinds &= ~(1U << WRITE);
    if (walk->instruction.is_non_temporal)
        walk->access_kinds |= NON_TEMPORAL;
    if (size > 0 && (walk->counters & ACCESS_COUNTERS) != 0)
        accesses_add_fetch(&walk->accesses, walk->address, size);
}

static void owe(struct walk *walk, enum counter counter, int64_t amount)
{
    if ((walk->counters & BIT(counter)) == 0)
        return;
    walk->owed[counter] += amount;
    profile_owe(walk->line, counter, amount);
}

static void owe_instruction(struct walk *walk, int64_t times, bool is_taken)
{
    const struct instruction *instruction = &walk->instruction;

    owe(walk, INSTRUCTIONS, times);
    owe(walk, LOADS, times * (walk->access_kinds >> READ & 1));
    owe(walk, STORES, times * (walk->access_kinds >> WRITE & 1));
    owe(walk, CONDITIONAL, times * (instruction->branch == CONDITIONAL_BRANCH));
    owe(walk, UNCONDITIONAL, times * (instruction->branch == UNCONDITIONAL_BRANCH));
    owe(walk, TAKEN, times * is_taken);
    if (instruction->arithmetic == NO_ARITHMETIC)
        return;
    owe(walk, ARITHMETIC + instruction->arithmetic, times);
    owe(walk, OPERATIONS + instruction->precision, times * instruction->operations);
    owe(walk, VECTORS + instruction->precision, times * instruction->is_vector);
}

static void owe_masked_operations(struct walk *walk, const IRDirty *note)
{
    tl_assert(walk->late_debt_count < MOST_INSTRUCTIONS);
    walk->late_debts[walk->late_debt_count++] =
        (struct late_debt){walk->line, OPERATIONS + walk->instruction.precision, note->args[0]};
    walk->instruction.operations = 0;
}

static void pay(struct walk *walk)
{
    while (walk->late_debt_count > 0) {
        const struct late_debt *debt = &walk->late_debts[--walk->late_debt_count];

        profile_emit_increase(walk->out, debt->line, debt->counter, debt->amount);
    }
    accesses_flush(&walk->accesses);
    profile_emit_payment(walk->out);
    for (unsigned counter = 0; counter < COUNTERS; counter++) {
        if (walk->owed[counter] != 0)
            emit_increase(walk->out, &live.of[counter], constant((uint64_t)walk->owed[counter]));
        walk->owed[counter] = 0;
    }
}

/* A block has no jump inside it, but its code may fall through to the next function. */
static void follow_function(struct walk *walk, Addr address, Addr entry)
{
    const bool starts_block = walk->address == 0;

    if (starts_block ? !stacks_are_enabled()
                     : !stacks_are_followed() || !is_start_of_function(address))
        return;
    if (!starts_block)
        pay(walk);
    walk->function = function_at(address);
    stacks_emit_check(walk->out, walk->function, address, starts_block ? entry : address);
    idling_emit_check(walk->out, starts_block ? entry : address);
}

static void pay_for_earlier_turns(const struct walk *walk)
{
    for (unsigned counter = 0; counter < COUNTERS; counter++)
        if (walk->owed[counter] != 0)
            emit_increase(walk->out, &live.of[counter],
                          emit_binary(walk->out, Iop_Mul64, walk->earlier_turns,
                                      constant((uint64_t)walk->owed[counter])));
}

/* A rep prefix or a failed atomic goes back to its own start, and counts only once it is through.
 */
static bool completes_by_going_to(const struct walk *walk, Addr target)
{
    return walk->instruction.branch != NO_BRANCH || target != walk->address;
}

static void emit_prediction(const struct walk *walk, IRExpr *exits, bool exit_is_taken)
{
    IRExpr *is_taken = emit_word_of_truth(walk->out, exits);

    if (!exit_is_taken)
        is_taken = emit_binary(walk->out, Iop_Xor64, is_taken, constant(1));
    profile_emit_branch(walk->out, walk->line, walk->address, is_taken);
}

/* Counts as if the exit were taken, and owes the opposite in case it is not. */
static void before_exit(struct walk *walk, const IRStmt *exit)
{
    const Addr target = exit->Ist.Exit.dst->Ico.U64;
    const int64_t completes = completes_by_going_to(walk, target);
    bool is_taken = false;

    /* An alignment check, which faults like any other bad access. */
    if (exit->Ist.Exit.jk == Ijk_SigSEGV || exit->Ist.Exit.jk == Ijk_SigBUS)
        return;
    if (walk->instruction.branch == CONDITIONAL_BRANCH) {
        is_taken = target != walk->next_address || !walk->instruction.is_inverted;
        walk->is_taken_if_it_stays = !is_taken;
        if (walk->counters & BIT(MISPREDICTED))
            emit_prediction(walk, exit->Ist.Exit.guard, is_taken);
    }
    owe_instruction(walk, completes, is_taken);
    if (walk->earlier_turns != NULL)
        pay_for_earlier_turns(walk);
    pay(walk);
    owe_instruction(walk, -completes, is_taken);
}

static void tell_of_unknown_instruction(const uint8_t *code)
{
    static const char message[] = "pmudirect: the simulator cannot run the instruction at %p, so "
                                  "the program gets SIGILL: %s\n";
    static bool has_told;
    const char *cause = explain_unknown(code);

    if (cause == NULL)
        cause = "Valgrind does not know it; fix: build for an older CPU, without -march=native";
    if (!has_told)
        VG_(printf)(message, code, cause);
    has_told = true;
}

static void end_block(struct walk *walk)
{
    const IRExpr *next = walk->in->next;

    if (next->tag != Iex_Const || completes_by_going_to(walk, next->Iex.Const.con->Ico.U64))
        owe_instruction(walk, 1, walk->is_taken_if_it_stays);
    pay(walk);
    if (walk->instruction.branch == UNCONDITIONAL_BRANCH && walk->in->jumpkind != Ijk_Ret)
        stacks_emit_site(walk->out, walk->line);
    /* One that is meant to be illegal, such as ud2, has a length. */
    if (walk->in->jumpkind == Ijk_NoDecode && walk->next_address == walk->address)
        emit_call(walk->out, NULL, tell_of_unknown_instruction,
                  mkIRExprVec_1(constant(walk->address)));
}

IRSB *instrument(IRSB *in, Addr entry, struct work work)
{
    static struct late_debt late_debts[MOST_INSTRUCTIONS];

    in = with_stubs(in, work);
    struct walk walk = {.in = in,
                        .out = deepCopyIRSBExceptStmts(in),
                        .counters = work.counters,
                        .late_debts = late_debts};
    Int i = 0;

    accesses_begin(&walk.accesses, in, walk.out, work.counters);
    /* Valgrind's check for code that has changed. */
    for (; in->stmts[i]->tag != Ist_IMark; i++)
        addStmtToIRSB(walk.out, in->stmts[i]);
    alarms_emit_check(walk.out, entry, work.alarms);

    for (; i < in->stmts_used; i++) {
        IRStmt *statement = in->stmts[i];

        if (statement->tag == Ist_IMark) {
            if (walk.address != 0)
                owe_instruction(&walk, 1, walk.is_taken_if_it_stays);
            follow_function(&walk, statement->Ist.IMark.addr, entry);
            begin_instruction(&walk, i);
            if (work.handles_faults && walk.access_kinds != 0)
                pay(&walk);
        } else if (statement->tag == Ist_Exit) {
            before_exit(&walk, statement);
        } else if (has_role(statement, turns_note)) {
            walk.earlier_turns = statement->Ist.Dirty.details->args[0];
        } else if (has_role(statement, operations_note)) {
            owe_masked_operations(&walk, statement->Ist.Dirty.details);
        } else if ((work.counters & ACCESS_COUNTERS) != 0 && !has_role(statement, stub_call)) {
            accesses_add_data(&walk.accesses, statement, walk.access_kinds);
        }
        if (!is_note(statement))
            addStmtToIRSB(walk.out, statement);
    }
    end_block(&walk);
    return walk.out;
}
