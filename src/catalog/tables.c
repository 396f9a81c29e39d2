#include "src/catalog/tables.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "events/tables.h"
#include "src/catalog/selector.h"

#define LEVEL_MODIFIERS 2
#define MOST_PRECISE 3

static const struct pmud_modifier modifiers[] = {
    {.name = "u", .description = "count in user mode"},
    {.name = "k", .description = "count in kernel mode"},
    {.name = "e", .description = "count each start of the condition", .shift = 18, .most = 1},
    {.name = "i", .description = "invert the threshold test", .shift = 23, .most = 1},
    {.name = "c", .description = "count cycles with at least N events", .shift = 24, .most = 255},
};

const struct pmud_modifier *pmud_table_modifier(const struct pmud_cpu *cpu, unsigned index)
{
    const size_t count =
        pmud_has_x86_selectors(cpu) ? sizeof modifiers / sizeof *modifiers : LEVEL_MODIFIERS;

    return index < count && !cpu->no_privilege_filter ? &modifiers[index] : NULL;
}

static bool ends_word(char character)
{
    return character == '\0' || character == ':' || character == '.';
}

/* Not tolower, which follows the program's locale. */
static int folded(char character)
{
    return character == ':'                       ? '.'
           : character >= 'a' && character <= 'z' ? character - 'a' + 'A'
                                                  : character;
}

/* A quick first test, which may also pass what is no letter. */
static bool starts_alike(const char *name, const char *text)
{
    return name != NULL && ((*name ^ *text) & ~('a' ^ 'A')) == 0;
}

/* The length of `name` if the text starts with it as whole words, else 0. */
static size_t match(const char *name, const char *text)
{
    size_t length = 0;

    if (name == NULL)
        return 0;
    while (name[length] != '\0' &&
           (name[length] == text[length] || folded(name[length]) == folded(text[length])))
        length++;
    return name[length] == '\0' && ends_word(text[length]) ? length : 0;
}

size_t pmud_row_name_length(const struct pmud_event_row *row, const char *text)
{
    const size_t by_name = match(row->name, text), by_alias = match(row->alias, text);

    return by_name > by_alias ? by_name : by_alias;
}

struct found {
    const struct pmud_event_row *row;
    size_t length; /* of the text that names it; modifiers follow */
};

struct pmud_row_index {
    size_t mask;
    const struct pmud_event_row *slots[]; /* a row takes the first free one from its hash on */
};

static uint32_t add_to_hash(uint32_t hash, char character)
{
    const uint32_t fnv_prime = 16777619;

    return (hash ^ (uint32_t)folded(character)) * fnv_prime;
}

struct pmud_row_index *pmud_index_rows(const struct pmud_event_row *rows, size_t count)
{
    size_t size = 1;

    while (size <= 2 * count)
        size *= 2;
    struct pmud_row_index *index =
        calloc(1, sizeof *index + size * sizeof(const struct pmud_event_row *));
    if (index == NULL)
        return NULL;
    index->mask = size - 1;
    for (const struct pmud_event_row *row = rows; row < rows + count; row++) {
        uint32_t slot = 0;

        for (const char *at = row->name; *at != '\0'; at++)
            slot = add_to_hash(slot, *at);
        while (index->slots[slot & index->mask] != NULL)
            slot++;
        index->slots[slot & index->mask] = row;
    }
    return index;
}

/* Looks up the text as far as the end of each of its words. */
static void search_index(const struct pmud_row_index *index, const char *text, struct found *found)
{
    uint32_t hash = 0;

    for (size_t length = 1; text[length - 1] != '\0'; length++) {
        hash = add_to_hash(hash, text[length - 1]);
        if (!ends_word(text[length]))
            continue;
        for (uint32_t slot = hash;
             length > found->length && index->slots[slot & index->mask] != NULL; slot++)
            if (match(index->slots[slot & index->mask]->name, text) == length)
                *found = (struct found){index->slots[slot & index->mask], length};
    }
}

/* Keeps the longest name, since "A.B" may be a row and "A.B.C" another. */
static void search_table(const struct pmud_table *table, const char *text, struct found *found)
{
    const size_t skipped =
        table->prefix != NULL && strncasecmp(text, table->prefix, strlen(table->prefix)) == 0
            ? strlen(table->prefix)
            : 0;

    if (table->index != NULL) {
        search_index(table->index, text, found);
        return;
    }
    for (const struct pmud_event_row *row = table->rows; row->name != NULL; row++) {
        if (!starts_alike(row->name, text + skipped) && !starts_alike(row->alias, text + skipped))
            continue;
        const size_t length = pmud_row_name_length(row, text + skipped);

        if (length > 0 && skipped + length > found->length)
            *found = (struct found){row, skipped + length};
        if (found->row != NULL && text[found->length] == '\0')
            return;
    }
}

static unsigned table_count(const struct pmud_chip *chip)
{
    unsigned count = 0;

    while (count < PMUD_CHIP_TABLES && chip->tables[count] != NULL)
        count++;
    return count;
}

/* For PMUD_EVERY_CORE, in the tables of all kinds. */
static struct found search_kind(const struct pmud_chip *chip, enum pmud_core_kind kind,
                                const char *text)
{
    struct found found = {0};

    for (unsigned i = 0; i < table_count(chip) && text[found.length] != '\0'; i++)
        if (kind == PMUD_EVERY_CORE || chip->table_kinds[i] == kind ||
            chip->table_kinds[i] == PMUD_EVERY_CORE)
            search_table(chip->tables[i], text, &found);
    return found;
}

const struct pmud_event_row *pmud_find_row(const struct pmud_chip *chip, const char *name)
{
    const struct found found = search_kind(chip, PMUD_EVERY_CORE, name);

    return name[found.length] == '\0' ? found.row : NULL;
}

static unsigned place_of_row(const struct pmud_chip *chip, const struct pmud_event_row *row)
{
    unsigned place = 0;

    for (; place + 1 < table_count(chip); place++)
        for (const struct pmud_event_row *own = chip->tables[place]->rows; own->name != NULL; own++)
            if (own == row)
                return place;
    return place;
}

const struct pmud_table *pmud_table_of_row(const struct pmud_chip *chip,
                                           const struct pmud_event_row *row)
{
    return chip->tables[place_of_row(chip, row)];
}

static bool is_overridden(const struct pmud_chip *chip, unsigned place, const char *name)
{
    struct found found = {0};

    for (unsigned i = 0; i < place; i++)
        search_table(chip->tables[i], name, &found);
    return name[found.length] == '\0';
}

const struct pmud_event_row *pmud_next_row(const struct pmud_chip *chip,
                                           const struct pmud_event_row *row)
{
    for (unsigned place = row != NULL ? place_of_row(chip, row) : 0; place < table_count(chip);
         place++, row = NULL)
        for (row = row != NULL ? row + 1 : chip->tables[place]->rows; row->name != NULL; row++)
            if (!is_overridden(chip, place, row->name))
                return row;
    return NULL;
}

const struct pmud_event_row *pmud_generic_row(const struct pmud_chip *chip,
                                              enum pmud_generic generic)
{
    for (unsigned i = 0; i < table_count(chip); i++)
        for (const struct pmud_event_row *row = chip->tables[i]->rows; row->name != NULL; row++)
            if (row->generic == generic && !is_overridden(chip, i, row->name))
                return row;
    return NULL;
}

void pmud_adopt_raw_code(const struct pmud_cpu *cpu, struct pmud_event *event)
{
    const uint64_t config = event->perf.config;
    const bool is_cycle_code = config != 0 && config == cpu->chip->perf_cycle_code;

    event->has_selector = cpu->chip->interface != PMUD_INTERFACE_OTHER;
    event->selector = is_cycle_code ? PMUD_ARM_CYCLES : config;
    event->perf.config = event->selector;
    pmud_apply_selector_rules(cpu, event);
}

static void encode_raw(const struct pmud_cpu *cpu, uint64_t code, struct pmud_event *event)
{
    *event = (struct pmud_event){
        .kind = PMUD_HARDWARE,
        .cpu = PMUD_ANY_CPU,
        .perf = {.type = PERF_TYPE_RAW, .config = code},
        .libpfm_index = PMUD_NOT_IN_LIBPFM,
    };
    pmud_adopt_raw_code(cpu, event);
}

void pmud_row_encode(const struct pmud_cpu *cpu, const struct pmud_event_row *row,
                     struct pmud_event *event)
{
    encode_raw(cpu, pmud_selector_of_row(cpu, row), event);
    event->row = row;
    event->perf.config1 = row->msr_value;
    pmud_apply_row_limits(cpu, row, event);
}

void pmud_event_add_kind(const struct pmud_cpu *cpu, enum pmud_core_kind kind,
                         const struct pmud_event_row *row, struct pmud_event *event)
{
    event->kinds |= 1U << kind;
    event->on_kind[kind].config = pmud_selector_of_row(cpu, row);
    event->on_kind[kind].config1 = row->msr_value;
    event->perf_only |= row->msr != 0;
}

/* As in perf, a name counts on each kind of core that has it, unless one kind is asked for. */
static void add_kinds(const struct pmud_cpu *cpu, enum pmud_core_kind asked, const char *text,
                      size_t length, struct pmud_event *event)
{
    const struct pmud_chip *chip = cpu->chip;
    const unsigned kinds = asked != PMUD_EVERY_CORE ? 1U << asked : pmud_chip_kinds(chip);

    if (kinds == 0 || (asked == PMUD_EVERY_CORE &&
                       chip->table_kinds[place_of_row(chip, event->row)] == PMUD_EVERY_CORE))
        return;
    for (enum pmud_core_kind kind = PMUD_P_CORE; kind < PMUD_CORE_KINDS; kind++) {
        const struct found found =
            (kinds & 1U << kind) != 0 ? search_kind(chip, kind, text) : (struct found){0};

        if (found.row != NULL && found.length == length)
            pmud_event_add_kind(cpu, kind, found.row, event);
    }
}

static bool parse_raw_code(const char *text, uint64_t *code)
{
    if (*text != 'r' && *text != 'R')
        return false;
    text += strncasecmp(text + 1, "0x", 2) == 0 ? 3 : 1;
    const size_t digits = strspn(text, "0123456789abcdefABCDEF");
    if (digits == 0 || digits - strspn(text, "0") > 16 || text[digits] != '\0')
        return false;
    *code = strtoull(text, NULL, 16);
    return true;
}

bool pmud_is_raw_code(const char *text)
{
    uint64_t code;

    return parse_raw_code(text, &code);
}

static void set_field(uint64_t *config, const struct pmud_modifier *modifier, uint64_t value)
{
    *config = (*config & ~((uint64_t)modifier->most << modifier->shift)) | value << modifier->shift;
}

static enum pmud_status apply_attribute(const struct pmud_cpu *cpu, const char *attribute,
                                        struct pmud_event *event)
{
    const struct pmud_modifier *modifier;
    unsigned long value;

    if (pmud_attribute_value(attribute, "cpu", &value) && value <= INT32_MAX) {
        event->cpu = (int)value;
        return PMUD_OK;
    }
    if (pmud_has_x86_selectors(cpu) && pmud_attribute_value(attribute, "precise", &value)) {
        if (value > MOST_PRECISE)
            return pmud_refuse(PMUD_BAD_MODIFIER,
                               "the modifier :precise takes a number from 0 to %d", MOST_PRECISE);
        event->perf.precise_ip = (uint8_t)value;
        return PMUD_OK;
    }
    for (unsigned i = LEVEL_MODIFIERS; (modifier = pmud_table_modifier(cpu, i)) != NULL; i++) {
        if (!pmud_attribute_value(attribute, modifier->name, &value))
            continue;
        if (value > modifier->most)
            return pmud_refuse(PMUD_BAD_MODIFIER, "the modifier :%s takes a number from 0 to %lu",
                               modifier->name, modifier->most);
        set_field(&event->perf.config, modifier, value);
        event->selector = event->perf.config;
        for (unsigned kind = 0; kind < PMUD_CORE_KINDS; kind++)
            set_field(&event->on_kind[kind].config, modifier, value);
        return PMUD_OK;
    }
    return pmud_refuse(PMUD_BAD_MODIFIER,
                       "this event has no unit mask or modifier :%.*s" PMUD_FIX
                       "papi_native_avail lists those it has",
                       (int)strcspn(attribute, ":"), attribute);
}

static bool names_chip(const struct pmud_chip *chip, const char *pmu)
{
    for (unsigned i = 0; i < PMUD_CHIP_TABLES && chip->tables[i] != NULL; i++)
        if (strcasecmp(pmu, chip->tables[i]->name) == 0)
            return true;
    return *pmu == '\0' || strcasecmp(pmu, chip->name) == 0;
}

enum pmud_status pmud_tables_encode(const struct pmud_cpu *cpu, const struct pmud_name *name,
                                    struct pmud_event *event)
{
    const bool ours = names_chip(cpu->chip, name->pmu);
    const enum pmud_core_kind kind = pmud_kind_named(name->pmu);
    const bool of_kind = kind != PMUD_EVERY_CORE && (pmud_chip_kinds(cpu->chip) & 1U << kind) != 0;
    char text[2 * PMUD_NAME_SIZE];
    enum pmud_status status = PMUD_OK;
    uint64_t code;

    stpcpy(stpcpy(text, name->event), name->attributes);
    const struct found found =
        ours || of_kind ? search_kind(cpu->chip, kind, text) : (struct found){0};
    const char *attributes = found.row != NULL ? text + found.length : name->attributes;

    if (found.row != NULL)
        pmud_row_encode(cpu, found.row, event);
    else if ((ours || strcasecmp(name->pmu, "perf_raw") == 0) && parse_raw_code(name->event, &code))
        encode_raw(cpu, code, event);
    else
        return pmud_refuse(PMUD_UNKNOWN_EVENT, "%s has no event named %.80s", cpu->chip->name,
                           text);
    if (found.row != NULL && cpu->hybrid)
        add_kinds(cpu, kind, text, found.length, event);

    event->levels_on = name->levels_on;
    event->levels_off = name->levels_off;
    for (const char *colon = attributes; *colon != '\0' && status == PMUD_OK;
         colon = strchrnul(colon + 1, ':'))
        status = apply_attribute(cpu, colon + 1, event);
    return status;
}

bool pmud_chip_implements(const struct pmud_chip *chip, uint64_t code)
{
    return pmud_ranges_hold(chip->implemented, code);
}

static const char *why_not_countable(const struct pmud_chip *chip, uint64_t code)
{
    for (unsigned i = 0; i < PMUD_CHIP_TABLES && chip->tables[i] != NULL; i++)
        for (const struct pmud_event_row *row = chip->tables[i]->rows; row->name != NULL; row++)
            if (row->code == code)
                return row->not_countable;
    return NULL;
}

/* A PMU with none of the cache and branch events that Arm requires only borrows a core's name, as
 * QEMU's does, and that core's table says nothing about it. */
static bool is_emulated(const struct pmud_cpu *cpu)
{
    const uint64_t required = PMUD_BIT(0x03) | PMUD_BIT(0x04) | PMUD_BIT(0x10) | PMUD_BIT(0x12);

    return cpu->common.known && (cpu->common.from_0x0000 & required) == 0;
}

bool pmud_pmu_decides(const struct pmud_cpu *cpu, uint64_t code)
{
    return cpu->chip->interface == PMUD_INTERFACE_PMUV3 && cpu->common.known &&
           (pmud_code_is_common(code) || is_emulated(cpu));
}

static bool arm_has_event(const struct pmud_cpu *cpu, const struct pmud_event *event)
{
    const uint64_t code = event->selector;
    const bool is_imported = event->row != NULL && event->row->is_imported;

    /* The PMU's list holds only what all the kinds of core have. */
    if (is_imported && (event->perf.one_core_type || !cpu->common.known))
        return true;
    if (event->row != NULL && !is_imported && !pmud_pmu_decides(cpu, code) &&
        !pmud_chip_implements(cpu->chip, code))
        return false;
    if (code == PMUD_ARM_CYCLES)
        return true;
    /* No PMU lists the other codes: we have the core's table for them, or the user's word. */
    if (!pmud_code_is_common(code))
        return !is_emulated(cpu) ||
               (event->row == NULL && event->libpfm_index == PMUD_NOT_IN_LIBPFM);
    if (cpu->common.known)
        return pmud_common_events_have(&cpu->common, code);
    return event->row == NULL || !cpu->chip->architectural;
}

enum pmud_status pmud_cpu_has_event(const struct pmud_cpu *cpu, const struct pmud_event *event)
{
    bool present = true;

    if (!event->has_selector)
        return PMUD_OK;
    if (pmud_check_code_width(cpu, event) != PMUD_OK)
        return PMUD_ABSENT_EVENT;
    if (pmud_cpu_is_arm(cpu)) {
        const char *reason = why_not_countable(cpu->chip, event->selector);

        if (reason != NULL)
            return pmud_refuse(PMUD_ABSENT_EVENT, "event 0x%02" PRIx64 " is not offered: %s",
                               event->selector, reason);
        present = arm_has_event(cpu, event);
    } else if (cpu->chip->interface == PMUD_INTERFACE_INTEL) {
        const struct pmud_event_row *rows = pmud_intel_arch_table.rows;
        unsigned i = 0;

        while (rows[i].name != NULL &&
               event->selector != (rows[i].code | (uint64_t)rows[i].umask << 8))
            i++;
        if (rows[i].name != NULL)
            present = rows[i].counters != 0 ? (rows[i].counters & cpu->counters) != 0
                                            : (cpu->absent_architectural_events & 1U << i) == 0;
    }
    if (present)
        return PMUD_OK;
    return pmud_refuse(PMUD_ABSENT_EVENT,
                       "this PMU does not implement event 0x%02" PRIx64 PMUD_FIX
                       "choose one that papi_native_avail lists",
                       event->selector);
}

bool pmud_event_is_generic(const struct pmud_cpu *cpu, const struct pmud_event *event,
                           enum pmud_generic generic)
{
    const struct pmud_event_row *row = pmud_generic_row(cpu->chip, generic);
    struct pmud_event known = {0};

    if (row != NULL)
        pmud_row_encode(cpu, row, &known);
    return event->kind == PMUD_HARDWARE && event->has_selector && known.has_selector &&
           event->selector == known.selector;
}
