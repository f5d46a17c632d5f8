#include "wait_sites.h"

#include "analysis/core/call_site.h"
#include "analysis/core/in_view.h"
#include "layup/analysis/waits.h"

enum { BATCH_SIZE = 4096 };

struct site_waits {
    struct label label; /* its longest wait is the evidence */
    int64_t waited[WAIT_TYPE_COUNT], total;
};

struct tally {
    const struct analysis_request *request;
    struct store_reader *reader;
    struct error *err;
    bool has_failed;

    ARRAY(struct wait) batch; /* of one thread */
    size_t next;

    struct site_reader sites;
    struct buffer label;
    struct names labels;
    ARRAY(struct site_waits) rows;
};

static void add_wait(struct tally *tally, const struct wait *wait, uint32_t state, struct text site)
{
    buffer_clear(&tally->label);
    buffer_add_string(&tally->label, store_trace(tally->request->store)->states[state].name);
    buffer_add_text(&tally->label, site);
    uint32_t id = names_add(&tally->labels, buffer_text(&tally->label));
    if (id == tally->rows.count)
        ARRAY_PUSH(&tally->rows, (struct site_waits){.label = {tally->labels.texts.items[id].data,
                                                               state, wait->thread, wait->time}});
    struct site_waits *row = &tally->rows.items[id];
    int64_t length = common_length(wait->time, tally->request->selection.window);
    row->waited[wait->type] = sum_add(row->waited[wait->type], length);
    row->total = sum_add(row->total, length);
    if (range_length(wait->time) > range_length(row->label.time))
        row->label = (struct label){row->label.text, state, wait->thread, wait->time};
}

static bool pair_with_calls(void *context, const struct interval *calls, size_t count)
{
    struct tally *tally = context;
    const struct trace *trace = store_trace(tally->request->store);
    const struct wait *waits = tally->batch.items;
    for (const struct interval *call = calls; call < calls + count; call++) {
        while (tally->next < tally->batch.count && waits[tally->next].time.from < call->begin)
            tally->next++;
        const struct wait *wait = &waits[tally->next];
        if (tally->next == tally->batch.count || wait->time.from != call->begin ||
            wait->leave != call->end)
            continue;
        tally->next++;
        struct detail detail = {0};
        if (call->detail &&
            !store_detail(tally->reader, wait->thread, call->detail, &detail, tally->err))
            return !(tally->has_failed = true);
        struct text site = site_text(&tally->sites, &detail);
        if (site.size &&
            selection_includes(trace, &tally->request->selection, wait->thread, call->kind))
            add_wait(tally, wait, trace_state_of(trace, call->kind), site);
    }
    return true;
}

static bool flush(struct tally *tally)
{
    const struct wait *waits = tally->batch.items;
    if (tally->batch.count && !tally->has_failed) {
        struct scan scan = {
            .thread = waits->thread,
            .window = {waits->time.from, waits[tally->batch.count - 1].time.from + 1}};
        if (!store_scan(tally->reader, &scan, pair_with_calls, tally, tally->err))
            tally->has_failed = true;
    }
    tally->batch.count = tally->next = 0;
    return !tally->has_failed;
}

static bool gather(void *context, const struct wait *wait)
{
    struct tally *tally = context;
    if (tally->batch.count == BATCH_SIZE ||
        (tally->batch.count && tally->batch.items->thread != wait->thread))
        flush(tally);
    ARRAY_PUSH(&tally->batch, *wait);
    return !tally->has_failed;
}

static int compare_longest_first(const void *a, const void *b)
{
    const struct site_waits *x = a, *y = b;
    return x->total != y->total ? COMPARE(y->total, x->total)
                                : strcmp(x->label.text, y->label.text);
}

static struct table *table_of(struct tally *tally)
{
    static const char *const columns[] = {"late sender", "late receiver", "collective", NULL};
    ARRAY_SORT(&tally->rows, compare_longest_first);
    struct table *table = report_table("waits/sites", tally->rows.count, columns, tally->err);
    for (size_t i = 0; table && i < tally->rows.count; i++) {
        table->rows[i] = tally->rows.items[i].label;
        table->rows[i].text = arena_copy(&table->arena, text_of(table->rows[i].text));
        for (size_t type = 0; type < WAIT_TYPE_COUNT; type++)
            *table_at(table, i, type) = time_value(tally->rows.items[i].waited[type]);
    }
    return table;
}

bool add_wait_sites(const struct analysis_request *request, table_list *tables, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    ARRAY(uint32_t) threads = {0};
    for (uint32_t thread = 0; thread < trace->thread_count; thread++)
        if (thread_has_sites(trace, thread) && thread_in_view(trace, &request->selection, thread))
            ARRAY_PUSH(&threads, thread);
    if (!threads.count)
        return true;
    struct tally tally = {request, store_take_reader(request->store, request->cancel), .err = err};
    bool ok = waits_visit(request, threads.items, threads.count, gather, &tally, err) &&
              flush(&tally) && (!tally.rows.count || table_list_add(tables, table_of(&tally)));
    store_give_back(tally.reader);
    site_reader_free(&tally.sites);
    buffer_free(&tally.label);
    names_free(&tally.labels);
    free(tally.rows.items);
    free(tally.batch.items);
    free(threads.items);
    return ok;
}
