#include "src/routes/grant/msr_transport.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "src/base/files.h"
#include "src/routes/grant/advice.h"
#include "src/routes/grant/session.h"

#define BATCH_DEVICE "/dev/cpu/msr_batch"
#define FIX_BY_ROOT "run as root, or load msr-safe"
#define FIX_ALLOW_LIST PMUD_FIX "add pmudirect's list for this CPU to /dev/cpu/msr_allowlist"

/* msr_safe's interface, as of 1.8. Earlier versions have padding in place of `version`. */
struct batch_operation {
    uint16_t cpu, is_read;
    int32_t error;
    uint32_t msr;
    uint64_t data, write_mask;
};

struct batch {
    uint32_t count, version;
    struct batch_operation *operations;
};

#define RUN_BATCH _IOWR('c', 0xa2, struct batch)

static enum pmud_status refuse_device(const struct pmud_session *session, const char *path)
{
    const struct pmud_cpu *cpu = session->host->cpu;
    const int error = errno;
    char cause[96];

    if (error == ENOENT && !session->host->plain_msr)
        return pmud_refuse_grant(cpu, PMUD_NOT_GRANTED,
                                 "no msr_safe device grants the counter MSRs",
                                 "load msr-safe with pmudirect's allow-list");
    if (error == ENOENT) {
        snprintf(cause, sizeof cause, "there is no %s", path);
        return pmud_refuse_grant(cpu, PMUD_NO_MSR_MODULE, cause, "run modprobe msr, as root");
    }
    if (error == EPERM) {
        snprintf(cause, sizeof cause, "opening %s takes CAP_SYS_RAWIO", path);
        return pmud_refuse_grant(cpu, PMUD_CAPABILITY, cause, FIX_BY_ROOT);
    }
    if (error != EACCES)
        return pmud_refuse_errno(path);
    snprintf(cause, sizeof cause, "this user may not open %s", path);
    /* The administrator has chosen msr-safe, so its group is the nearest cure. */
    if (session->is_msr_safe)
        return pmud_refuse(PMUD_FILE_MODE, "%s" PMUD_FIX "join the group that owns it", cause);
    return pmud_refuse_grant(cpu, PMUD_FILE_MODE, cause, FIX_BY_ROOT);
}

static enum pmud_status open_device(struct pmud_session *session)
{
    char path[48];

    snprintf(path, sizeof path, "/dev/cpu/%ld/msr_safe", session->view.cpu);
    bool is_open = pmud_descriptor_open(&session->device, path, O_RDWR);
    session->is_msr_safe = is_open || errno != ENOENT;
    if (!session->is_msr_safe && session->host->plain_msr) {
        path[strlen(path) - strlen("_safe")] = '\0';
        is_open = pmud_descriptor_open(&session->device, path, O_RDWR);
    }
    if (!is_open)
        return refuse_device(session, path);
    if (session->is_msr_safe)
        pmud_descriptor_open(&session->batch_device, BATCH_DEVICE, O_RDWR);
    return PMUD_OK;
}

static void close_device(struct pmud_session *session)
{
    pmud_descriptor_close(&session->device);
    pmud_descriptor_close(&session->batch_device);
}

static enum pmud_status reopen_device(struct pmud_session *session)
{
    if (pmud_descriptor_is_ours(&session->device))
        return PMUD_OK;
    close_device(session);
    return open_device(session);
}

static enum pmud_status granted(struct pmud_session *session, int cpu)
{
    session->view.cpu = cpu;
    const enum pmud_status status = open_device(session);

    close_device(session);
    return status;
}

static enum pmud_status refuse_lockdown(void)
{
    char setting[64];

    pmud_read_text(setting, sizeof setting, "/sys/module/msr/parameters/allow_writes");
    if (strcmp(setting, "off") == 0)
        return pmud_refuse_with_command(
            PMUD_LOCKDOWN, "echo on | sudo tee /sys/module/msr/parameters/allow_writes",
            "msr.allow_writes is off" PMUD_FIX);
    return pmud_refuse(PMUD_LOCKDOWN, "kernel lockdown forbids writing MSRs" PMUD_FIX
                                      "boot without lockdown (Secure Boot turns it on)");
}

static enum pmud_status refuse_transfer(const struct pmud_session *session, uint32_t msr,
                                        const char *verb)
{
    if (errno == EBADF)
        return pmud_refuse(PMUD_LOST, "the application closed the MSR device's descriptor");
    if (errno == EACCES || errno == EROFS)
        return pmud_refuse(PMUD_ALLOW_LIST,
                           "msr_safe's allow-list forbids %s MSR 0x%x" FIX_ALLOW_LIST, verb, msr);
    if (errno == EPERM)
        return refuse_lockdown();
    if (errno == EIO)
        return pmud_refuse(PMUD_NO_PMU,
                           "the CPU faults on %s MSR 0x%x" PMUD_FIX
                           "in a virtual machine, enable its virtual PMU",
                           verb, msr);
    if (errno == ENXIO)
        return pmud_refuse(PMUD_LOST, "CPU %ld is offline", session->view.cpu);
    return pmud_refuse_errno("accessing an MSR");
}

static bool read_in_batch(const struct pmud_session *session, const uint32_t *msrs,
                          uint64_t *values, unsigned count)
{
    struct batch_operation operations[PMUD_MAX_COUNTERS + PMUD_MAX_SETTINGS];
    struct batch batch = {.count = count, .operations = operations};
    bool all_read = true;

    if (!pmud_descriptor_is_ours(&session->batch_device))
        return false;
    memset(operations, 0, count * sizeof *operations);
    for (unsigned i = 0; i < count; i++) {
        operations[i].cpu = (uint16_t)session->view.cpu;
        operations[i].is_read = 1;
        operations[i].msr = msrs[i];
    }
    if (ioctl(session->batch_device.number, RUN_BATCH, &batch) != 0)
        return false;
    for (unsigned i = 0; i < count; i++) {
        values[i] = operations[i].data;
        all_read &= operations[i].error == 0;
    }
    return all_read;
}

static enum pmud_status read_msrs(struct pmud_session *session, const uint32_t *msrs,
                                  uint64_t *values, unsigned count)
{
    /* If the batch fails, single reads either succeed or tell which MSR is at fault. */
    if (count > 1 && read_in_batch(session, msrs, values, count))
        return PMUD_OK;
    const int device = pmud_descriptor_for_reading(&session->device);

    for (unsigned i = 0; i < count; i++)
        if (pread(device, &values[i], sizeof *values, (off_t)msrs[i]) != sizeof *values)
            return refuse_transfer(session, msrs[i], "reading");
    return PMUD_OK;
}

static enum pmud_status write_msr(struct pmud_session *session, uint32_t msr, uint64_t value)
{
    if (pwrite(pmud_descriptor_checked(&session->device), &value, sizeof value, (off_t)msr) !=
        sizeof value)
        return refuse_transfer(session, msr, "writing");
    return PMUD_OK;
}

static enum pmud_status ignored_write(struct pmud_session *session,
                                      const struct pmud_setting *setting)
{
    if (session->is_msr_safe)
        return pmud_refuse(PMUD_ALLOW_LIST,
                           "msr_safe's allow-list masks bits of MSR 0x%x" FIX_ALLOW_LIST,
                           setting->id);
    return pmud_refuse(PMUD_NOT_COUNTING,
                       "the counters do not count: MSR 0x%x ignores what is written to it" PMUD_FIX
                       "enable the hypervisor's virtual PMU, or use real hardware",
                       setting->id);
}

const struct pmud_transport pmud_msr_transport = {
    .granted = granted,
    .open = open_device,
    .reopen = reopen_device,
    .read = read_msrs,
    .write = write_msr,
    .ignored_write = ignored_write,
};
