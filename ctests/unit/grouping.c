/* Which events of a multiplexed set are to take their turns together. */
#include "src/resolver/grouping.h"
#include "ctests/harness.h"

static struct pmud_grouping grouping;

static const struct pmud_formula *formula_of(const char *text, unsigned term_count)
{
    static struct pmud_formula formula;

    CHECK_EQ(pmud_formula_from_infix(text, term_count, &formula), PMUD_OK);
    return &formula;
}

TEST(differences_and_ratios_are_grouped_but_sums_are_not)
{
    pmud_group_event(&grouping, formula_of("N0+N1", 2), (int[]){0, 1});
    pmud_group_event(&grouping, formula_of("N0/4", 1), (int[]){0});
    pmud_group_event(&grouping, formula_of("N0-N1", 2), (int[]){1, 2});
    pmud_group_event(&grouping, formula_of("N0/N1", 2), (int[]){3, 2});
    CHECK_EQ(grouping.events[0].formulas, 0);
    CHECK_EQ(grouping.events[1].formulas, 1);
    CHECK_EQ(grouping.events[2].formulas, 3);
    CHECK_EQ(grouping.events[3].formulas, 2);
}

TEST(part_of_a_metric_is_a_group_too_but_the_same_terms_are_not)
{
    pmud_group_add(&grouping, formula_of("N0+N1", 2), (int[]){0, 1});
    pmud_group_add(&grouping, formula_of("N0", 1), (int[]){2});
    pmud_group_close(&grouping);
    pmud_group_event(&grouping, formula_of("N0-N1", 2), (int[]){0, 1});
    pmud_group_event(&grouping, formula_of("N0/N1", 2), (int[]){1, 0});
    CHECK_EQ(grouping.events[0].formulas, 3);
    CHECK_EQ(grouping.events[1].formulas, 3);
    CHECK_EQ(grouping.events[2].formulas, 1);
}

TEST(groups_after_the_64th_are_dropped)
{
    for (int i = 1; i <= 66; i++)
        pmud_group_event(&grouping, formula_of("N0-N1", 2), (int[]){0, i});
    CHECK(grouping.events[64].formulas == UINT64_C(1) << 63);
    CHECK_EQ(grouping.events[65].formulas | grouping.events[66].formulas, 0);
}
