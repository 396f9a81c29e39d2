/* The CPU component that takes PAPI's first slot: its start, its end, and what it says of itself.
 */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "components/pmudirect/control.h"
#include "components/pmudirect/natives.h"
#include "components/pmudirect/papi_fixes/overrides.h"
#include "components/pmudirect/presets.h"
#include "src/base/log.h"
#include "src/catalog/imported.h"
#include "src/catalog/libpfm.h"
#include "src/routes/perf/open.h"
#include "src/routes/sim/sim.h"

/* papi_libpfm4_events.h would bring a second copy of the kernel's perf_event.h. */
int _papi_libpfm4_init(papi_vector_t *vector);
int _papi_libpfm4_shutdown(papi_vector_t *vector);

/* PAPI lets no more events overflow than there are counters, so even software events need some. */
#define COUNTERS_IF_UNKNOWN 4

struct pmud_machine pmud_machine;

static bool holds_libpfm;
static bool is_initialised;

static void list_pmu(PAPI_component_info_t *info, const char *name)
{
    for (unsigned i = 0; i < PAPI_PMU_MAX; i++) {
        if (info->pmu_names[i] == NULL)
            info->pmu_names[i] = (char *)name;
        if (strcmp(info->pmu_names[i], name) == 0)
            return;
    }
}

/* PAPI passes on a name of the form pmu::NAME only if that PMU is listed. Gives libpfm4's PMU for
 * this core, if it has one, since a second search would take hundreds of calls. */
static struct pmud_libpfm_pmu list_pmus(PAPI_component_info_t *info)
{
    const struct pmud_chip *chip = pmud_machine.cpu.chip;
    struct pmud_libpfm_pmu core = {0};

    for (struct pmud_libpfm_pmu pmu = {0}; pmud_libpfm_next_pmu(&pmu);) {
        if (!core.is_core && pmud_libpfm_is_of_model(&pmu))
            core = pmu;
        if (!pmu.is_core || !pmud_is_simulated(&pmud_machine))
            list_pmu(info, pmu.name);
    }
    for (unsigned i = 0; i < PMUD_CHIP_TABLES && chip->tables[i] != NULL; i++) {
        list_pmu(info, chip->name);
        list_pmu(info, chip->tables[i]->name);
        if (chip->table_kinds[i] != PMUD_EVERY_CORE)
            list_pmu(info, pmud_kind_name(chip->table_kinds[i]));
    }
    /* A hybrid's imported events go by the kernel's names for its PMUs. */
    for (unsigned i = 0; pmud_machine.cpu.hybrid && i < pmud_machine.perf.core_type_count; i++)
        if (pmud_machine.perf.core_types[i].name[0] != '\0')
            list_pmu(info, pmud_machine.perf.core_types[i].name);
    return core;
}

static int count_counters(const struct pmud_libpfm_pmu *core)
{
    const struct pmud_cpu *cpu = &pmud_machine.cpu;
    int count = __builtin_popcountll(pmud_has_perf_hardware(&pmud_machine)
                                         ? cpu->counters
                                         : cpu->counters & ~cpu->perf_only_counters);

    if (count == 0)
        count = core->counters > 0 ? (int)core->counters : COUNTERS_IF_UNKNOWN;
    return pmud_machine.perf.watchdog && count > 1 ? count - 1 : count;
}

/* PAPI then refuses that domain without asking us, so the reason has to be given now. */
static void withhold_kernel_domain(PAPI_component_info_t *info)
{
    info->available_domains &= ~PAPI_DOM_KERNEL;
    if (pmud_log_is_verbose() &&
        pmud_perf_try_target(&pmud_machine.perf, 0, PMUD_ANY_CPU, true) != PMUD_OK)
        pmud_explain("no kernel domain: %s", pmud_last_refusal()->text);
}

static void withhold_all_but_user_domain(PAPI_component_info_t *info)
{
    info->available_domains = PAPI_DOM_USER;
    pmud_explain("no kernel domain: the simulator sees user mode only");
}

/* TAU's, if it is in the process. It records nothing that PAPI says of the machine. */
extern __attribute__((weak, visibility("default"))) void Tau_metadata(const char *name,
                                                                      const char *value);

/* Stored counts outlive our notice on stderr. The high-level API stores the CPU's name. */
static void label_as_simulated(PAPI_hw_info_t *hardware)
{
    static const char label[] = "Simulated by pmudirect";
    const PAPI_hw_info_t real = *hardware;

    if (strncmp(real.model_string, label, strlen(label)) != 0)
        snprintf(hardware->model_string, sizeof hardware->model_string, "%s%s%.100s", label,
                 real.model_string[0] != '\0' ? " on " : "", real.model_string);
    if (Tau_metadata != NULL)
        Tau_metadata("PAPI Counts", label);
}

static PAPI_mh_cache_info_t simulated_cache(enum pmud_sim_cache which, int type)
{
    const struct pmud_sim_geometry cache = pmud_sim_geometry_of(which);

    return (PAPI_mh_cache_info_t){.type = type,
                                  .size = (int)MIN(cache.lines * cache.line_size, INT_MAX),
                                  .line_size = (int)cache.line_size,
                                  .num_lines = (int)cache.lines,
                                  .associativity = (int)cache.ways};
}

static PAPI_mh_tlb_info_t simulated_tlb(enum pmud_sim_cache which, int type)
{
    const struct pmud_sim_geometry tlb = pmud_sim_geometry_of(which);

    return (PAPI_mh_tlb_info_t){.type = type,
                                .num_entries = (int)tlb.lines,
                                .page_size = (int)tlb.line_size,
                                .associativity = tlb.ways == tlb.lines ? SHRT_MAX : (int)tlb.ways};
}

/* Programs size their buffers by this. */
static void describe_simulated_memory(PAPI_mh_info_t *memory)
{
    *memory = (PAPI_mh_info_t){
        .levels = 3,
        .level = {{.tlb = {simulated_tlb(PMUD_SIM_DTLB, PAPI_MH_TYPE_DATA),
                           simulated_tlb(PMUD_SIM_ITLB, PAPI_MH_TYPE_INST)},
                   .cache = {simulated_cache(PMUD_SIM_L1D, PAPI_MH_TYPE_DATA),
                             simulated_cache(PMUD_SIM_L1I, PAPI_MH_TYPE_INST)}},
                  {.cache = {simulated_cache(PMUD_SIM_L2, PAPI_MH_TYPE_UNIFIED)}},
                  {.cache = {simulated_cache(PMUD_SIM_L3, PAPI_MH_TYPE_UNIFIED)}}}};
}

static void describe_machine(PAPI_component_info_t *info)
{
    const struct pmud_machine *machine = &pmud_machine;
    PAPI_hw_info_t *hardware = &_papi_hwi_system_info.hw_info;
    const struct pmud_libpfm_pmu core = list_pmus(info);

    info->num_cntrs = count_counters(&core);
    info->fast_counter_read = machine->perf.user_reads.status == PMUD_OK ||
                              (pmud_has_module(machine) && machine->module.info.has_user_reads) ||
                              (!pmud_has_perf_hardware(machine) && pmud_has_grant(machine) &&
                               pmud_cpu_is_arm(&machine->cpu));
    info->fast_real_timer =
        hardware->vendor == PAPI_VENDOR_INTEL || hardware->vendor == PAPI_VENDOR_AMD;
    if (pmud_is_simulated(machine))
        withhold_all_but_user_domain(info);
    else if (machine->cpu.no_privilege_filter && machine->hardware.status == PMUD_OK)
        info->default_domain = info->available_domains = PAPI_DOM_USER | PAPI_DOM_KERNEL;
    else if (!machine->perf.may_count_kernel && !pmud_has_grant(machine))
        withhold_kernel_domain(info);
    if (pmud_is_simulated(machine)) {
        label_as_simulated(hardware);
        describe_simulated_memory(&hardware->mem_hierarchy);
    }
    /* Arm's /proc/cpuinfo has no name for the model. */
    if (hardware->model_string[0] == '\0')
        snprintf(hardware->model_string, sizeof hardware->model_string, "%.100s",
                 core.is_core ? core.description : machine->cpu.title);
}

static void release(bool presets_owned)
{
    pmud_allow_short_cuts(false);
    pmud_native_count_set_due(false);
    pmud_counting_end();
    pmud_presets_clear(presets_owned);
    pmud_natives_clear();
    pmud_imported_forget();
    if (holds_libpfm)
        _papi_libpfm4_shutdown(&pmud_cpu_vector);
    holds_libpfm = is_initialised = false;
    memset(pmud_cpu_vector.cmp_info.pmu_names, 0, sizeof pmud_cpu_vector.cmp_info.pmu_names);
}

static enum pmud_status begin(PAPI_component_info_t *info)
{
    struct pmud_settings settings;
    enum pmud_status status = pmud_installed_settings(&settings);

    if (status != PMUD_OK)
        return status;
    holds_libpfm = _papi_libpfm4_init(&pmud_cpu_vector) == PAPI_OK;
    if (!holds_libpfm)
        return pmud_refuse(PMUD_SYSTEM, "libpfm4 did not start: %.200s", info->disabled_reason);
    pmud_machine_probe(&pmud_machine, &settings);
    if (pmud_machine.hardware.status != PMUD_OK) {
        pmud_explain("no hardware events: %s", pmud_machine.hardware.text);
        if (pmud_machine.perf.software.status != PMUD_OK)
            return pmud_repeat_reason(&pmud_machine.perf.software);
    }
    describe_machine(info);
    status = pmud_presets_define(&info->num_preset_events);
    if (status == PMUD_OK) {
        pmud_natives_claim_first_code();
        status = pmud_counting_begin(&pmud_machine);
    }
    if (status != PMUD_OK)
        pmud_machine_release(&pmud_machine);
    return status;
}

static int initialise(int slot)
{
    PAPI_component_info_t *info = &pmud_cpu_vector.cmp_info;
    struct pmud_reason failure;

    /* A forked child initialises again without a shutdown. */
    release(is_initialised);
    info->CmpIdx = slot;
    info->disabled_reason[0] = '\0';
    info->hardware_intr_sig = SIGRTMIN + 2; /* as stock, for programs that know it */
    info->default_domain = PAPI_DOM_USER;
    info->available_domains = PAPI_DOM_USER | PAPI_DOM_KERNEL | PAPI_DOM_SUPERVISOR;
    info->default_granularity = PAPI_GRN_THR;

    if (pmud_keep_reason(&failure, begin(info)) == PMUD_OK) {
        const bool subtracts = pmud_machine.settings.subtract;

        pmud_cpu_vector.size.control_state =
            (int)(sizeof(struct pmud_control) + (subtracts ? sizeof(struct pmud_subtraction) : 0));
        pmud_allow_short_cuts(!subtracts);
        is_initialised = true;
        pmud_native_count_set_due(true);
        pmud_installer_announce(&pmud_machine);
        return PAPI_OK;
    }
    info->disabled = pmud_report(pmud_repeat_reason(&failure), "no events");
    if (failure.status == PMUD_BAD_SETTING && !pmud_log_is_verbose())
        pmud_warn("%s", failure.text);
    snprintf(info->disabled_reason, sizeof info->disabled_reason, "%s", failure.text);
    info->num_native_events = info->num_preset_events = info->num_cntrs = 0;
    release(true);
    pmud_presets_explain_absent(failure.text);
    return info->disabled;
}

static int shut_down(void)
{
    release(false);
    pmud_uninstall();
    return PAPI_OK;
}

static int nothing_for_thread(hwd_context_t *context)
{
    (void)context;
    return PAPI_OK;
}

papi_vector_t pmud_cpu_vector = {
    .cmp_info =
        {
            /* PAPI's core and many tools look for the CPU component by these two names. */
            .name = "perf_event",
            .short_name = "perf",
            .description = "CPU counters, by pmudirect " PMUD_VERSION,
            .version = PMUD_VERSION,
            .num_mpx_cntrs = PMUD_MAX_EVENTS,
            .available_granularities = PAPI_GRN_THR | PAPI_GRN_SYS,
            .hardware_intr = 1,
            .kernel_multiplex = 1,
            .attach = 1,
            .attach_must_ptrace = 1,
            .cntr_umasks = 1,
            .cpu = 1,
            .inherit = 1,
        },
    .size = {.context = 1,
             .control_state = sizeof(struct pmud_control),
             .reg_value = 1,
             .reg_alloc = 1},

    .init_component = initialise,
    .shutdown_component = shut_down,
    .init_thread = nothing_for_thread,
    .shutdown_thread = nothing_for_thread,

    .init_control_state = pmud_control_init,
    .allocate_registers = pmud_control_note_owner,
    .update_control_state = pmud_control_update,
    .set_domain = pmud_control_set_domain,
    .ctl = pmud_control_set_option,
    .start = pmud_control_start,
    .read = pmud_control_read,
    .reset = pmud_control_reset,
    .write = pmud_control_write,
    .stop = pmud_control_stop,
    .set_overflow = pmud_overflow_set,
    .dispatch_timer = pmud_overflow_dispatch,

    .ntv_name_to_code = pmud_native_name_to_code,
    .ntv_code_to_name = pmud_native_code_to_name,
    .ntv_code_to_descr = pmud_native_code_to_descr,
    .ntv_code_to_info = pmud_native_code_to_info,
    .ntv_enum_events = pmud_native_enumerate,
};
