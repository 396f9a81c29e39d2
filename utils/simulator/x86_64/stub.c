// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/x86_64/stub.h"

#define STATE RBP /* where Valgrind's code keeps it */
#define POOL_SIZE (256 << 10)
/* For one more instruction with its loads, and then for storing every register. */
#define RESERVE 1280

#define CALL 0xe8
#define RETURN 0xc3
#define VZEROUPPER 0xc5, 0xf8, 0x77

void stub_put_bytes(struct stub *stub, const uint8_t *bytes, SizeT count)
{
    VG_(memcpy)(stub->end, bytes, count);
    stub->end += count;
}

static void put_on_state(struct stub *stub, struct encoding encoding, Int offset)
{
    encoding.has_memory = true;
    encoding.address =
        (struct address){.base = STATE, .index = NO_REGISTER, .displacement = offset};
    stub->end = encode(stub->end, &encoding);
}

/* vmovups, of 16 or 32 bytes. */
static void move_vector(struct stub *stub, enum direction direction, unsigned number, unsigned size,
                        Int offset)
{
    const struct encoding move = {.scheme = number < OLD_VECTORS ? VEX : EVEX,
                                  .map = MAP_0F,
                                  .opcode = direction == LOAD ? 0x10 : 0x11,
                                  .length = size / 32,
                                  .reg = number};

    put_on_state(stub, move, offset);
}

/* vinsertf64x4 or vextractf64x4. */
static void move_upper_half(struct stub *stub, enum direction direction, unsigned number)
{
    const struct encoding move = {.scheme = EVEX,
                                  .map = MAP_0F3A,
                                  .prefix = PREFIX_66,
                                  .opcode = direction == LOAD ? 0x1a : 0x1b,
                                  .is_wide = true,
                                  .length = 2,
                                  .reg = number,
                                  .vvvv = direction == LOAD ? number : 0};

    put_on_state(stub, move, offset_in_vector(number, 32));
    PUT(stub, 1);
}

/* kmovq. */
static void move_masks(struct stub *stub, enum direction direction, unsigned masks)
{
    struct encoding move = {
        .scheme = VEX, .map = MAP_0F, .opcode = direction == LOAD ? 0x90 : 0x91, .is_wide = true};

    for (move.reg = 0; move.reg < MASK_REGISTERS; move.reg++)
        if (masks & BIT(move.reg))
            put_on_state(stub, move, offset_of_mask(move.reg));
}

void stub_move_word(struct stub *stub, enum direction direction, unsigned general, Int offset)
{
    const struct encoding move = {.scheme = LEGACY,
                                  .opcode = direction == LOAD ? 0x8b : 0x89,
                                  .is_wide = true,
                                  .reg = general};

    put_on_state(stub, move, offset);
}

void stub_begin(struct stub *stub)
{
    VG_(memset)(stub, 0, offsetof(struct stub, code));
    stub->end = stub->code;
    stub_move_word(stub, LOAD, RAX, OFFSET_OF(SSEROUND));
    PUT(stub, 0x83, 0xe0, 3, 0x0f, 0x85, 0, 0, 0, 0); /* and $3, %eax; jnz to the other rounding */
    stub->body = stub->end;
}

/* Valgrind's code needs rounding to nearest. If the program has set another mode, the stub sets
 * that too, calls its own body, and sets it back. */
static void put_other_rounding(struct stub *stub)
{
    static const uint32_t control_words[] = {0x1f80, 0x3f80, 0x5f80, 0x7f80};

    put_32_bits(stub->body - 4, (uint32_t)(stub->end - stub->body));
    PUT(stub, 0x0f, 0xae, 0x14, 0x85); /* ldmxcsr control_words(, %rax, 4) */
    stub->end = put_32_bits(stub->end, (uint32_t)(Addr)control_words);
    PUT(stub, CALL);
    stub->end = put_32_bits(stub->end, (uint32_t)(stub->body - stub->end - 4));
    PUT(stub, 0x0f, 0xae, 0x14, 0x25); /* ldmxcsr control_words */
    stub->end = put_32_bits(stub->end, (uint32_t)(Addr)control_words);
    PUT(stub, RETURN);
}

/* A legacy instruction keeps the upper bits of its target, where the others clear them. A
 * comparison of strings needs rdx, which could be an argument. */
bool stub_can_take(const struct stub *stub, const struct vector_instruction *vector)
{
    return stub->is_legacy == (vector->encoding.scheme == LEGACY) && !has_trait(vector, STRINGS) &&
           stub->end + RESERVE < stub->code + sizeof stub->code;
}

void stub_load_sources(struct stub *stub, const struct vector_instruction *vector)
{
    for (unsigned number = 0; number < VECTOR_REGISTERS; number++) {
        if ((vector->read.vectors & BIT(number)) == 0 || stub->loaded[number] >= vector->width)
            continue;
        move_vector(stub, LOAD, number, VG_MIN(vector->width, 32), offset_in_vector(number, 0));
        if (vector->width == 64)
            move_upper_half(stub, LOAD, number);
        stub->loaded[number] = (uint8_t)vector->width;
    }
    move_masks(stub, LOAD, vector->read.masks & ~stub->loaded_masks);
    stub->loaded_masks |= vector->read.masks;
}

static void record_targets(struct stub *stub, const struct vector_instruction *vector)
{
    const struct registers targets = vector->written;

    for (unsigned number = 0; number < VECTOR_REGISTERS; number++)
        if (targets.vectors & BIT(number))
            stub->loaded[number] = 64;
    stub->uses_wide_registers |= vector->width > 16;
    stub->loaded_masks |= targets.masks;
    stub->written.vectors |= targets.vectors;
    stub->written.masks |= targets.masks;
    stub->written_whole &= ~targets.vectors;
    stub->written_whole |= vector->width == 64 ? targets.vectors : 0;
}

void stub_add(struct stub *stub, const struct vector_instruction *vector, unsigned argument)
{
    static const unsigned registers[REGISTER_ARGUMENTS] = {RDI, RSI, RDX, RCX, R8, R9};
    const bool is_spare = argument >= REGISTER_ARGUMENTS;

    stub->is_legacy = vector->encoding.scheme == LEGACY;
    stub_load_sources(stub, vector);
    if (is_spare)
        stub_move_word(stub, LOAD, R10, offset_of_argument(argument));
    if (has_trait(vector, STRINGS)) {
        stub_move_word(stub, LOAD, RAX, offset_of_general(RAX));
        stub_move_word(stub, LOAD, RDX, offset_of_general(RDX));
    }
    stub->end = encode_vector(stub->end, vector, is_spare ? R10 : registers[argument]);
    if (has_trait(vector, STRINGS)) /* pushfq; pop %rax; shl $32, %rcx; or %rcx, %rax */
        PUT(stub, 0x9c, 0x58, 0x48, 0xc1, 0xe1, 32, 0x48, 0x09, 0xc8);
    else if (has_trait(vector, FLAGS))
        PUT(stub, 0x9f, 0x0f, 0xb6, 0xc4); /* lahf; movzbl %ah, %eax */
    record_targets(stub, vector);
}

void stub_add_as_it_is(struct stub *stub, const struct vector_instruction *vector)
{
    stub->end = encode(stub->end, &vector->encoding);
    stub_put_bytes(stub, vector->immediate, (SizeT)(vector->end - vector->immediate));
    record_targets(stub, vector);
}

/* Code with no 512-bit instruction gets none here, since they slow some CPUs' clocks. */
static void store_targets(struct stub *stub)
{
    const uint32_t cleared =
        !stub->is_legacy && host_has(AVX512) ? stub->written.vectors & ~stub->written_whole : 0;

    for (unsigned number = 0; number < VECTOR_REGISTERS; number++) {
        if (stub->written.vectors & BIT(number))
            move_vector(stub, STORE, number, stub->is_legacy ? 16 : 32,
                        offset_in_vector(number, 0));
        if (stub->written_whole & BIT(number))
            move_upper_half(stub, STORE, number);
    }
    move_masks(stub, STORE, stub->written.masks);
    if (cleared != 0)
        PUT(stub, 0xc5, 0xf8, 0x57, 0xc0); /* vxorps %xmm0, %xmm0, %xmm0 */
    for (unsigned number = 0; number < VECTOR_REGISTERS; number++)
        if (cleared & BIT(number))
            move_vector(stub, STORE, 0, 32, offset_in_vector(number, 32));
}

/* Valgrind's heap is executable. Equal stubs are kept once, so translating anew takes no more. */
void *stub_finish(struct stub *stub)
{
    static DedupPoolAlloc *stubs;

    store_targets(stub);
    /* Valgrind's own code is SSE, which upper halves in use would slow. */
    if (stub->uses_wide_registers)
        PUT(stub, VZEROUPPER);
    PUT(stub, RETURN);
    put_other_rounding(stub);
    if (stubs == NULL)
        stubs = VG_(newDedupPA)(POOL_SIZE, 16, VG_(malloc), "stubs", VG_(free));
    return (void *)VG_(allocEltDedupPA)(stubs, (SizeT)(stub->end - stub->code), stub->code);
}
