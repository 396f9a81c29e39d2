// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/calls.h"

#include "utils/simulator/models.h"
#include "utils/simulator/threads.h"

#define HASH_BITS 16
/* About 100 MB. Later calls are told apart only by their lines, which keeps functions exact. */
#define MOST_CALLS_IN_CONTEXT 250000

struct counter_list {
    unsigned count;
    uint8_t each[COUNTERS];
};

/* Those that the run's events need. */
static struct counter_list of_caches, others;
static struct call **table;
static OSet *contexts;
static struct context empty_path;
static unsigned call_count;

static Word compare_contexts(const void *one, const void *other)
{
    return VG_(memcmp)(one, other, offsetof(struct context, depth));
}

void calls_enable(uint64_t events)
{
    table = fresh_pages("the calls", BIT(HASH_BITS) * sizeof(struct call *));
    contexts = VG_(OSetGen_Create)(0, compare_contexts, VG_(malloc), "contexts", VG_(free));
    for (unsigned counter = 0; counter < COUNTERS; counter++) {
        struct counter_list *list =
            counter >= MISSES && counter <= L3_PREFETCHED ? &of_caches : &others;
        bool is_needed = false;

        for (unsigned event = 0; event < PMUD_SIM_EVENTS; event++)
            is_needed |= (events & BIT(event)) != 0 && weight_in_event(event, counter) != 0;
        if (is_needed)
            list->each[list->count++] = (uint8_t)counter;
    }
}

struct place calls_outermost_place(void)
{
    return (struct place){.context = &empty_path};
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

/* The link to that call, or the empty one at which it belongs. */
INLINE struct call **link_to(const struct context *from, const struct line *site,
                             const struct function *caller, const struct frame *frame)
{
    const uint64_t mixed = (Addr)from + 3 * (Addr)site + 5 * (Addr)frame->function;
    struct call **link = &table[mixed * UINT64_C(0x9e3779b97f4a7c15) >> (64 - HASH_BITS)];

    while (*link != NULL &&
           ((*link)->from != from || (*link)->site != site || (*link)->callee != frame->function ||
            (*link)->caller != caller || (*link)->is_repeat != frame->is_repeat))
        link = &(*link)->next;
    return link;
}

static __attribute__((noinline)) struct call *new_call(struct context *from,
                                                       const struct line *site,
                                                       struct function *caller,
                                                       const struct frame *frame)
{
    if (call_count >= MOST_CALLS_IN_CONTEXT)
        from = NULL;
    struct call **link = link_to(from, site, caller, frame);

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

/* The sign is 1 or -1. */
INLINE void add_listed(const struct counter_list *list, struct counts *sum, int sign,
                       const struct counts *one, const struct counts *other)
{
    for (const uint8_t *counter = list->each, *end = counter + list->count; counter < end;
         counter++)
        sum->of[*counter] += (uint64_t)sign * (one->of[*counter] + other->of[*counter]);
}

/* With the stack's share of own work, this adds up to all that work so far. */
INLINE const struct counts *unshared(const struct stack *stack, const struct counts *counts)
{
    return stack->shares.present == OWN ? counts : &no_counts;
}

/* Whatever the lower levels count began with one of these. */
INLINE uint64_t traffic_in(const struct counts *counts)
{
    return counts->of[FILLED_BYTES] + counts->of[DIRTIED_BYTES] + counts->of[DIRTIED_BYTES + 2];
}

/* The caches' counters have changed, while the frames up to `last` were open. */
static void note_traffic(struct stack *stack, const struct frame *last, const struct counts *counts)
{
    struct open_calls *open = &stack->open_calls;
    const struct counts *rest = unshared(stack, counts);

    models_catch_up();
    for (; stack->frames + open->with_caches <= last; open->with_caches++) {
        struct call *call = stack->frames[open->with_caches].place.call;

        if (call != NULL)
            add_listed(&of_caches, &call->counts, -1, &open->caches, &no_counts);
    }
    for (unsigned i = 0; i < of_caches.count; i++) {
        const unsigned counter = of_caches.each[i];

        open->caches.of[counter] = stack->shares.of[OWN].of[counter] + rest->of[counter];
    }
    open->traffic = traffic_in(counts);
}

void calls_enter(struct stack *stack, const struct line *site)
{
    struct frame *const frame = stack->top;
    const Word index = frame - stack->frames;
    const struct frame *outer = frame - 1 - (index - 1 == stack->signal_frame && index > 1);
    struct function *caller = outer != stack->frames ? outer->function : NULL;

    if (site != NULL && site->function != caller)
        site = NULL;
    struct call *call = *link_to(frame->place.context, site, caller, frame);

    if (call == NULL)
        call = new_call(frame->place.context, site, caller, frame);
    /* Frames that collect no counts have left without a word. */
    if (stack->open_calls.with_caches > index)
        stack->open_calls.with_caches = index;
    if (frame->is_repeat) {
        call->times += shares_is_own;
        return;
    }
    if (traffic_in(&live) != stack->open_calls.traffic)
        note_traffic(stack, frame - 1, &live);
    call->times++;
    add_listed(&others, &call->counts, -1, &stack->shares.of[OWN], unshared(stack, &live));
    frame->place = (struct place){call, call->to};
}

void calls_leave(struct stack *stack)
{
    struct open_calls *open = &stack->open_calls;
    struct counts *sum = &stack->top->place.call->counts;

    if (traffic_in(&live) != open->traffic)
        note_traffic(stack, stack->top, &live);
    add_listed(&others, sum, 1, &stack->shares.of[OWN], unshared(stack, &live));
    if (stack->frames + open->with_caches > stack->top)
        add_listed(&of_caches, sum, 1, &open->caches, &no_counts);
}

static void add_to_open_calls(struct stack *stack, int sign, const struct counts *counts)
{
    note_traffic(stack, stack->top, counts);
    for (const struct frame *frame = stack->frames; frame <= stack->top; frame++) {
        struct call *call = frame->place.call;

        if (call == NULL)
            continue;
        add_listed(&others, &call->counts, sign, &stack->shares.of[OWN], unshared(stack, counts));
        add_listed(&of_caches, &call->counts, sign, &stack->open_calls.caches, &no_counts);
    }
}

void calls_close_all(struct stack *stack, const struct counts *counts)
{
    add_to_open_calls(stack, 1, counts);
}

void calls_hand_over(void (*take)(const struct call *))
{
    if (table == NULL)
        return;
    for (struct thread *thread = threads_first(); thread != NULL; thread = thread->next)
        add_to_open_calls(&thread->stack, 1, counts_of_thread(thread));
    for (unsigned hash = 0; hash < BIT(HASH_BITS); hash++)
        for (struct call *call = table[hash]; call != NULL; call = call->next) {
            if (take != NULL && (call->is_repeat ? call->times != 0 : has_counts(&call->counts)))
                take(call);
            call->times = 0;
            call->counts = no_counts;
        }
    for (struct thread *thread = threads_first(); thread != NULL; thread = thread->next)
        add_to_open_calls(&thread->stack, -1, counts_of_thread(thread));
}
