/* Corrects libpfm4's encodings of Intel's events. */
#ifndef PMUD_CATALOG_ERRATA_H
#define PMUD_CATALOG_ERRATA_H

#include "src/catalog/libpfm.h"

/* Refuses a code that is plainly wrong, if we know no right one. */
enum pmud_status pmud_correct_libpfm(int index, const struct pmud_name *name, uint64_t *config,
                                     uint64_t *config1);

#endif
