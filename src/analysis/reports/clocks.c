/* The offsets between clocks, as messages and collectives bound them. */
#include "analysis/context/shared.h"
#include "analysis/waits/offsets.h"

#include "layup/analysis/report.h"

#include <math.h>

static void add_notes(struct table *table, const struct trace *trace, const struct offsets *offsets,
                      uint64_t backward_after)
{
    table_add_note(table,
                   "How far each %s's clock is ahead of rank %s's, over the whole run: (d1 - d2) / "
                   "2, give or take (d1 + d2) / 2, from the quickest signal each way. A signal is "
                   "a message, or one rank's entry into a collective as another sees it.",
                   offsets->is_by_rank ? "rank" : "node", trace->ranks[0].label);
    if (offsets->seen.backward)
        table_add_note(table,
                       "%s of %s signals arrive before they were sent; with --align messages, %s.",
                       format_count(offsets->seen.backward).text,
                       format_count(offsets->seen.count).text, format_count(backward_after).text);
    else
        table_add_note(table,
                       "None of %s signals arrives before it was sent: the clocks may well agree, "
                       "and --align messages leaves them.",
                       format_count(offsets->seen.count).text);
    uint32_t fastest = 0;
    for (uint32_t rank = 1; rank < trace->rank_count; rank++)
        if (fabs(offsets->of_rank[rank].rate) > fabs(offsets->of_rank[fastest].rate))
            fastest = rank;
    double rate = offsets->of_rank[fastest].rate;
    if (offsets->has_rates)
        table_add_note(table,
                       "The clocks drift, so the offsets are those in the middle of the run. That "
                       "of %s %s drifts most: it %s %s a second.",
                       offsets->is_by_rank ? "rank" : "node",
                       offsets_label(offsets, trace, offsets_clock_of(offsets, trace, fastest)),
                       rate > 0 ? "gains" : "loses",
                       format_duration(llround(fabs(rate / (1 - rate)) * 1e9)).text);
    if (offsets->has_wander)
        table_add_note(table, "The clocks also change their speed during the run.");
    if (!offsets->is_in_order)
        table_add_note(
            table, "No correction fits all signals: a clock jumped, or calls are wrongly matched.");
}

static struct table *clock_table(const struct trace *trace, const struct offsets *offsets,
                                 struct error *err)
{
    static const char *const columns[] = {"offset", "error", "basis", NULL};
    static const char *const bases[] = {"both ways", "one way", "no traffic"};
    struct table *table = report_table("clocks", offsets->clock_count, columns, err);
    if (table)
        table->digits = 9;
    for (size_t i = 0; table && i < offsets->clock_count; i++) {
        const struct clock *clock = &offsets->clocks[i];
        table->rows[i].text = arena_copy(&table->arena, text_of(offsets_label(offsets, trace, i)));
        if (clock->first_rank != NO_ID)
            table->rows[i].thread = trace->ranks[clock->first_rank].first_thread;
        if (clock->basis != BASIS_NONE) {
            *table_at(table, i, 0) = time_value(clock->offset);
            table_at(table, i, 0)->is_estimate = clock->first_rank != 0;
        }
        if (clock->basis == BASIS_BOTH_WAYS)
            *table_at(table, i, 1) = time_value(clock->error);
        *table_at(table, i, 2) =
            text_value(table, clock->first_rank == 0 ? "reference" : bases[clock->basis]);
    }
    return table;
}

static bool fill(const struct analysis_request *request, const struct matching *matching,
                 table_list *tables, struct error *err)
{
    struct offsets offsets;
    struct min_latencies after = {0};
    bool ok = offsets_estimate(request, matching, false, &offsets, err) &&
              (!offsets.seen.backward ||
               latencies_measure(request, matching, offsets.of_rank, &after, err));
    struct table *table = ok ? clock_table(matching->trace, &offsets, err) : NULL;
    if (table)
        add_notes(table, matching->trace, &offsets, after.backward);
    latencies_free(&after);
    offsets_free(&offsets);
    return table_list_add(tables, table);
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    const struct matching *matching = analysis_matching(request, err);
    if (!matching)
        return false;
    if (matching->trace->rank_count > 1 && (matching->facts.messages || matching->facts.barriers))
        return fill(request, matching, tables, err);
    return report_unavailable(
        tables, "clocks", "the trace has no messages or all-to-all collectives between ranks", err);
}

static bool applies(const struct trace *trace, unsigned classes)
{
    return applies_to_waits(trace, classes) ||
           (trace->rank_count > 1 && applies_to_messages(trace, classes));
}

const struct report clocks_report = {"clocks", "offsets between the nodes' clocks", compute,
                                     .applies = applies};
