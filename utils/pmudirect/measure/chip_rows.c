#include "utils/pmudirect/measure/chip_rows.h"

#include <strings.h>

#include "utils/pmudirect/common/text.h"

static bool has_chip(const char *list, const struct pmud_chip *chip)
{
    return list != NULL && (is_among(chip->name, list) || is_among(chip->vendor, list));
}

bool is_row_for(const struct pmud_metric *row, const struct pmud_cpu *cpu, unsigned long revision)
{
    return (row->chips == NULL || has_chip(row->chips, cpu->chip)) &&
           !has_chip(row->not_on, cpu->chip) &&
           pmud_ranges_hold(row->models, cpu->signature.model) &&
           (row->below_revision == 0 || revision < row->below_revision);
}

const struct pmud_real_group *real_group_for(const char *group, const struct pmud_chip *chip)
{
    for (const struct pmud_real_group *real = pmud_real_groups; real->name != NULL; real++)
        if (strcasecmp(real->name, group) == 0 &&
            (real->chips == NULL || has_chip(real->chips, chip)))
            return real;
    return NULL;
}
