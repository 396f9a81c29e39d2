/* From a map's patterns to plain ranges of models, so that the library matches no pattern. */
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "src/catalog/cpu.h"
#include "utils/pmudirect/command.h"
#include "utils/pmudirect/import/import.h"

#define MODELS 256
#define STEPPINGS 16
#define EVERY_STEPPING 0xffff
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define LONGEST_PATTERN 200

struct family {
    const char *vendor;
    unsigned number;
    uint16_t steppings[MODELS];
};

static void append(struct cpu_range range, struct cpu_range **ranges, size_t *count)
{
    struct cpu_range *last = *count > 0 ? &(*ranges)[*count - 1] : NULL;

    if (last != NULL && strcmp(last->vendor, range.vendor) == 0 && last->family == range.family &&
        last->steppings == range.steppings && last->last_model + 1 == range.first_model) {
        last->last_model = range.last_model;
        return;
    }
    *PUSH(*ranges, *count) = range;
}

/* Linux gives a whole MIDR in 16 digits. Arm's data gives only the implementer and the part. */
static bool parse_arm(const char *text, struct cpu_range **ranges, size_t *count)
{
    const size_t digits = strncmp(text, "0x", 2) == 0 ? strspn(text + 2, HEX_DIGITS) : 0;

    if ((digits != 5 && digits != 8 && digits != 16) || text[2 + digits] != '\0')
        return false;
    const uint64_t number = strtoull(text, NULL, 16);
    const unsigned implementer = (digits == 5 ? number >> 12 : number >> 24) & 0xff;
    const unsigned part = (digits == 5 ? number : number >> 4) & 0xfff;

    append((struct cpu_range){PMUD_ARM_VENDOR, implementer, part, part, EVERY_STEPPING}, ranges,
           count);
    return true;
}

static uint16_t *find_taken(struct taken_cpus *taken, const char *vendor, unsigned number)
{
    FOR_EACH(family, taken->families, taken->count)
        if (family->vendor == vendor && family->number == number)
            return family->steppings;
    *PUSH(taken->families, taken->count) = (struct family){vendor, .number = number};
    return taken->families[taken->count - 1].steppings;
}

/* Counted or nested repeats could take regcomp minutes, and no map needs them. */
static bool compile(const char *pattern, regex_t *regex)
{
    const size_t length = strlen(pattern);
    unsigned repeats = 0;

    for (size_t i = 0; i < length; i++)
        repeats += strchr("+*?", pattern[i]) != NULL;
    return length <= LONGEST_PATTERN && repeats <= 4 && strpbrk(pattern, "{\\") == NULL &&
           regcomp(regex, kept("^(%s)$", pattern), REG_EXTENDED | REG_NOSUB | REG_ICASE) == 0;
}

/* A dash in brackets spans a range. One outside them leads to the stepping. */
static bool names_steppings(const char *pattern)
{
    int depth = 0;

    for (; *pattern != '\0' && (*pattern != '-' || depth > 0); pattern++)
        depth += (*pattern == '[') - (*pattern == ']');
    return *pattern == '-';
}

static unsigned steppings_matched(const regex_t *regex, unsigned model, bool by_stepping)
{
    char text[24];
    unsigned steppings = 0;

    snprintf(text, sizeof text, "%X", model);
    if (regexec(regex, text, 0, NULL, 0) == 0)
        return EVERY_STEPPING;
    for (unsigned stepping = 0; by_stepping && stepping < STEPPINGS; stepping++) {
        snprintf(text, sizeof text, "%X-%X", model, stepping);
        steppings |= (unsigned)(regexec(regex, text, 0, NULL, 0) == 0) << stepping;
    }
    return steppings;
}

/* The vendor, the family in decimal, and a pattern for the model and stepping in hex. */
static bool parse_x86(const char *text, const char *vendor, struct taken_cpus *taken,
                      struct cpu_range **ranges, size_t *count)
{
    const size_t length = strlen(vendor);
    regex_t regex;
    char *end;

    if (strncmp(text, vendor, length) != 0 || text[length] != '-')
        return false;
    const unsigned long family = strtoul(text + length + 1, &end, 10);
    if (family == 0 || family > UINT16_MAX || *end != '-' || !compile(end + 1, &regex))
        return false;

    uint16_t *earlier = find_taken(taken, vendor, (unsigned)family);
    const bool by_stepping = names_steppings(end + 1);
    for (unsigned model = 0; model < MODELS; model++) {
        const unsigned steppings =
            steppings_matched(&regex, model, by_stepping) & ~(unsigned)earlier[model];

        earlier[model] |= (uint16_t)steppings;
        if (steppings != 0)
            append((struct cpu_range){vendor, (unsigned)family, model, model, steppings}, ranges,
                   count);
    }
    regfree(&regex);
    return true;
}

bool parse_cpus(const char *text, struct taken_cpus *taken, struct cpu_range **ranges,
                size_t *count)
{
    return parse_arm(text, ranges, count) ||
           parse_x86(text, PMUD_INTEL_VENDOR, taken, ranges, count) ||
           parse_x86(text, PMUD_AMD_VENDOR, taken, ranges, count);
}
