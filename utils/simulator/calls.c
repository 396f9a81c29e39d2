// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/calls.h"

#include "utils/simulator/models.h"
#include "utils/simulator/threads.h"

/* Later calls are told apart only by their lines, which keeps functions exact. */
#define MOST_CALLS_IN_CONTEXT 100000

struct counter_list calls_counters;
struct context calls_empty_path;
struct call **calls_by_hash;

static OSet *contexts;
static struct call *newest;
static unsigned call_count;

static Word compare_contexts(const void *one, const void *other)
{
    return VG_(memcmp)(one, other, offsetof(struct context, depth));
}

static void list_counters(uint64_t events, bool of_caches)
{
    for (unsigned counter = 0; counter < COUNTERS; counter++) {
        bool is_needed = false;

        for (unsigned event = 0; event < PMUD_SIM_EVENTS; event++)
            is_needed |= (events & BIT(event)) != 0 && weight_in_event(event, counter) != 0;
        if (is_needed && (counter >= MISSES && counter <= L3_PREFETCHED) == of_caches)
            calls_counters.each[calls_counters.count++] = (uint8_t)counter;
    }
}

void calls_enable(uint64_t events)
{
    calls_by_hash = fresh_pages("the calls", BIT(CALL_HASH_BITS) * sizeof(struct call *));
    contexts = VG_(OSetGen_Create)(0, compare_contexts, VG_(malloc), "contexts", VG_(free));
    list_counters(events, false);
    calls_counters.first_of_caches = calls_counters.count;
    list_counters(events, true);
}

static struct context *context_after(struct context *parent, struct function *function)
{
    const struct context key = {parent, function, .depth = parent->depth + 1};
    struct context *context = VG_(OSetGen_Lookup)(contexts, &key);

    if (context == NULL && key.depth < PMUD_SIM_DEEPEST_CONTEXT) {
        context = VG_(OSetGen_AllocNode)(contexts, sizeof *context);
        *context = key;
        VG_(OSetGen_Insert)(contexts, context);
    }
    return context;
}

static struct call *new_call(struct context *from, const struct line *site, struct function *caller,
                             const struct frame *frame)
{
    if (call_count >= MOST_CALLS_IN_CONTEXT)
        from = NULL;
    struct call **link = calls_link_to(from, site, caller, frame->function, frame->is_repeat);

    if (*link != NULL)
        return *link;
    const SizeT size = sizeof **link + (SizeT)calls_counters.count * sizeof(uint64_t);
    struct call *call = VG_(memset)(VG_(perm_malloc)(size, _Alignof(struct call)), 0, size);

    *call = (struct call){from, site, caller, frame->function, frame->is_repeat, .older = newest};
    if (from != NULL && !frame->is_repeat)
        call->to = context_after(from, frame->function);
    call_count++;
    return *link = newest = call;
}

struct call *calls_find(const struct stack *stack, const struct line *site, unsigned hidden)
{
    const struct frame *frame = stack->top, *outer = frame - 1;

    /* A handler's caller is the function that it interrupts. */
    if (stack->signal_frame != 0 && outer == stack->frames + stack->signal_frame)
        outer--;
    while (outer != stack->frames && (outer->inside & hidden) != 0)
        outer--;
    struct function *caller = outer != stack->frames ? outer->function : NULL;

    if (site != NULL && site->function != caller)
        site = NULL;
    struct call *call =
        *calls_link_to(frame->context, site, caller, frame->function, frame->is_repeat);

    return call != NULL ? call : new_call(frame->context, site, caller, frame);
}

void calls_note_traffic(struct stack *stack, const struct frame *last, const struct counts *counts)
{
    struct open_calls *open = &stack->open_calls;

    models_catch_up();
    for (; stack->frames + open->with_caches <= last; open->with_caches++) {
        struct call *call = stack->frames[open->with_caches].call;

        if (call != NULL)
            add_caches(call, -1, stack);
    }
    for (Word i = calls_counters.first_of_caches; i < calls_counters.count; i++)
        open->caches[i] = own_count(stack, counts, i);
    open->traffic = traffic_in(counts);
}

static void add_to_open_calls(struct stack *stack, int sign, const struct counts *counts)
{
    calls_note_traffic(stack, stack->top, counts);
    for (const struct frame *frame = stack->frames; frame <= stack->top; frame++)
        if (frame->call != NULL) {
            add_others(frame->call, sign, stack, counts);
            add_caches(frame->call, sign, stack);
        }
}

void calls_close_all(struct stack *stack, const struct counts *counts)
{
    add_to_open_calls(stack, 1, counts);
}

void calls_hand_over(void (*take)(const struct call *, const struct counts *))
{
    struct counts counts = {0};

    if (calls_by_hash == NULL)
        return;
    for (struct thread *thread = threads_first(); thread != NULL; thread = thread->next)
        add_to_open_calls(&thread->stack, 1, counts_of_thread(thread));
    for (struct call *call = newest; call != NULL; call = call->older) {
        uint64_t is_used = call->is_repeat ? call->times : 0;

        for (Word i = 0; i < calls_counters.count; i++) {
            is_used |= counts.of[calls_counters.each[i]] = call->counts[i];
            call->counts[i] = 0;
        }
        if (take != NULL && is_used != 0)
            take(call, &counts);
        call->times = 0;
    }
    for (struct thread *thread = threads_first(); thread != NULL; thread = thread->next)
        add_to_open_calls(&thread->stack, -1, counts_of_thread(thread));
}
