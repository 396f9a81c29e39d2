/* Whether the kernel module can count here. */
#ifndef PMUD_ROUTES_MODULE_PROBE_H
#define PMUD_ROUTES_MODULE_PROBE_H

#include "src/routes/module/device.h"
#include "src/routes/perf/host.h"

/* Counts cycles once, and adds what the PMU says of itself to `cpu`. */
void pmud_module_probe(struct pmud_module_host *host, struct pmud_cpu *cpu,
                       const struct pmud_perf_host *perf);

#endif
