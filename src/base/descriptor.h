/* The descriptors that we keep from one call to the next.
 *
 * A program may close them, as a daemon does, and their numbers then come to mean its own files.
 * So each is moved far above the program's, and its open file is tagged. No number is kept twice,
 * so a tagged file under that number is the very one. All of this is safe in a signal handler. */
#ifndef PMUD_BASE_DESCRIPTOR_H
#define PMUD_BASE_DESCRIPTOR_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros is a closed one. */
struct pmud_descriptor {
    int number;
    uint8_t tag;  /* the file's F_SETSIG */
    bool is_high; /* the program would have to open hundreds more files to get this number */
};

/* Has the kernel enlarge its table now. Once there are threads, that takes an RCU grace period. */
void pmud_descriptors_prepare(void);

/* Takes over the result of an open, which may be -1. On failure that is closed and errno is set. */
bool pmud_descriptor_keep(struct pmud_descriptor *kept, int opened);
bool pmud_descriptor_open(struct pmud_descriptor *kept, const char *path, int flags);
/* Closes the file if it is still ours, and leaves errno as it is. */
void pmud_descriptor_close(struct pmud_descriptor *kept);

/* F_SETSIG. */
bool pmud_descriptor_set_signal(struct pmud_descriptor *kept, int signal);

/* Asks the kernel. False for a closed one. */
bool pmud_descriptor_is_ours(const struct pmud_descriptor *kept);

/* The number to pass to a system call. If it is no longer ours, -1, which gives EBADF. */
static inline int pmud_descriptor_checked(const struct pmud_descriptor *kept)
{
    return pmud_descriptor_is_ours(kept) ? kept->number : -1;
}

/* The same for a read, whose cost the check would double: a high number is taken on trust. */
static inline int pmud_descriptor_for_reading(const struct pmud_descriptor *kept)
{
    return kept->is_high ? kept->number : pmud_descriptor_checked(kept);
}

#endif
