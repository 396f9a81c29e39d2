/* Views of some of a session's counters. */
#include "src/routes/grant/view.h"

#include <stdlib.h>
#include <string.h>

#include "src/routes/grant/session.h"

/* A copy of the session's view, which catches up with the poller when it is next read. */
struct selection {
    struct pmud_watched watched; /* first, since the caller frees the source of either reader */
    struct pmud_grant_view view;
    const struct pmud_grant_view *whole;
    pmud_read_fn *read;
};

/* A counter that is switched off keeps its mark, so only standing still gives it away. Linux does
 * that to all fixed counters whenever it uses one, so a view with those needs one as its witness.
 */
bool pmud_view_find_witness(struct pmud_grant_view *view)
{
    unsigned best = PMUD_MAY_REST;
    bool has_fixed = false;

    for (unsigned i = 0; i < view->count; i++)
        has_fixed |= view->slots[i].is_fixed;
    view->witness = -1;
    for (unsigned i = 0; i < view->count; i++)
        if (view->slots[i].is_fixed == has_fixed && view->slots[i].motion > best) {
            best = view->slots[i].motion;
            view->witness = (long)i;
            view->witness_index = (uint32_t)view->slots[i].type;
        }
    return view->witness >= 0 || !has_fixed;
}

/* The deadline is read first and written last, so it is never newer than the counts. */
static PMUD_NOINLINE int catch_up(struct selection *selection, const uint64_t *baseline,
                                  uint64_t *out, void *thread_pointer)
{
    const uint64_t deadline = selection->whole->deadline;

    if (deadline == 0)
        return PMUD_NO_ACCESS;
    for (unsigned i = 0; i < selection->view.count; i++)
        selection->view.slots[i].last = selection->whole->slots[selection->watched.slots[i]].last;
    selection->view.deadline = deadline;
    return selection->read(&selection->view, baseline, out, thread_pointer);
}

static int read_selection(const void *source, const uint64_t *baseline, uint64_t *out,
                          void *thread_pointer)
{
    struct selection *selection = (struct selection *)source;

    if (selection->view.deadline != selection->whole->deadline)
        return catch_up(selection, baseline, out, thread_pointer);
    return selection->read(&selection->view, baseline, out, thread_pointer);
}

struct pmud_reader pmud_grant_select(struct pmud_session *session, const uint8_t *slots,
                                     unsigned count)
{
    const struct pmud_grant_view *whole = &session->view;
    struct selection *selection = session->fast_read != NULL ? malloc(sizeof *selection) : NULL;

    if (selection == NULL)
        return (struct pmud_reader){0};
    /* No poll ever gives this deadline, so the first read catches up. */
    *selection = (struct selection){.view = {.deadline = 1,
                                             .rseq_offset = whole->rseq_offset,
                                             .cpu = whole->cpu,
                                             .control = whole->control,
                                             .enabled = whole->enabled,
                                             .count = count,
                                             .most_gain = whole->most_gain},
                                    .whole = whole,
                                    .watched = {session, read_selection, selection, .count = count},
                                    .read = session->fast_read};
    struct pmud_grant_view *view = &selection->view;
    memcpy(selection->watched.slots, slots, count);
    for (unsigned i = 0; i < count; i++)
        view->slots[i] = whole->slots[slots[i]];
    view->slots[count].code = whole->slots[whole->count].code;
    view->slots[count].type = (unsigned long)view;
    pmud_read_fn *read = session->watch.is_on ? pmud_watch_reader : read_selection;
    if (pmud_view_find_witness(view))
        return (struct pmud_reader){read, read, selection};
    free(selection);
    return (struct pmud_reader){0};
}
