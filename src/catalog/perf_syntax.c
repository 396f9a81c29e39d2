#include "src/catalog/perf_syntax.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/catalog/name.h"
#include "src/catalog/selector.h"
#include "src/catalog/sysfs.h"
#include "src/catalog/tables.h"

#define TEXT_SIZE 256

/* As in sysfs, for a PMU that has no folder there: another machine's, or one with no driver. */
struct format {
    const char *term, *bits;
};

static const struct format whole_words[] = {
    {"config", "config:0-63"}, {"config1", "config1:0-63"}, {"config2", "config2:0-63"}, {0}};
static const struct format zen_formats[] = {{"event", "config:0-7,32-35"}, {0}};
static const struct format intel_formats[] = {{"any", "config:21"},
                                              {"offcore_rsp", "config1:0-63"},
                                              {"ldlat", "config1:0-15"},
                                              {"frontend", "config1:0-23"},
                                              {0}};
static const struct format x86_formats[] = {{"event", "config:0-7"},   {"umask", "config:8-15"},
                                            {"edge", "config:18"},     {"inv", "config:23"},
                                            {"cmask", "config:24-31"}, {0}};
static const struct format other_formats[] = {{"event", "config:0-15"}, {0}};

/* libpfm4 encodes these; they are here for a guess, in perf's lower case. */
static const char generic_names[] =
    "cycles instructions branches branch-misses cache-references cache-misses ref-cycles "
    "bus-cycles stalled-cycles-frontend stalled-cycles-backend L1-dcache-loads "
    "L1-dcache-load-misses L1-dcache-stores L1-icache-load-misses LLC-loads LLC-load-misses "
    "LLC-stores LLC-store-misses dTLB-loads dTLB-load-misses iTLB-load-misses";

struct spelling {
    const struct pmud_cpu *cpu;
    pmud_encoder *encode;
    const struct pmud_core_pmu *pmu; /* NULL if sysfs has none */
    const char *kind;                /* the PMU's name, if that picks one kind of core */
    const char *modifiers;
    uint64_t configs[PMUD_PERF_CONFIGS];
    bool has_code;
};

static void consider_folder(const struct pmud_core_pmu *pmu, const char *name,
                            struct pmud_guess *guess)
{
    char path[TEXT_SIZE];

    snprintf(path, sizeof path, PMUD_PMU_FOLDER "/%s/%s", pmu->name, name);
    DIR *folder = pmud_open_folder(path);
    for (const char *entry; (entry = pmud_next_entry(folder)) != NULL;)
        if (strchr(entry, '.') == NULL)
            pmud_guess_consider(guess, entry);
    if (folder != NULL)
        closedir(folder);
}

void pmud_consider_perf_names(const struct pmud_cpu *cpu, struct pmud_guess *guess)
{
    char names[sizeof generic_names], *rest = memcpy(names, generic_names, sizeof names);
    struct pmud_core_pmus found;

    while (rest != NULL)
        pmud_guess_consider(guess, strsep(&rest, " "));
    pmud_find_core_pmus(cpu, &found);
    for (unsigned i = 0; i < found.count; i++)
        consider_folder(&found.pmus[i], "events", guess);
}

/* Also offers each term that it passes as a guess. */
static const char *find_in(const struct format *formats, struct pmud_guess *term)
{
    for (; formats->term != NULL; formats++) {
        if (strcmp(formats->term, term->typed) == 0)
            return formats->bits;
        pmud_guess_consider(term, formats->term);
    }
    return NULL;
}

/* An x86 CPU whose PMU is hidden has no chip's row, but its maker's terms are no misspelling. */
static enum pmud_interface layout_of(const struct pmud_cpu *cpu)
{
    if (cpu->chip->interface != PMUD_INTERFACE_OTHER)
        return cpu->chip->interface;
    if (strcmp(cpu->signature.vendor, PMUD_AMD_VENDOR) == 0)
        return PMUD_INTERFACE_ZEN;
    return strcmp(cpu->signature.vendor, PMUD_INTEL_VENDOR) == 0 ? PMUD_INTERFACE_INTEL
                                                                 : PMUD_INTERFACE_OTHER;
}

static bool read_format(const struct pmud_core_pmu *pmu, const char *term, char text[TEXT_SIZE])
{
    return *term != '.' &&
           pmud_read_text(text, TEXT_SIZE, PMUD_PMU_FOLDER "/%s/format/%.200s", pmu->name, term);
}

static const char *find_format(const struct spelling *spelling, struct pmud_guess *term,
                               char text[TEXT_SIZE])
{
    const enum pmud_interface interface = layout_of(spelling->cpu);
    const char *bits = find_in(whole_words, term);

    if (bits != NULL)
        return bits;
    if (spelling->pmu != NULL)
        return read_format(spelling->pmu, term->typed, text) ? text : NULL;
    if (interface != PMUD_INTERFACE_ZEN && interface != PMUD_INTERFACE_INTEL)
        return find_in(interface == PMUD_INTERFACE_P6 ? x86_formats : other_formats, term);
    bits = find_in(interface == PMUD_INTERFACE_ZEN ? zen_formats : intel_formats, term);
    return bits != NULL ? bits : find_in(x86_formats, term);
}

/* Spreads the value over a format's bits, such as "config:0-7,32-35". */
static enum pmud_status deposit(struct spelling *spelling, const char *term, const char *format,
                                uint64_t value)
{
    const char *ranges = strchr(format, ':');
    const unsigned word = ranges != NULL && ranges != format && isdigit((unsigned char)ranges[-1])
                              ? (unsigned)(ranges[-1] - '0')
                              : 0;
    uint64_t left = value;

    if (ranges == NULL || word >= PMUD_PERF_CONFIGS)
        return pmud_refuse(PMUD_BAD_MODIFIER, "the term %.40s goes in %.40s, which we do not set",
                           term, format);
    while (*ranges != '\0') {
        char *end;
        unsigned long bit = strtoul(ranges + 1, &end, 10);
        const unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : bit;

        for (; bit <= last && bit < 64; bit++, left >>= 1)
            spelling->configs[word] = (spelling->configs[word] & ~PMUD_BIT(bit)) | (left & 1)
                                                                                       << bit;
        ranges = end;
    }
    spelling->has_code |= strcmp(term, "event") == 0 || strcmp(term, "config") == 0;
    if (left != 0)
        return pmud_refuse(PMUD_BAD_MODIFIER,
                           "%.40s=0x%" PRIx64 " does not fit the term's bits, %.40s", term, value,
                           format);
    return PMUD_OK;
}

static enum pmud_status refuse_term(const struct spelling *spelling, struct pmud_guess *term,
                                    bool may_be_event)
{
    const enum pmud_status status = may_be_event ? PMUD_UNKNOWN_EVENT : PMUD_BAD_MODIFIER;
    const char *what = may_be_event ? "event or term" : "term";

    if (spelling->pmu != NULL)
        consider_folder(spelling->pmu, "format", term);
    if (may_be_event)
        pmud_consider_perf_names(spelling->cpu, term);
    if (term->words > 0)
        return pmud_refuse(status, "this PMU has no %s %.80s; did you mean %s?", what, term->typed,
                           term->best);
    return pmud_refuse(status, "this PMU has no %s %.80s" PMUD_FIX "perf list shows what it has",
                       what, term->typed);
}

/* TERM=NUMBER, or a bare TERM for 1. */
static enum pmud_status apply_term(struct spelling *spelling, char *text)
{
    struct pmud_guess term = {.typed = strsep(&text, "=")};
    char format[TEXT_SIZE], *end = NULL;

    /* A label, and hints for perf record; PAPI_overflow sets the period. */
    if (text != NULL && (strcmp(term.typed, "name") == 0 || strcmp(term.typed, "period") == 0))
        return PMUD_OK;
    const char *bits = find_format(spelling, &term, format);
    if (bits == NULL)
        return refuse_term(spelling, &term, false);
    errno = 0;
    /* As in perf, a leading zero does not mean octal. */
    const uint64_t value =
        text == NULL ? 1 : strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (text != NULL && (!isdigit((unsigned char)*text) || *end != '\0' || errno != 0))
        return pmud_refuse(PMUD_BAD_MODIFIER,
                           "the term %.40s needs a number, such as 60 or 0x3c, not '%.40s'",
                           term.typed, text);
    return deposit(spelling, term.typed, bits, value);
}

static enum pmud_status apply_terms(struct spelling *spelling, char *terms)
{
    enum pmud_status status = PMUD_OK;

    while (terms != NULL && status == PMUD_OK)
        status = apply_term(spelling, strsep(&terms, ","));
    return status;
}

static enum pmud_status encode_as(const struct spelling *spelling, const char *pmu,
                                  const char *name, struct pmud_event *event)
{
    char text[2 * PMUD_NAME_SIZE];

    snprintf(text, sizeof text, "%s%s%s%s%s", pmu != NULL ? pmu : "", pmu != NULL ? "::" : "", name,
             *spelling->modifiers != '\0' ? ":" : "", spelling->modifiers);
    return spelling->encode(spelling->cpu, text, event);
}

/* A name from the vendor's manual, one of perf's generic ones, or a raw code. */
static enum pmud_status encode_name(const struct spelling *spelling, struct pmud_guess *name,
                                    struct pmud_event *event)
{
    const bool is_raw = pmud_is_raw_code(name->typed);
    enum pmud_status status =
        encode_as(spelling, is_raw ? NULL : spelling->kind, name->typed, event);

    if (status == PMUD_UNKNOWN_EVENT && spelling->kind != NULL)
        status = encode_as(spelling, "perf", name->typed, event);
    if (status == PMUD_UNKNOWN_EVENT || (status == PMUD_OK && event->kind != PMUD_HARDWARE))
        return refuse_term(spelling, name, true);
    return status;
}

static enum pmud_status take_code_of(struct spelling *spelling, const struct pmud_event *event)
{
    const bool is_generic =
        event->perf.type == PERF_TYPE_HARDWARE || event->perf.type == PERF_TYPE_HW_CACHE;

    if (is_generic && !event->has_selector)
        return pmud_refuse(PMUD_BAD_MODIFIER, "only the kernel knows this event's code" PMUD_FIX
                                              "write its name alone");
    spelling->configs[0] = is_generic ? event->selector : event->perf.config;
    spelling->configs[1] = event->perf.config1;
    spelling->configs[2] = event->perf.config2;
    spelling->has_code = true;
    return PMUD_OK;
}

/* A core's counts are never scaled. */
static enum pmud_status apply_core_alias(struct spelling *spelling, const char *name,
                                         struct pmud_alias *alias)
{
    if (alias->scale[0] != '\0' && strcmp(alias->scale, "1") != 0)
        return pmud_refuse(PMUD_BAD_MODIFIER,
                           "perf multiplies the count of %.80s by %.40s" PMUD_FIX
                           "count %s/%.160s/, and scale it in a formula",
                           name, alias->scale, spelling->pmu->name, alias->terms);
    return apply_terms(spelling, alias->terms);
}

static enum pmud_status encode_configs(const struct spelling *spelling, struct pmud_event *event)
{
    char raw[24];

    if (!spelling->has_code)
        return pmud_refuse(PMUD_UNKNOWN_EVENT,
                           "the terms name no event" PMUD_FIX "add event=N, or begin with a name");
    snprintf(raw, sizeof raw, "r%" PRIx64, spelling->configs[0]);
    const enum pmud_status status = encode_as(spelling, NULL, raw, event);
    if (status != PMUD_OK)
        return status;
    event->perf.config1 = spelling->configs[1];
    event->perf.config2 = spelling->configs[2];
    event->perf_only |= event->perf.config1 != 0 || event->perf.config2 != 0;
    if (spelling->kind != NULL) {
        event->perf.type = spelling->pmu != NULL ? spelling->pmu->perf_type : PERF_TYPE_RAW;
        event->perf.one_core_type = event->perf_only = true;
    }
    return PMUD_OK;
}

/* The first of the terms may name an event, which the others then change, as in "cycles,cmask=1".
 * If it does, this takes it off the list. */
static bool take_name(const struct spelling *spelling, char **terms, struct pmud_guess *name)
{
    char *const comma = strchr(*terms, ',');
    char format[TEXT_SIZE];

    if (comma != NULL)
        *comma = '\0';
    *name = (struct pmud_guess){.typed = *terms};
    const bool is_name = strchr(*terms, '=') == NULL && find_format(spelling, name, format) == NULL;
    if (is_name)
        *terms = comma != NULL ? comma + 1 : NULL;
    else if (comma != NULL)
        *comma = ',';
    return is_name;
}

static enum pmud_status encode_list(struct spelling *spelling, char *terms,
                                    struct pmud_event *event)
{
    struct pmud_guess name;
    struct pmud_alias alias;
    enum pmud_status status = PMUD_OK;

    if (take_name(spelling, &terms, &name)) {
        const bool is_alias = spelling->pmu != NULL && strchr(name.typed, '.') == NULL &&
                              pmud_read_alias(spelling->pmu->name, name.typed, &alias);

        status = is_alias ? apply_core_alias(spelling, name.typed, &alias)
                          : encode_name(spelling, &name, event);
        if (status == PMUD_OK && !is_alias) {
            if (terms == NULL && spelling->kind == NULL)
                return PMUD_OK;
            status = take_code_of(spelling, event);
        }
    }
    if (status == PMUD_OK)
        status = apply_terms(spelling, terms);
    return status == PMUD_OK ? encode_configs(spelling, event) : status;
}

/* "cpu" stands for the cores' PMU, whatever Linux calls it. */
static enum pmud_status choose_pmu(struct spelling *spelling, const struct pmud_core_pmus *found,
                                   const char *name)
{
    const struct pmud_cpu *cpu = spelling->cpu;

    for (unsigned i = 0; i < found->count; i++)
        if (strcmp(found->pmus[i].name, name) == 0) {
            spelling->pmu = &found->pmus[i];
            spelling->kind = found->count > 1 ? name : NULL;
            return PMUD_OK;
        }
    if (strcmp(name, "cpu") == 0 && found->count > 1 && !pmud_cpu_is_arm(cpu))
        return pmud_refuse(PMUD_UNKNOWN_EVENT,
                           "this CPU has a PMU for each kind of core" PMUD_FIX
                           "write %s or %s in place of cpu",
                           found->pmus[0].name, found->pmus[1].name);
    if (strcmp(name, "cpu") == 0) {
        spelling->pmu = found->count > 0 ? found->pmus : NULL;
        return PMUD_OK;
    }
    /* The architectural row also serves the hybrids that we have no table for. */
    if (!cpu->is_here && pmud_kind_named(name) != PMUD_EVERY_CORE &&
        cpu->chip->interface == PMUD_INTERFACE_INTEL && (cpu->hybrid || cpu->chip->architectural)) {
        spelling->kind = name;
        return PMUD_OK;
    }
    return pmud_refuse(PMUD_UNKNOWN_EVENT,
                       "no core's PMU is named %.80s here" PMUD_FIX
                       "write %s; PAPI's other components count the other PMUs",
                       name, found->count > 0 ? found->pmus[0].name : "cpu");
}

enum pmud_status pmud_encode_terms(const struct pmud_cpu *cpu, const char *text,
                                   pmud_encoder *encode, struct pmud_event *event)
{
    struct spelling spelling = {.cpu = cpu, .encode = encode};
    struct pmud_core_pmus found;
    char copy[PMUD_NAME_SIZE], *rest = copy;

    snprintf(copy, sizeof copy, "%s", text);
    const char *pmu = strsep(&rest, "/");
    char *terms = strsep(&rest, "/");
    if (rest == NULL || *terms == '\0' || strchr(rest, '/') != NULL)
        return pmud_refuse(PMUD_UNKNOWN_EVENT,
                           "%.80s is not of the form PMU/TERMS/" PMUD_FIX
                           "write it as in cpu/event=0xc0,umask=0/u",
                           text);
    spelling.modifiers = rest + (*rest == ':');
    pmud_find_core_pmus(cpu, &found);
    const enum pmud_status status = choose_pmu(&spelling, &found, pmu);
    return status == PMUD_OK ? encode_list(&spelling, terms, event) : status;
}

enum pmud_status pmud_encode_for_pmu(const struct pmud_cpu *cpu, const char *pmu, const char *text,
                                     uint64_t configs[PMUD_PERF_CONFIGS], struct pmud_alias *alias)
{
    struct pmud_core_pmu folder = {0};
    struct spelling spelling = {.cpu = cpu, .pmu = &folder};
    char copy[PMUD_NAME_SIZE], *rest = copy;
    struct pmud_guess name;
    enum pmud_status status = PMUD_OK;

    if (strlen(text) >= sizeof copy)
        return pmud_refuse(PMUD_BAD_ARGUMENT, "the terms are over %zu characters long",
                           sizeof copy - 1);
    snprintf(folder.name, sizeof folder.name, "%s", pmu);
    snprintf(copy, sizeof copy, "%s", text);
    *alias = (struct pmud_alias){0};
    if (take_name(&spelling, &rest, &name)) {
        if (!pmud_read_alias(folder.name, name.typed, alias)) {
            consider_folder(&folder, "events", &name);
            return refuse_term(&spelling, &name, true);
        }
        status = apply_terms(&spelling, alias->terms);
    }
    if (status == PMUD_OK)
        status = apply_terms(&spelling, rest);
    memcpy(configs, spelling.configs, sizeof spelling.configs);
    return status;
}

enum pmud_status pmud_encode_alias(const struct pmud_cpu *cpu, const char *text,
                                   pmud_encoder *encode, struct pmud_event *event)
{
    const size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_-");
    struct spelling spelling = {.cpu = cpu, .encode = encode};
    const struct pmud_core_pmu *owner = NULL;
    struct pmud_core_pmus found = {0};
    struct pmud_alias alias;
    char name[TEXT_SIZE];
    unsigned owners = 0;

    /* The names in PAPI's tables are in upper case, and so cost no look at sysfs. */
    if (length > 0 && (text[length] == '\0' || (text[length] == ':' && text[length + 1] != ':')))
        pmud_find_core_pmus(cpu, &found);
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    for (spelling.pmu = found.pmus; spelling.pmu < found.pmus + found.count; spelling.pmu++)
        if (pmud_read_alias(spelling.pmu->name, name, &alias)) {
            owner = spelling.pmu;
            owners++;
        }
    if (owners == 0)
        return PMUD_UNKNOWN_EVENT;
    /* Arm's aliases are the common events, which every kind of core numbers alike. */
    if (found.count > 1 && (owners < found.count || !pmud_cpu_is_arm(cpu)))
        return pmud_refuse(PMUD_BAD_MODIFIER,
                           "each kind of core has its own aliases" PMUD_FIX "write %s/%.80s/",
                           owner->name, name);
    spelling.pmu = owner;
    spelling.modifiers = text + length + (text[length] == ':');
    return encode_list(&spelling, name, event);
}
