/* WinChip and VIA C3: counters that never stop and have no privilege filter. */
#include "ctests/models/chip_family.h"

#define CESR 0x11
#define WINCHIP_COUNTER0 0x12
#define C3_COUNTER0 0xc1
#define C3_SELECTOR0 0x186

static void add_winchip_registers(const struct chip *chip)
{
    add_control(CESR, 0x00ff00ff, 0);
    for (unsigned i = 0; i < chip->counters; i++)
        add_counter((struct counter){WINCHIP_COUNTER0 + i, i, .width = chip->width});
}

static struct selection select_winchip_event(const struct chip *chip, const struct counter *counter)
{
    uint64_t code = chip_peek(CESR) >> 16 * counter->number & 0xff;

    if (chip->model >= 8 && counter->number == 1 && (code == 0x2b || code == 0x37))
        code |= ON_SECOND_COUNTER;
    return (struct selection){.levels = USER | KERNEL, .selector = code};
}

static void check_winchip_write(const struct chip *chip, uint32_t msr)
{
    if (msr == CESR && chip->tsc_in_use)
        violation("CESR is written while the TSC is in use");
}

static const struct chip_family winchip = {.add_registers = add_winchip_registers,
                                           .select = select_winchip_event,
                                           .check_write = check_winchip_write};

#define WINCHIP                                                                                    \
    .vendor = "CentaurHauls", .family = 5, .registers = &winchip, .counters = 2, .width = 40,      \
    .allow_list = "winchip"

const struct chip winchip_c6 = {WINCHIP, .model = 4, .cycle_code = 0x00};
const struct chip winchip_2 = {WINCHIP, .model = 8, .cycle_code = 0x3f};

static void add_c3_registers(const struct chip *chip)
{
    /* Counter 0 is the TSC under another name. */
    add_read_only(C3_COUNTER0, 0);
    add_read_only(C3_SELECTOR0, 0x70079);
    add_control(C3_SELECTOR0 + 1, 0x1ff, 0x70079);
    add_counter((struct counter){C3_COUNTER0 + 1, 1, .width = chip->width});
}

static struct selection select_c3_event(const struct chip *chip, const struct counter *counter)
{
    (void)chip;
    return (struct selection){.levels = USER | KERNEL,
                              .selector = chip_peek(C3_SELECTOR0 + counter->number) & 0x1ff};
}

static const struct chip_family c3 = {.add_registers = add_c3_registers, .select = select_c3_event};

const struct chip via_c3 = {
    .vendor = "CentaurHauls",
    .family = 6,
    .model = 7,
    .registers = &c3,
    .counters = 1,
    .width = 32,
    .cycle_code = 0x79,
    .tsc_in_use = true,
    .allow_list = "via_c3",
};
