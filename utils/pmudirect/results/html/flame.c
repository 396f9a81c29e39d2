/* A flame graph: each function is a box as wide as its count with its callees, which stand on it.
 */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "utils/pmudirect/results/html/html.h"
#include "utils/pmudirect/results/tables.h"

#define WIDTH 1150.0
#define ROW 18.0
#define LETTER_WIDTH 6.6
#define NARROWEST 1.0
#define DEEPEST 60
#define MOST_GRAPHS 8

struct graph {
    const struct result *result;
    const struct column *event;
    double whole;
    unsigned depth; /* of the highest box */
};

static double width_of(const struct graph *graph, const struct part *call)
{
    return WIDTH * fmax(0, (double)value_of(graph->result, call, graph->event)) / graph->whole;
}

/* A function has one colour wherever it stands, and in every graph. */
static unsigned colour_of(const char *name)
{
    unsigned hash = 0;

    for (; *name != '\0'; name++)
        hash = (31 * hash + (unsigned char)*name) % 65521;
    return hash % 5;
}

static void draw_box(const struct graph *graph, const struct part *call, double x, unsigned depth,
                     FILE *out)
{
    const double width = width_of(graph, call), y = ROW * (graph->depth - depth);
    const char *title = call->kind == WHOLE ? "all" : title_of(call);
    /* Code with no symbol is known only by its library. */
    const char *name =
        call->kind == WHOLE || strcmp(call->name, "???") == 0 ? title : readable_name(call);

    fprintf(out,
            "<svg x=\"%.1f\" y=\"%.0f\" width=\"%.1f\" height=\"%.0f\"><title>%s: %s, %s</title>"
            "<rect class=\"f%u\" width=\"%.1f\" height=\"%.0f\"/>",
            x, y, width, ROW, escaped(title),
            value_as_text(graph->event, value_of(graph->result, call, graph->event)),
            percent(width / WIDTH), colour_of(name), fmax(width - 1, 0.5), ROW - 1);
    /* The inner svg cuts off what does not fit. */
    if (width > 4 * LETTER_WIDTH)
        fprintf(out, "<text x=\"3\" y=\"13\">%s</text>",
                escaped(kept("%.200s %s", name, percent(width / WIDTH))));
    fputs("</svg>\n", out);
}

static void draw_graph(struct graph graph, FILE *out)
{
    double next_x[DEEPEST + 2] = {0};

    for (const struct part *call = &graph.result->whole; call != NULL; call = next_in_tree(call))
        if (width_of(&graph, call) >= NARROWEST)
            graph.depth = MAX(graph.depth, MIN(depth_of(call), DEEPEST));
    fprintf(out,
            "<svg class=\"flame\" viewBox=\"0 0 %.0f %.0f\" role=\"img\" aria-label=\"flame graph "
            "of %s\">\n",
            WIDTH, ROW * (graph.depth + 1), escaped(graph.event->name));
    for (const struct part *call = &graph.result->whole; call != NULL; call = next_in_tree(call)) {
        const unsigned depth = depth_of(call);

        if (depth > DEEPEST)
            continue;
        if (width_of(&graph, call) >= NARROWEST)
            draw_box(&graph, call, next_x[depth], depth, out);
        next_x[depth + 1] = next_x[depth];
        next_x[depth] += width_of(&graph, call);
    }
    fputs("</svg>\n", out);
}

void draw_flame_graphs(const struct result *result, FILE *out)
{
    const struct column *first = share_event_of(result);
    size_t count = 1;

    if (result->parts[FUNCTION].count == 0 || result->whole.first_call == NULL || first == NULL)
        return;
    fprintf(out,
            "<h2>Callers</h2>\n<p class=\"aside\">Each function stands on its caller, and is as "
            "wide as its "
            "share of <b>%s</b> with all that it calls. Point at one for its count.</p>\n",
            escaped(first->name));
    draw_graph(
        (struct graph){result, first, .whole = (double)value_of(result, &result->whole, first)},
        out);
    FOR_EACH_EVENT(event, result) {
        if (event == first || !is_shared_out(result, event) || count++ >= MOST_GRAPHS)
            continue;
        fprintf(out, "<details><summary>The same by <b>%s</b></summary>\n", escaped(event->name));
        draw_graph(
            (struct graph){result, event, .whole = (double)value_of(result, &result->whole, event)},
            out);
        fputs("</details>\n", out);
    }
}
