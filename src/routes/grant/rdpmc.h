/* Permission to run rdpmc. Linux gives it to a process that has a hardware perf event mapped, even
 * a disabled one, which takes no counter. */
#ifndef PMUD_ROUTES_GRANT_RDPMC_H
#define PMUD_ROUTES_GRANT_RDPMC_H

/* The mapped page, or NULL if the kernel does not allow rdpmc.
 * With a process's first such page, Linux zeroes the counters that perf has left behind. */
void *pmud_rdpmc_allow(void);

/* No rdpmc that relies on the page may follow. */
void pmud_rdpmc_disallow(void **page);

#endif
