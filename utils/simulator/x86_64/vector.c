// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/x86_64/vector.h"

#include <stddef.h>

static bool has_its_w(const struct form *form, const struct encoding *encoding)
{
    if (form->traits & (W0 | W1))
        return encoding->is_wide == ((form->traits & W1) != 0);
    if (encoding->scheme != EVEX || (form->traits & ANY_W) != 0)
        return true;
    return form->element != (encoding->is_wide ? D : Q);
}

/* The ModRM byte is read last, since other instructions may have none. */
static bool fits(const struct form *form, const struct encoding *encoding)
{
    return form->opcode == encoding->opcode && form->prefix == encoding->prefix &&
           (form->schemes & encoding->scheme) != 0 && has_its_w(form, encoding) &&
           ((form->traits & NARROW) == 0 || encoding->length == 0) &&
           (form->traits & (has_only_registers(encoding) ? MEM : REG)) == 0 &&
           ((form->traits & EXTENDED) == 0 ||
            extension(encoding) == (form->traits >> EXTENSION_SHIFT & 7));
}

static const struct form *find_form(const struct encoding *encoding)
{
    static const struct form *const maps[] = {[MAP_0F] = forms_0f,
                                              [MAP_0F38] = forms_0f38,
                                              [MAP_0F3A] = forms_0f3a,
                                              [MAP_5] = forms_5,
                                              [MAP_6] = forms_6};

    if (encoding->is_reserved || encoding->map > MAP_6 || maps[encoding->map] == NULL)
        return NULL;
    for (const struct form *form = maps[encoding->map]; form->name != NULL; form++)
        if (fits(form, encoding))
            return form;
    return NULL;
}

static unsigned size_in_memory(const struct vector_instruction *vector)
{
    const unsigned size = vector->form->size;

    if (size == DUPLICATED)
        return vector->width == 16 ? vector->element : vector->width;
    return size == ONE ? vector->element : size < ONE ? vector->width >> size : size;
}

static void measure(struct vector_instruction *vector)
{
    const struct form *form = vector->form;
    const struct encoding *encoding = &vector->encoding;
    const bool is_scalar = form->size == ONE && !has_trait(vector, SPREAD | INDEXED);

    vector->width = is_scalar ? 16 : vector_bits(encoding) / 8;
    vector->element = form->element < BH ? form->element : form->element % 16U << encoding->is_wide;
    vector->size = size_in_memory(vector);
    vector->lanes =
        (has_trait(vector, SPREAD | INDEXED) ? vector->width : vector->size) / vector->element;
    if (has_trait(vector, INDEXED) && index_size(vector) > vector->element)
        vector->lanes /= 2;
    if (encoding->broadcasts_or_rounds)
        vector->size = vector->element;
}

static void add_register(struct vector_instruction *vector, char kind, unsigned number)
{
    const bool merges = vector->encoding.mask != 0 && !vector->encoding.zeroes;

    if (kind == 'v' || kind == 'X' || (kind == 'V' && merges))
        vector->read.vectors |= 1U << number;
    if (kind == 'V' || kind == 'X')
        vector->written.vectors |= 1U << number;
    if (kind == 'k' || kind == 'K')
        (kind == 'k' ? &vector->read : &vector->written)->masks |= 1U << number % 8;
    if (kind == 'g' || kind == 'G')
        *(kind == 'g' ? &vector->general_source : &vector->general_target) = number % 16;
}

static void add_registers(struct vector_instruction *vector)
{
    const struct encoding *encoding = &vector->encoding;
    const char *kinds = vector->form->operands;

    vector->general_source = vector->general_target = NO_REGISTER;
    add_register(vector, kinds[0], encoding->reg);
    add_register(vector, kinds[1], encoding->vvvv);
    if (encoding->has_memory)
        vector->stores = kinds[2] < 'a';
    else
        add_register(vector, kinds[2], encoding->rm);
    if (has_trait(vector, IS4 | XMM0))
        add_register(vector, 'v', has_trait(vector, IS4) ? *vector->immediate >> 4 : 0);
    if (has_trait(vector, STRINGS) && encoding->opcode % 2 == 0)
        add_register(vector, 'V', 0);
    if (has_trait(vector, INDEXED))
        add_register(vector, 'v', encoding->address.index);
    if (encoding->mask != 0)
        add_register(vector, 'k', encoding->mask);
    if (encoding->mask != 0 && has_trait(vector, INDEXED))
        add_register(vector, 'K', encoding->mask);
}

bool decode_vector(const uint8_t *code, struct vector_instruction *vector)
{
    struct encoding *encoding = &vector->encoding;

    *vector = (struct vector_instruction){.encoding = parse(code)};
    vector->form = find_form(encoding);
    if (vector->form == NULL)
        return false;
    measure(vector);
    vector->immediate = parse_operands(encoding, has_trait(vector, INDEXED),
                                       has_trait(vector, PACKED) ? vector->element : vector->size);
    vector->end =
        vector->immediate +
        (has_trait(vector, IMM2) ? 2 : has_trait(vector, IMM) || encoding->map == MAP_0F3A);
    if (vector->width > 64 ||
        (has_trait(vector, INDEXED) && encoding->address.index == NO_REGISTER))
        return false;
    add_registers(vector);
    return true;
}

enum feature missing_feature(const struct vector_instruction *vector)
{
    const enum feature own = vector->form->traits >> FEATURE_SHIFT;
    const bool has_masks = (vector->read.masks | vector->written.masks) != 0;
    const enum feature base = vector->encoding.scheme == EVEX || has_masks ? AVX512 : AVX2;

    return !host_has(base) ? base : !host_has(own) ? own : FEATURES;
}

void name_vector(const struct vector_instruction *vector, char name[LONGEST_NAME])
{
    const bool is_wide = vector->encoding.is_wide;
    char *end = name;

    for (const char *from = vector->form->name; *from != '\0' && (*from != '|' || is_wide); from++)
        if (*from == '|') {
            end = name;
        } else if (*from == '[') {
            *end++ = from[1 + is_wide];
            from += 3;
        } else {
            *end++ = *from;
        }
    *end = '\0';
}

uint8_t *encode_vector(uint8_t *code, const struct vector_instruction *vector, unsigned source)
{
    struct encoding moved = vector->encoding;

    moved.address.base = source;
    if (!has_trait(vector, INDEXED))
        moved.address.index = NO_REGISTER;
    if (!displaces_in_stub(vector))
        moved.address.displacement = 0;
    if (vector->general_source != NO_REGISTER)
        moved.rm = source;
    if (vector->general_target != NO_REGISTER)
        *(vector->form->operands[0] == 'G' ? &moved.reg : &moved.rm) = RAX;
    code = encode(code, &moved);
    for (const uint8_t *byte = vector->immediate; byte < vector->end; byte++)
        *code++ = *byte;
    return code;
}
