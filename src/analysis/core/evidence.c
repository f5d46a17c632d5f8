#include "layup/analysis/evidence.h"

#include "in_view.h"
#include "layup/analysis/condition.h"

static void narrow_by_part(struct evidence *evidence, const struct trace *trace,
                           struct text dimension, struct text text)
{
    int64_t cpu;
    if (text_is(dimension, "cpu") && parse_integer(text, &cpu))
        evidence->cpu = (int32_t)cpu;
    for (size_t i = 0; text_is(dimension, "category") && i < trace->category_count; i++)
        if (text_is(text, i ? trace->categories[i] : "-"))
            evidence->category = trace->categories[i];
}

static void narrow(struct evidence *evidence, const struct trace *trace, struct text side,
                   const struct label *label)
{
    struct text second = side, first = text_split(&second, ':');
    /* Of the dimensions that narrow by their text, none has a colon in it, but a state may. */
    const char *colon = (text_is(second, "type") ? strchr : strrchr)(label->text, ':');
    struct text text = text_of(label->text);
    if (second.size && colon) {
        narrow_by_part(evidence, trace, second, text_of(colon + 1));
        text.size = (size_t)(colon - label->text);
    }
    narrow_by_part(evidence, trace, first, text);

    if (label->state != NO_ID)
        evidence->state = label->state;
    if (range_length(label->time) > 0)
        evidence->time = label->time;
    if (label->thread == NO_ID)
        return;
    bool is_one_thread = text_find(side, "thread") != NULL;
    if (!is_one_thread && text_find(side, "rank"))
        evidence->rank = trace->threads[label->thread].rank;
    else if (!is_one_thread && text_find(side, "node"))
        evidence->node = trace->threads[label->thread].node;
    else if (is_one_thread || !text_find(side, "cpu"))
        evidence->thread = label->thread;
}

struct evidence evidence_of_cell(const struct trace *trace, const struct table *table, size_t row,
                                 size_t column)
{
    struct evidence evidence = ANY_EVIDENCE;
    struct text title = text_of(table->title);
    narrow(&evidence, trace, text_split(&title, '/'), &table->rows[row]);
    narrow(&evidence, trace, text_split(&title, '/'), &table->columns[column]);
    return evidence;
}

static bool allows(uint32_t wanted, uint32_t id)
{
    return wanted == NO_ID || wanted == id;
}

static void choose_kinds(const struct analysis_request *request, const struct evidence *evidence,
                         uint32_t thread, bool *kinds)
{
    const struct trace *trace = store_trace(request->store);
    struct selection selection = request->selection;
    if (selection.view != VIEW_NODE_CPU)
        selection.rows = NULL;
    for (uint32_t i = 0; i < trace->kind_count; i++) {
        const struct kind *kind = &trace->kinds[i];
        kinds[i] =
            allows(evidence->state, kind->state) &&
            (evidence->cpu == NO_CPU || evidence->cpu == kind->cpu) &&
            (!evidence->category || evidence->category == trace->categories[kind->category]) &&
            selection_includes(trace, &selection, thread, i);
    }
}

static bool fits_thread(const struct analysis_request *request, const struct evidence *evidence,
                        uint32_t id)
{
    const struct trace *trace = store_trace(request->store);
    return allows(evidence->thread, id) && allows(evidence->rank, trace->threads[id].rank) &&
           allows(evidence->node, trace->threads[id].node) &&
           thread_is_shown(trace, &request->selection, id);
}

static bool keep_longest(void *context, const struct interval *intervals, size_t count)
{
    struct hit *hit = context;
    for (const struct interval *at = intervals; at < intervals + count; at++)
        if (!hit->is_found || at->end - at->begin > hit->interval.end - hit->interval.begin)
            *hit = (struct hit){true, hit->thread, *at};
    return true;
}

static bool is_running(const struct trace *trace, uint32_t state)
{
    uint32_t last = (uint32_t)trace->kind_count - 1;
    return trace->kind_count && trace_is_derived(trace, last) &&
           state == trace_state_of(trace, last);
}

bool evidence_longest(const struct analysis_request *request, const struct evidence *evidence,
                      struct hit *hit, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    const struct selection *selection = &request->selection;
    struct range time = range_length(evidence->time) > 0 ? evidence->time : selection->window;
    *hit = (struct hit){0};
    bool *kinds = xcalloc(trace->kind_count, sizeof *kinds);
    struct store_reader *reader = store_take_reader(request->store, request->cancel);

    /* Only a filter on node:cpu makes the kinds differ, from node to node. */
    bool ok = true, varies = selection->rows && selection->view == VIEW_NODE_CPU;
    uint32_t node = NO_ID;
    for (uint32_t id = 0; ok && id < trace->thread_count; id++) {
        if (!fits_thread(request, evidence, id))
            continue;
        if (node == NO_ID || (varies && node != trace->threads[id].node))
            choose_kinds(request, evidence, id, kinds);
        node = trace->threads[id].node;
        struct hit next = {.thread = id};
        struct scan scan = {id, time, kinds, .exclusive = EXCLUSIVE_WHOLE};
        if (is_running(trace, evidence->state))
            ok = scan_running_where(request, reader, id, time, keep_longest, &next, err);
        else if (selection->where)
            ok = scan_where(request, reader, &scan, keep_longest, &next, err);
        else
            ok = store_longest(reader, id, time, kinds, &next.interval, &next.is_found, err);
        if (ok && next.is_found &&
            (!hit->is_found ||
             next.interval.end - next.interval.begin > hit->interval.end - hit->interval.begin))
            *hit = next;
    }
    store_give_back(reader);
    free(kinds);
    return ok;
}
