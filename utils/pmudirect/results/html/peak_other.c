#include "utils/pmudirect/results/html/peak.h"

/* Neon's width. Neoverse V2 has four pipes, each four cycles long. */
DEFINE_PEAK_LOOP(run_peak_loop, 16, 16)
