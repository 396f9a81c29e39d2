#include "src/resolver/grouping.h"

void pmud_group_add(struct pmud_grouping *grouping, const struct pmud_formula *formula,
                    const int *positions)
{
    for (unsigned n = 0; n < formula->term_count; n++)
        grouping->events[positions[n]].is_open = true;
}

void pmud_group_close(struct pmud_grouping *grouping)
{
    uint64_t used = 0, same = UINT64_MAX;
    unsigned size = 0;

    for (unsigned i = 0; i < PMUD_MAX_EVENTS; i++) {
        used |= grouping->events[i].formulas;
        same &= grouping->events[i].is_open ? grouping->events[i].formulas
                                            : ~grouping->events[i].formulas;
        size += grouping->events[i].is_open;
    }
    /* Part of an earlier group gets a bit of its own, since the whole may not fit the counters.
     * Bits are given out from the lowest, so after the 64th the next is 0. */
    const uint64_t bit = size > 1 && same == 0 ? used + 1 : 0;
    for (unsigned i = 0; i < PMUD_MAX_EVENTS; i++) {
        grouping->events[i].formulas |= grouping->events[i].is_open ? bit : 0;
        grouping->events[i].is_open = false;
    }
}

void pmud_group_event(struct pmud_grouping *grouping, const struct pmud_formula *formula,
                      const int *positions)
{
    if (!pmud_formula_has(formula, PMUD_SUBTRACT) && !pmud_formula_has(formula, PMUD_DIVIDE))
        return;
    pmud_group_add(grouping, formula, positions);
    pmud_group_close(grouping);
}
