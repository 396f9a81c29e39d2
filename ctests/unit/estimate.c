/* Estimating a multiplexed count, by hand and under a simulated kernel. Times are nanoseconds. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "ctests/harness.h"
#include "src/routes/estimate.h"

#define MS UINT64_C(1000000)
#define TICK (4 * MS)
#define SEEDS 200

static struct pmud_estimate estimate;

static uint64_t after(uint64_t count, uint64_t enabled, uint64_t running)
{
    return pmud_estimate_update(&estimate, count, (struct pmud_times){enabled, running},
                                &(double){1});
}

TEST(a_steady_rate_is_scaled_exactly)
{
    CHECK_EQ(after(8 * MS, 16 * MS, 4 * MS), 32 * MS);
    CHECK_EQ(after(8 * MS, 20 * MS, 4 * MS), 40 * MS);
    CHECK(pmud_estimate_share(&estimate) == 0.2);
}

TEST(a_glimpse_in_which_nothing_happened_does_not_set_the_rate)
{
    CHECK_EQ(after(4 * MS, 40 * MS, 4 * MS), 40 * MS);
    CHECK_EQ(after(4 * MS, 80 * MS, 4 * MS + 5000), 80 * MS - 5000);
}

TEST(a_long_region_before_the_first_turn_has_no_estimate_until_that_turn)
{
    after(0, MS / 2, 0);
    CHECK(!pmud_estimate_is_missing(&estimate));
    after(5000, 40 * MS, 5000);
    CHECK(pmud_estimate_is_missing(&estimate));
    CHECK(pmud_estimate_share(&estimate) == 0);
    CHECK_EQ(after(4 * MS, 80 * MS, 4 * MS), 80 * MS);
    CHECK(!pmud_estimate_is_missing(&estimate));
}

TEST(a_glimpse_of_our_own_start_is_nothing_to_estimate_from)
{
    after(50, 20000, 20000);
    after(50, 2 * MS, 20000);
    CHECK(pmud_estimate_is_missing(&estimate));
}

TEST(the_next_region_does_not_make_up_for_one_that_had_no_estimate)
{
    after(0, 5 * MS, 0);
    pmud_estimate_begin_region(&estimate, pmud_estimate_is_missing(&estimate));
    CHECK_EQ(after(4 * MS, 10 * MS, 4 * MS), 5 * MS);
}

TEST(a_long_region_with_no_turn_is_not_0_even_after_one_that_was)
{
    after(2 * MS, 2 * MS, 2 * MS);
    after(2 * MS, 4 * MS, 4 * MS);
    CHECK(after(2 * MS, 6 * MS, 4 * MS) > 2 * MS);
}

TEST(a_new_phase_sets_the_rate)
{
    CHECK_EQ(after(0, 400 * MS, 200 * MS), 0);
    CHECK_EQ(after(200 * MS, 800 * MS, 400 * MS), 400 * MS);
    CHECK_EQ(after(200 * MS, 1200 * MS, 600 * MS), 400 * MS);
}

TEST(a_reading_that_is_behind_the_last_changes_nothing)
{
    CHECK_EQ(after(2 * MS, 4 * MS, 2 * MS), 4 * MS);
    CHECK_EQ(after(MS, 2 * MS, MS), 4 * MS);
}

TEST(an_event_that_is_opened_anew_counts_on)
{
    after(2 * MS, 4 * MS, 2 * MS);
    CHECK_EQ(pmud_estimate_skip(&estimate, 0, (struct pmud_times){0}), 4 * MS);
    CHECK_EQ(after(MS, 2 * MS, MS), 6 * MS);
}

/* The kernel, for one event: it is on the counters for the first half of every `ticks`. */
struct rotation {
    uint64_t ticks, now;
    struct pmud_times times;
    double count;
};

static void run(struct rotation *rotation, uint64_t length, double rate)
{
    while (length > 0) {
        const uint64_t to_tick = TICK - rotation->now % TICK;
        const uint64_t step = length < to_tick ? length : to_tick;

        if (rotation->now / TICK % rotation->ticks < rotation->ticks / 2) {
            rotation->times.running += step;
            rotation->count += rate * (double)step;
        }
        rotation->times.enabled += step;
        rotation->now += step;
        length -= step;
    }
}

enum pattern {
    STEADY,
    ALTERNATING,
    RANDOM,
    PHASES, /* of 100 ms */
    PATTERNS
};

/* The sums over busy regions and over calm ones, in parts of the busy regions' true count. */
struct errors {
    double bias[2], size;
};

static double uniform(unsigned *seed)
{
    return rand_r(seed) / (RAND_MAX + 1.0);
}

static void add_errors(struct errors *errors, const double sums[2], const double truth[2])
{
    for (unsigned is_busy = 0; is_busy < 2; is_busy++) {
        const double error = (sums[is_busy] - truth[is_busy]) / truth[1] / SEEDS;

        errors->bias[is_busy] += error;
        errors->size += fabs(error);
    }
}

/* Stock PAPI gives the count in a region, times the long-run ratio of the two times. Eight events
 * on four counters are eight groups for it, and four for us. */
static void simulate(enum pattern pattern, uint64_t length, unsigned seed, struct errors *ours,
                     struct errors *stock)
{
    const uint64_t phase = (uint64_t)(uniform(&seed) * 8 * TICK);
    struct rotation our_kernel = {.ticks = 4, .now = phase}, stocks = {.ticks = 8, .now = phase};
    double truth[2] = {0}, our_sums[2] = {0}, stock_sums[2] = {0};
    uint64_t last = 0;

    estimate = (struct pmud_estimate){0};
    for (unsigned region = 0; stocks.times.enabled < 600 * MS; region++) {
        const bool is_busy = pattern == STEADY || (pattern == ALTERNATING && region % 2 == 0) ||
                             (pattern == RANDOM && (region == 0 || uniform(&seed) < 0.5)) ||
                             (pattern == PHASES && stocks.times.enabled / (100 * MS) % 2 == 0);
        const uint64_t time = (uint64_t)((double)length * (0.8 + 0.4 * uniform(&seed)));
        const double rate = (is_busy ? 0.5 : 0.01) * (0.95 + 0.1 * uniform(&seed));
        const double stock_before = stocks.count;

        run(&our_kernel, time, rate);
        run(&stocks, time, rate);
        const uint64_t total = pmud_estimate_update(&estimate, (uint64_t)our_kernel.count,
                                                    our_kernel.times, &(double){1});
        CHECK(total >= last);
        truth[is_busy] += rate * (double)time;
        our_sums[is_busy] += (double)(total - last);
        last = total;
        if (stocks.times.running > 0)
            stock_sums[is_busy] += (stocks.count - stock_before) * (double)stocks.times.enabled /
                                   (double)stocks.times.running;
    }
    add_errors(ours, our_sums, truth);
    add_errors(stock, stock_sums, truth);
}

TEST(sums_of_regions_of_any_length_have_no_bias_and_less_error_than_stocks)
{
    static const uint64_t lengths[] = {MS / 10, MS, 2 * MS, 3 * MS, 5 * MS, 10 * MS, 30 * MS};
    static const char *const names[] = {"steady", "alternating", "random", "phases"};
    double our_sum = 0, stock_sum = 0;

    for (enum pattern pattern = STEADY; pattern < PATTERNS; pattern++)
        for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
            struct errors ours = {0}, stock = {0};

            for (unsigned seed = 0; seed < SEEDS; seed++)
                simulate(pattern, lengths[i], seed * 2654435761U, &ours, &stock);
            printf("# %s, %g ms: error %.1f%% (stock %.1f%%), bias %+.1f%% busy, %+.1f%% calm\n",
                   names[pattern], (double)lengths[i] / MS, 100 * ours.size, 100 * stock.size,
                   100 * ours.bias[1], 100 * ours.bias[0]);
            CHECK(fabs(ours.bias[0]) < 0.01 && fabs(ours.bias[1]) < 0.01);
            CHECK(ours.size < 0.05);
            /* A pair of those takes just one tick, so chance decides which kind has the turns. */
            const bool keeps_step = pattern == ALTERNATING && 2 * lengths[i] == TICK;
            CHECK(ours.size <= stock.size * (keeps_step ? 1.25 : 1));
            our_sum += ours.size;
            stock_sum += stock.size;
        }
    CHECK(our_sum < stock_sum / 2);
}
