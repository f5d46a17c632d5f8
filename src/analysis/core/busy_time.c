#include "busy_time.h"

enum { STRETCH_LIMIT = 1 << 17 };

struct stretch {
    int64_t from, to;
    size_t slot; /* which of the rows it is on */
};

struct bin_cursor {
    size_t bin;
    int64_t end;
};

/* One row, or all cpus of a node, which share their threads and so are read together. */
struct busy_row {
    const struct trace *trace;
    const struct selection *selection;
    const struct row *row;
    uint32_t first_cpu_row; /* NO_ID for one row */
    const bool *labels;
    uint32_t thread; /* that is being read */
    size_t bins;
    struct bin_cursor at_slice;
    int64_t *busy;
    ARRAY(struct stretch) stretches; /* of one slice of the window, thread after thread */
    bool is_full;
};

/* NO_ID where the kind does not count. */
static uint32_t slot_of(const struct busy_row *busy, uint32_t kind)
{
    const struct trace *trace = busy->trace;
    if (busy->labels && busy->labels[kind] && *trace->threads[busy->thread].device)
        return NO_ID;
    if (busy->first_cpu_row == NO_ID)
        return kind_in_row(trace, busy->selection, busy->row, kind) ? 0 : NO_ID;
    uint32_t row = trace_row_of(trace, VIEW_NODE_CPU, busy->thread, trace->kinds[kind].cpu);
    return row != NO_ID && selection_includes(trace, busy->selection, busy->thread, kind)
               ? row - busy->first_cpu_row
               : NO_ID;
}

static bool visit_bin_sums(void *context, size_t bin, const struct bin_sums *all_sums, size_t count)
{
    struct busy_row *busy = context;
    for (size_t i = 0; i < count; i++)
        if (slot_of(busy, all_sums[i].kind) != NO_ID)
            busy->busy[bin] += all_sums[i].exclusive;
    return true;
}

static bool visit_pieces(void *context, const struct piece *pieces, size_t count)
{
    struct busy_row *busy = context;
    ARRAY_RESERVE(&busy->stretches, busy->stretches.count + count);
    struct stretch *stretches = busy->stretches.items;
    size_t used = busy->stretches.count;
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        uint32_t slot = piece->begin == piece->end ? NO_ID : slot_of(busy, piece->kind);
        if (slot == NO_ID)
            continue;
        if (used > 0 && stretches[used - 1].to == piece->begin && stretches[used - 1].slot == slot)
            stretches[used - 1].to = piece->end;
        else
            stretches[used++] = (struct stretch){piece->begin, piece->end, slot};
    }
    busy->stretches.count = used;
    busy->is_full = used > STRETCH_LIMIT + busy->row->thread_count;
    return !busy->is_full;
}

static int compare_begins(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;
    return a->slot != b->slot ? COMPARE(a->slot, b->slot) : COMPARE(a->from, b->from);
}

static void advance(const struct busy_row *busy, struct bin_cursor *cursor, int64_t time)
{
    while (cursor->end <= time)
        cursor->end = range_edge(busy->selection->window, ++cursor->bin + 1, busy->bins);
}

/* A slot's stretches come in order of time. */
static void add_stretch(struct busy_row *busy, struct bin_cursor *cursor, struct stretch stretch)
{
    while (stretch.from < stretch.to) {
        advance(busy, cursor, stretch.from);
        int64_t end = MIN(stretch.to, cursor->end);
        busy->busy[stretch.slot * busy->bins + cursor->bin] += end - stretch.from;
        stretch.from = end;
    }
}

/* Adds nothing if the slice turns out to be too full. */
static bool add_slice(struct busy_row *busy, struct store_reader *reader, struct range slice,
                      struct error *err)
{
    struct shape_visitor visitor = {.pieces = visit_pieces, .context = busy};
    busy->stretches.count = 0;
    busy->is_full = false;
    for (size_t i = 0; i < busy->row->thread_count; i++) {
        busy->thread = busy->row->threads[i];
        if (!store_shape(reader, busy->thread, slice, 0, &visitor, err))
            return false;
        if (busy->is_full)
            return true;
    }
    ARRAY_SORT(&busy->stretches, compare_begins);
    advance(busy, &busy->at_slice, slice.from);
    struct bin_cursor cursor = busy->at_slice;
    int64_t reached = slice.from;
    for (size_t i = 0; i < busy->stretches.count; i++) {
        struct stretch stretch = busy->stretches.items[i];
        if (i > 0 && stretch.slot != busy->stretches.items[i - 1].slot) {
            cursor = busy->at_slice;
            reached = slice.from;
        }
        stretch.from = MAX(stretch.from, reached);
        add_stretch(busy, &cursor, stretch);
        reached = MAX(reached, stretch.to);
    }
    return true;
}

static bool add_slices(struct busy_row *busy, struct store_reader *reader, struct error *err)
{
    struct range rest = busy->selection->window;
    busy->at_slice.end = range_edge(rest, 1, busy->bins);
    bool ok = true;
    for (int64_t step = range_length(rest); ok && rest.from < rest.to;) {
        step = MIN(step, range_length(rest));
        ok = add_slice(busy, reader, (struct range){rest.from, rest.from + step}, err);
        if (busy->is_full) {
            step = (step + 3) / 4;
            continue;
        }
        rest.from += step;
        if (busy->stretches.count < STRETCH_LIMIT / 4 && step < range_length(rest) / 2)
            step *= 2;
    }
    free(busy->stretches.items);
    return ok;
}

bool row_busy_time(struct store_reader *reader, const struct trace *trace,
                   const struct selection *selection, const struct row *row, const bool *labels,
                   size_t bins, int64_t *busy, struct error *err)
{
    struct busy_row state = {trace,        selection,   row,
                             NO_ID,        labels,      row->thread_count ? row->threads[0] : NO_ID,
                             .bins = bins, .busy = busy};
    memset(busy, 0, bins * sizeof *busy);
    if (row->thread_count == 1 && (int64_t)bins <= range_length(selection->window))
        return store_bin_sums(reader, row->threads[0], selection->window, bins, visit_bin_sums,
                              &state, err);
    return add_slices(&state, reader, err);
}

/* Runs for every cpu row. The first of a node does the work for all of them. */
static bool add_node(void *context, unsigned worker, struct store_reader *reader, size_t item,
                     struct error *err)
{
    (void)worker;
    struct busy_row state = *(const struct busy_row *)context;
    const struct rows *cpus = &state.trace->rows[VIEW_NODE_CPU];
    uint32_t node = cpus->items[item].node;
    if (item > 0 && cpus->items[item - 1].node == node)
        return true;
    ARRAY(uint32_t) threads = {0};
    for (size_t i = item; i < cpus->count && cpus->items[i].node == node; i++) {
        const struct row *cpu = &cpus->items[i];
        for (size_t k = 0; k < cpu->thread_count; k++)
            if (state.trace->threads[cpu->threads[k]].cpus[0] == cpu->cpu &&
                thread_is_shown(state.trace, state.selection, cpu->threads[k]))
                ARRAY_PUSH(&threads, cpu->threads[k]);
    }
    state.row = &(struct row){.threads = threads.items, .thread_count = threads.count};
    state.first_cpu_row = (uint32_t)item;
    state.busy += item * state.bins;
    bool ok = add_slices(&state, reader, err);
    free(threads.items);
    return ok;
}

int64_t *cpu_busy_times(const struct analysis_request *request, size_t bins, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    size_t count = trace->rows[VIEW_NODE_CPU].count;
    struct busy_row state = {trace, &request->selection, .bins = bins,
                             .busy = xcalloc(count * bins, sizeof *state.busy)};
    if (run_in_view(request, count, add_node, &state, err))
        return state.busy;
    free(state.busy);
    return NULL;
}
