/* Which libpapi a program would get. */
#ifndef PMUD_UTILS_LAUNCH_LINKAGE_H
#define PMUD_UTILS_LAUNCH_LINKAGE_H

/* The folder of the libpapi that this command is installed with. Quits if another is loaded. */
const char *our_library_folder(void);

/* Puts that folder first for the programs that we start. */
void prefer_our_library(void);

/* Preloads ours if the program would otherwise load another libpapi of the same version. */
void offer_our_library(const char *program);

/* Does that too, and quits if the program would run on another PAPI all the same. */
void require_our_library(const char *program);

#endif
