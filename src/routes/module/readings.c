/* The counts and times of a part's events: from the counters, or failing that from the module. */
#include <stdatomic.h>
#include <string.h>
#include <time.h>

#include "src/arch/arch.h"
#include "src/routes/module/part.h"

/* A read is interrupted by the module's timer or a context switch, and seldom twice running. */
#define QUICK_TRIES 3

static void copy_page(const struct pmud_module_part *part, struct pmud_module_readings *readings)
{
    const volatile struct pmudirect_page *page = part->view.page;
    const uint64_t enabled = page->time_enabled;

    for (unsigned i = 0; i < part->request->count; i++) {
        readings->counts[i] = page->counts[i];
        readings->times[i] = (struct pmud_times){enabled, page->time_running[i]};
    }
}

static unsigned position_in(const struct pmud_module_view *view, unsigned counter)
{
    return (unsigned)(view->counters[counter].sum - view->page->counts);
}

void pmud_module_add_to_view(struct pmud_module_view *view, const struct pmudirect_slot *turn,
                             unsigned position)
{
    do {
        view->enabled |= 1UL << turn->counter % PMUDIRECT_FIRST_FIXED_COUNTER;
        if (turn->position < PMUD_MAX_EVENTS &&
            (turn->position == position || position == PMUD_EVERY_POSITION))
            pmud_module_view_add(view, turn);
    } while (!turn++->ends_turn);
}

static bool take_turn(const struct pmud_module_part *part, void *thread_pointer,
                      struct pmud_module_readings *readings)
{
    const volatile struct pmudirect_page *page = part->view.page;
    const uint32_t sequence = page->sequence;
    const uint64_t first = page->first_slot;
    uint64_t counts[PMUD_MAX_COUNTERS];
    struct pmud_module_view view;

    if (page->readable != part->view.ticket || first >= part->program.slot_count)
        return false;
    memcpy(&view, &part->view, offsetof(struct pmud_module_view, counters));
    pmud_module_add_to_view(&view, &part->program.slots[first], PMUD_EVERY_POSITION);
    if (view.count == 0 || pmud_module_read(&view, pmud_zeros, counts, thread_pointer) != PMUD_DONE)
        return false;
    const uint64_t age = pmud_clock_ns(CLOCK_MONOTONIC) - page->loaded_at;

    /* A time namespace shifts our clock against the module's. */
    if (age > PMUDIRECT_MAX_PERIOD_NS / 100)
        return false;
    copy_page(part, readings);
    for (unsigned i = 0; i < part->request->count; i++)
        readings->times[i].enabled += age;
    for (unsigned i = 0; i < view.count; i++) {
        readings->counts[position_in(&view, i)] = counts[i];
        readings->times[position_in(&view, i)].running += age;
    }
    return page->sequence == sequence;
}

static bool take_all(const struct pmud_module_view *view, void *thread_pointer,
                     struct pmud_module_readings *readings)
{
    uint64_t counts[PMUD_MAX_COUNTERS];

    if (pmud_module_read(view, pmud_zeros, counts, thread_pointer) != PMUD_DONE)
        return false;
    for (unsigned i = 0; i < view->count; i++)
        readings->counts[position_in(view, i)] = counts[i];
    return true;
}

bool pmud_module_take_quickly(const struct pmud_module_part *part, void *thread_pointer,
                              struct pmud_module_readings *readings)
{
    return pmud_module_takes_turns(part) ? take_turn(part, thread_pointer, readings)
                                         : take_all(&part->view, thread_pointer, readings);
}

enum pmud_status pmud_module_take(const struct pmud_module_part *part, void *thread_pointer,
                                  struct pmud_module_readings *readings)
{
    const volatile struct pmudirect_page *page = part->view.page;
    uint32_t sequence, ticket;

    for (unsigned try = 0; try < QUICK_TRIES && thread_pointer != NULL && part->has_user_reads;
         try++)
        if (pmud_module_take_quickly(part, thread_pointer, readings))
            return PMUD_OK;
    if (pmud_module_request(&part->machine->module, PMUDIRECT_SUM,
                            thread_pointer != NULL ? 0 : (uintptr_t)page) != 0)
        return pmud_refuse(PMUD_LOST, PMUD_MODULE_DEVICE " was closed, and cannot be opened again");
    do {
        sequence = page->sequence;
        atomic_thread_fence(memory_order_acquire);
        ticket = page->ticket;
        copy_page(part, readings);
        atomic_thread_fence(memory_order_acquire);
    } while (sequence % 2 != 0 || sequence != page->sequence);
    if (ticket == part->view.ticket)
        return PMUD_OK;
    part->thread->has_survey = false;
    return pmud_refuse(PMUD_LOST, "the thread's counters were taken or reset, as by perf");
}
