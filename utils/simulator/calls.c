// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/calls.h"

#include "utils/simulator/models.h"
#include "utils/simulator/threads.h"

/* About 100 MB. Later calls are told apart only by their lines, which keeps functions exact. */
#define MOST_CALLS_IN_CONTEXT 250000

struct counter_list calls_cache_counters, calls_other_counters;
struct context calls_empty_path;
struct call **calls_by_hash;

static OSet *contexts;
static unsigned call_count;

static Word compare_contexts(const void *one, const void *other)
{
    return VG_(memcmp)(one, other, offsetof(struct context, depth));
}

void calls_enable(uint64_t events)
{
    calls_by_hash = fresh_pages("the calls", BIT(CALL_HASH_BITS) * sizeof(struct call *));
    contexts = VG_(OSetGen_Create)(0, compare_contexts, VG_(malloc), "contexts", VG_(free));
    for (unsigned counter = 0; counter < COUNTERS; counter++) {
        struct counter_list *list = counter >= MISSES && counter <= L3_PREFETCHED
                                        ? &calls_cache_counters
                                        : &calls_other_counters;
        bool is_needed = false;

        for (unsigned event = 0; event < PMUD_SIM_EVENTS; event++)
            is_needed |= (events & BIT(event)) != 0 && weight_in_event(event, counter) != 0;
        if (is_needed)
            list->each[list->count++] = (uint8_t)counter;
    }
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
    call_count++;
    *link = VG_(perm_malloc)(sizeof **link, _Alignof(struct call));
    **link = (struct call){
        from,
        site,
        caller,
        frame->function,
        frame->is_repeat,
        .to = from != NULL && !frame->is_repeat ? context_after(from, frame->function) : NULL};
    return *link;
}

struct call *calls_find(const struct stack *stack, const struct line *site)
{
    const struct frame *frame = stack->top, *outer = frame - 1;

    /* A handler's caller is the function that it interrupts. */
    if (stack->signal_frame != 0 && outer == stack->frames + stack->signal_frame)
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
    const struct counts *rest = unshared(stack, counts);

    models_catch_up();
    for (; stack->frames + open->with_caches <= last; open->with_caches++) {
        struct call *call = stack->frames[open->with_caches].call;

        if (call != NULL)
            add_listed(&calls_cache_counters, &call->counts, -1, &open->caches, &no_counts);
    }
    for (unsigned i = 0; i < calls_cache_counters.count; i++) {
        const unsigned counter = calls_cache_counters.each[i];

        open->caches.of[counter] = stack->shares.of[OWN].of[counter] + rest->of[counter];
    }
    open->traffic = traffic_in(counts);
}

static void add_to_open_calls(struct stack *stack, int sign, const struct counts *counts)
{
    calls_note_traffic(stack, stack->top, counts);
    for (const struct frame *frame = stack->frames; frame <= stack->top; frame++) {
        struct call *call = frame->call;

        if (call == NULL)
            continue;
        add_listed(&calls_other_counters, &call->counts, sign, &stack->shares.of[OWN],
                   unshared(stack, counts));
        add_listed(&calls_cache_counters, &call->counts, sign, &stack->open_calls.caches,
                   &no_counts);
    }
}

void calls_close_all(struct stack *stack, const struct counts *counts)
{
    add_to_open_calls(stack, 1, counts);
}

void calls_hand_over(void (*take)(const struct call *))
{
    if (calls_by_hash == NULL)
        return;
    for (struct thread *thread = threads_first(); thread != NULL; thread = thread->next)
        add_to_open_calls(&thread->stack, 1, counts_of_thread(thread));
    for (unsigned hash = 0; hash < BIT(CALL_HASH_BITS); hash++)
        for (struct call *call = calls_by_hash[hash]; call != NULL; call = call->next) {
            if (take != NULL && (call->is_repeat ? call->times != 0 : has_counts(&call->counts)))
                take(call);
            call->times = 0;
            call->counts = no_counts;
        }
    for (struct thread *thread = threads_first(); thread != NULL; thread = thread->next)
        add_to_open_calls(&thread->stack, -1, counts_of_thread(thread));
}
