/* metric_rows CHIP MODEL REVISION: for metrics.py, prints the name and the formula of each row for
 * that chip, in the order in which stat tries them. */
#include <stdio.h>
#include <stdlib.h>

#include "utils/pmudirect/measure/chip_rows.h"

int main(int argc, char **argv)
{
    struct pmud_cpu cpu;

    if (argc != 4 || pmud_chip_named(argv[1]) == NULL)
        return EXIT_FAILURE;
    pmud_cpu_of_chip(&cpu, pmud_chip_named(argv[1]));
    cpu.signature.model = (unsigned)strtoul(argv[2], NULL, 0);
    for (const struct pmud_metric *row = pmud_metrics(); row->group != NULL; row++)
        if (is_row_for(row, &cpu, strtoul(argv[3], NULL, 0)))
            printf("%s %s\n", row->name, row->formula);
    return EXIT_SUCCESS;
}
