/* All the registers that vector instructions use, and code that moves them to and from memory. */
#ifndef PMUD_CTESTS_DIFFERENTIAL_REGISTERS_X86_64_H
#define PMUD_CTESTS_DIFFERENTIAL_REGISTERS_X86_64_H

#define MASKS_OFFSET 2048
#define GENERAL_OFFSET (MASKS_OFFSET + 64)
#define FLAGS_OFFSET (GENERAL_OFFSET + 128)
#define MXCSR_OFFSET (FLAGS_OFFSET + 8)

#define STATUS_FLAGS 0x8d5
#define DEFAULT_MXCSR 0x1f80

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stdint.h>

struct registers {
    _Alignas(64) uint8_t vectors[32][64];
    uint64_t masks[8];
    uint64_t general[16];
    uint64_t flags;
    uint64_t mxcsr;
};

/* Without it, only ymm0 to 15 are moved. Valgrind's CPUID hides AVX-512, so callers are told. */
extern bool uses_avx512;

void load_vectors(const struct registers *from);
void store_vectors(struct registers *to);
/* Sets every bit of every vector and mask register. */
void spoil_vectors(void);

/* Jumps to the code with all registers loaded, rsp included. It ends by a jump to `code_ended`. */
void run_code(const void *code, const struct registers *before, struct registers *after);
void code_ended(void);
#endif

#endif
