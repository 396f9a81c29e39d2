#include "utils/pmudirect/measure/rings.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/base/job.h"
#include "utils/pmudirect/command.h"

/* Linux lets a user lock 516 KiB for each CPU, which the ranks of a job must share. */
#define RING_BYTES ((size_t)128 << 10)
#define MOST_BYTES ((size_t)32 << 20)
#define MOST_SHARING_RANKS 16
/* The kernel owns up to a dropped record only when it writes the next, which may be never. */
#define NEARLY_FULL_BYTES 512

void rings_add(struct rings *rings, int event)
{
    *PUSH(rings->all, rings->count) = (struct ring){.event = event};
}

static void unmap_all(struct rings *rings)
{
    for (struct ring *ring = rings->all; ring < rings->all + rings->count; ring++) {
        if (ring->page != NULL)
            munmap(ring->page, (size_t)getpagesize() + rings->bytes);
        ring->page = NULL;
    }
}

static bool map_all(struct rings *rings)
{
    for (struct ring *ring = rings->all; ring < rings->all + rings->count; ring++) {
        void *page = mmap(NULL, (size_t)getpagesize() + rings->bytes, PROT_READ | PROT_WRITE,
                          MAP_SHARED, ring->event, 0);

        if (page == MAP_FAILED) {
            unmap_all(rings);
            return false;
        }
        ring->page = page;
    }
    return true;
}

static void copy_out(const struct rings *rings, const struct ring *ring, uint64_t position,
                     void *to, size_t size)
{
    const char *data = (const char *)ring->page + (size_t)getpagesize();
    const size_t start = (size_t)(position % rings->bytes), first = MIN(size, rings->bytes - start);

    memcpy(mempcpy(to, data + start, first), data, size - first);
}

/* By a fence, since ARMv5 has no atomic load of 64 bits. */
static uint64_t head_of(const struct ring *ring)
{
    const uint64_t head = *(const volatile __u64 *)&ring->page->data_head;

    atomic_thread_fence(memory_order_acquire);
    return head;
}

static void empty(struct rings *rings, size_t n)
{
    const struct ring *ring = &rings->all[n];
    const uint64_t tail = ring->page->data_tail;
    const uint64_t head = head_of(ring);
    union {
        struct perf_event_header header;
        uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t)];
    } record;

    for (uint64_t at = tail; at < head; at += record.header.size) {
        copy_out(rings, ring, at, &record, sizeof record.header);
        if (record.header.size < sizeof record.header ||
            record.header.size > MIN(head - at, rings->bytes)) {
            rings->has_overflowed = true;
            break;
        }
        copy_out(rings, ring, at, &record, record.header.size);
        if (record.header.type == PERF_RECORD_LOST)
            rings->has_overflowed = true;
        else
            rings->take(rings->context, n, &record.header);
    }
    atomic_thread_fence(memory_order_seq_cst);
    ring->page->data_tail = head;
    atomic_thread_fence(memory_order_seq_cst);
    if (head_of(ring) - tail + NEARLY_FULL_BYTES > rings->bytes)
        rings->has_overflowed = true;
}

static void empty_all(struct rings *rings)
{
    for (size_t n = 0; n < rings->count; n++)
        empty(rings, n);
    if (rings->end_pass != NULL)
        rings->end_pass(rings->context);
}

/* The kernel wakes us when a ring is half full. */
static void *read_rings(void *context)
{
    struct rings *rings = context;
    struct pollfd *awaited = allocated(calloc(rings->count + 1, sizeof *awaited));

    for (size_t n = 0; n <= rings->count; n++)
        awaited[n] = (struct pollfd){.fd = n < rings->count ? rings->all[n].event : rings->stop,
                                     .events = POLLIN};
    while (TEMP_FAILURE_RETRY(poll(awaited, rings->count + 1, -1)) > 0 &&
           awaited[rings->count].revents == 0) {
        /* An event whose tasks have all ended is ready for ever. */
        for (size_t n = 0; n < rings->count; n++)
            if ((awaited[n].revents & ~POLLIN) != 0)
                awaited[n].fd = -1;
        empty_all(rings);
    }
    free(awaited);
    return NULL;
}

enum pmud_status rings_start(struct rings *rings)
{
    const size_t ranks = (size_t)MAX(pmud_this_job().ranks, 1);
    const size_t wanted_bytes =
        MIN(RING_BYTES, MOST_BYTES / MAX(rings->count, 1)) / MIN(ranks, MOST_SHARING_RANKS);

    for (rings->bytes = (size_t)getpagesize(); 2 * rings->bytes <= wanted_bytes;)
        rings->bytes *= 2;
    for (; !map_all(rings); rings->bytes /= 2)
        if (rings->bytes == (size_t)getpagesize())
            return pmud_refuse(PMUD_SYSTEM, "perf's buffers cannot be mapped (%m)" PMUD_FIX
                                            "raise ulimit -l, or kernel.perf_event_mlock_kb");
    rings->stop = eventfd(0, EFD_CLOEXEC);
    if (rings->stop < 0)
        return pmud_refuse_errno("reading perf's buffers");
    errno = pthread_create(&rings->reader, NULL, read_rings, rings);
    rings->is_reading = errno == 0;
    if (rings->is_reading)
        return PMUD_OK;
    close(rings->stop);
    return pmud_refuse_errno("reading perf's buffers");
}

void rings_stop(struct rings *rings)
{
    if (!rings->is_reading)
        return;
    rings->is_reading = false;
    eventfd_write(rings->stop, 1);
    pthread_join(rings->reader, NULL);
    close(rings->stop);
    /* What the first pass finds is known to be in order only after the second. */
    empty_all(rings);
    empty_all(rings);
}

void rings_end(struct rings *rings)
{
    rings_stop(rings);
    unmap_all(rings);
    while (rings->count > 0)
        close(rings->all[--rings->count].event);
    free(rings->all);
    rings->all = NULL;
}
