/* Operations per second against operations per byte, under the machine's two limits. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "src/base/job.h"
#include "utils/pmudirect/results/html/html.h"
#include "utils/pmudirect/results/tables.h"

#define LEFT 64.0
#define RIGHT 584.0
#define TOP 14.0
#define BOTTOM 274.0
#define MOST_POINTS 25
/* A function or region with a smaller share of the operations would only stretch the axes. */
#define LEAST_SHARE 0.001

struct point {
    const struct part *part;
    double operations, intensity, gflops; /* the last is NaN without real time */
};

/* Each intensity has a roof of its own. */
static const struct slope {
    const char *metric;
    enum traffic traffic;
    const char *limit, *label, *option, *caveat;
} slopes[] = {
    {"intensity", MEMORY_TRAFFIC, "memory", "to and from memory", "--peak-bandwidth", ""},
    {"intensity_l3", MEMORY_READS, "memory", "from memory", "--peak-bandwidth",
     "That leaves out write-backs, so a loop that stores is nearer to its limit than it looks. "},
    {"intensity_l2", L3_READS, "L3", "into L2", "--peak-l3-bandwidth",
     "The roof is L3's, so a loop far below it may still be limited by memory. "},
};

struct plot {
    const struct slope *slope;
    struct point points[MOST_POINTS + 1]; /* those with most operations, and room for one to drop */
    size_t count;
    struct roofs roofs;
    double least_x, most_x, least_y, most_y; /* powers of ten */
};

static bool is_drawable(double value)
{
    return value > 1e-12 && value < 1e12;
}

static void consider(struct plot *plot, const struct result *result, const struct part *part,
                     const struct named_formula *intensity)
{
    const double operations = formula_value(
        result, part,
        compile_formula(find_event(result, "PAPI_FP_OPS") != NULL ? "PAPI_FP_OPS"
                                                                  : "PAPI_SP_OPS + PAPI_DP_OPS"));
    /* The roofs are one host's. */
    const double hosts = part->kind == RUN ? 1 : (double)MAX(result->hosts, 1);
    struct point point = {part, operations, formula_value(result, part, intensity),
                          operations / part->seconds / hosts / 1e9};
    size_t at = plot->count;

    if (!is_drawable(point.intensity))
        return;
    if (part->kind != RUN && plot->count > 0 &&
        operations < LEAST_SHARE * plot->points[0].operations)
        return;
    if (result->origin.is_simulated || !is_drawable(point.gflops))
        point.gflops = NAN;
    for (; at > 0 && plot->points[at - 1].operations < operations; at--)
        plot->points[at] = plot->points[at - 1];
    plot->points[at] = point;
    plot->count = MIN(plot->count + 1, MOST_POINTS);
}

static void find_points(struct plot *plot, const struct result *result,
                        const struct named_formula *intensity)
{
    static const enum part_kind kinds[] = {REGION, FUNCTION, RUN};

    consider(plot, result, &result->whole, intensity);
    /* The run of a single file is the whole. */
    FOR_EACH(kind, kinds, LENGTH(kinds) - (result->files == 1))
        FOR_EACH(part, result->parts[*kind].each, result->parts[*kind].count)
            consider(plot, result, *part, intensity);
}

static double ridge_of(const struct plot *plot)
{
    return plot->roofs.gflops / plot->roofs.gbytes;
}

static double roof_at(const struct plot *plot, double intensity)
{
    return fmin(plot->roofs.gflops, plot->roofs.gbytes * intensity);
}

static void fit_axes(struct plot *plot)
{
    double least_x = ridge_of(plot), most_x = least_x;
    double least_y = INFINITY, most_y = plot->roofs.gflops;

    FOR_EACH(point, plot->points, plot->count) {
        least_x = fmin(least_x, point->intensity);
        most_x = fmax(most_x, point->intensity);
        least_y = fmin(least_y, point->gflops);
        most_y = fmax(most_y, point->gflops);
    }
    plot->least_x = floor(log10(least_x / 1.5));
    plot->most_x = ceil(log10(most_x * 3));
    plot->least_y = floor(log10(fmin(least_y / 1.2, roof_at(plot, pow(10, plot->least_x)))));
    plot->most_y = ceil(log10(most_y * 1.5));
}

static double x_of(const struct plot *plot, double intensity)
{
    return LEFT +
           (RIGHT - LEFT) * (log10(intensity) - plot->least_x) / (plot->most_x - plot->least_x);
}

static double y_of(const struct plot *plot, double gflops)
{
    return BOTTOM -
           (BOTTOM - TOP) * (log10(gflops) - plot->least_y) / (plot->most_y - plot->least_y);
}

static void draw_axes(const struct plot *plot, FILE *out)
{
    for (int power = (int)plot->least_x; power <= plot->most_x; power++) {
        const double x = x_of(plot, pow(10, power));

        fprintf(out,
                "<path class=\"grid\" d=\"M%.1f %.0fV%.0f\"/>"
                "<text class=\"middle\" x=\"%.1f\" y=\"%.0f\">%s</text>\n",
                x, TOP, BOTTOM, x, BOTTOM + 17, shortened(pow(10, power)));
    }
    for (int power = (int)plot->least_y; power <= plot->most_y; power++) {
        const double y = y_of(plot, pow(10, power));

        fprintf(out,
                "<text class=\"end\" x=\"%.0f\" y=\"%.1f\">%s</text>"
                "<path class=\"grid\" d=\"M%.0f %.1fH%.0f\"/>\n",
                LEFT - 6, y + 4, shortened(pow(10, power)), LEFT, y, RIGHT);
    }
    fprintf(out,
            "<text class=\"middle\" x=\"%.0f\" y=\"%.0f\">operations per byte</text>\n"
            "<text class=\"middle\" transform=\"translate(14 %.0f) rotate(-90)\">GFLOP/s</text>\n",
            (LEFT + RIGHT) / 2, BOTTOM + 37, (TOP + BOTTOM) / 2);
}

static void draw_roofs(const struct plot *plot, FILE *out)
{
    const double x = x_of(plot, ridge_of(plot)), y = y_of(plot, plot->roofs.gflops);
    const double foot = y_of(plot, roof_at(plot, pow(10, plot->least_x)));

    fprintf(out,
            "<path class=\"roof\" d=\"M%.0f %.1fL%.1f %.1fH%.0f\"/>"
            "<path class=\"mean\" d=\"M%.1f %.1fV%.0f\"/>\n"
            "<text x=\"%.1f\" y=\"%.0f\">ridge %.3g</text>\n"
            "<text class=\"end\" x=\"%.0f\" y=\"%.1f\">%.4g GFLOP/s</text>\n"
            "<text transform=\"translate(%.0f %.1f) rotate(%.1f)\" x=\"8\" y=\"-15\">%.4g GB/s %s"
            "</text>\n",
            LEFT, foot, x, y, RIGHT, x, y, BOTTOM, x + 5, BOTTOM - 6, ridge_of(plot), RIGHT - 4,
            y - 14, plot->roofs.gflops, LEFT, foot, atan2(y - foot, x - LEFT) * 180 / M_PI,
            plot->roofs.gbytes, plot->slope->label);
}

static const char *name_of(const struct point *point)
{
    return point->part->kind == WHOLE ? "the whole" : title_of(point->part);
}

/* One with no time is hollow, and lies on the roof: the most that its intensity allows. */
static void draw_point(const struct plot *plot, size_t index, FILE *out)
{
    const struct point *point = &plot->points[index];
    const bool is_timed = !isnan(point->gflops);
    const double x = x_of(plot, point->intensity);
    const double y = y_of(plot, is_timed ? point->gflops : roof_at(plot, point->intensity));

    fprintf(out,
            "<g class=\"%s\"><title>%s: %.3g operations per byte</title>"
            "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"9\"/>"
            "<text class=\"middle\" x=\"%.1f\" y=\"%.1f\">%zu</text></g>\n",
            is_timed ? "timed" : "untimed", escaped(name_of(point)), point->intensity, x, y, x,
            y + 4, index + 1);
}

static struct table legend_of(const struct plot *plot)
{
    struct table table = {0};

    table_add_heading(&table, ">point,of,>operations,>per byte,limit,>GFLOP/s,>of the roof");
    FOR_EACH(point, plot->points, plot->count)
        table_add(&table, kept("%td", point - plot->points + 1), name_of(point),
                  grouped(point->operations), kept("%.3g", point->intensity),
                  point->intensity < ridge_of(plot) ? plot->slope->limit : "compute",
                  isnan(point->gflops) ? "" : kept("%.3f", point->gflops),
                  percent(point->gflops / roof_at(plot, point->intensity)));
    return table;
}

static void explain(const struct result *result, const struct column *intensity,
                    const struct slope *slope, const struct roofs *given, unsigned threads,
                    FILE *out)
{
    const char *host = intern(pmud_this_job().host);

    fprintf(out, "<p class=\"aside\">The points are %s, in %s. %s", slope->metric,
            escaped(intensity->unit), slope->caveat);
    if (threads > 0)
        fprintf(out, "%s measured on %s, with %u thread%s. ",
                given->gflops > 0   ? "The roof of bandwidth was"
                : given->gbytes > 0 ? "The roof of operations was"
                                    : "The roofs were",
                escaped(host), threads, threads > 1 ? "s" : "");
    if (given->is_disturbed)
        fputs("<b>That is too low, because other programs were using the CPUs.</b> ", out);
    if (threads > 0 && texts_differ(host, result->origin.host))
        fprintf(out, "<b>The job ran elsewhere:</b> give its roofs with --peak-flops and %s. ",
                slope->option);
    if (result->origin.is_simulated)
        fputs("A simulated run has no real time, so each point shows only its intensity against "
              "the ridge, and lies on the roof that this allows.",
              out);
    else if (result->hosts > 1)
        fputs("Rates are per host.", out);
    fputs("</p>\n", out);
}

bool draw_roofline(const struct result *result, struct roofs roofs, FILE *out)
{
    const struct column *intensity = find_intensity(result);
    struct plot plot = {.slope = slopes};

    if (intensity != NULL)
        find_points(&plot, result, intensity->formula);
    if (plot.count == 0)
        return false;
    while (strcasecmp(plot.slope->metric, intensity->name) != 0)
        plot.slope++;
    if (plot.slope->traffic == L3_READS)
        roofs.gbytes = roofs.l3_gbytes;
    plot.roofs = roofs;
    const unsigned threads = measure_roofs(&plot.roofs, plot.slope->traffic);
    if (plot.roofs.gbytes == 0) {
        fputs("<p class=\"aside\">There is no roofline, because Linux does not give the size of "
              "this machine's L2. Add --peak-l3-bandwidth.</p>\n",
              out);
        return false;
    }
    fit_axes(&plot);
    fputs("<h2>Roofline</h2>\n<div class=\"roofline\">\n", out);
    fputs("<svg viewBox=\"0 0 600 318\" role=\"img\" aria-label=\"roofline\">\n", out);
    draw_axes(&plot, out);
    draw_roofs(&plot, out);
    for (size_t i = plot.count; i-- > 0;)
        draw_point(&plot, i, out);
    fputs("</svg><div>\n", out);
    html_table(legend_of(&plot), out);
    roofs.is_disturbed = plot.roofs.is_disturbed;
    explain(result, intensity, plot.slope, &roofs, threads, out);
    fputs("</div></div>\n", out);
    return true;
}
