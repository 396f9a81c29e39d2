/* From an event in the vendors' JSON to a stored row. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "src/catalog/cpu.h"
#include "src/catalog/name.h"
#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/import/import.h"

#define MOST_EVENTS 10000
#define LONGEST_DESCRIPTION 900
#define MOST_LISTED 64

#define FIRST_RESPONSE_MSR 0x1a6
#define SECOND_RESPONSE_MSR 0x1a7
#define LOAD_LATENCY_MSR 0x3f6
#define FRONT_END_MSR 0x3f7

#define ARM_FIELDS " EventCode code "
#define AMD_FIELDS " EventCode UMask CounterMask EdgeDetect Invert Counter "
#define INTEL_FIELDS AMD_FIELDS "UMaskExt AnyThread Equal MSRIndex MSRValue Offcore Offmodule "
/* These name or describe an event, or say how to sample it. Any other may change what it counts. */
#define REMARKS                                                                                    \
    " EventName ArchStdEvent Unit Errata Deprecated Experimental Speculative SampleAfterValue "    \
    "PEBS PEBScounters Precise PRECISE_STORE CollectPEBSRecord PDIR_COUNTER PDISTCounter Data_LA " \
    "L1_Hit_Indication ELLC TakenAlone CounterHTOff CounterType RetirementLatencyMin "             \
    "RetirementLatencyMean RetirementLatencyMax "                                                  \
    "name trm_name refs type subtype component architectural recommended impdef public "           \
    "for_driver maximum hdl_path spe_index event_bits event_lsb trace_lsb errevent_lsb "

struct draft {
    json_object *event;
    const char *path, *name;
    uint64_t code, umask, cmask, flags, msr, msr_value, counters;
    const char *refusal;
};

/* The first cause stands. */
#define refuse(draft, ...)                                                                         \
    ((draft)->refusal = (draft)->refusal != NULL ? (draft)->refusal : kept(__VA_ARGS__))

const char *text_field(json_object *object, const char *key, const char *path)
{
    json_object *value = json_object_object_get(object, key);

    if (value == NULL)
        return NULL;
    const char *text = json_object_get_string(value);
    if (!json_object_is_type(value, json_type_int) &&
        (!json_object_is_type(value, json_type_string) ||
         strlen(text) != (size_t)json_object_get_string_len(value)))
        quit(EXIT_FAILURE, "%s: %s is %.60s, which is no text and no whole number", path, key,
             json_object_to_json_string(value));
    return text;
}

/* A field may list several numbers. Gives how many. */
static unsigned read_list(const struct draft *draft, const char *key, uint64_t list[MOST_LISTED])
{
    const char *text = text_field(draft->event, key, draft->path);
    unsigned count = 0;

    list[0] = 0;
    if (text == NULL)
        return 0;
    for (const char *at = text; count < MOST_LISTED; at++) {
        char *end;

        at += strspn(at, " ");
        errno = 0;
        list[count++] = strtoull(at, &end, strncasecmp(at, "0x", 2) == 0 ? 16 : 10);
        if (!isdigit((unsigned char)*at) || errno != 0)
            break;
        at = end + strspn(end, " ");
        if (*at == '\0')
            return count;
        if (*at != ',')
            break;
    }
    quit(EXIT_FAILURE, "%s: %s: its %s, \"%.60s\", is no number of up to 64 bits", draft->path,
         draft->name, key, text);
}

static uint64_t within(struct draft *draft, const char *key, uint64_t number, uint64_t most)
{
    if (number > most)
        refuse(draft, "its %s, 0x%" PRIx64 ", is wider than that field", key, number);
    return number;
}

static uint64_t read_number(struct draft *draft, const char *key, uint64_t most)
{
    uint64_t list[MOST_LISTED];

    if (read_list(draft, key, list) > 1)
        refuse(draft, "its %s has several values", key);
    return within(draft, key, list[0], most);
}

static bool asks_for_nothing(json_object *value)
{
    const char *text = value != NULL ? json_object_get_string(value) : "";

    if (strncasecmp(text, "0x", 2) == 0)
        text += 2;
    return text[strspn(text, "0")] == '\0' || is_among(text, " false null None na NA ");
}

static void check_fields(struct draft *draft, const char *encoded)
{
    json_object_object_foreach(draft->event, key, value) {
        /* Linux's files misspell "Description" in several ways. */
        if (is_among(key, encoded) || is_among(key, REMARKS) || strcasestr(key, "descri") != NULL ||
            asks_for_nothing(value))
            continue;
        /* It says that the nth MSR goes with the nth unit mask, as we assume. */
        if (strcmp(key, "ProgrammingRestriction") != 0 ||
            strcmp(json_object_get_string(value), "MSRIndex-UMask") != 0)
            refuse(draft, "pmudirect cannot encode its field %.60s", key);
    }
}

static void read_thresholds(struct draft *draft)
{
    draft->cmask = read_number(draft, "CounterMask", UINT8_MAX);
    draft->flags = read_number(draft, "EdgeDetect", 1) * PMUD_STORE_EDGE |
                   read_number(draft, "Invert", 1) * PMUD_STORE_INVERT |
                   read_number(draft, "AnyThread", 1) * PMUD_STORE_ANY_THREAD |
                   read_number(draft, "Equal", 1) * PMUD_STORE_EQUAL;
}

static void read_counters(struct draft *draft)
{
    uint64_t list[MOST_LISTED];
    const unsigned count = read_list(draft, "Counter", list);

    for (unsigned i = 0; i < count; i++)
        if (list[i] < PMUD_CYCLE_COUNTER)
            draft->counters |= PMUD_BIT(list[i]);
    if (count > 0 && draft->counters == 0)
        refuse(draft, "it needs counter %" PRIu64 ", which pmudirect does not know", list[0]);
}

/* The lists' codes for these are no raw codes, and older lists number the counters from 1. So the
 * name decides. The codes are those that Linux's constraints place on each fixed counter. */
static void read_fixed(struct draft *draft)
{
    static const struct {
        const char *name;
        uint8_t code, umask;
        uint64_t counters;
    } known[] = {
        {"INST_RETIRED.ANY", 0xc0, 0, 0},
        {"INST_RETIRED.PREC_DIST", 0, 1, PMUD_BIT(PMUD_FIRST_FIXED_COUNTER)},
        {"CPU_CLK_UNHALTED.THREAD", 0x3c, 0, 0},
        {"CPU_CLK_UNHALTED.THREAD_ANY", 0x3c, 0, 0},
        {"CPU_CLK_UNHALTED.CORE", 0x3c, 0, 0},
        {"CPU_CLK_UNHALTED.REF", 0, 3, PMUD_BIT(PMUD_FIRST_FIXED_COUNTER + 2)},
        {"CPU_CLK_UNHALTED.REF_TSC", 0, 3, PMUD_BIT(PMUD_FIRST_FIXED_COUNTER + 2)},
        {"TOPDOWN.SLOTS", 0, 4, PMUD_BIT(PMUD_FIRST_FIXED_COUNTER + 3)},
        {"TOPDOWN_BAD_SPECULATION.ALL", 0x73, 0, 0},
        {"TOPDOWN_FE_BOUND.ALL", 0x9c, 1, 0},
        {"TOPDOWN_RETIRING.ALL", 0xc2, 2, 0},
    };

    for (size_t i = 0; i < LENGTH(known); i++)
        if (strcasecmp(known[i].name, draft->name) == 0) {
            draft->code = known[i].code;
            draft->umask = known[i].umask;
            draft->counters = known[i].counters;
            return;
        }
    refuse(draft, "it is on a fixed counter for which pmudirect knows no code");
}

/* An offcore event lists a code or a unit mask for each of its MSRs. */
static void read_intel(struct draft *draft)
{
    uint64_t codes[MOST_LISTED], umasks[MOST_LISTED], msrs[MOST_LISTED];
    const unsigned code_count = read_list(draft, "EventCode", codes);
    const unsigned umask_count = read_list(draft, "UMask", umasks);
    const bool has_choice = code_count > 1 || umask_count > 1;
    const char *counter = text_field(draft->event, "Counter", draft->path);

    read_list(draft, "MSRIndex", msrs);
    draft->msr = msrs[0];
    draft->msr_value = read_number(draft, "MSRValue", UINT64_MAX);
    const bool is_second = draft->msr == SECOND_RESPONSE_MSR;
    draft->code = within(draft, "EventCode", codes[is_second && code_count > 1], UINT8_MAX);
    draft->umask = within(draft, "UMask", umasks[is_second && umask_count > 1], UINT16_MAX) |
                   read_number(draft, "UMaskExt", UINT8_MAX) << 8;
    read_thresholds(draft);
    if (draft->code == 0 || (counter != NULL && strncasecmp(counter, "Fixed", 5) == 0))
        read_fixed(draft);
    else
        read_counters(draft);

    if (draft->msr == 0 && (has_choice || draft->msr_value != 0 ||
                            read_number(draft, "Offcore", 1) + read_number(draft, "Offmodule", 1)))
        refuse(draft, "it needs a further MSR, and its list does not say which, or what value");
    else if (is_second && !has_choice)
        refuse(draft, "it needs the second response MSR, and its list gives no code for that one");
    else if (draft->msr != 0 && !is_second && draft->msr != FIRST_RESPONSE_MSR &&
             draft->msr != LOAD_LATENCY_MSR && draft->msr != FRONT_END_MSR)
        refuse(draft, "it needs MSR 0x%" PRIx64 ", which perf is not known to set", draft->msr);
}

static void read_encoding(struct draft *draft, const char *vendor)
{
    if (strcmp(vendor, PMUD_INTEL_VENDOR) == 0) {
        check_fields(draft, INTEL_FIELDS);
        read_intel(draft);
        return;
    }
    const bool is_arm = strcmp(vendor, PMUD_ARM_VENDOR) == 0;
    const char *key = json_object_object_get(draft->event, "code") != NULL ? "code" : "EventCode";

    check_fields(draft, is_arm ? ARM_FIELDS : AMD_FIELDS);
    if (json_object_object_get(draft->event, key) == NULL)
        refuse(draft, "its list gives it no code");
    draft->code = read_number(draft, key, is_arm ? UINT16_MAX : 0xfff);
    if (is_arm)
        return;
    draft->umask = read_number(draft, "UMask", UINT8_MAX);
    read_thresholds(draft);
    read_counters(draft);
}

/* On one line, and safe to show. */
static void write_text(FILE *out, const char *text, char end)
{
    for (const char *at = text; *at != '\0' && at - text < LONGEST_DESCRIPTION;) {
        uint32_t character;
        const size_t length = decode_utf8(at, &character);

        if (length == 0 || is_control(character))
            fputc(length == 0 ? '?' : ' ', out);
        else
            fwrite(at, 1, length, out);
        at += length > 0 ? length : 1;
    }
    fputc(end, out);
}

static const char *first_text(json_object *event, const char *const *keys, const char *path)
{
    for (; *keys != NULL; keys++) {
        const char *text = text_field(event, *keys, path);

        if (text != NULL && *text != '\0')
            return text;
    }
    return "";
}

/* False if the table has that name already, in any case. */
static bool claim_name(struct import_table *table, const char *name, const char *path)
{
    char key[PMUD_STORE_LONGEST_NAME + 1] = "";

    for (size_t i = 0; name[i] != '\0'; i++)
        key[i] = (char)(name[i] == ':' ? '.' : toupper((unsigned char)name[i]));
    if (json_object_object_get_ex(table->names, key, NULL))
        return false;
    if (json_object_object_length(table->names) == MOST_EVENTS)
        quit(EXIT_FAILURE, "%s: with it one core has over %d events", path, MOST_EVENTS);
    json_text(table->names, key, NULL);
    return true;
}

void add_event(struct import_table *table, json_object *event, const char *path)
{
    static const char *const names[] = {"EventName", "name", NULL};
    static const char *const descriptions[] = {"BriefDescription", "PublicDescription",
                                               "description", NULL};
    struct draft draft = {.event = event, .path = path, .name = first_text(event, names, path)};
    struct pmud_name parsed;

    /* Arm's data has events with only a code, and signals with neither. A name that we would take
     * apart, such as A.K, could not be asked for. */
    if (!pmud_store_takes_name(draft.name) || pmud_name_parse(draft.name, &parsed) != PMUD_OK ||
        strlen(parsed.event) + strlen(parsed.attributes) != strlen(draft.name)) {
        table->unnamed++;
        return;
    }
    if (!claim_name(table, draft.name, path))
        return;
    read_encoding(&draft, table->vendor);
    if (draft.refusal != NULL) {
        draft.code = draft.umask = draft.cmask = draft.flags = 0;
        draft.msr = draft.msr_value = draft.counters = 0;
        table->refused++;
    }
    fprintf(table->rows,
            "%s\t%" PRIx64 "\t%" PRIx64 "\t%" PRIx64 "\t%" PRIx64 "\t%" PRIx64 "\t%" PRIx64
            "\t%" PRIx64 "\t",
            draft.name, draft.code, draft.umask, draft.cmask, draft.flags, draft.msr,
            draft.msr_value, draft.counters);
    write_text(table->rows, draft.refusal != NULL ? draft.refusal : "", '\t');
    write_text(table->rows, first_text(event, descriptions, path), '\n');
}
