#include "utils/pmudirect/results/gate.h"

#include <math.h>
#include <string.h>

/* The noise is so many standard deviations of the difference between two runs. */
#define DEVIATIONS 2

static const struct limit *find_limit(const struct gate *gate, const char *name)
{
    FOR_EACH(limit, gate->limits, gate->limit_count)
        if (name == NULL || limit->name == NULL ? limit->name == name
                                                : strcasecmp(limit->name, name) == 0)
            return limit;
    return NULL;
}

/* An event's name may hold = too. */
void add_limit(struct gate *gate, const char *text)
{
    const char *sign = strrchr(text, '='), *number = sign != NULL ? sign + 1 : text;
    struct items name = {0};
    char *end;

    if (sign != NULL)
        add_items(&name, kept("%.*s", (int)(sign - text), text));
    const struct limit limit = {name.count == 1 ? name.each[0] : NULL, strtold(number, &end)};
    free(name.each);
    if (end == number || end[strspn(end, " %")] != '\0' || !(limit.percent >= 0) ||
        isinf(limit.percent) || (sign != NULL && (limit.name == NULL || *limit.name == '\0')))
        misuse("--fail-above takes a percentage, such as 2%% or PAPI_TOT_INS=0.5%%, not '%s'",
               text);
    if (find_limit(gate, limit.name) != NULL && limit.name != NULL)
        misuse("%s has two limits", limit.name);
    if (find_limit(gate, limit.name) != NULL)
        misuse("two limits name no event; write each as in --fail-above PAPI_TOT_INS=2%%");
    *PUSH(gate->limits, gate->limit_count) = limit;
}

bool is_named(const struct gate *gate, const char *name)
{
    FOR_EACH(wanted, gate->wanted.each, gate->wanted.count)
        if (strcasecmp(*wanted, name) == 0)
            return true;
    return find_limit(gate, name) != NULL;
}

bool is_shown(const struct gate *gate, const struct column *column)
{
    return gate->wanted.count == 0 || is_named(gate, column->name);
}

/* Time varies from run to run, and many metrics are better when they rise. */
long double limit_of(const struct gate *gate, const struct column *column)
{
    const struct limit *limit = find_limit(gate, column->name);

    if (limit == NULL && (is_named(gate, column->name) ||
                          (gate->wanted.count == 0 && !column->is_metric && !column->is_clock)))
        limit = find_limit(gate, NULL);
    return limit != NULL ? limit->percent : NAN;
}

const char *judge_change(struct gate *gate, const struct column *column, bool is_gated,
                         struct summary old, struct summary new)
{
    const long double rise = new.value - old.value, limit = is_gated ? limit_of(gate, column) : NAN;
    const double noise = DEVIATIONS * hypot(fmax(old.stddev, 0), fmax(new.stddev, 0));

    if (is_gated && column->is_clock && isnan(limit) && find_limit(gate, NULL) != NULL)
        return "time is judged only if it is named";
    gate->judged += isnan(rise + limit) ? 0 : 1;
    if (rise != 0 && fabsl(rise) <= noise)
        return kept("within the noise of %.*f", noise < 100 ? 3 : 0, noise);
    if (!(100 * rise > limit * fabsl(old.value)))
        return "";
    gate->failed++;
    return kept("rose by more than %Lg%%", limit);
}

const char *verdict_of(const struct gate *gate)
{
    const char *limit =
        gate->limit_count == 1 ? kept("%Lg%%", gate->limits[0].percent) : "the limit";

    if (gate->failed > 0)
        return kept("%zu of %zu counts rose by more than %s.", gate->failed, gate->judged, limit);
    if (gate->limit_count == 1 && gate->limits[0].name != NULL)
        return kept("%s did not rise by more than %s.", gate->limits[0].name, limit);
    return kept("No %s rose by more than %s.", gate->limit_count == 1 ? "event" : "count", limit);
}
