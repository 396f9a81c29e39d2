/* Pentium Pro, II, III and M. */
#include "ctests/models/chip_family.h"
#include "ctests/models/perf_drivers.h"

#define PERFCTR0 0xc1
#define EVNTSEL0 0x186

static void add_registers(const struct chip *chip)
{
    /* The second selector's enable bit is reserved. */
    add_control(EVNTSEL0, SELECT_COUNTING_BITS | SELECT_ENABLE, 0);
    add_control(EVNTSEL0 + 1, SELECT_COUNTING_BITS, 0);
    for (unsigned i = 0; i < chip->counters; i++)
        add_counter(
            (struct counter){PERFCTR0 + i, i, .width = chip->width, .writes_sign_extend = true});
}

static struct selection select_event(const struct chip *chip, const struct counter *counter)
{
    (void)chip;
    return selection_of(chip_peek(EVNTSEL0 + counter->number), chip_peek(EVNTSEL0) & SELECT_ENABLE);
}

static void check_event(const struct counter *counter, uint64_t selector)
{
    const unsigned event = selector & SELECT_EVENT;
    const bool needs_first = event == 0xc1 || event == 0x10 || event == 0x14;
    const bool needs_second = event >= 0x11 && event <= 0x13;

    if (counter->number == 0 ? needs_second : needs_first)
        violation("event %#x is on the wrong counter, %u", event, counter->number);
}

static const struct chip_family p6 = {
    .add_registers = add_registers, .select = select_event, .check_event = check_event};

#define P6_CHIP                                                                                    \
    .vendor = "GenuineIntel", .family = 6, .registers = &p6, .counters = 2, .width = 40,           \
    .cycle_code = 0x79, .allow_list = "p6", .linux_driver = &p6_pmu

const struct chip old_pentium_pro = {P6_CHIP, .model = 1, .stepping = 7, .rdpmc_erratum = true};
const struct chip pentium_iii = {P6_CHIP, .model = 8, .stepping = 3};
const struct chip pentium_m = {P6_CHIP, .model = 13, .stepping = 6};
