/* Steps that took far longer than the median. A slow first step is warm-up. */
#include "analysis/core/in_view.h"
#include "analysis/profile/step_list.h"
#include "detectors.h"
#include "layup/analysis/state_label.h"

/* Of the time in all steps. */
enum { COST_PERCENT = 3 };

struct slow_group {
    const struct step *slowest;
    size_t count;
    int64_t cost;
};

static const char *cause_text(const struct step_list *list, const struct step_cause *cause,
                              struct arena *arena)
{
    if (cause->state_count == 0)
        return "";
    const struct trace *trace = store_trace(list->request->store);
    const struct state_excess *most = &cause->states[0];
    return arena_printf(arena, " %s %s spent %s more than usual %s%s.",
                        cause->is_shared ? "No one rank is to blame; for one, rank" : "Rank",
                        trace->ranks[trace->threads[cause->thread].rank].label,
                        format_duration(most->time - most->usual).text,
                        most->state == NO_ID ? "outside any other state" : "in ",
                        most->state == NO_ID ? "" : state_label(trace, most->state, arena));
}

/* The finding that already names a rank, or its node, as slow. */
static struct finding *finding_on(struct findings *findings, const struct trace *trace,
                                  uint32_t rank)
{
    for (size_t i = 0; i < findings->items.count; i++) {
        struct finding *found = &findings->items.items[i];
        if (((found->kind == FINDING_STRAGGLER || found->kind == FINDING_RECORDER) &&
             found->rank == rank) ||
            (found->kind == FINDING_SLOW_NODE &&
             trace->ranks[found->rank].node == trace->ranks[rank].node))
            return found;
    }
    return NULL;
}

static bool report_group(const struct step_list *list, const struct slow_group *group,
                         struct findings *findings, struct error *err)
{
    const struct trace *trace = store_trace(list->request->store);
    const struct step *step = group->slowest;
    struct step_cause cause;
    if (!step_explain(list, step, &cause, err))
        return false;
    struct arena *arena = &findings->arena;
    uint32_t rank =
        cause.state_count > 0 && !cause.is_shared ? trace->threads[cause.thread].rank : NO_ID;
    struct finding *known = rank == NO_ID ? NULL : finding_on(findings, trace, rank);
    if (known) {
        known->text =
            arena_printf(arena, "%s It made %s take %s against a median of %s%s.", known->text,
                         step_name(trace, step, arena), format_duration(step_length(step)).text,
                         format_duration(step_length(list->median)).text,
                         group->count > 1 ? arena_printf(arena, "; %zu of %zu steps were slow",
                                                         group->count, list->steps.count)
                                          : "");
        return true;
    }
    const char *opening = step->is_first ? "The first step, " : "";
    if (group->count > 1)
        opening = arena_printf(arena, "%zu of %zu steps were slow; the slowest, ", group->count,
                               list->steps.count);
    struct finding finding = {
        .kind = step->is_first ? FINDING_WARM_UP : FINDING_SLOW_STEP,
        .rank = rank,
        .cost = group->cost,
        .text = arena_printf(arena, "%s%s%s took %s against a median of %s.%s", opening,
                             step_name(trace, step, arena), *opening ? "," : "",
                             format_duration(step_length(step)).text,
                             format_duration(step_length(list->median)).text,
                             cause_text(list, &cause, arena)),
        .evidence = step->longest,
        .report = "steps",
        .gain = group->cost / list->median->rank_count,
    };
    if (cause.state_count > 0)
        finding.evidence = (struct label){"", cause.states[0].state, cause.thread, cause.time};
    findings_add(findings, finding);
    return true;
}

static bool report_slow(const struct step_list *list, struct findings *findings, struct error *err)
{
    struct range window = list->request->selection.window;
    struct slow_group groups[2] = {0}; /* later steps, and the first */
    int64_t usual = list->median->total / list->median->rank_count, total = 0;
    for (size_t i = 0; i < list->steps.count; i++) {
        const struct step *step = &list->steps.items[i];
        total = sum_add(total, step->total);
        if (!step->is_slow || step->longest.time.from < window.from ||
            step->longest.time.to > window.to)
            continue;
        struct slow_group *group = &groups[step->is_first];
        group->count++;
        group->cost =
            sum_add(group->cost, MAX(0, step->total - scale_down(usual, step->rank_count, 1)));
        if (!group->slowest || step_length(step) > step_length(group->slowest))
            group->slowest = step;
    }
    if (total == SUM_OVERFLOW) /* steps count whole, also beyond the window */
        return fail(err, TOO_MUCH_TIME);
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (groups[i].slowest && groups[i].cost >= scale_down(total, COST_PERCENT, 100) &&
            !report_group(list, &groups[i], findings, err))
            return false;
    return true;
}

bool find_slow_steps(const struct analysis_request *request, const struct classes *classes,
                     struct findings *findings, struct error *err)
{
    struct step_list list;
    bool ok = step_list_compute(&list, request, classes, STEPS_MARKED, err) &&
              (!list.median || report_slow(&list, findings, err));
    step_list_free(&list);
    return ok;
}
