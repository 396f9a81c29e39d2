// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/profile.h"

#include "utils/simulator/emit.h"
#include "utils/simulator/models.h"
#include "utils/simulator/shares.h"

struct debt {
    struct line *line;
    enum counter counter;
    int32_t amount;
};

/* A part of a block that is run whole or not at all. */
struct stretch {
    uint64_t runs;
    struct stretch *next;
    Word debt_count;
    struct debt debts[];
};

/* One argument for three, since they are worked out even if a guard skips the call. */
struct site {
    model_access *model;
    struct line *line;
    uint64_t size;
};

OSet *profile_lines;
static XArray *unpaid;
static struct stretch *stretches;

static Word compare_lines(const void *one, const void *other)
{
    return VG_(memcmp)(one, other, offsetof(struct line, counts));
}

void profile_enable(void)
{
    profile_lines = VG_(OSetGen_Create)(0, compare_lines, VG_(malloc), "lines", VG_(free));
    unpaid = VG_(newXA)(VG_(malloc), "debts", VG_(free), sizeof(struct debt));
}

struct line *profile_line_at(struct function *function, Addr address)
{
    static struct line key;

    if (profile_lines == NULL)
        return NULL;
    key.function = function;
    key.file = source_file_at(address, &key.number);

    struct line *line = VG_(OSetGen_Lookup)(profile_lines, &key);
    if (line == NULL) {
        line = VG_(OSetGen_AllocNode)(profile_lines, sizeof *line);
        *line = key;
        VG_(OSetGen_Insert)(profile_lines, line);
    }
    return line;
}

void profile_owe(struct line *line, enum counter counter, int64_t amount)
{
    if (line == NULL || amount == 0)
        return;
    for (Word i = VG_(sizeXA)(unpaid); i-- > 0;) {
        struct debt *debt = VG_(indexXA)(unpaid, i);

        if (debt->line == line && debt->counter == counter) {
            debt->amount += (int32_t)amount;
            return;
        }
    }
    VG_(addToXA)(unpaid, &(struct debt){line, counter, (int32_t)amount});
}

static IRExpr *emit_is_own(IRSB *out)
{
    return emit_load(out, constant((Addr)&shares_is_own));
}

void profile_emit_payment(IRSB *out)
{
    const Word count = profile_lines != NULL ? VG_(sizeXA)(unpaid) : 0;

    if (count == 0)
        return;
    const SizeT size = (SizeT)count * sizeof(struct debt);
    struct stretch *stretch = VG_(perm_malloc)(sizeof *stretch + size, _Alignof(struct stretch));

    *stretch = (struct stretch){.next = stretches, .debt_count = count};
    VG_(memcpy)(stretch->debts, VG_(indexXA)(unpaid, 0), size);
    VG_(dropTailXA)(unpaid, count);
    stretches = stretch;
    emit_increase(out, &stretch->runs, emit_is_own(out));
}

void profile_emit_increase(IRSB *out, struct line *line, enum counter counter, IRExpr *amount)
{
    emit_increase(out, &live.of[counter], amount);
    if (line != NULL)
        emit_increase(out, &line->counts.of[counter],
                      emit_binary(out, Iop_Mul64, amount, emit_is_own(out)));
}

static void access_from(uint64_t address, const struct site *site)
{
    models_payer = shares_is_own ? &site->line->counts : NULL;
    site->model(address, site->size);
}

void profile_emit_access(IRSB *out, struct line *line, IRExpr *guard, void *model, IRExpr *address,
                         uint64_t size)
{
    if (line == NULL) {
        emit_call(out, guard, model, mkIRExprVec_2(address, constant(size)));
        return;
    }
    struct site *site = VG_(perm_malloc)(sizeof *site, _Alignof(struct site));

    *site = (struct site){model, line, size};
    emit_call(out, guard, access_from, mkIRExprVec_2(address, constant((Addr)site)));
}

static void branch_from(uint64_t address, uint64_t is_taken, struct line *line)
{
    charge(shares_is_own ? &line->counts : NULL, MISPREDICTED, mispredicts(address, is_taken));
}

void profile_emit_branch(IRSB *out, struct line *line, Addr address, IRExpr *is_taken)
{
    if (line == NULL)
        emit_call(out, NULL, model_branch, mkIRExprVec_2(constant(address), is_taken));
    else
        emit_call(out, NULL, branch_from,
                  mkIRExprVec_3(constant(address), is_taken, constant((Addr)line)));
}

void profile_hand_over(void (*take)(const struct line *))
{
    if (profile_lines == NULL)
        return;
    models_catch_up();
    for (struct stretch *stretch = stretches; stretch != NULL; stretch = stretch->next) {
        for (Word i = 0; i < stretch->debt_count && stretch->runs != 0; i++) {
            const struct debt *debt = &stretch->debts[i];

            debt->line->counts.of[debt->counter] += stretch->runs * (uint64_t)debt->amount;
        }
        stretch->runs = 0;
    }
    VG_(OSetGen_ResetIter)(profile_lines);
    for (struct line *line; (line = VG_(OSetGen_Next)(profile_lines)) != NULL;) {
        if (take != NULL && has_counts(&line->counts))
            take(line);
        line->counts = no_counts;
    }
}
