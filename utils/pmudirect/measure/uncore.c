/* The kernel's PMUs outside the cores, as sysfs describes them. PAPI's own component for them knows
 * only the chips of its libpfm4, and one unit on one socket at a time. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/catalog/perf_syntax.h"
#include "src/catalog/sysfs.h"
#include "src/routes/perf/open.h"
#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/measure/cpu_list.h"
#include "utils/pmudirect/measure/machine_events.h"

struct record {
    uint64_t count, enabled, running;
};

struct counter {
    int descriptor;
    double scale;
    struct record first;
};

struct uncore {
    struct outside outside;
    struct counter *counters;
    size_t count;
};

static bool is_unit_of(const char *pmu, const char *name)
{
    const size_t length = strcspn(name, "/");

    if (strncmp(pmu, name, length) != 0)
        return false;
    const char *rest = pmu + length;
    return *rest == '\0' || (*rest == '_' && isdigit((unsigned char)rest[1]) &&
                             rest[1 + strspn(rest + 1, "0123456789")] == '\0');
}

bool is_uncore_name(const char *name)
{
    const int length = (int)strcspn(name, "/");
    char text[8];

    return length > 0 && name[length] == '/' && !starts_with(name, "cpu") &&
           memchr(name, ':', (size_t)length) == NULL &&
           !pmud_read_text(text, sizeof text, PMUD_PMU_FOLDER "/%.*s/cpus", length, name);
}

static enum pmud_status read_record(const struct counter *counter, struct record *record)
{
    return read(counter->descriptor, record, sizeof *record) == sizeof *record
               ? PMUD_OK
               : pmud_refuse_errno("reading an uncore event");
}

static enum pmud_status start(struct outside *event)
{
    const struct uncore *uncore = (struct uncore *)event;
    enum pmud_status status = PMUD_OK;

    for (size_t i = 0; i < uncore->count && status == PMUD_OK; i++)
        status = read_record(&uncore->counters[i], &uncore->counters[i].first);
    return status;
}

static enum pmud_status read_sum(struct outside *event, bool is_last, struct reading *reading)
{
    const struct uncore *uncore = (struct uncore *)event;

    (void)is_last;
    *reading = (struct reading){.share = 1};
    for (const struct counter *counter = uncore->counters;
         counter < uncore->counters + uncore->count; counter++) {
        struct record now;

        if (read_record(counter, &now) != PMUD_OK)
            return PMUD_SYSTEM;
        const uint64_t enabled = now.enabled - counter->first.enabled;
        const uint64_t running = now.running - counter->first.running;
        const double share = running < enabled ? (double)running / (double)enabled : 1;

        if (share > 0)
            reading->amount +=
                roundl((long double)(now.count - counter->first.count) / share) * counter->scale;
        if (share < reading->share)
            reading->share = share;
    }
    return PMUD_OK;
}

static void destroy(struct outside *event)
{
    struct uncore *uncore = (struct uncore *)event;

    while (uncore->count > 0)
        close(uncore->counters[--uncore->count].descriptor);
    free(uncore->counters);
    free(uncore);
}

/* Its cpumask names one CPU for each socket or die that has such a unit. */
static enum pmud_status open_unit(struct uncore *uncore, const struct pmud_machine *machine,
                                  const char *pmu, const char *terms)
{
    struct perf_event_attr attr = {.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                  PERF_FORMAT_TOTAL_TIME_RUNNING};
    char mask[4096], type[16];
    uint64_t configs[PMUD_PERF_CONFIGS];
    struct pmud_alias alias;

    if (!pmud_read_text(type, sizeof type, PMUD_PMU_FOLDER "/%s/type", pmu) ||
        !pmud_read_text(mask, sizeof mask, PMUD_PMU_FOLDER "/%s/cpumask", pmu))
        return pmud_refuse(PMUD_UNSUPPORTED,
                           "the PMU %.80s is neither a core's nor a socket's" PMUD_FIX
                           "count it with perf stat",
                           pmu);
    const enum pmud_status status = pmud_encode_for_pmu(&machine->cpu, pmu, terms, configs, &alias);
    if (status != PMUD_OK)
        return status;
    attr.type = (uint32_t)strtoul(type, NULL, 10);
    attr.config = configs[0];
    attr.config1 = configs[1];
    attr.config2 = configs[2];

    if (alias.is_snapshot)
        return pmud_refuse(PMUD_UNSUPPORTED,
                           "this event is a level, and no count" PMUD_FIX "read it with perf stat");
    snprintf(uncore->outside.unit, sizeof uncore->outside.unit, "%s",
             alias.unit[0] != '\0' ? alias.unit : "events");
    const double scale = alias.scale[0] != '\0' ? strtod(alias.scale, NULL) : 1;
    for (int cpu = -1; (cpu = next_cpu(mask, cpu)) >= 0;) {
        const int descriptor = pmud_perf_open_attr(&attr, PMUD_EVERY_TASK, cpu, -1);

        if (descriptor < 0)
            return pmud_perf_refusal(&machine->perf, &attr, PMUD_EVERY_TASK);
        *PUSH(uncore->counters, uncore->count) =
            (struct counter){.descriptor = descriptor, .scale = scale};
    }
    return PMUD_OK;
}

enum pmud_status uncore_open(const struct pmud_machine *machine, const char *name,
                             struct outside **event)
{
    const char *first = strchr(name, '/') + 1, *last = strchr(first, '/');
    enum pmud_status status = PMUD_OK;

    if (last == NULL || last == first || last[1] != '\0')
        return pmud_refuse(PMUD_BAD_MODIFIER, "outside the cores, an event is PMU/TERMS/, with no "
                                              "modifier" PMUD_FIX "write it as power/energy-pkg/");
    struct uncore *uncore = allocated(calloc(1, sizeof *uncore));
    const char *terms = kept("%.*s", (int)(last - first), first);
    DIR *folder = pmud_open_folder(PMUD_PMU_FOLDER);

    uncore->outside = (struct outside){
        .note = "the whole machine's", .start = start, .read = read_sum, .destroy = destroy};
    for (const char *pmu; status == PMUD_OK && (pmu = pmud_next_entry(folder)) != NULL;)
        if (is_unit_of(pmu, name))
            status = open_unit(uncore, machine, pmu, terms);
    if (folder != NULL)
        closedir(folder);
    if (status == PMUD_OK && uncore->count == 0)
        status = pmud_refuse(PMUD_UNKNOWN_EVENT,
                             "the kernel has no PMU named %.*s" PMUD_FIX
                             "load its driver; a virtual machine has only the cores'",
                             (int)(first - 1 - name), name);
    if (status == PMUD_OK)
        *event = &uncore->outside;
    else
        destroy(&uncore->outside);
    return status;
}

static void list_aliases(const struct pmud_machine *machine, const char *pmu,
                         outside_visitor *visit)
{
    DIR *folder = pmud_open_folder(kept(PMUD_PMU_FOLDER "/%s/events", pmu));
    const char *number = strrchr(pmu, '_');
    const char *all_units =
        number != NULL && strcmp(number, "_0") == 0 ? kept("%.*s", (int)(number - pmu), pmu) : pmu;
    struct outside *event = NULL;

    for (const char *alias; (alias = pmud_next_entry(folder)) != NULL;) {
        const char *name = kept("%s/%s/", all_units, alias);

        if (strchr(alias, '.') != NULL || !is_uncore_name(name) ||
            uncore_open(machine, name, &event) != PMUD_OK || event == NULL)
            continue;
        visit(all_units, name, kept("The whole machine's, in %s", event->unit));
        destroy(event);
    }
    if (folder != NULL)
        closedir(folder);
}

void list_uncore_events(const struct pmud_machine *machine, outside_visitor *visit)
{
    DIR *folder = pmud_open_folder(PMUD_PMU_FOLDER);

    for (const char *pmu; (pmu = pmud_next_entry(folder)) != NULL;) {
        const char *number = strrchr(pmu, '_');
        const char *first = number == NULL ? pmu : kept("%.*s_0", (int)(number - pmu), pmu);

        /* The first unit stands for all of its kind. */
        if (number == NULL || !isdigit((unsigned char)number[1]) || strcmp(first, pmu) == 0 ||
            pmud_read_number(kept(PMUD_PMU_FOLDER "/%s/type", first), -1) < 0)
            list_aliases(machine, pmu, visit);
    }
    if (folder != NULL)
        closedir(folder);
}
