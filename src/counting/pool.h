/* Sets that take turns all stay warm on their thread's pool: a hidden set with each of their events
 * once. Private to this folder.
 *
 * The pool is itself a set, so its code is in two layers. pool.c serves the code for sets, and
 * calls none of it; where the pool has to be released, it returns the pool. pool_build.c uses that
 * code to make the pool and to end it. */
#ifndef PMUD_COUNTING_POOL_H
#define PMUD_COUNTING_POOL_H

#include "src/counting/parts.h"

static inline bool pmud_is_pool(const struct pmud_set *set)
{
    return set->thread != NULL && set == &set->thread->pool;
}

/* It reads the pool, and its own parts hold nothing. */
static inline bool pmud_is_pooled(const struct pmud_set *set)
{
    return set->config->is_pooled;
}

/* The one whose parts count for the set. */
static inline struct pmud_config *pmud_config_in_use(const struct pmud_set *set)
{
    return pmud_is_pooled(set) ? set->thread->pool.config : set->config;
}

/* Of a pooled set's events. */
static inline struct pmud_reader pmud_pool_reader(const struct pmud_set *set)
{
    return set->config->selection;
}

/* The free-running counts, from the pool's parts or the set's own. */
enum pmud_status pmud_read_parts(const struct pmud_set *set, enum pmud_moment moment,
                                 uint64_t *counts);

/* Running; or the pool, while a set that reads it is. */
bool pmud_is_busy(const struct pmud_set *set);
/* Not busy, and the calling thread's. */
bool pmud_is_ours_to_cool(const struct pmud_set *set);
/* It has not fitted in the pool, and its route can swap it with other warm sets. */
bool pmud_stays_warm_without_pool(const struct pmud_set *set);

/* The set is no longer warm, and stops reading the pool. If it is the pool, so do its sets. */
void pmud_leave_warm(struct pmud_set *set);
/* For a released set that ends or changes. Returns the pool if it is no longer needed, or NULL. */
struct pmud_set *pmud_leave_pool(struct pmud_set *set);

/* The set has met a loss. If it reads the pool it leaves, and the pool is lost for all. */
void pmud_abandon_pool(struct pmud_set *set);
/* The pool if it is lost and not yet released, or NULL. */
struct pmud_set *pmud_lost_pool(struct pmud_thread *thread);

/* At a release, at the end of a hot loop, in the child of a fork, and before the config is freed.
 */
void pmud_forget_pool_loss(struct pmud_config *config);
void pmud_forget_pool_tries(struct pmud_config *config);
void pmud_disown_pool(struct pmud_config *config);
void pmud_free_pool_data(struct pmud_config *config);

/* The rest is in pool_build.c. */

/* For a cold set of the calling thread, which is locked. False if it is to start its own parts. */
bool pmud_join_pool(struct pmud_set *set);

/* Ends the pool if it counts events that none of its sets has; they then make a smaller one.
 * Returns the pool if no set reads it now, or NULL. */
struct pmud_set *pmud_trim_pool(struct pmud_thread *thread);

/* As the thread ends. */
void pmud_end_pool(struct pmud_thread *thread);

#endif
