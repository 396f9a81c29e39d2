// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/flushes.h"

#include "utils/simulator/valgrind.h"
#include "utils/simulator/x86_64/encoding.h"

#define LONGEST_INSTRUCTION 15
#define CLWB 6
#define CLFLUSH 7 /* and clflushopt */
#define OPERAND_SIZE 0x66
#define IGNORED_SEGMENT 0x3e
#define REX_W 0x48

enum flush flush_of(const uint8_t *code)
{
    const struct encoding encoding = parse(code);

    if (encoding.scheme != LEGACY || encoding.map != MAP_0F || encoding.opcode != 0xae ||
        has_only_registers(&encoding) || encoding.prefix > PREFIX_66)
        return NO_FLUSH;
    if (extension(&encoding) == CLFLUSH)
        return EVICTS;
    return extension(&encoding) == CLWB && encoding.prefix == PREFIX_66 ? CLEANS : NO_FLUSH;
}

const uint8_t *flush_for_valgrind(const uint8_t *code)
{
    static uint8_t copy[LONGEST_INSTRUCTION];

    if (flush_of(code) == NO_FLUSH)
        return code;
    const SizeT modrm = (SizeT)(parse(code).modrm - code);

    if (modrm >= sizeof copy)
        return code;
    /* The code's mapping may end with the instruction. */
    for (SizeT i = 0;
         i < sizeof copy && VG_(am_is_valid_for_client)((Addr)(code + i), 1, VKI_PROT_NONE); i++)
        copy[i] = code[i];
    for (uint8_t *prefix = copy; prefix < copy + modrm - 2; prefix++)
        if (*prefix == OPERAND_SIZE)
            *prefix = IGNORED_SEGMENT;
        else if ((*prefix & 0xf8) == REX_W)
            *prefix -= 8;
    copy[modrm] |= CLFLUSH << 3;
    return copy;
}
