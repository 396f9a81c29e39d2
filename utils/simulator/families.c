// SPDX-License-Identifier: GPL-2.0-or-later
/* A family's counts are in System V shared memory. That passes through a fork, can be found again
 * after an exec, takes no descriptor, and vanishes with its last user. */
#include "utils/simulator/families.h"

#define OPTION "--family="
#define MAIN_THREAD 1
#define SEATS 512
#define IPC_PRIVATE 0
#define IPC_RMID 0
#define IPC_CREAT 01000
#define SHM_REMAP 040000

struct ledger {
    struct counts counts;
    uint64_t events;
    Int founder;
    bool is_dissolved, has_stray;
    /* The processes that are running, and so have counts that are not in yet. */
    Int seats[SEATS];
};

/* This process's view. A thread is in one family, and in all that lie around it. */
struct family {
    Word number;
    struct ledger *ledger;
    struct family *around, *next;
    Int *seat;
};

static struct family *families, **family_of;
static struct counts at_resume;

static SysRes call(UWord number, UWord first, UWord second, UWord third)
{
    return VG_(do_syscall)(number, first, second, third, 0, 0, 0, 0, 0);
}

static UWord segment_of(Word number)
{
    return (UWord)number - 1;
}

static void free_ledger(struct ledger *ledger)
{
    VG_(am_munmap_valgrind)((Addr)ledger, VG_PGROUNDUP(sizeof *ledger));
}

/* Gives the number, or a negated errno. */
static Word join(ThreadId id, Word number)
{
    /* Over pages that Valgrind knows to be taken. */
    struct ledger *ledger = fresh_pages("a set that inherits", sizeof *ledger);
    const SysRes attached = call(__NR_shmat, segment_of(number), (UWord)ledger, SHM_REMAP);

    if (sr_isError(attached)) {
        free_ledger(ledger);
        return -(Word)sr_Err(attached);
    }
    if (family_of == NULL)
        family_of = VG_(calloc)("families", VG_N_THREADS, sizeof(struct family *));
    struct family *family = VG_(malloc)("family", sizeof *family);

    *family = (struct family){number, ledger, .around = family_of[id], .next = families};
    families = family_of[id] = family;
    return number;
}

static void leave_dissolved(void)
{
    for (struct family **link = &families, *gone; (gone = *link) != NULL;) {
        if (!__atomic_load_n(&gone->ledger->is_dissolved, __ATOMIC_RELAXED)) {
            link = &gone->next;
            continue;
        }
        *link = gone->next;
        for (struct family *family = families; family != NULL; family = family->next)
            if (family->around == gone)
                family->around = gone->around;
        for (ThreadId id = 0; id < VG_N_THREADS; id++)
            if (family_of[id] == gone)
                family_of[id] = gone->around;
        free_ledger(gone->ledger);
        VG_(free)(gone);
    }
}

static struct family *innermost(ThreadId id)
{
    return families != NULL ? family_of[id] : NULL;
}

static struct ledger *ledger_of(Word number)
{
    for (struct family *family = families; family != NULL; family = family->next)
        if (family->number == number)
            return family->ledger;
    return NULL;
}

Word families_found(ThreadId founder, uint64_t events)
{
    const SysRes made = call(__NR_shmget, IPC_PRIVATE, sizeof(struct ledger), IPC_CREAT | 0600);

    if (sr_isError(made))
        return -(Word)sr_Err(made);
    const Word number = join(founder, (Word)sr_Res(made) + 1);

    /* Linux still lets others attach, for as long as someone is attached. */
    call(__NR_shmctl, sr_Res(made), IPC_RMID, 0);
    if (number > 0) {
        ledger_of(number)->events = events;
        ledger_of(number)->founder = VG_(getpid)();
    }
    return number;
}

void families_dissolve(Word number)
{
    struct ledger *ledger = ledger_of(number);

    if (ledger != NULL && ledger->founder == VG_(getpid)())
        __atomic_store_n(&ledger->is_dissolved, true, __ATOMIC_RELAXED);
    leave_dissolved();
}

static bool has_vanished(Int process)
{
    const SysRes sent = call(__NR_kill, (UWord)process, 0, 0);

    return sr_isError(sent) && sr_Err(sent) == VKI_ESRCH;
}

static bool clear_seats_of_killed(struct ledger *ledger)
{
    bool found = false;

    for (Int *seat = ledger->seats; seat < ledger->seats + SEATS; seat++) {
        Int process = __atomic_load_n(seat, __ATOMIC_SEQ_CST);

        if (process != 0 && has_vanished(process))
            found |= __atomic_compare_exchange_n(seat, &process, 0, false, __ATOMIC_SEQ_CST,
                                                 __ATOMIC_SEQ_CST);
    }
    return found;
}

enum pmud_sim_reading families_read(Word number, struct counts *counts)
{
    struct ledger *ledger = ledger_of(number);

    if (ledger == NULL)
        return PMUD_SIM_GONE;
    for (unsigned counter = 0; counter < COUNTERS; counter++)
        counts->of[counter] = __atomic_load_n(&ledger->counts.of[counter], __ATOMIC_RELAXED);
    if (__atomic_load_n(&ledger->has_stray, __ATOMIC_RELAXED))
        return PMUD_SIM_CHILD_STRAYED;
    return clear_seats_of_killed(ledger) ? PMUD_SIM_CHILD_KILLED : PMUD_SIM_WHOLE;
}

uint64_t families_events(void)
{
    uint64_t events = 0;

    leave_dissolved();
    for (const struct family *family = families; family != NULL; family = family->next)
        events |= family->ledger->events;
    return events;
}

/* With none free, this one run goes unwatched. */
static Int *take_seat(struct ledger *ledger, Int process)
{
    for (Int i = 0; i < SEATS; i++) {
        Int *seat = &ledger->seats[(process + i) % SEATS], nobody = 0;

        if (__atomic_compare_exchange_n(seat, &nobody, process, false, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST))
            return seat;
    }
    return NULL;
}

void families_resume(ThreadId id)
{
    if (innermost(id) == NULL)
        return;
    const Int process = VG_(getpid)();

    at_resume = live;
    for (struct family *family = innermost(id); family != NULL; family = family->around)
        family->seat = take_seat(family->ledger, process);
}

void families_pause(ThreadId id)
{
    for (struct family *family = innermost(id); family != NULL; family = family->around) {
        for (unsigned counter = 0; counter < COUNTERS; counter++)
            if (live.of[counter] != at_resume.of[counter])
                __atomic_fetch_add(&family->ledger->counts.of[counter],
                                   live.of[counter] - at_resume.of[counter], __ATOMIC_RELAXED);
        if (family->seat != NULL)
            __atomic_store_n(family->seat, 0, __ATOMIC_SEQ_CST);
    }
}

void families_add_thread(ThreadId parent, ThreadId child)
{
    if (families != NULL && parent != VG_INVALID_THREADID)
        family_of[child] = family_of[parent];
}

void families_prepare_exec(ThreadId id)
{
    XArray *options = VG_(args_for_valgrind);
    struct vki_shmid64_ds facts;

    for (Word i = VG_(sizeXA)(options); i-- > 0;)
        if (VG_STREQN(sizeof OPTION - 1, *(const char **)VG_(indexXA)(options, i), OPTION))
            VG_(removeIndexXA)(options, i);
    leave_dissolved();
    for (struct family *family = innermost(id); family != NULL; family = family->around) {
        char *option = VG_(perm_malloc)(sizeof OPTION + 20, 1);

        VG_(sprintf)(option, OPTION "%ld", family->number);
        /* Another user, or another IPC namespace, will not find it. */
        if (sr_isError(call(__NR_shmctl, segment_of(family->number), VKI_IPC_STAT, (UWord)&facts)))
            __atomic_store_n(&family->ledger->has_stray, true, __ATOMIC_RELAXED);
        else
            VG_(addToXA)(options, &option);
    }
}

/* If it fails, the family has ended meanwhile. */
void families_rejoin(Word number)
{
    join(MAIN_THREAD, number);
}
