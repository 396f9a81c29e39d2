/* A profile in Callgrind's format, for callgrind_annotate and KCachegrind. */
#ifndef PMUD_UTILS_SIMULATE_CALLGRIND_H
#define PMUD_UTILS_SIMULATE_CALLGRIND_H

#include "utils/pmudirect/results/stat_forms.h"

report_form report_for_callgrind;

#endif
