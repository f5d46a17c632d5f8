#include "verdict.h"

#include "analysis/context/shared.h"
#include "analysis/waits/useful.h"

#include <math.h>
#include <stdio.h>

enum { FEWEST_STEPS = 4 };                /* for quartiles */
static const double least_growth = 0.005; /* less would read as 0% */
static const double least_part = 1.0 / 3; /* of the change, for a cause to be named */

static double change_of_length(const struct side_facts *sides)
{
    return (double)(sides[AFTER].length - sides[BEFORE].length);
}

static bool is_whole_run(const struct side_facts *side)
{
    const struct analysis_request *request = side->list->request;
    return request->selection.window.from <= 0 &&
           request->selection.window.to >= store_trace(request->store)->span;
}

static int64_t interquartile_range(const struct step_list *list)
{
    size_t count = list->steps.count;
    int64_t *lengths = xcalloc(count, sizeof *lengths);
    for (size_t i = 0; i < count; i++)
        lengths[i] = step_length(&list->steps.items[i]);
    qsort(lengths, count, sizeof *lengths, compare_times);
    int64_t range = lengths[count - 1 - count / 4] - lengths[count / 4];
    free(lengths);
    return range;
}

static bool say_if_within_steps(const struct side_facts *sides, struct buffer *out)
{
    size_t before = sides[BEFORE].list->steps.count, after = sides[AFTER].list->steps.count;
    size_t count = MIN(before, after);
    if (count < FEWEST_STEPS || MAX(before, after) - count > count / 10)
        return false;
    int64_t spread =
        MIN(interquartile_range(sides[BEFORE].list), interquartile_range(sides[AFTER].list));
    int64_t change = llabs(sides[AFTER].length - sides[BEFORE].length) / (int64_t)count;
    if (change >= spread)
        return false;
    buffer_printf(out, ", within the spread between iterations: %s a step, where steps vary by %s",
                  format_duration(change).text, format_duration(spread).text);
    return true;
}

bool steps_differ(const struct step_list *before, const struct step_list *after, size_t parts)
{
    size_t fewer = MIN(before->steps.count, after->steps.count);
    bool is_inferred =
        fewer && (before->median->longest.state == NO_ID || after->median->longest.state == NO_ID);
    return MAX(before->steps.count, after->steps.count) - fewer > (is_inferred ? fewer / parts : 0);
}

static bool has_all_steps(const struct side_facts *side)
{
    return side->list->median && !side->list->is_cut && is_whole_run(side);
}

static bool say_if_unlike(const struct side_facts *sides, struct buffer *out)
{
    uint64_t before = (uint64_t)sides[BEFORE].rank_count, after = (uint64_t)sides[AFTER].rank_count;
    const char *what = "rank";
    if (before == after && has_all_steps(&sides[BEFORE]) && has_all_steps(&sides[AFTER]) &&
        steps_differ(sides[BEFORE].list, sides[AFTER].list, 10)) {
        before = sides[BEFORE].list->steps.count;
        after = sides[AFTER].list->steps.count;
        what = "step";
    }
    if (before != after)
        buffer_printf(out, ", with %s %s%s instead of %s", format_count(after).text, what,
                      after == 1 ? "" : "s", format_count(before).text);
    return before != after;
}

struct useful {
    double mean, most; /* over the ranks; 0 without MPI */
};

static bool measure_useful(const struct side_facts *side, struct useful *useful, struct error *err)
{
    const struct analysis_request *request = side->list->request;
    const struct matching *matching = analysis_matching(request, err);
    if (!matching)
        return false;
    bool has_mpi = false;
    for (size_t i = 0; i < matching->trace->thread_count; i++)
        has_mpi |= matching->tapes[i].has_mpi;
    struct period period = {.time = request->selection.window};
    if (has_mpi && !useful_times(request, matching, &period, 1, err))
        return false;
    if (period.sum != SUM_OVERFLOW)
        *useful =
            (struct useful){(double)period.sum / (double)side->rank_count, (double)period.most};
    return true;
}

struct cause {
    const char *name;
    double effect; /* on the length, as a share of its change */
    double values[SIDE_COUNT];
    bool is_share;
};

static void say_cause(const char *lead, const struct cause *cause, struct buffer *out)
{
    const double *values = cause->values;
    buffer_printf(out, "%s%s %s from ", lead, cause->name,
                  values[AFTER] > values[BEFORE] ? "rose" : "fell");
    int digits = fabs(values[AFTER] - values[BEFORE]) < 0.02;
    if (cause->is_share)
        buffer_printf(out, "%.*f%% to %.*f%%", digits, 100 * values[BEFORE], digits,
                      100 * values[AFTER]);
    else
        buffer_printf(out, "%s to %s", format_duration((int64_t)values[BEFORE]).text,
                      format_duration((int64_t)values[AFTER]).text);
}

static int compare_effects(const void *a, const void *b)
{
    return COMPARE(((const struct cause *)b)->effect, ((const struct cause *)a)->effect);
}

/* The length is mean(u) / load balance, plus what is left to the busiest rank. The logarithmic mean
 * splits the change of that quotient, so that the three effects add up to the whole change.
 * True if mean(u) is the first cause. */
static bool say_causes(const struct side_facts *sides, const struct useful *useful,
                       struct buffer *out)
{
    struct cause causes[] = {{.name = "the mean time outside MPI"},
                             {.name = "load balance", .is_share = true},
                             {.name = "the busiest rank's communication and waiting"}};
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++) {
        causes[0].values[side] = useful[side].mean;
        causes[1].values[side] = useful[side].mean / useful[side].most;
        causes[2].values[side] = MAX((double)sides[side].length - useful[side].most, 0);
    }
    double change = change_of_length(sides), grown = useful[AFTER].most - useful[BEFORE].most;
    double ratio = log(useful[AFTER].most / useful[BEFORE].most);
    double weight = fabs(ratio) > 1e-9 ? grown / ratio : useful[BEFORE].most;
    causes[0].effect = weight * log(useful[AFTER].mean / useful[BEFORE].mean) / change;
    causes[1].effect = grown / change - causes[0].effect;
    causes[2].effect = 1 - grown / change;
    bool is_work = causes[0].effect > MAX(causes[1].effect, causes[2].effect);
    qsort(causes, COUNT_OF(causes), sizeof *causes, compare_effects);

    say_cause(": ", &causes[0], out);
    if (causes[1].effect >= least_part)
        say_cause(", and ", &causes[1], out);
    if (causes[2].effect <= -least_part)
        say_cause(", although ", &causes[2], out);
    return is_work;
}

/* Which thread holds the others up is not known here, so this states a fact and claims no cause. */
static void say_state(const struct side_facts *sides, const char *state, struct buffer *out)
{
    enum { LONGEST_NAME = 200 };
    int64_t before = sides[BEFORE].state_time, after = sides[AFTER].state_time;
    if (!state || strlen(state) > LONGEST_NAME ||
        (double)(after - before) / change_of_length(sides) < least_part)
        return;
    buffer_printf(out, "; the work that %s most is %s, from %s to %s over all threads",
                  after > before ? "grew" : "shrank", state, format_duration(before).text,
                  format_duration(after).text);
}

static bool say_why(const struct side_facts *sides, const char *state, struct buffer *out,
                    struct error *err)
{
    struct useful useful[SIDE_COUNT] = {0};
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++)
        if (sides[side].rank_count > 1 && !measure_useful(&sides[side], &useful[side], err))
            return false;
    bool has_mpi = useful[BEFORE].mean > 0 && useful[AFTER].mean > 0;
    if (!has_mpi || say_causes(sides, useful, out))
        say_state(sides, state, out);
    return true;
}

bool verdict_compute(const struct side_facts sides[SIDE_COUNT], const char *state,
                     struct verdict *verdict, struct error *err)
{
    const struct side_facts *before = &sides[BEFORE], *after = &sides[AFTER];
    double change = change_of_length(sides);
    bool has_several = before->run_count > 1 || after->run_count > 1;
    *verdict = (struct verdict){
        .growth = change > 0 ? HUGE_VAL : 0,
        .is_within_runs =
            has_several && after->shortest <= before->longest && before->shortest <= after->longest,
    };
    if (before->length > 0)
        verdict->growth = change / (double)before->length;

    struct buffer text = {0};
    bool ok = true;
    double size = fabs(verdict->growth);
    if (size < least_growth) {
        buffer_add_string(&text, change != 0 ? "About the same length" : "The same length");
        say_if_unlike(sides, &text);
    } else if (isinf(size)) {
        buffer_add_string(&text, "Slower: the run before has no length");
    } else {
        buffer_printf(&text, "%.*f%% %s", size < 0.095 || (change < 0 && size > 0.99), 100 * size,
                      change > 0 ? "slower" : "faster");
        if (verdict->is_within_runs)
            buffer_add_string(&text, ", within the spread between runs");
        else if (!say_if_unlike(sides, &text) &&
                 (has_several || !say_if_within_steps(sides, &text)))
            ok = say_why(sides, state, &text, err);
    }
    snprintf(verdict->sentence, sizeof verdict->sentence, "%s.", buffer_string(&text));
    buffer_free(&text);
    return ok;
}
