#include "src/base/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>

#include "src/base/files.h"

/* Below the usual limit of 1024, with room for our own. */
#define LOWEST_WANTED 768
#define WANTED_GAP 256
/* The C library keeps this signal for itself, so no program directs it to a file. */
#define TAG 32
/* The default of fs.nr_open. Higher numbers share the bits of lower ones. */
#define NUMBERS (1U << 20)
#define WORD_BITS (sizeof(unsigned) * CHAR_BIT)

/* The numbers that we keep, whether or not the program has closed them since. */
static atomic_uint reserved[NUMBERS / WORD_BITS];

static atomic_uint *word_of(int number)
{
    return &reserved[(unsigned)number % NUMBERS / WORD_BITS];
}

static unsigned bit_of(int number)
{
    return 1U << (unsigned)number % WORD_BITS;
}

static bool reserve(int number)
{
    return (atomic_fetch_or(word_of(number), bit_of(number)) & bit_of(number)) == 0;
}

static void unreserve(int number)
{
    atomic_fetch_and(word_of(number), ~bit_of(number));
}

static int reserve_from(int number)
{
    while (!reserve(number))
        number = *word_of(number) == UINT_MAX ? (number | (int)(WORD_BITS - 1)) + 1 : number + 1;
    return number;
}

/* A copy under a number that is now reserved, or -1. */
static int duplicate_from(int opened, int lowest)
{
    for (;;) {
        const int wanted = reserve_from(lowest);
        int copy = fcntl(opened, F_DUPFD_CLOEXEC, wanted);

        if (copy == wanted)
            return copy;
        unreserve(wanted);
        if (copy < 0 || reserve(copy))
            return copy;
        lowest = copy + 1;
        pmud_close(&copy);
    }
}

/* The kernel gave `opened` the lowest free number, so that is where the program's files end. */
static int move_up(int opened)
{
    const int lowest = opened + WANTED_GAP > LOWEST_WANTED ? opened + WANTED_GAP : LOWEST_WANTED;
    int moved = -1;

    for (int gap = lowest - opened; gap > 0 && moved < 0; gap /= 2)
        moved = duplicate_from(opened, opened + gap);
    if (moved < 0 && reserve(opened))
        return opened;
    pmud_close(&opened);
    if (moved < 0)
        errno = EMFILE;
    return moved;
}

static bool tag(struct pmud_descriptor *kept, int number, bool is_high)
{
    *kept = (struct pmud_descriptor){.number = number};
    if (number < 0)
        return false;
    if (pmud_descriptor_set_signal(kept, TAG)) {
        kept->is_high = is_high;
        return true;
    }
    pmud_close(&kept->number);
    unreserve(number);
    return false;
}

bool pmud_descriptor_keep(struct pmud_descriptor *kept, int opened)
{
    const int number = opened >= 0 ? move_up(opened) : -1;

    return tag(kept, number, number - opened >= WANTED_GAP);
}

bool pmud_descriptor_open(struct pmud_descriptor *kept, const char *path, int flags)
{
    return pmud_descriptor_keep(kept, open(path, flags | O_CLOEXEC));
}

void pmud_descriptors_prepare(void)
{
    const int placeholder = open("/", O_PATH | O_CLOEXEC);
    int moved = placeholder >= 0 ? move_up(placeholder) : -1;

    if (moved >= 0)
        unreserve(moved);
    pmud_close(&moved);
}

bool pmud_descriptor_set_signal(struct pmud_descriptor *kept, int signal)
{
    if (fcntl(kept->number, F_SETSIG, signal) != 0)
        return false;
    kept->tag = (uint8_t)signal;
    return true;
}

bool pmud_descriptor_is_ours(const struct pmud_descriptor *kept)
{
    if (kept->tag == 0)
        return false;
    const int found = fcntl(kept->number, F_GETSIG);

    /* Any other error says nothing of the file. */
    return found == kept->tag || (found < 0 && errno != EBADF);
}

void pmud_descriptor_close(struct pmud_descriptor *kept)
{
    if (kept->tag == 0)
        return;
    const int saved_errno = errno, number = kept->number;
    int ours = pmud_descriptor_checked(kept);

    *kept = (struct pmud_descriptor){.number = -1};
    pmud_close(&ours);
    unreserve(number);
    errno = saved_errno;
}
