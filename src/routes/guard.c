#include "src/routes/guard.h"

#include <errno.h>
#include <linux/rseq.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/libc.h"
#include "src/routes/guard_area.h"
#include "src/routes/layout.h"

PMUD_ASSERT_FIELD(rseq, cpu_id, RSEQ_CPU_ID, 4);
PMUD_ASSERT_FIELD(rseq, rseq_cs, RSEQ_CS, 8);
PMUD_ASSERT_FIELD(rseq_cs, start_ip, RSEQ_CS_START, 8);
PMUD_ASSERT_FIELD(rseq_cs, post_commit_offset, RSEQ_CS_LENGTH, 8);
PMUD_ASSERT_FIELD(rseq_cs, abort_ip, RSEQ_CS_ABORT, 8);
_Static_assert(sizeof(struct rseq_cs) == RSEQ_CS_SIZE, "assembly lays an rseq_cs out");

/* The linker's bounds of the section that holds all guarded code. A static link may take none. */
extern const char __start_pmud_guarded[] __attribute__((weak, visibility("hidden")));
extern const char __stop_pmud_guarded[] __attribute__((weak, visibility("hidden")));

/* The kernel's struct rseq_cs, and room for the signature that must precede an abort address. */
struct descriptor {
    _Alignas(32) uint32_t version;
    uint32_t flags;
    volatile uint64_t start, length, abort;
    uint32_t signature;
};

extern struct descriptor *__start_pmud_descriptors[] __attribute__((weak, visibility("hidden")));
extern struct descriptor *__stop_pmud_descriptors[] __attribute__((weak, visibility("hidden")));
static struct descriptor *heap_descriptors;

static pthread_mutex_t install_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool installed;
static struct sigaction previous;
static _Thread_local volatile sig_atomic_t faulted;

static void pass_on(int signal, siginfo_t *info, void *context)
{
    const struct sigaction action = previous;
    const bool is_fault = info->si_code > 0;

    if (action.sa_handler == SIG_IGN && !is_fault)
        return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        /* A fault comes again by itself, from the very instruction that a core dump should show. */
        sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        if (!is_fault)
            raise(signal);
        return;
    }
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        previous.sa_handler = SIG_DFL;
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(signal, info, context);
    else
        action.sa_handler(signal);
}

static void on_sigill(int signal, siginfo_t *info, void *context)
{
    const uintptr_t address = (uintptr_t)info->si_addr;

    /* The kernel has already pointed the context at the section's abort code. */
    if (info->si_code > 0 && address >= (uintptr_t)__start_pmud_guarded &&
        address < (uintptr_t)__stop_pmud_guarded)
        faulted = 1;
    else
        pass_on(signal, info, context);
}

static size_t count_descriptors(void)
{
    return ((uintptr_t)__stop_pmud_descriptors - (uintptr_t)__start_pmud_descriptors) /
           sizeof(struct descriptor *);
}

/* They are never freed, and so outlive the library. */
static bool move_descriptors_to_heap(void)
{
    heap_descriptors =
        aligned_alloc(_Alignof(struct descriptor), count_descriptors() * sizeof(struct descriptor));
    for (size_t i = 0; heap_descriptors != NULL && i < count_descriptors(); i++) {
        memcpy(&heap_descriptors[i], __start_pmud_descriptors[i],
               offsetof(struct descriptor, signature));
        __start_pmud_descriptors[i] = &heap_descriptors[i];
    }
    return heap_descriptors != NULL;
}

static enum pmud_status install(void)
{
    struct sigaction action = {.sa_sigaction = on_sigill};

    if (installed)
        return PMUD_OK;
    if (heap_descriptors == NULL && !move_descriptors_to_heap())
        return pmud_refuse(PMUD_NO_MEMORY, "out of memory");
    if (sigaction(SIGILL, NULL, &previous) != 0)
        return pmud_refuse_errno("reading the SIGILL handler");
    action.sa_mask = previous.sa_mask;
    action.sa_flags = SA_SIGINFO | (previous.sa_flags & (SA_ONSTACK | SA_NODEFER | SA_RESTART));
    if (sigaction(SIGILL, &action, NULL) != 0)
        return pmud_refuse_errno("installing a SIGILL handler");
    installed = true;
    return PMUD_OK;
}

static enum pmud_status refuse_area(void)
{
    if (errno == ENOMEM || errno == EAGAIN)
        return pmud_refuse_errno("registering an rseq area");
    if (errno == EINVAL || errno == EBUSY)
        return pmud_refuse(PMUD_UNSUPPORTED,
                           "reading Arm's counters safely takes restartable sequences, which "
                           "another library has taken for this thread" PMUD_FIX
                           "use glibc 2.35 or later, which shares them");
    return pmud_refuse(PMUD_UNSUPPORTED,
                       "reading Arm's counters safely takes restartable sequences (%m)" PMUD_FIX
                       "use Linux 4.19 or later, with the rseq system call allowed");
}

enum pmud_status pmud_guard_install(pid_t thread, ptrdiff_t *rseq_offset)
{
    if (!pmud_libc_has_rseq() && thread != 0 && thread != gettid())
        return pmud_refuse(PMUD_UNSUPPORTED, "only thread %d can find its rseq area", thread);
    const void *area = pmud_rseq_area();

    if (area == NULL)
        return refuse_area();
    *rseq_offset = (ptrdiff_t)((uintptr_t)area - (uintptr_t)pmud_thread_pointer());
    /* The first touch of a thread-local may allocate, which the handler must not. */
    faulted = 0;
    if (installed)
        return PMUD_OK;
    pthread_mutex_lock(&install_lock);
    const enum pmud_status status = install();
    pthread_mutex_unlock(&install_lock);
    return status;
}

void pmud_guard_remove(void)
{
    struct sigaction current;

    pmud_take_back_rseq_area();
    /* A handler that the application put over ours may chain to it, so then ours stays. */
    if (installed && sigaction(SIGILL, NULL, &current) == 0 && current.sa_sigaction == on_sigill &&
        sigaction(SIGILL, &previous, NULL) == 0)
        installed = false;
}

void pmud_guard_unload(void)
{
    pmud_unload_rseq_areas();
    for (size_t i = 0; heap_descriptors != NULL && i < count_descriptors(); i++) {
        struct descriptor *descriptor = &heap_descriptors[i];

        /* An empty section, which the kernel may check at any moment but never aborts. */
        descriptor->signature = RSEQ_SIGNATURE;
        descriptor->length = 0;
        atomic_thread_fence(memory_order_release);
        descriptor->abort = (uintptr_t)(&descriptor->signature + 1);
    }
}

bool pmud_guard_faulted(void)
{
    const bool did = faulted;

    faulted = 0;
    return did;
}
