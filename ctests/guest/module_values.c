/* What the module refuses. It runs as root. */
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ctests/guest/module_device.h"

#define TESTER 1000

/* By the manuals. Left out are x86's pin, interrupt and any-thread bits and AMD's host and guest
 * bits, and Arm's other thread and secure states. */
static uint64_t allowed_bits(int device, unsigned counter)
{
    const uint64_t arm_filter = BIT(27) | BIT(30) | BIT(31);

    if (IS_ARM)
        return counter == PMUDIRECT_ARM_CYCLE_COUNTER ? arm_filter : arm_filter | 0xffff;
    if (counter >= PMUDIRECT_FIRST_FIXED_COUNTER)
        return UINT64_C(3) << 4 * (counter - PMUDIRECT_FIRST_FIXED_COUNTER);
    return is_zen(device) ? UINT64_C(0xfffc7ffff) : UINT64_C(0xffc7ffff);
}

static int start_with(const struct session *session, unsigned counter, uint64_t flipped_bits)
{
    struct pmudirect_slot slot = slot_on(counter);

    slot.selector ^= flipped_bits;
    return start_slots(session->device, &slot, 1);
}

TEST(each_forbidden_selector_bit_is_refused_even_to_root)
{
    const struct session session = open_session();

    for (uint64_t rest = info_of(session.device).counters; rest != 0; rest &= rest - 1) {
        const unsigned counter = (unsigned)__builtin_ctzll(rest);
        const uint64_t selector = slot_on(counter).selector;
        uint64_t accepted = selector;

        for (unsigned bit = 0; bit < 64; bit++)
            if (start_with(&session, counter, BIT(bit) & ~selector) != EINVAL)
                accepted |= BIT(bit);
        CHECK_EQ(accepted, allowed_bits(session.device, counter));
    }
}

TEST(only_a_program_that_passed_the_checks_restarts)
{
    const struct session session = running_session();

    CHECK_EQ(request(session.device, PMUDIRECT_STOP, NULL), 0);
    CHECK_EQ(ioctl(session.device, PMUDIRECT_RESTART, TICKET), 0);
    check_exact(&session);
    CHECK_EQ(ioctl(session.device, PMUDIRECT_RESTART, TICKET + PMUDIRECT_PROGRAMS), -1);
    CHECK_EQ(request(session.device, PMUDIRECT_RESTART, NULL), ENOENT);
    CHECK_EQ(start_with(&session, session.slot.counter, BIT(20)), EINVAL);
    CHECK_EQ(ioctl(session.device, PMUDIRECT_RESTART, TICKET), -1);
    CHECK_EQ(errno, ENOENT);
}

TEST(each_absent_counter_is_refused)
{
    const struct session session = open_session();
    const uint64_t present = info_of(session.device).counters;

    for (unsigned counter = 0; counter <= UINT8_MAX; counter++) {
        struct pmudirect_slot slot = slot_on(counter);

        slot.position = 0;
        if (counter >= 64 || (present & BIT(counter)) == 0)
            CHECK_EQ(start_slots(session.device, &slot, 1), EINVAL);
    }
}

TEST(kernel_mode_is_refused_to_an_ordinary_user_of_roots_descriptor)
{
    const struct session session = open_session();

    CHECK(info_of(session.device).may_count_kernel);
    CHECK_EQ(start_with(&session, session.slot.counter, IS_ARM ? BIT(31) : BIT(17)), 0);
    CHECK_EQ(setuid(TESTER), 0);
    CHECK(!info_of(session.device).may_count_kernel);
    for (uint64_t rest = info_of(session.device).counters; rest != 0; rest &= rest - 1) {
        const unsigned counter = (unsigned)__builtin_ctzll(rest);

        if (IS_ARM)
            CHECK_EQ(start_with(&session, counter, BIT(31)), EACCES);
        /* On Arm this is EL2, where the kernel may run too. */
        const uint64_t kernel = IS_ARM                            ? BIT(27)
                                : BIT(counter) & GENERAL_COUNTERS ? BIT(17)
                                                                  : slot_on(counter).selector >> 1;
        CHECK_EQ(start_with(&session, counter, kernel), EACCES);
    }
    CHECK_EQ(session.page->ticket, 0);
    start(&session);
}

TEST(a_bad_program_is_refused_and_ends_the_one_before)
{
    const struct session session = open_session();
    struct pmudirect_slot slots[] = {session.slot, session.slot, slot_on(0), session.slot};
    const uintptr_t good = (uintptr_t)slots, unended = (uintptr_t)&slots[2];
    const struct {
        struct pmudirect_program program; /* slots, count, first slot, period, ticket */
        int error;
    } rows[] = {
        {{good, 2, 1, PMUDIRECT_MIN_PERIOD_NS, TICKET}, 0},
        {{good, 1, 0, PMUDIRECT_MAX_PERIOD_NS, TICKET}, 0},
        {{good, 0, 0, PERIOD_NS, TICKET}, EINVAL},
        {{good, PMUDIRECT_MAX_SLOTS + 1, 0, PERIOD_NS, TICKET}, EINVAL},
        {{good, UINT32_MAX, 0, PERIOD_NS, TICKET}, EINVAL},
        {{good, 2, 2, PERIOD_NS, TICKET}, EINVAL},
        {{good, 2, UINT32_MAX, PERIOD_NS, TICKET}, EINVAL},
        {{good, 1, 0, PMUDIRECT_MIN_PERIOD_NS - 1, TICKET}, EINVAL},
        {{good, 1, 0, PMUDIRECT_MAX_PERIOD_NS + 1, TICKET}, EINVAL},
        {{good, 1, 0, PERIOD_NS, PMUDIRECT_GRACE}, EINVAL},
        {{unended, 1, 0, PERIOD_NS, TICKET}, EINVAL},
        {{unended, 2, 1, PERIOD_NS, TICKET}, EINVAL},
        {{0, 1, 0, PERIOD_NS, TICKET}, EFAULT},
        {{UINT64_MAX - 15, 1, 0, PERIOD_NS, TICKET}, EFAULT},
    };

    slots[2].ends_turn = false;
    for (unsigned i = 0; i < sizeof rows / sizeof *rows; i++) {
        start(&session);
        CHECK_EQ(request(session.device, PMUDIRECT_START, &rows[i].program), rows[i].error);
        CHECK_EQ(session.page->ticket, rows[i].error == 0 ? TICKET : 0);
    }
}

TEST(a_bad_slot_is_refused)
{
    const struct session session = open_session();
    struct pmudirect_slot slots[] = {session.slot, session.slot};

    slots[0].ends_turn = false;
    CHECK_EQ(start_slots(session.device, slots, 2), EINVAL);
    for (unsigned position = PMUDIRECT_POSITIONS; position <= UINT8_MAX; position++) {
        slots[1].position = (uint8_t)position;
        CHECK_EQ(start_slots(session.device, &slots[1], 1), EINVAL);
    }
    /* This one would look free to the next user. */
    if (!IS_ARM)
        CHECK_EQ(start_with(&session, session.slot.counter, BIT(16) | BIT(22)), EINVAL);
}

TEST(the_upper_half_of_a_pair_is_refused_without_its_lower_half)
{
    const struct session session = open_session();
    struct pmudirect_slot pair[] = {
        {.selector = ZEN_MERGE, .counter = 5, .position = PMUDIRECT_NO_POSITION}, slot_on(4)};

    CHECK_EQ(start_slots(session.device, pair, 2), is_zen(session.device) ? 0 : EINVAL);
    pair[0].ends_turn = true;
    CHECK_EQ(start_slots(session.device, pair, 2), EINVAL);
    pair[0].position = 0;
    CHECK_EQ(start_slots(session.device, pair, 1), EINVAL);
    pair[0] = (struct pmudirect_slot){
        .selector = ZEN_MERGE, .counter = 4, .position = PMUDIRECT_NO_POSITION};
    pair[1] = slot_on(3);
    CHECK_EQ(start_slots(session.device, pair, 2), EINVAL);
}

TEST(a_bad_request_is_refused)
{
    const int device = open_device();
    const struct pmudirect_slot slot = slot_on(0);

    CHECK_EQ(start_slots(device, &slot, 1), ENXIO);
    CHECK_EQ(request(device, PMUDIRECT_STOP, NULL), ENXIO);
    CHECK_EQ(request(device, PMUDIRECT_SUM, NULL), ENXIO);
    const struct session session = open_session();
    CHECK_EQ(request(device, PMUDIRECT_SUM, &slot), ENXIO);
    CHECK_EQ(request(device, PMUDIRECT_SUM, &session.page->keep), ENXIO);
    CHECK_EQ(request(device, PMUDIRECT_RESTART + 1, NULL), ENOTTY);
    CHECK_EQ(request(device, PMUDIRECT_INFO, NULL), EFAULT);
    CHECK_EQ(request(device, PMUDIRECT_SURVEY, NULL), EFAULT);
    CHECK_EQ(request(device, PMUDIRECT_START, NULL), EFAULT);
}

static int error_of_mapping(int device, size_t pages, int flags, off_t first_page)
{
    const long size = sysconf(_SC_PAGESIZE);
    const void *page =
        mmap(NULL, pages * (size_t)size, PROT_READ, flags, device, first_page * size);

    return page == MAP_FAILED ? errno : 0;
}

TEST(a_bad_or_second_mapping_is_refused)
{
    const int device = open_device();

    CHECK_EQ(error_of_mapping(device, 2, MAP_SHARED, 0), EINVAL);
    CHECK_EQ(error_of_mapping(device, 1, MAP_PRIVATE, 0), EINVAL);
    CHECK_EQ(error_of_mapping(device, 1, MAP_SHARED, 1), EINVAL);
    CHECK_EQ(error_of_mapping(device, 1, MAP_SHARED, 0), 0);
    CHECK_EQ(error_of_mapping(open_device(), 1, MAP_SHARED, 0), EBUSY);
}

TEST(a_library_of_another_release_is_refused)
{
    const int device = open_device();

    CHECK(open(DEVICE, O_RDWR | O_CLOEXEC) < 0);
    CHECK_EQ(errno, EPROTO);
    for (int step = -1; step <= 1; step += 2) {
        struct pmudirect_info info = {.version = (uint32_t)(PMUDIRECT_VERSION + step)};

        CHECK_EQ(request(device, PMUDIRECT_INFO, &info), EPROTO);
    }
}
