/* AMD Zen. */
#include "ctests/models/chip_family.h"
#include "ctests/models/perf_drivers.h"

#define PERF_CTL(n) (0xc0010200 + 2 * (n))
#define PERF_CTR(n) (0xc0010201 + 2 * (n))
#define GLOBAL_CTL 0xc0000301

#define EVENT_BITS UINT64_C(0xf000000ff)
#define FLOPS 0x003
#define MERGE UINT64_C(0xf004000ff)

static void add_registers(const struct chip *chip)
{
    for (unsigned i = 0; i < chip->counters; i++) {
        add_control(PERF_CTL(i), SELECT_COUNTING_BITS | SELECT_ENABLE | EVENT_BITS, 0);
        add_counter((struct counter){PERF_CTR(i), i, .width = chip->width});
    }
    if (chip->perfmon_version == 2)
        add_control(GLOBAL_CTL, BIT(chip->counters) - 1, 0);
}

static struct selection select_event(const struct chip *chip, const struct counter *counter)
{
    const uint64_t selector = chip_peek(PERF_CTL(counter->number));
    const uint64_t needed = ((selector & EVENT_BITS) == FLOPS ? 0x3U : 0x1U) << counter->number;
    const bool is_globally_on =
        chip->perfmon_version != 2 || (chip_peek(GLOBAL_CTL) & needed) == needed;

    return selection_of(selector, is_globally_on && (selector & SELECT_ENABLE));
}

static void check_event(const struct counter *counter, uint64_t selector)
{
    if ((selector & EVENT_BITS) != FLOPS)
        return;
    if (counter->number % 2 != 0)
        violation("the FLOPs event is on the wrong counter, %u", counter->number);
    if (chip_peek(PERF_CTL(counter->number + 1)) != MERGE)
        violation("the FLOPs event runs without Merge on the next counter");
    if (chip_peek(PERF_CTR(counter->number + 1)) != 0)
        violation("the FLOPs event runs with perf's leavings in its upper half");
}

static bool cpuid(const struct chip *chip, uint32_t leaf, struct cpuid_leaf *result)
{
    if (leaf == 0x80000001)
        result->ecx = BIT(23);
    if (leaf != 0x80000022)
        return true;
    if (chip->perfmon_version == 2)
        *result = (struct cpuid_leaf){.eax = 1, .ebx = chip->counters};
    return chip->perfmon_version == 2;
}

static const struct chip_family zen = {.add_registers = add_registers,
                                       .select = select_event,
                                       .check_event = check_event,
                                       .cpuid = cpuid};

#define ZEN_CHIP                                                                                   \
    .vendor = "AuthenticAMD", .registers = &zen, .counters = 6, .width = 48, .cycle_code = 0x76,   \
    .tsc_in_use = true, .allow_list = "zen", .linux_driver = &zen_pmu

const struct chip zen_2 = {ZEN_CHIP, .family = 0x17, .model = 0x31};
const struct chip zen_4 = {ZEN_CHIP, .family = 0x19, .model = 0x11, .perfmon_version = 2};
