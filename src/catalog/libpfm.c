#include "src/catalog/libpfm.h"

#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>
#include <string.h>

#include "src/catalog/errata.h"
#include "src/catalog/selector.h"
#include "src/catalog/tables.h"

#define INTERFACE PFM_OS_PERF_EVENT_EXT

static bool get_pmu(int id, pfm_pmu_info_t *info)
{
    *info = (pfm_pmu_info_t){.size = sizeof *info};
    return pfm_get_pmu_info((pfm_pmu_t)id, info) == PFM_SUCCESS && info->is_present &&
           (info->type == PFM_PMU_TYPE_CORE || info->type == PFM_PMU_TYPE_OS_GENERIC);
}

bool pmud_libpfm_next_pmu(struct pmud_libpfm_pmu *pmu)
{
    /* A newer libpfm4 than our headers has PMUs past PFM_PMU_MAX, and says where they end. */
    for (int id = pmu->id + 1;; id++) {
        pfm_pmu_info_t info = {.size = sizeof info};
        const int result = pfm_get_pmu_info((pfm_pmu_t)id, &info);

        if (result == PFM_ERR_INVAL || result == PFM_ERR_NOINIT)
            return false;
        /* libpfm4 keeps an outdated twin of its Zen 1 table under this name. */
        if (result != PFM_SUCCESS || !info.is_present || !get_pmu(id, &info) ||
            strcmp(info.name, "amd64_fam17h") == 0)
            continue;
        *pmu = (struct pmud_libpfm_pmu){
            .id = id,
            .name = info.name,
            .description = info.desc,
            .is_core = info.type == PFM_PMU_TYPE_CORE,
            .counters = info.num_cntrs > 0 ? (unsigned)(info.num_cntrs + info.num_fixed_cntrs) : 0,
            .first_event = info.first_event,
        };
        return true;
    }
}

bool pmud_libpfm_is_of_model(const struct pmud_libpfm_pmu *pmu)
{
    return pmu->is_core && strcmp(pmu->name, "ix86arch") != 0;
}

bool pmud_libpfm_core_pmu(struct pmud_libpfm_pmu *pmu)
{
    *pmu = (struct pmud_libpfm_pmu){0};
    while (pmud_libpfm_next_pmu(pmu))
        if (pmud_libpfm_is_of_model(pmu))
            return true;
    return false;
}

static bool get_event(int index, pfm_event_info_t *event, pfm_pmu_info_t *pmu)
{
    *event = (pfm_event_info_t){.size = sizeof *event};
    return pfm_get_event_info(index, INTERFACE, event) == PFM_SUCCESS &&
           get_pmu((int)event->pmu, pmu);
}

int pmud_libpfm_next_event(int index)
{
    struct pmud_libpfm_pmu pmu = {0};
    pfm_event_info_t event;
    pfm_pmu_info_t event_pmu;

    if (index != PMUD_NOT_IN_LIBPFM) {
        const int next = pfm_get_event_next(index);

        if (next >= 0 || !get_event(index, &event, &event_pmu))
            return next >= 0 ? next : PMUD_NOT_IN_LIBPFM;
        pmu.id = (int)event.pmu;
    }
    while (pmud_libpfm_next_pmu(&pmu))
        if (pmu.first_event >= 0)
            return pmu.first_event;
    return PMUD_NOT_IN_LIBPFM;
}

bool pmud_libpfm_describe_event(int index, struct pmud_libpfm_text *text)
{
    pfm_event_info_t event;
    pfm_pmu_info_t pmu;

    if (!get_event(index, &event, &pmu))
        return false;
    *text = (struct pmud_libpfm_text){.name = event.name,
                                      .description = event.desc,
                                      .pmu = pmu.name,
                                      .of_core = pmu.type == PFM_PMU_TYPE_CORE};
    return true;
}

bool pmud_libpfm_describe_attribute(int index, unsigned attribute, struct pmud_libpfm_text *text)
{
    pfm_event_attr_info_t info = {.size = sizeof info};

    if (pfm_get_event_attr_info(index, (int)attribute, INTERFACE, &info) != PFM_SUCCESS)
        return false;
    *text = (struct pmud_libpfm_text){
        .name = info.name, .description = info.desc, .is_modifier = info.type != PFM_ATTR_UMASK};
    return true;
}

/* False for an uncore event. libpfm4 builds all of an event's attributes to name its PMU, which
 * takes half as long as encoding it. So we remember which indices the last core PMU has. */
static bool classify(int index, bool *of_core)
{
    static int first, count;
    pfm_event_info_t event;
    pfm_pmu_info_t pmu;

    *of_core = index >= first && index - first < count;
    if (*of_core)
        return true;
    if (!get_event(index, &event, &pmu))
        return false;
    *of_core = pmu.type == PFM_PMU_TYPE_CORE;
    if (*of_core) {
        first = pmu.first_event;
        count = pmu.nevents;
    }
    return true;
}

static bool happens_only_in_kernel(const struct perf_event_attr *attr)
{
    /* libpfm4's copy of the kernel's header may predate it. */
    const uint64_t cgroup_switches = 11;

    return attr->type == PERF_TYPE_TRACEPOINT ||
           (attr->type == PERF_TYPE_SOFTWARE &&
            (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
             attr->config == PERF_COUNT_SW_CPU_MIGRATIONS || attr->config == cgroup_switches));
}

/* A generic event can go direct as the row that the kernel would choose for it. */
static void adopt_generic(const struct pmud_cpu *cpu, struct pmud_event *event)
{
    const struct pmud_event_row *row = pmud_generic_row(cpu->chip, event->perf.config + 1);
    struct pmud_event same;

    if (row == NULL)
        return;
    pmud_row_encode(cpu, row, &same);
    event->has_selector = true;
    event->selector = same.selector;
    event->counters = same.counters;
}

static void adopt(const struct pmud_cpu *cpu, const struct perf_event_attr *attr, bool of_core,
                  struct pmud_event *event)
{
    event->kind = attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT
                      ? PMUD_SOFTWARE
                      : PMUD_HARDWARE;
    event->perf.type = attr->type;
    event->perf.config = attr->config;
    event->perf.config1 = attr->config1;
    event->perf.config2 = attr->config2;
    event->perf.precise_ip = attr->precise_ip;
    event->perf.exclusive = attr->exclusive;
    event->perf.exclude_guest = attr->exclude_guest;
    event->perf.exclude_host = attr->exclude_host;
    event->perf_only =
        attr->config1 != 0 || attr->config2 != 0 || attr->exclusive || attr->exclude_host;

    /* In PAPI's default domain, user mode, these would read 0 whatever happened. */
    if (happens_only_in_kernel(attr) && (event->levels_off & PMUD_KERNEL) == 0)
        event->levels_on |= PMUD_KERNEL;
    if (of_core || attr->type == PERF_TYPE_RAW) {
        pmud_adopt_raw_code(cpu, event);
        event->perf.one_core_type =
            of_core && !(pmud_cpu_is_arm(cpu) && pmud_code_is_common(event->selector));
        if (cpu->hybrid && event->perf.one_core_type)
            event->perf_only = true;
    } else if (attr->type == PERF_TYPE_HARDWARE) {
        adopt_generic(cpu, event);
    }
}

enum pmud_status pmud_libpfm_encode(const struct pmud_cpu *cpu, const struct pmud_name *name,
                                    struct pmud_event *event)
{
    struct perf_event_attr attr = {0};
    pfm_perf_encode_arg_t argument = {.attr = &attr, .size = sizeof argument, .cpu = PMUD_ANY_CPU};
    char spelling[3 * PMUD_NAME_SIZE];
    char *const after_pmu = stpcpy(stpcpy(spelling, name->pmu), *name->pmu != '\0' ? "::" : "");
    bool of_core;

    stpcpy(stpcpy(after_pmu, name->event), name->attributes);
    /* libpfm4 takes a raw code only after a small r, and only if errno is not left at ERANGE. */
    if (pmud_is_raw_code(name->event))
        *after_pmu = 'r';
    errno = 0;
    const int result =
        pfm_get_os_event_encoding(spelling, PFM_PLM0 | PFM_PLM3, INTERFACE, &argument);
    if (result == PFM_ERR_NOMEM)
        return pmud_refuse(PMUD_NO_MEMORY, "libpfm4 is out of memory");
    if (result != PFM_SUCCESS && result != PFM_ERR_NOTFOUND)
        return pmud_refuse(PMUD_BAD_MODIFIER,
                           "libpfm4 says \"%s\"" PMUD_FIX
                           "papi_native_avail lists its unit masks and modifiers",
                           pfm_strerror(result));
    /* An uncore event belongs to another component. */
    if (result != PFM_SUCCESS || !classify(argument.idx, &of_core))
        return pmud_refuse(PMUD_UNKNOWN_EVENT,
                           "no event of this CPU is named %.120s" PMUD_FIX
                           "check the spelling against papi_native_avail",
                           spelling);
    if (of_core && cpu->chip->interface == PMUD_INTERFACE_INTEL) {
        uint64_t config = attr.config, config1 = attr.config1;

        if (pmud_correct_libpfm(argument.idx, name, &config, &config1) != PMUD_OK)
            return PMUD_ABSENT_EVENT;
        attr.config = config;
        attr.config1 = config1;
    }
    *event = (struct pmud_event){.levels_on = name->levels_on,
                                 .levels_off = name->levels_off,
                                 .cpu = argument.cpu,
                                 .libpfm_index = argument.idx};
    adopt(cpu, &attr, of_core, event);
    return PMUD_OK;
}
