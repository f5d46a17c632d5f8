#include "busy_time.h"

enum { STRETCH_LIMIT = 1 << 17 };

struct busy_row {
    const struct trace *trace;
    const struct selection *selection;
    const struct row *row;
    size_t bins, bin;
    int64_t bin_end;
    int64_t *busy;
    ARRAY(struct range) stretches; /* of one slice of the window, thread after thread */
    bool is_full, failed;
};

static bool visit_tallies(void *context, size_t bin, const struct tally *tallies, size_t count)
{
    struct busy_row *busy = context;
    for (size_t i = 0; i < count; i++)
        if (kind_in_row(busy->trace, busy->selection, busy->row, tallies[i].kind))
            busy->busy[bin] += tallies[i].exclusive;
    return true;
}

static bool visit_pieces(void *context, const struct piece *pieces, size_t count)
{
    struct busy_row *busy = context;
    busy->failed = !ARRAY_RESERVE(&busy->stretches, busy->stretches.count + count);
    if (busy->failed)
        return false;
    struct range *stretches = busy->stretches.items;
    size_t used = busy->stretches.count;
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        if (piece->begin == piece->end ||
            !kind_in_row(busy->trace, busy->selection, busy->row, piece->kind))
            continue;
        if (used > 0 && stretches[used - 1].to == piece->begin)
            stretches[used - 1].to = piece->end;
        else
            stretches[used++] = (struct range){piece->begin, piece->end};
    }
    busy->stretches.count = used;
    busy->is_full = used > STRETCH_LIMIT + busy->row->thread_count;
    return !busy->is_full;
}

static int compare_begins(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return COMPARE(a->from, b->from);
}

/* Stretches come in order of time. */
static void add_stretch(struct busy_row *busy, struct range stretch)
{
    while (stretch.from < stretch.to) {
        while (busy->bin_end <= stretch.from) {
            busy->bin++;
            busy->bin_end = range_edge(busy->selection->window, busy->bin + 1, busy->bins);
        }
        int64_t end = MIN(stretch.to, busy->bin_end);
        busy->busy[busy->bin] += end - stretch.from;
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
        if (!store_shape(reader, busy->row->threads[i], slice, 0, &visitor, err))
            return false;
        if (busy->failed)
            return fail_memory(err);
        if (busy->is_full)
            return true;
    }
    ARRAY_SORT(&busy->stretches, compare_begins);
    int64_t reached = slice.from;
    for (size_t i = 0; i < busy->stretches.count; i++) {
        struct range stretch = busy->stretches.items[i];
        add_stretch(busy, (struct range){MAX(stretch.from, reached), stretch.to});
        reached = MAX(reached, stretch.to);
    }
    return true;
}

bool row_busy_time(struct store_reader *reader, const struct trace *trace,
                   const struct selection *selection, const struct row *row, size_t bins,
                   int64_t *busy, struct error *err)
{
    struct range rest = selection->window;
    struct busy_row state = {.trace = trace,
                             .selection = selection,
                             .row = row,
                             .bins = bins,
                             .bin_end = range_edge(rest, 1, bins),
                             .busy = busy};
    memset(busy, 0, bins * sizeof *busy);
    if (row->thread_count == 1 && (int64_t)bins <= range_length(rest))
        return store_tally(reader, row->threads[0], rest, bins, visit_tallies, &state, err);

    bool ok = true;
    for (int64_t step = range_length(rest); ok && rest.from < rest.to;) {
        step = MIN(step, range_length(rest));
        ok = add_slice(&state, reader, (struct range){rest.from, rest.from + step}, err);
        if (state.is_full) {
            step = (step + 3) / 4;
            continue;
        }
        rest.from += step;
        if (state.stretches.count < STRETCH_LIMIT / 4 && step < range_length(rest) / 2)
            step *= 2;
    }
    free(state.stretches.items);
    return ok;
}
