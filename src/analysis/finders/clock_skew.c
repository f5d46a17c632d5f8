/* Clocks so far apart that the timeline misleads. */
#include "../finders.h"
#include "../waits/offsets.h"

#include <inttypes.h>

static void tell(const struct trace *trace, const struct offsets *offsets,
                 struct findings *findings)
{
    /* Where the reference itself is the odd one, all the others seem off by the same amount. */
    double mean = 0;
    for (size_t rank = 0; rank < trace->rank_count; rank++)
        mean += (double)offsets->of_rank[rank] / (double)trace->rank_count;
    size_t odd = 0, usual = 0;
    int64_t farthest = -1, nearest = INT64_MAX;
    for (size_t i = 0; i < offsets->clock_count; i++) {
        int64_t distance = imaxabs(offsets->clocks[i].offset - (int64_t)mean);
        if (offsets->clocks[i].basis == BASIS_NONE)
            continue;
        if (distance < nearest) {
            nearest = distance;
            usual = i;
        }
        if (distance >= farthest) {
            farthest = distance;
            odd = i;
        }
    }
    if (odd == usual && odd > 0)
        usual = 0;
    int64_t offset = offsets->clocks[odd].offset - offsets->clocks[usual].offset;
    const char *owner = offsets->is_by_rank ? "rank" : "node";
    const char *text = arena_printf(
        &findings->arena,
        "The clock of %s %s is about %s %s that of %s %s: %.0f%% of messages and collectives seem "
        "to arrive before they were sent. %s",
        owner, offsets_label(offsets, trace, odd), format_duration(imaxabs(offset)).text,
        offset < 0 ? "behind" : "ahead of", owner, offsets_label(offsets, trace, usual),
        100.0 * (double)offsets->seen.backward / (double)offsets->seen.count,
        offsets->drifts ? "It also drifts, so --align messages corrects only a part."
                        : "That costs no time, but misleads; --align messages corrects it.");
    findings_add(findings, (struct finding){.kind = "clock-skew",
                                            .rank = offsets->clocks[odd].first_rank,
                                            .is_estimate = true,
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
