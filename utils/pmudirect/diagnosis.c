#include "utils/pmudirect/diagnosis.h"

#include <sys/utsname.h>

#include "src/routes/guard.h"
#include "src/routes/perf/groups.h"

static enum pmud_status check_direct(const struct pmud_grant_host *direct)
{
    int cpu;
    enum pmud_status status = pmud_repeat_reason(&direct->access);

    if (status == PMUD_OK)
        status = pmud_pinned_cpu(&cpu);
    return status == PMUD_OK ? pmud_repeat_reason(&direct->in_use) : status;
}

/* Only an event's mapped page tells an ordinary user whether rdpmc is allowed. */
static enum pmud_status try_user_reads(const struct pmud_perf_host *host)
{
    const struct pmud_event cycles = {
        .kind = PMUD_HARDWARE,
        .cpu = PMUD_ANY_CPU,
        .perf = {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES}};
    const struct pmud_request request = {.options = {.domain = PMUD_USER, .cpu = PMUD_ANY_CPU},
                                         .count = 1,
                                         .members = &(struct pmud_member){.event = &cycles}};
    struct pmud_perf_groups groups;
    enum pmud_status status = pmud_perf_lay_out(&groups, host, &request, PMUD_HARDWARE);

    if (status == PMUD_OK)
        status = pmud_perf_open(&groups, 0);
    if (status == PMUD_OK)
        status = pmud_guard_install(0, &groups.view.rseq_offset);
    if (status == PMUD_OK)
        status = pmud_perf_enable(&groups);
    if (status == PMUD_OK && !pmud_perf_map(&groups))
        status = pmud_refuse_user_reads();
    pmud_perf_free(&groups);
    pmud_guard_remove();
    return status;
}

static void find_obstacles(struct diagnosis *diagnosis)
{
    const struct pmud_machine *machine = &diagnosis->machine;
    struct finding *user_reads = &diagnosis->user_reads;

    pmud_keep_reason(&diagnosis->direct.obstacle, check_direct(&machine->grant));
    diagnosis->system_calls.obstacle = machine->perf.hardware;
    user_reads->obstacle =
        pmud_has_perf_hardware(machine) ? machine->perf.user_reads : machine->perf.hardware;
    diagnosis->software.obstacle = machine->perf.software;

    /* On Arm, a perf event can end a grant for good. */
    const bool spares_grant = pmud_has_grant(machine) && pmud_cpu_is_arm(&machine->cpu);
    diagnosis->system_calls.is_assumed = spares_grant && pmud_has_perf_hardware(machine);
    user_reads->is_assumed = spares_grant && user_reads->obstacle.status == PMUD_OK;
    if (user_reads->obstacle.status == PMUD_OK && !user_reads->is_assumed)
        pmud_keep_reason(&user_reads->obstacle, try_user_reads(&machine->perf));
    /* No grant would help where there is nothing to count with. */
    if (machine->hardware.status == PMUD_NO_PMU || machine->hardware.status == PMUD_NOT_COUNTING)
        diagnosis->direct.obstacle = machine->hardware;
}

static void choose(struct diagnosis *diagnosis)
{
    const struct pmud_machine *machine = &diagnosis->machine;

    /* Direct access counts a CPU, so a thread's set takes it only where perf cannot count. */
    for (unsigned i = pmud_has_perf_hardware(machine) ? 1 : 0;
         i < FINDINGS && diagnosis->chosen == NULL; i++)
        if (diagnosis->findings[i]->obstacle.status == PMUD_OK)
            diagnosis->chosen = diagnosis->findings[i];
    if (diagnosis->chosen == NULL || diagnosis->chosen == &diagnosis->software)
        diagnosis->hardware =
            pmud_has_grant(machine) ? diagnosis->direct.obstacle : machine->hardware;
    if (machine->perf.watchdog && pmud_has_perf_hardware(machine))
        pmud_keep_reason(
            &diagnosis->watchdog,
            pmud_refuse_with_command(PMUD_WATCHDOG, PMUD_STOP_WATCHDOG,
                                     "the NMI watchdog holds one counter of each CPU" PMUD_FIX));
}

void diagnose(struct diagnosis *diagnosis)
{
    struct pmud_settings settings;

    *diagnosis = (struct diagnosis){
        .direct = {.name = "direct", .title = "direct"},
        .user_reads = {.name = "perf_user_reads", .title = "perf with user-space reads"},
        .system_calls = {.name = "perf_system_calls", .title = "perf with system calls"},
        .software = {.name = "software", .title = "software events"},
        .findings = {&diagnosis->direct, &diagnosis->user_reads, &diagnosis->system_calls,
                     &diagnosis->software},
    };
    if (pmud_keep_reason(&diagnosis->hardware, pmud_settings_read(&settings)) != PMUD_OK) {
        pmud_cpu_identify(&diagnosis->machine.cpu);
        for (unsigned i = 0; i < FINDINGS; i++)
            diagnosis->findings[i]->obstacle = diagnosis->hardware;
        return;
    }
    /* PAPI's own component has perf alone. */
    const bool is_off = settings.route == PMUD_ROUTE_OFF;
    if (is_off)
        settings.route = PMUD_ROUTE_PERF;
    pmud_machine_probe(&diagnosis->machine, &settings);
    if (is_off) {
        diagnosis->machine.settings.route = PMUD_ROUTE_OFF;
        pmud_keep_reason(&diagnosis->machine.grant.access,
                         pmud_refuse(PMUD_UNSUPPORTED, "PAPI_PMUDIRECT_ROUTE is off"));
    }
    find_obstacles(diagnosis);
    choose(diagnosis);
}

void json_machine(json_object *parent, const struct pmud_machine *machine)
{
    struct utsname system = {0};

    uname(&system);
    json_object *object = json_add_object(parent, "machine");
    json_text(object, "cpu", machine->cpu.title);
    json_text(object, "pmu", machine->cpu.chip->name);
    json_flag(object, "hybrid", machine->cpu.hybrid);
    json_text(object, "architecture", system.machine);
    json_text(object, "kernel", system.release);
}
