#include "src/routes/grant/arm_transport.h"

#include "src/routes/grant/advice.h"
#include "src/routes/grant/arm_registers.h"
#include "src/routes/grant/session.h"
#include "src/routes/guard.h"
#include "src/routes/guard_area.h"

#define USERENR_FULL_ACCESS 1
#define FIX_VIRTUAL_PMU PMUD_FIX "enable the hypervisor's virtual PMU (QEMU: -cpu host,pmu=on)"

static int operate(struct pmud_session *session, unsigned operation, unsigned counter,
                   uint64_t *value)
{
    struct pmud_arm_access access = {
        .rseq = pmud_rseq_area(),
        .cpu = session->view.cpu,
        .operation = operation,
        .counter = counter,
        .value = (unsigned long)*value,
    };

    if (access.rseq == NULL)
        return PMUD_NO_ACCESS;
    int result = pmud_arm_access(&access);
    /* That may be the trace of an earlier fault. One of this access comes again. */
    if (result == PMUD_INTERRUPTED)
        pmud_guard_faulted();
    for (unsigned try = 0; try < ARM_MAX_TRIES && result == PMUD_INTERRUPTED; try++)
        result = pmud_guard_faulted() ? PMUD_NO_ACCESS : pmud_arm_access(&access);
    *value = access.value;
    return result;
}

enum pmud_status pmud_arm_operate(struct pmud_session *session, unsigned operation,
                                  unsigned counter, uint64_t *value)
{
    const int result = operate(session, operation, counter, value);

    return result == PMUD_DONE ? PMUD_OK : pmud_refuse_read(session, result);
}

static enum pmud_status check_user_access(struct pmud_session *session)
{
    uint64_t access = 0;
    const enum pmud_status status = pmud_guard_install(0, &session->view.rseq_offset);

    if (status != PMUD_OK)
        return status;

    const int result = operate(session, ARM_READ_USERENR, 0, &access);
    if (result == PMUD_NO_ACCESS)
        return pmud_refuse(PMUD_NO_PMU, "this CPU has no PMU registers" FIX_VIRTUAL_PMU);
    if (result != PMUD_DONE)
        return pmud_refuse_read(session, result);
    if ((access & USERENR_FULL_ACCESS) != 0)
        return PMUD_OK;
    return pmud_refuse_grant(session->host->cpu, PMUD_NOT_GRANTED,
                             "PMUSERENR is clear, so user mode may not program the PMU",
                             "load a module that sets PMUSERENR.EN");
}

static enum pmud_status granted(struct pmud_session *session, int cpu)
{
    session->view.cpu = cpu;
    return check_user_access(session);
}

static enum pmud_status read_registers(struct pmud_session *session, const uint32_t *ids,
                                       uint64_t *values, unsigned count)
{
    enum pmud_status status = PMUD_OK;

    for (unsigned i = 0; i < count && status == PMUD_OK; i++) {
        values[i] = 0;
        if (ids[i] >= ARM_TYPE_ID)
            status = pmud_arm_operate(session, ARM_READ_TYPE, ids[i] - ARM_TYPE_ID, &values[i]);
        else
            status = pmud_arm_operate(
                session, ids[i] == ARM_PMCR_ID ? ARM_READ_PMCR : ARM_READ_ENABLED, 0, &values[i]);
    }
    return status;
}

static enum pmud_status write_register(struct pmud_session *session, uint32_t id, uint64_t value)
{
    if (id >= ARM_TYPE_ID)
        return pmud_arm_operate(session, ARM_WRITE_TYPE, id - ARM_TYPE_ID, &value);
    if (id == ARM_PMCR_ID)
        return pmud_arm_operate(session, ARM_WRITE_PMCR, 0, &value);

    /* Only our own bits, since perf may have changed the others since they were read. */
    uint64_t on = value & session->counters_taken, off = ~value & session->counters_taken;
    const enum pmud_status status = pmud_arm_operate(session, ARM_DISABLE, 0, &off);
    return status == PMUD_OK ? pmud_arm_operate(session, ARM_ENABLE, 0, &on) : status;
}

static enum pmud_status ignored_write(struct pmud_session *session,
                                      const struct pmud_setting *setting)
{
    return pmud_refuse(PMUD_NOT_COUNTING,
                       "CPU %ld's %s does not keep what is written to it" FIX_VIRTUAL_PMU,
                       session->view.cpu, setting->name);
}

const struct pmud_transport pmud_arm_transport = {
    .granted = granted,
    .open = check_user_access,
    .read = read_registers,
    .write = write_register,
    .ignored_write = ignored_write,
    .needs_own_cpu = true,
};
