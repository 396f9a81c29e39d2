/* The simulated machine's caches and TLBs: from options, from a table of chips, or the host's. */
#ifndef PMUD_UTILS_SIMULATE_GEOMETRY_H
#define PMUD_UTILS_SIMULATE_GEOMETRY_H

#include "src/routes/sim/protocol.h"
#include "utils/pmudirect/common/json.h"

struct geometry {
    const char *machine;                              /* NULL for the default */
    struct pmud_sim_geometry caches[PMUD_SIM_CACHES]; /* one without a name is not chosen yet */
};

/* These quit if the user asked for what cannot be modelled. */
void geometry_choose(struct geometry *geometry, enum pmud_sim_cache cache, const char *value);
/* The caches that were not chosen become the machine's. */
void geometry_complete(struct geometry *geometry);

/* That cache of this machine's first CPU, and the CPUs that share it. 0 or NULL if Linux does not
 * say. */
uint64_t host_cache_bytes(enum pmud_sim_cache cache);
const char *host_cache_cpus(enum pmud_sim_cache cache);

/* In the form that the options take: "l1i 32K,8,64; l1d ...". */
const char *geometry_as_text(const struct geometry *geometry);
void geometry_as_json(json_object *parent, const char *key, const struct geometry *geometry);

#endif
