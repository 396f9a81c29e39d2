/* Linux's msr module and LLNL's msr-safe, over the chip's model. */
#ifndef PMUD_CTESTS_MODELS_MSR_DEVICES_H
#define PMUD_CTESTS_MODELS_MSR_DEVICES_H

#include <stdbool.h>
#include <stdint.h>

enum device {
    DEVICE_ABSENT,
    DEVICE_OPEN_TO_USER,
    DEVICE_WRONG_MODE,
    DEVICE_NEEDS_CAPABILITY,
};

struct msr_setup {
    enum device plain, safe, batch;
    bool lockdown;
    bool writes_off; /* msr.allow_writes=off */
};

/* The allow-list is the shipped one of that name, or empty for NULL. */
void msr_devices_boot(const struct msr_setup *setup, const char *allow_list);
void allow_list_drop(uint32_t msr);
void allow_list_protect_bits(uint32_t msr, uint64_t bits);

unsigned batches_run(void);
/* A write through the plain device taints the kernel. */
bool kernel_is_tainted(void);

/* Gives a descriptor, or minus an errno. */
long msr_device_open(const char *path);

#endif
