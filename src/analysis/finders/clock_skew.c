/* Clocks so far apart that the timeline misleads. */
#include "../finders.h"
#include "../waits/offsets.h"

#include <math.h>

/* The transit that goes furthest backward proves that two clocks differ by so much. */
static void tell(const struct trace *trace, const struct offsets *offsets,
                 struct findings *findings)
{
    const struct transit *worst = offsets->seen.items.items;
    for (size_t i = 1; i < offsets->seen.items.count; i++)
        if (offsets->seen.items.items[i].least < worst->least)
            worst = &offsets->seen.items.items[i];
    /* Of the two, the odd one is further from the mean of all. */
    double mean = 0;
    for (size_t rank = 0; rank < trace->rank_count; rank++)
        mean += (double)offsets->of_rank[rank] / (double)trace->rank_count;
    bool is_ahead = fabs((double)offsets->of_rank[worst->from] - mean) >=
                    fabs((double)offsets->of_rank[worst->to] - mean);
    uint32_t odd = is_ahead ? worst->from : worst->to, other = is_ahead ? worst->to : worst->from;
    const char *owner = offsets->is_by_rank ? "rank" : "node";
    const char *text = arena_printf(
        &findings->arena,
        "The clock of %s %s is at least %s %s that of %s %s: %s of %s transits arrive before they "
        "were sent. %s",
        owner, offsets_label(offsets, trace, offsets_clock_of(offsets, trace, odd)),
        format_duration(-worst->least).text, is_ahead ? "ahead of" : "behind", owner,
        offsets_label(offsets, trace, offsets_clock_of(offsets, trace, other)),
        format_count(offsets->seen.backward).text, format_count(offsets->seen.count).text,
        offsets->drifts ? "It also drifts, so --align messages corrects only a part."
                        : "That costs no time, but misleads; --align messages corrects it.");
    findings_add(findings, (struct finding){.kind = "clock-skew",
                                            .rank = odd,

                                            .text = text,
                                            .evidence = offsets->seen.evidence,
                                            .options = "--report clocks"});
}

bool find_clock_skew(const struct inquiry *inquiry, const struct classes *classes,
                     struct findings *findings, struct error *err)
{
    struct matching *matching = matching_new(inquiry, classes, err);
    struct offsets offsets = {0};
    bool ok = matching && (!matching->doubts_clocks || offsets_estimate(matching, &offsets, err));
    if (ok && offsets.seen.backward)
        tell(matching->trace, &offsets, findings);
    offsets_free(&offsets);
    matching_free(matching);
    return ok;
}
