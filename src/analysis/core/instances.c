#include "layup/analysis/instances.h"

#include "in_view.h"
#include "layup/analysis/condition.h"
#include "layup/trace/attributes.h"

const char *const instance_columns[INSTANCE_COLUMN_COUNT + 1] = {
    "state", "dur", "rank", "thread", "begin", "self", "bytes",
    "peer",  "tag", "node", "cpu",    "depth", "id",   NULL};

bool instance_column_falls(enum instance_column column)
{
    return column == INSTANCE_DURATION || column == INSTANCE_SELF || column == INSTANCE_BYTES;
}

static int64_t figure_of_detail(const struct detail *detail, enum field field)
{
    if (detail_has(detail, field))
        return detail->fields[field];
    int64_t figure = NO_FIGURE;
    struct buffer name = {0}, value = {0};
    if (detail_find(detail, field_name(field), &name, &value))
        parse_integer(buffer_text(&value), &figure);
    buffer_free(&name);
    buffer_free(&value);
    return figure;
}

static int64_t plain_figure(const struct trace *trace, const struct hit *hit,
                            enum instance_column column)
{
    const struct interval *interval = &hit->interval;
    const struct thread *thread = &trace->threads[hit->thread];
    const struct kind *kind = &trace->kinds[interval->kind];
    int64_t number = NO_FIGURE;
    switch (column) {
    case INSTANCE_STATE:
        return kind->state;
    case INSTANCE_DURATION:
        return interval->end - interval->begin;
    case INSTANCE_RANK:
        return trace->ranks[thread->rank].number;
    case INSTANCE_THREAD:
        parse_integer(text_of(thread->label), &number);
        return number;
    case INSTANCE_BEGIN:
        return interval->begin;
    case INSTANCE_SELF:
        return interval->exclusive;
    case INSTANCE_NODE:
        return thread->node;
    case INSTANCE_CPU:
        return kind->cpu == NO_CPU ? NO_FIGURE : kind->cpu;
    case INSTANCE_DEPTH:
        return interval->depth;
    case INSTANCE_ID:
        return kind->flags & KIND_DERIVED ? NO_FIGURE
                                          : (int64_t)(thread->first_interval_id + interval->index);
    default:
        return NO_FIGURE;
    }
}

bool instance_figure(const struct trace *trace, struct store_reader *reader, const struct hit *hit,
                     enum instance_column column, int64_t *figure, struct error *err)
{
    struct detail detail;
    *figure = plain_figure(trace, hit, column);
    if (column < INSTANCE_BYTES || column > INSTANCE_TAG || !hit->interval.detail)
        return true;
    if (!store_detail(reader, hit->thread, hit->interval.detail, &detail, err))
        return false;
    static const enum field fields[] = {FIELD_BYTES, FIELD_PEER, FIELD_TAG};
    *figure = figure_of_detail(&detail, fields[column - INSTANCE_BYTES]);
    return true;
}

/* ---- The best so far ---- */

struct entry {
    int64_t key; /* the least comes first */
    struct hit hit;
};

/* It gathers twice the limit, and then keeps the better half. */
struct shortlist {
    ARRAY(struct entry) entries;
    bool is_full;
    struct entry last; /* once it is full, whatever follows this cannot get in */
};

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    const struct interval *x = &a->hit.interval, *y = &b->hit.interval;
    if (a->key != b->key)
        return COMPARE(a->key, b->key);
    if (a->hit.thread != b->hit.thread)
        return COMPARE(a->hit.thread, b->hit.thread);
    return x->begin != y->begin ? COMPARE(x->begin, y->begin) : COMPARE(x->index, y->index);
}

static void cut_down(struct shortlist *list, size_t limit)
{
    ARRAY_SORT(&list->entries, compare_entries);
    if (list->entries.count < limit)
        return;
    list->entries.count = limit;
    list->is_full = true;
    list->last = list->entries.items[limit - 1];
}

static void offer(struct shortlist *list, struct entry entry, size_t limit)
{
    if (list->is_full && compare_entries(&entry, &list->last) > 0)
        return;
    ARRAY_PUSH(&list->entries, entry);
    if (list->entries.count == (list->is_full ? 2 * limit : limit))
        cut_down(list, limit);
}

/* ---- Reading ---- */

struct finder {
    const struct analysis_request *request;
    const struct trace *trace;
    struct instance_order order;
    size_t limit;
    bool *kinds;
    bool lists_running;
    struct shortlist lists[WORKER_LIMIT];
};

struct reading {
    const struct finder *finder;
    struct shortlist *list;
    struct store_reader *reader;
    struct scan scan;
    struct range begins; /* those that begin elsewhere belong to another slice */
    struct error *err;
    bool has_failed;
};

/* From this time on, the scan passes over what is too short to get in. No interval's exclusive time
 * exceeds its length, so the bar holds for that too. */
static void raise_bar(struct reading *reading, int64_t time)
{
    struct instance_order order = reading->finder->order;
    const struct entry *last = &reading->list->last;
    if (!reading->list->is_full || !order.falls ||
        (order.column != INSTANCE_DURATION && order.column != INSTANCE_SELF))
        return;
    bool loses_ties = reading->scan.thread != last->hit.thread
                          ? reading->scan.thread > last->hit.thread
                          : time > last->hit.interval.begin;
    reading->scan.shortest = -last->key + loses_ties;
}

static bool take_intervals(void *context, const struct interval *intervals, size_t count)
{
    struct reading *reading = context;
    const struct finder *finder = reading->finder;
    for (const struct interval *at = intervals; at < intervals + count; at++) {
        if (at->begin < reading->begins.from || at->begin >= reading->begins.to ||
            !finder->kinds[at->kind] ||
            !selection_includes(finder->trace, &finder->request->selection, reading->scan.thread,
                                at->kind))
            continue;
        struct entry entry = {.hit = {true, reading->scan.thread, *at}};
        int64_t figure;
        if (!instance_figure(finder->trace, reading->reader, &entry.hit, finder->order.column,
                             &figure, reading->err))
            return !(reading->has_failed = true);
        entry.key = figure == NO_FIGURE ? INT64_MAX : finder->order.falls ? -figure : figure;
        offer(reading->list, entry, finder->limit);
    }
    int64_t reached = intervals[count - 1].begin;
    raise_bar(reading, reached);
    return finder->order.column != INSTANCE_BEGIN || finder->order.falls ||
           !reading->list->is_full || reached <= reading->list->last.key;
}

/* A long thread is read in scattered slices of time. Read in order, lengths that keep growing would
 * each pass the bar. */
static bool read_thread(void *context, unsigned worker, struct store_reader *reader, size_t item,
                        struct error *err)
{
    enum { SLICE_INTERVALS = 1 << 16, MOST_SLICES = 64, STRIDE = 39 };
    struct finder *finder = context;
    const struct analysis_request *request = finder->request;
    if (!thread_in_view(finder->trace, &request->selection, (uint32_t)item))
        return true;
    const struct thread *thread = &finder->trace->threads[item];
    struct range window = request->selection.window;
    struct range alive = {MAX(window.from, thread->life.from), MIN(window.to, thread->life.to)};
    size_t slices = 1;
    while (slices < MOST_SLICES && 2 * slices * SLICE_INTERVALS <= thread->interval_count &&
           range_length(alive) >= MOST_SLICES)
        slices *= 2;

    bool by_self = finder->order.column == INSTANCE_SELF, ok = true;
    struct reading reading = {finder, &finder->lists[worker], reader, .err = err};
    for (size_t i = 0; ok && i < slices; i++) {
        size_t slice = slices - 1 - i * STRIDE % slices;
        reading.begins =
            (struct range){slice ? range_edge(alive, slice, slices) : INT64_MIN,
                           slice + 1 < slices ? range_edge(alive, slice + 1, slices) : INT64_MAX};
        struct range time = {MAX(reading.begins.from, window.from),
                             MIN(reading.begins.to, window.to)};
        reading.scan = (struct scan){(uint32_t)item, time, finder->kinds,
                                     .exclusive = by_self ? EXCLUSIVE_WHOLE : EXCLUSIVE_UNWANTED};
        raise_bar(&reading, reading.begins.from);
        ok = scan_where(request, reader, &reading.scan, take_intervals, &reading, err) &&
             (!finder->lists_running || scan_running_where(request, reader, (uint32_t)item, time,
                                                           take_intervals, &reading, err)) &&
             !reading.has_failed;
    }
    return ok;
}

static void choose_kinds(struct finder *finder)
{
    const struct analysis_request *request = finder->request;
    const struct condition *where = request->selection.where;
    const bool *hidden = request->selection.hidden_states;
    size_t matches;
    bool *states = request->state ? states_matching(finder->trace, request->state, &matches) : NULL;
    finder->kinds = xcalloc(finder->trace->kind_count, sizeof *finder->kinds);
    for (uint32_t kind = 0; kind < finder->trace->kind_count; kind++) {
        uint32_t state = trace_state_of(finder->trace, kind);
        finder->kinds[kind] = (!states || states[state]) && !(hidden && hidden[state]) &&
                              (!where || where->kinds[kind]);
        finder->lists_running |= finder->kinds[kind] && trace_is_derived(finder->trace, kind) &&
                                 (states || (where && where->names_state));
    }
    free(states);
}

bool instances_find(const struct analysis_request *request, struct instance_order order,
                    size_t limit, hit_list *hits, struct error *err)
{
    struct finder *finder = xcalloc(1, sizeof *finder);
    *finder = (struct finder){request, store_trace(request->store), order, .limit = limit};
    choose_kinds(finder);
    bool ok = run_in_view(request, finder->trace->thread_count, read_thread, finder, err);

    struct shortlist all = {0};
    for (struct shortlist *list = finder->lists; list < finder->lists + WORKER_LIMIT; list++) {
        for (size_t i = 0; ok && i < list->entries.count; i++)
            offer(&all, list->entries.items[i], limit);
        free(list->entries.items);
    }
    cut_down(&all, limit);
    for (size_t i = 0; i < all.entries.count; i++)
        ARRAY_PUSH(hits, all.entries.items[i].hit);
    free(all.entries.items);
    free(finder->kinds);
    free(finder);
    return ok;
}

struct hit instance_in_row(struct store *store, const struct table *table, size_t row)
{
    const struct trace *trace = store_trace(store);
    const struct value *id = table_at(table, row, INSTANCE_ID);
    struct hit hit = {.thread = table->rows[row].thread};
    if (id->type == VALUE_NONE || hit.thread >= trace->thread_count)
        return hit;
    struct error ignored; /* the label still leads to the place */
    struct store_reader *reader = store_take_reader(store, NULL);
    uint64_t index = (uint64_t)id->integer - trace->threads[hit.thread].first_interval_id;
    if (!store_find(reader, hit.thread, index, FORWARD, NULL, &hit.interval, &hit.is_found,
                    &ignored))
        hit.is_found = false;
    store_give_back(reader);
    return hit;
}
