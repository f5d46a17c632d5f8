/* Clocks so far apart that the timeline misleads. */
#include "analysis/context/shared.h"
#include "analysis/waits/offsets.h"
#include "detectors.h"

#include <math.h>

static const char *symptom(const struct matching *matching, struct arena *arena)
{
    if (matching->facts.backward_messages)
        return arena_printf(arena, "%s of %s messages %s to arrive before being sent",
                            format_count(matching->facts.backward_messages).text,
                            format_count(matching->facts.messages).text,
                            matching->facts.backward_messages == 1 ? "seems" : "seem");
    return arena_printf(arena,
                        "in %s of %s collectives, one rank seems to leave before another enters",
                        format_count(matching->facts.backward_barriers).text,
                        format_count(matching->facts.barriers).text);
}

/* The transit that goes furthest backward proves that two clocks differ by so much. */
static void tell(const struct matching *matching, const struct offsets *offsets,
                 struct findings *findings)
{
    const struct trace *trace = matching->trace;
    const struct min_latency *worst = offsets->seen.items.items;
    for (size_t i = 1; i < offsets->seen.items.count; i++)
        if (offsets->seen.items.items[i].least < worst->least)
            worst = &offsets->seen.items.items[i];
    /* Of the two, the odd one is further from the mean of all. */
    double mean = 0;
    for (size_t rank = 0; rank < trace->rank_count; rank++)
        mean += (double)offsets->of_rank[rank].offset / (double)trace->rank_count;
    bool is_ahead = fabs((double)offsets->of_rank[worst->from].offset - mean) >=
                    fabs((double)offsets->of_rank[worst->to].offset - mean);
    uint32_t odd = is_ahead ? worst->from : worst->to, other = is_ahead ? worst->to : worst->from;
    const char *owner = offsets->is_by_rank ? "rank" : "node";
    const char *text =
        arena_printf(&findings->arena, "The clock of %s %s is at least %s %s that of %s %s: %s. %s",
                     owner, offsets_label(offsets, trace, offsets_clock_of(offsets, trace, odd)),
                     format_duration(-worst->least).text, is_ahead ? "ahead of" : "behind", owner,
                     offsets_label(offsets, trace, offsets_clock_of(offsets, trace, other)),
                     symptom(matching, &findings->arena),
                     offsets->is_in_order
                         ? "That costs no time, but misleads; --align messages corrects it."
                         : "It also drifts unevenly, so --align messages corrects only a part.");
    findings_add(findings, (struct finding){.kind = FINDING_CLOCK_SKEW,
                                            .rank = odd,
                                            .text = text,
                                            .evidence = offsets->seen.evidence,
                                            .report = "clocks"});
}

/* Collectives that name no communicator may belong to different ones, and so prove nothing. */
bool find_clock_skew(const struct analysis_request *request, const struct classes *classes,
                     struct findings *findings, struct error *err)
{
    (void)classes;
    const struct matching *matching = analysis_matching(request, err);
    if (!matching || !matching->facts.doubts_clocks)
        return matching != NULL;
    if (!matching->facts.backward_messages && !matching->facts.backward_in_communicators) {
        findings_note(findings, "Some ranks seem to leave a collective before others enter it. "
                                "Either the clocks disagree, "
                                "and --align messages helps, or the calls are on different "
                                "communicators, which the trace does not name.");
        return true;
    }
    struct offsets offsets = {0};
    bool ok = offsets_estimate(request, matching, false, &offsets, err);
    if (ok && offsets.seen.backward)
        tell(matching, &offsets, findings);
    offsets_free(&offsets);
    return ok;
}
