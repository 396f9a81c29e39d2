/* The bars of the ranks or threads, and the line over the intervals. */
#include <math.h>
#include <string.h>

#include "utils/pmudirect/results/html/html.h"

#define LEFT 52.0
#define RIGHT 470.0
#define TOP 10.0
#define BOTTOM 120.0
#define LETTER_WIDTH 7.0
#define MOST_POINTS 1000
/* Counts are even if the least is within this fraction of the most. */
#define EVEN 0.02
/* Shapes are the same if no bar differs by more than this fraction of the way from least to most.
 */
#define SAME_SHAPE 0.1

struct axis {
    double least, most, step;
};

/* From 0, or from below, in steps of 1, 2 or 5 times a power of ten. */
static struct axis axis_for(double least, double most)
{
    least = fmin(least, 0);
    most = fmax(most, least + 1e-6);

    const double rough = (most - least) / 5, power = pow(10, floor(log10(rough)));
    const double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);

    return (struct axis){floor(least / step) * step, ceil(most / step) * step, step};
}

static double height_of(const struct axis *axis, double value)
{
    return BOTTOM - (BOTTOM - TOP) * (value - axis->least) / (axis->most - axis->least);
}

static void open_figure(const char *name, const char *remark, const struct axis *axis, FILE *out)
{
    fprintf(out,
            "<figure><figcaption><b>%s</b> %s</figcaption>\n"
            "<svg viewBox=\"0 0 480 144\" role=\"img\" aria-label=\"%s %s\">\n",
            escaped(name), escaped(remark), escaped(name), escaped(remark));
    for (long i = lround(axis->least / axis->step); i <= lround(axis->most / axis->step); i++) {
        const double value = (double)i * axis->step, y = height_of(axis, value);

        fprintf(out,
                "<path class=\"grid\" d=\"M%.0f %.1fH%.0f\"/>"
                "<text class=\"end\" x=\"%.0f\" y=\"%.1f\">%s</text>\n",
                LEFT, y, RIGHT, LEFT - 6, y + 4, shortened(value));
    }
}

static void draw_tick(double x, const char *text, FILE *out)
{
    fprintf(out, "<text class=\"middle\" x=\"%.1f\" y=\"%.0f\">%s</text>\n", x, BOTTOM + 17,
            escaped(text));
}

static void draw_box(const char *class, double x, double width, const struct axis *axis,
                     long double value, FILE *out)
{
    const double base = height_of(axis, 0), top = height_of(axis, (double)value);

    fprintf(out, "<rect class=\"%s\" x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\"/>", class,
            x, fmin(base, top), width, fabs(base - top));
}

/* One that stands for several members is solid up to their least, and pale up to their most. */
static void draw_bar(const struct bar *bar, bool is_highest, double x, double width,
                     const struct axis *axis, FILE *out)
{
    const struct range *range = &bar->range;

    fprintf(out, "<g class=\"%s\"><title>%s</title>", is_highest ? "highest" : "bar",
            escaped(range->count == 1 ? kept("%s: %.0Lf", bar->first.label, range->max)
                                      : kept("%s to %s: from %.0Lf to %.0Lf", bar->first.label,
                                             bar->last.label, range->min, range->max)));
    if (range->count > 1)
        draw_box("pale", x, width, axis, range->max, out);
    draw_box("solid", x, width, axis, range->min, out);
    fputs("</g>\n", out);
}

static void draw_bars_of(const char *name, const struct bars *bars, const struct summary *summary,
                         FILE *out)
{
    const struct axis axis = axis_for((double)summary->min, (double)summary->max);
    double count = 0, tick_width = 0, free_from = 0;

    FOR_EACH(bar, bars->each, MOST_BARS) {
        count += bar->range.count > 0;
        tick_width = fmax(tick_width, LETTER_WIDTH * (double)(strlen(bar->first.tick) + 1));
    }
    open_figure(name,
                summary->imbalance > 0
                    ? kept("%s is %s over the mean", summary->max_at, percent(summary->imbalance))
                    : "",
                &axis, out);

    const double pitch = (RIGHT - LEFT) / fmax(count, 1), gap = count > 64 ? 0 : pitch / 5;
    double x = LEFT;
    FOR_EACH(bar, bars->each, MOST_BARS) {
        const double middle = x + pitch / 2;

        if (bar->range.count == 0)
            continue;
        draw_bar(bar, summary->max > summary->min && bar->range.max == summary->max, x + gap / 2,
                 pitch - gap, &axis, out);
        if (middle >= free_from && middle + tick_width / 2 < RIGHT + 15) {
            draw_tick(middle, bar->first.tick, out);
            free_from = middle + tick_width * (count > 64 ? 2 : 1);
        }
        x += pitch;
    }
    fprintf(out, "<path class=\"mean\" d=\"M%.0f %.1fH%.0f\"/></svg>\n", LEFT,
            height_of(&axis, (double)summary->mean), RIGHT);
}

static bool is_even(const struct summary *summary)
{
    return summary->max - summary->min <= EVEN * fmaxl(fabsl(summary->min), fabsl(summary->max));
}

/* 0 for the least count of an uneven event, and 1 for the most. */
static long double level_of(const struct summary *summary, long double value)
{
    return (value - summary->min) / (summary->max - summary->min);
}

/* Whether the same ranks are high and low in both: 10, 20, 30 has the shape of 7, 8, 9. */
static bool have_same_shape(const struct result *result, const struct part *part, size_t first,
                            size_t second)
{
    const struct summary a = summarise(result, part, &result->events[first]),
                         b = summarise(result, part, &result->events[second]);

    for (size_t i = 0; i < MOST_BARS; i++) {
        const struct range *x = &part->values[first].spread->bars->each[i].range;
        const struct range *y = &part->values[second].spread->bars->each[i].range;

        if (x->count != y->count)
            return false;
        if (x->count > 0 && (fabsl(level_of(&a, x->min) - level_of(&b, y->min)) > SAME_SHAPE ||
                             fabsl(level_of(&a, x->max) - level_of(&b, y->max)) > SAME_SHAPE))
            return false;
    }
    return true;
}

/* An event is shown in the chart of the event with that index, or in one of these ways. */
enum {
    NOT_SHOWN = -1,
    SHOWN_AS_EVEN = -2,
};

/* `charts` has the choices for the earlier events. */
static int choose_chart(const struct result *result, const struct part *part, size_t event,
                        const int *charts)
{
    const struct summary summary = summarise(result, part, &result->events[event]);
    const struct spread *spread = part->values[event].spread;

    if (spread == NULL || spread->bars == NULL || isnan(summary.value))
        return NOT_SHOWN;
    /* A lone count, such as one host's energy, has nothing to be even with. */
    if (is_even(&summary))
        return spread->range.count > 1 ? SHOWN_AS_EVEN : NOT_SHOWN;
    for (size_t i = 0; i < event; i++)
        if (charts[i] == (int)i && have_same_shape(result, part, i, event))
            return (int)i;
    return (int)event;
}

/* Names the events that share the chart, other than the one that it draws. */
static void name_events(const struct result *result, const struct part *part, const int *charts,
                        int chart, const char *label, FILE *out)
{
    const char *names = NULL;

    for (size_t i = 0; i < part->value_count; i++)
        if (charts[i] == chart && (int)i != chart) {
            const double imbalance = summarise(result, part, &result->events[i]).imbalance;

            names = joined(names, ", ",
                           joined(result->events[i].name, " ",
                                  chart != SHOWN_AS_EVEN && imbalance > 0
                                      ? kept("(%s)", percent(imbalance))
                                      : NULL));
        }
    if (names != NULL)
        fprintf(out, "<p class=\"aside\">%s: %s</p>\n", label, escaped(names));
}

void draw_bars(const struct result *result, const struct part *part, FILE *out)
{
    int charts[LENGTH(result->events)] = {0};

    fputs("<div class=\"figures\">\n", out);
    for (size_t i = 0; i < part->value_count; i++)
        charts[i] = choose_chart(result, part, i, charts);
    for (size_t i = 0; i < part->value_count; i++)
        if (charts[i] == (int)i) {
            const struct summary summary = summarise(result, part, &result->events[i]);

            draw_bars_of(result->events[i].name, part->values[i].spread->bars, &summary, out);
            name_events(result, part, charts, (int)i, "Same shape", out);
            fputs("</figure>\n", out);
        }
    fputs("</div>\n", out);
    name_events(result, part, charts, SHOWN_AS_EVEN, kept("Even, within %g%%", 100 * EVEN), out);
}

struct step {
    double start, end, rate;
};

/* A long run has several intervals to a step. The rate is NaN if one of them has no count. */
static struct step step_at(const struct result *result, size_t event, size_t first, size_t stride)
{
    const struct parts *all = &result->parts[INTERVAL];
    struct step step = {.start = first > 0 ? all->each[first - 1]->end : 0};
    long double sum = 0;

    for (size_t i = first; i < first + stride && i < all->count; i++) {
        /* A level gives its mean over the step. */
        sum += summarise(result, all->each[i], &result->events[event]).value *
               (result->events[event].merging != MERGE_SUM ? all->each[i]->seconds : 1);
        step.end = all->each[i]->end;
    }
    step.rate = step.end - step.start > 1e-9 ? (double)sum / (step.end - step.start) : NAN;
    return step;
}

static void draw_line_of(const struct result *result, size_t event, FILE *out)
{
    const struct parts *all = &result->parts[INTERVAL];
    const size_t stride = (all->count - 1) / MOST_POINTS + 1;
    const struct axis time = axis_for(0, all->each[all->count - 1]->end);
    const double scale = (RIGHT - LEFT - 8) / time.most;
    double least = 0, most = 0;
    bool is_joined = false;

    for (size_t i = 0; i < all->count; i += stride) {
        least = fmin(least, step_at(result, event, i, stride).rate);
        most = fmax(most, step_at(result, event, i, stride).rate);
    }
    if (least == most)
        return;
    const struct axis axis = axis_for(least, most);
    open_figure(result->events[event].name,
                result->events[event].merging != MERGE_SUM ? "as read" : "per second", &axis, out);
    for (long i = 0; i <= lround(time.most / time.step); i++)
        draw_tick(LEFT + scale * (double)i * time.step, kept("%g s", (double)i * time.step), out);
    fputs("<path class=\"line\" d=\"", out);
    for (size_t i = 0; i < all->count; i += stride) {
        const struct step step = step_at(result, event, i, stride);

        if (!isnan(step.rate))
            fprintf(out, "%c%.1f %.1fH%.1f", is_joined ? 'L' : 'M', LEFT + scale * step.start,
                    height_of(&axis, step.rate), LEFT + scale * step.end);
        is_joined = !isnan(step.rate);
    }
    fputs("\"/></svg></figure>\n", out);
}

void draw_intervals(const struct result *result, FILE *out)
{
    fputs("<div class=\"figures\">\n", out);
    for (size_t i = 0; i < result->event_count; i++)
        draw_line_of(result, i, out);
    fputs("</div>\n", out);
}
