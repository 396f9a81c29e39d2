// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/stacks.h"

#include "utils/simulator/calls.h"
#include "utils/simulator/emit.h"
#include "utils/simulator/marks.h"
#include "utils/simulator/requests.h"
#include "utils/simulator/threads.h"

#define FIRST_ROOM 64
#define ABOVE_ALL (~(Addr)0)
#define SELECTION (IN_ONLY | IN_SKIPPED)

static struct birth {
    ThreadId creator;
    unsigned inside;
    bool is_toggled;
} * births;

/* Without a profile, these stand for all functions that change nothing, and need no frames. */
static struct function any_program = {.owner = PROGRAM}, any_system = {.owner = SYSTEM};
static struct function nobody;

static struct stack *running;
static const struct line *site;
static unsigned at_start, waits;
/* Without a profile or a pattern, blocks go unchecked until MPI or OpenMP first runs. */
static bool are_followed;
static uint64_t must_translate_anew; /* a word, for translated code */

void stacks_enable(bool with_waiting)
{
    births = VG_(calloc)("births", VG_N_THREADS, sizeof *births);
    at_start = functions_have_pattern(false) ? 0 : IN_ONLY;
    waits = with_waiting ? 0 : IN_MPI | IN_OPENMP;
    are_followed = profile_is_enabled() || at_start == 0 || functions_have_pattern(true);
}

void stacks_announce_thread(ThreadId creator, ThreadId id)
{
    const struct thread *thread = threads_with_id(creator);

    if (births != NULL && thread != NULL)
        births[id] = (struct birth){creator, thread->stack.top->inside, thread->stack.is_toggled};
}

void stacks_begin(struct stack *stack, ThreadId id)
{
    const struct birth birth = births != NULL ? births[id] : (struct birth){0};

    stack->top = stack->frames = VG_(malloc)("frames", FIRST_ROOM * sizeof *stack->frames);
    stack->end = stack->frames + FIRST_ROOM;
    *stack->top =
        (struct frame){&nobody, ABOVE_ALL, birth.inside | at_start, .context = &calls_empty_path};
    stack->is_toggled = birth.is_toggled;
    stack->has_found_team = false;
    stack->creator = birth.creator;
}

void stacks_choose_share(void)
{
    const unsigned inside = running->top->inside;

    if ((inside & SELECTION) != IN_ONLY || !marks_let_count(running->is_toggled))
        shares_enter(&running->shares, LEFT_OUT);
    else
        shares_enter(&running->shares, inside & waits ? WAITING : OWN);
}

/* Tells translated code of the top frame. Another stack may lie on either side of a handler's, so
 * there every block calls. */
static inline void publish(const struct stack *stack)
{
    const struct frame *top = stack->top;
    const Addr limit = stack->signal_frame == 0 ? top->stack_pointer : 0;

    top->function->stack_limit = any_system.stack_limit = limit;
    any_program.stack_limit = top->inside & IN_OPENMP ? 0 : limit;
}

static void leave_running(void)
{
    if (running == NULL)
        return;
    running->site = site;
    running->top->function->stack_limit = 0;
    for (const struct frame *frame = running->top; frame > running->frames; frame--)
        frame->function->frames = 0;
    running = NULL;
}

void stacks_switch_to(struct stack *stack)
{
    leave_running();
    running = stack;
    site = stack->site;
    for (const struct frame *frame = stack->top; frame > stack->frames; frame--)
        frame->function->frames++;
    publish(stack);
    stacks_choose_share();
}

void stacks_end(struct stack *stack, const struct counts *counts)
{
    if (stack == running)
        leave_running();
    calls_close_all(stack, counts);
    VG_(free)(stack->frames);
}

void stacks_toggle(void)
{
    running->is_toggled = !running->is_toggled;
}

static inline void pop_frame(struct stack *stack)
{
    if (stack->top->call != NULL)
        calls_leave(stack, stack->top);
    stack->top->function->frames--;
    stack->top--;
}

/* The frame at which the thread first went from the program into the OpenMP runtime. */
static const struct frame *entry_to_runtime(const struct stack *stack)
{
    for (const struct frame *frame = stack->frames + 1; frame <= stack->top; frame++)
        if (frame->inside & ~frame[-1].inside & IN_OPENMP)
            return frame;
    return NULL;
}

static const struct frame *start_in(const struct thread *thread, const struct function *body)
{
    for (const struct frame *frame = thread->stack.top; frame > thread->stack.frames; frame--)
        if (frame->body == body)
            return frame;
    return NULL;
}

/* GNU's workers serve the thread that created them. LLVM's go from one team to another. */
static const struct frame *start_of_region(const struct thread *creator,
                                           const struct function *body)
{
    const struct frame *start = creator != NULL ? start_in(creator, body) : NULL;

    for (const struct thread *thread = threads_first(); thread != NULL && start == NULL;
         thread = thread->next)
        start = start_in(thread, body);
    return start;
}

static void take_over(struct stack *stack, const struct frame *start, bool is_toggled)
{
    stack->is_toggled = is_toggled;
    for (struct frame *frame = stack->frames; frame <= stack->top; frame++)
        frame->inside = start->inside | IN_OPENMP;
}

/* An OpenMP worker that takes up the program's code is inside what its team's first thread was. */
static void join_team(struct stack *stack, const struct function *function)
{
    for (const struct frame *frame = stack->frames; frame <= stack->top; frame++)
        if ((frame->inside & IN_OPENMP) == 0)
            return;
    const struct thread *creator = threads_with_id(stack->creator);
    const struct frame *start =
        function->callback_of == OPENMP ? start_of_region(creator, function) : NULL;

    /* Tasks may follow the body, in the same team. */
    stack->has_found_team |= start != NULL;
    if (!stack->has_found_team && creator != NULL)
        start = entry_to_runtime(&creator->stack);
    if (start != NULL)
        take_over(stack, start, start->was_toggled);
    else if (!stack->has_found_team && creator != NULL)
        take_over(stack, creator->stack.top, creator->stack.is_toggled);
}

static void make_room(struct stack *stack)
{
    const Word count = stack->end - stack->frames;

    stack->frames = VG_(realloc)("frames", stack->frames, 2 * (SizeT)count * sizeof *stack->frames);
    stack->top = stack->frames + count - 1;
    stack->end = stack->frames + 2 * count;
}

static unsigned inside_after(unsigned inside, const struct function *function)
{
    if (function->owner == PROGRAM)
        inside &= ~(unsigned)(IN_OPENMP | (function->callback_of == MPI ? IN_MPI : 0));
    return inside | (function->owner == MPI ? IN_MPI : 0) |
           (function->owner == OPENMP ? IN_OPENMP : 0) | (function->is_only ? IN_ONLY : 0) |
           (function->is_skipped ? IN_SKIPPED : 0);
}

static void push_frame(struct stack *stack, struct function *function, Addr stack_pointer)
{
    if (stack->top + 1 == stack->end)
        make_room(stack);
    if ((stack->top->inside & IN_OPENMP) != 0 && function->owner == PROGRAM)
        join_team(stack, function);

    const struct frame *caller = stack->top;
    struct frame *frame = ++stack->top;

    *frame = (struct frame){function,
                            stack_pointer,
                            inside_after(caller->inside, function),
                            .is_repeat = function->frames++ > 0,
                            .was_toggled = stack->is_toggled,
                            .context = caller->context};
    /* Nothing is counted inside a skipped function, or in MPI while that is waiting. */
    if (!profile_is_enabled() || function == &any_system ||
        (frame->inside & (IN_SKIPPED | (waits & IN_MPI))) != 0)
        return;
    struct call *call = calls_find(stack, site, waits & IN_MPI);

    if (frame->is_repeat) {
        call->times += shares_is_own;
        return;
    }
    calls_enter(stack, frame, call);
    frame->is_plain = frame->inside == caller->inside && stack->signal_frame == 0;
    call->is_plain = frame->is_plain;
    call->inside = frame->inside;
}

static inline void pop_those_left(struct stack *stack, Addr stack_pointer)
{
    if (stack->signal_frame != 0 &&
        stack_pointer - stack->signal_stack > stack->signal_stack_size) {
        while (stack->top - stack->frames >= stack->signal_frame)
            pop_frame(stack);
        stack->signal_frame = 0;
    }
    while (stack->top->stack_pointer < stack_pointer)
        pop_frame(stack);
}

/* A jump into the middle of a function that jumped away, as to its .cold part, is a return. */
static void pop_back_to(struct stack *stack, const struct function *function, Addr stack_pointer)
{
    const struct frame *frame = stack->top;

    while (frame->function != function && frame->stack_pointer == stack_pointer)
        frame--;
    while (frame->function == function && stack->top > frame)
        pop_frame(stack);
}

/* A tail call keeps its caller's frame. A cycle of them goes round once more, and then reuses
 * those. */
static void pop_tail_calls(struct stack *stack, const struct function *function, Addr stack_pointer)
{
    if (stack->top->stack_pointer == stack_pointer && stack->top->function->is_plt)
        pop_frame(stack);
    for (const struct frame *frame = stack->top; frame->stack_pointer == stack_pointer; frame--)
        while (frame->function == function && frame->is_repeat && stack->top > frame)
            pop_frame(stack);
}

static inline bool needs_frame(const struct frame *top, const struct function *function)
{
    if (function == &any_program)
        return (top->inside & IN_OPENMP) != 0;
    return function != top->function && function != &any_system;
}

static __attribute__((noinline)) void arrive(struct function *function, Addr stack_pointer,
                                             bool is_midway)
{
    struct stack *const stack = running;
    const unsigned was_inside = stack->top->inside;

    stack->top->function->stack_limit = 0;
    pop_those_left(stack, stack_pointer);
    if (is_midway && stack->top->function != function)
        pop_back_to(stack, function, stack_pointer);
    if (needs_frame(stack->top, function))
        pop_tail_calls(stack, function, stack_pointer);
    if (needs_frame(stack->top, function))
        push_frame(stack, function, stack_pointer);
    publish(stack);
    if (stack->top->inside != was_inside)
        stacks_choose_share();
}

static void arrive_unprofiled(struct function *function, Addr stack_pointer)
{
    arrive(function, stack_pointer, false);
}

/* In a profile, most arrivals are returns or known calls. Those two go short ways. */
INLINE void pop_plain_frame(struct stack *stack, struct frame *frame)
{
    frame->function->stack_limit = 0;
    frame->function->frames--;
    stack->top = frame - 1;
    calls_leave(stack, frame);
}

INLINE void return_or_arrive(struct function *function, Addr stack_pointer, bool is_midway)
{
    struct frame *const frame = running->top;

    if (!frame->is_plain || frame[-1].function != function ||
        frame->stack_pointer >= stack_pointer || frame[-1].stack_pointer < stack_pointer) {
        arrive(function, stack_pointer, is_midway);
        return;
    }
    function->stack_limit = frame[-1].stack_pointer;
    pop_plain_frame(running, frame);
}

static void arrive_midway(struct function *function, Addr stack_pointer)
{
    return_or_arrive(function, stack_pointer, true);
}

/* Code with no symbol comes here too. */
static void arrive_at_start(struct function *function, Addr stack_pointer)
{
    struct stack *const stack = running;

    if (stack->top->stack_pointer == stack_pointer && stack->top->is_plain &&
        stack->top->function->is_plt)
        pop_plain_frame(stack, stack->top);

    struct frame *const caller = stack->top, *const frame = caller + 1;
    const bool is_usual = caller->stack_pointer > stack_pointer && frame != stack->end &&
                          (function->frames | (UWord)stack->signal_frame) == 0;
    struct call *const call =
        is_usual ? *calls_link_to(caller->context, site, caller->function, function, false) : NULL;

    if (call == NULL || !call->is_plain || call->inside != caller->inside) {
        return_or_arrive(function, stack_pointer, false);
        return;
    }
    caller->function->stack_limit = 0;
    function->stack_limit = stack_pointer;
    function->frames = 1;
    stack->top = frame;
    *frame = (struct frame){function, stack_pointer, call->inside, .is_plain = true};
    calls_enter(stack, frame, call);
}

void stacks_enter_handler(ThreadId id, bool has_own_stack)
{
    if (!are_followed)
        return;
    running->top->function->stack_limit = 0;
    pop_those_left(running, VG_(get_SP)(id));
    if (has_own_stack && running->signal_frame == 0) {
        push_frame(running, &any_system, ABOVE_ALL);
        running->signal_frame = running->top - running->frames;
        running->signal_stack = VG_(thread_get_altstack_min)(id);
        running->signal_stack_size = VG_(thread_get_altstack_size)(id);
    }
    publish(running);
    stacks_choose_share();
}

bool stacks_are_enabled(void)
{
    return births != NULL;
}

bool stacks_are_followed(void)
{
    return are_followed;
}

/* After a return it is above what it was at the function's entry. */
static IRExpr *emit_stack_pointer(IRSB *out, Addr address)
{
#ifdef __aarch64__
    /* A call pushes nothing here, so a return shows only in the link register. */
    IRExpr *link = emit_value(out, IRExpr_Get(offsetof(GUEST_STATE, guest_X30), Ity_I64));
    IRExpr *returned = emit_binary(out, Iop_CmpEQ64, link, constant(address));

    return emit_binary(out, Iop_Add64, emit_word_of_truth(out, returned),
                       emit_value(out, IRExpr_Get(offsetof(GUEST_STATE, guest_XSP), Ity_I64)));
#else
    (void)address;
    return emit_value(out, IRExpr_Get(offsetof(GUEST_STATE, guest_RSP), Ity_I64));
#endif
}

/* A callback needs frames of its own, which its code may have been translated without. */
static void note_callback(const struct function *taker, Addr address)
{
    struct function *function = function_at(address);

    must_translate_anew |= function->is_translated && function->callback_of == PROGRAM;
    if (function->callback_of != MPI)
        function->callback_of = taker->owner;
    if (taker->owner == OPENMP)
        running->top->body = function;
}

#define OFFSET(field) offsetof(GUEST_STATE, field)

static void emit_note_of_callback(IRSB *out, const struct function *taker, Addr entry)
{
    static const Int offsets[] = {ARGUMENTS(OFFSET)};
    const int argument = callback_among_arguments(taker);

    if (argument < 0)
        return;
    emit_call(out, NULL, note_callback,
              mkIRExprVec_2(constant((Addr)taker),
                            emit_value(out, IRExpr_Get(offsets[argument], Ity_I64))));
    IRExpr *must_yield = emit_load(out, constant((Addr)&must_translate_anew));

    emit_yield(out, emit_binary(out, Iop_CmpNE64, must_yield, constant(0)), entry);
}

void stacks_emit_check(IRSB *out, struct function *function, Addr address, Addr entry)
{
    const bool is_runtime = function->owner == MPI || function->owner == OPENMP;

    if (!are_followed && is_runtime) {
        must_translate_anew = are_followed = true;
        emit_yield(out, IRExpr_Const(IRConst_U1(True)), entry);
    }
    if (!are_followed)
        return;
    bool is_midway = *function->names[PMUD_SIM_FUNCTION] != '\0' && !function->is_plt &&
                     !is_start_of_function(address);
    function->is_translated = true;
    if (!profile_is_enabled() && !is_runtime && !function->is_only && !function->is_skipped &&
        function->callback_of == PROGRAM) {
        function = function->owner == SYSTEM ? &any_system : &any_program;
        is_midway = false;
    }

    IRExpr *stack_pointer = emit_stack_pointer(out, address);
    IRExpr *limit = emit_load(out, constant((Addr)&function->stack_limit));

    emit_call(out, emit_binary(out, Iop_CmpLT64U, limit, stack_pointer),
              is_midway              ? arrive_midway
              : profile_is_enabled() ? arrive_at_start
                                     : arrive_unprofiled,
              mkIRExprVec_2(constant((Addr)function), stack_pointer));
    if (is_runtime && !is_midway)
        emit_note_of_callback(out, function, entry);
}

void stacks_emit_site(IRSB *out, const struct line *line)
{
    if (line != NULL && !line->function->is_plt)
        addStmtToIRSB(out, IRStmt_Store(Iend_LE, constant((Addr)&site), constant((Addr)line)));
}

void stacks_review(void)
{
    if (must_translate_anew)
        requests_translate_anew();
    must_translate_anew = false;
}
