/* A temporary folder that stands in for the parts of /proc and /sys that the library reads. */
#ifndef PMUD_CTESTS_MODELS_ROOT_H
#define PMUD_CTESTS_MODELS_ROOT_H

#include <limits.h>

void root_create(void);
/* Does nothing in a forked child. */
void root_remove(void);

/* Makes the folders on the way, and adds a newline. A path that ends in a slash is a folder. */
void root_write(const char *path, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Gives the path itself, or its stand-in in `buffer`. */
const char *root_redirect(const char *path, char buffer[PATH_MAX]);
/* The same, but it leaves the host's CPUs in view: PAPI's core compares them with real CPUID. */
const char *root_redirect_but_cpus(const char *path, char buffer[PATH_MAX]);

#endif
