/* A hole is a stretch in which something that is not selected is innermost. Merely to leave that
 * out would pass its time to the intervals around it, so they are cut: the holes divide the window
 * into segments, and an interval has a piece in each segment that it overlaps. */
#include "exporter.h"

#include "layup/analysis/condition.h"
#include "layup/trace/shown_rows.h"

enum { HOLE_BATCH = 4096 };

typedef ARRAY(struct interval) interval_list;

/* Found a batch at a time, ahead of the intervals, by a reader of their own. */
struct holes {
    struct store_reader *reader; /* NULL where all is selected */
    ARRAY(struct range) batch;
    size_t taken;
    struct range unread;
};

struct cutter {
    struct exporter *exporter;
    uint32_t thread;
    interval_writer *write;
    struct holes holes;
    struct range segment;
    int64_t next_from;     /* of the next segment; INT64_MAX in the last */
    interval_list opening; /* those open at the segment's start, not yet written */
    interval_list carried; /* those that reach the next segment */
};

static bool is_selected(const struct cutter *cutter, uint32_t kind)
{
    const struct exporter *exporter = cutter->exporter;
    return selection_includes(exporter->trace, exporter->selection, cutter->thread, kind);
}

/* ---- Holes ---- */

static bool take_pieces(void *context, const struct piece *pieces, size_t count)
{
    struct cutter *cutter = context;
    struct holes *holes = &cutter->holes;
    for (const struct piece *piece = pieces; count--; piece++) {
        if (piece->begin == piece->end || is_selected(cutter, piece->kind))
            continue;
        size_t found = holes->batch.count;
        if (found > 0 && holes->batch.items[found - 1].to == piece->begin) {
            holes->batch.items[found - 1].to = piece->end;
        } else if (found == HOLE_BATCH) {
            holes->unread.from = piece->begin;
            return false;
        } else {
            ARRAY_PUSH(&holes->batch, (struct range){piece->begin, piece->end});
        }
    }
    return true;
}

static bool find_holes(struct cutter *cutter)
{
    struct holes *holes = &cutter->holes;
    struct range window = holes->unread;
    holes->taken = holes->batch.count = 0;
    holes->unread.from = window.to;
    struct shape_visitor visitor = {.pieces = take_pieces, .context = cutter};
    if (!store_shape(holes->reader, cutter->thread, window, 0, &visitor, cutter->exporter->err))
        cutter->exporter->has_failed = true;
    return !cutter->exporter->has_failed;
}

/* ---- Segments ---- */

static bool enter_segment(struct cutter *cutter, int64_t from)
{
    struct holes *holes = &cutter->holes;
    if (holes->reader && holes->taken == holes->batch.count && range_length(holes->unread) > 0 &&
        !find_holes(cutter))
        return false;
    struct range hole = {cutter->exporter->selection->window.to, INT64_MAX};
    if (holes->taken < holes->batch.count)
        hole = holes->batch.items[holes->taken++];
    cutter->segment = (struct range){from, hole.from};
    cutter->next_from = hole.to;

    interval_list emptied = cutter->opening;
    cutter->opening = cutter->carried;
    cutter->carried = emptied;
    return true;
}

static void carry(struct cutter *cutter, const struct interval *interval)
{
    if (interval->end > cutter->next_from)
        ARRAY_PUSH(&cutter->carried, *interval);
}

/* These all begin together now, and of such the shorter counts as the inner one. So one that is
 * outlasted by an inner one, and has no time of its own here, must have no length. */
static bool write_opening(struct cutter *cutter)
{
    struct interval *opening = cutter->opening.items;
    size_t count = cutter->opening.count;
    cutter->opening.count = 0;
    for (size_t i = 0; i < count; i++)
        carry(cutter, &opening[i]);
    int64_t covered_until = cutter->segment.from;
    for (size_t i = count; i-- > 0;) {
        int64_t end = MIN(opening[i].end, cutter->segment.to);
        opening[i].begin = cutter->segment.from;
        opening[i].end = end < covered_until ? cutter->segment.from : end;
        covered_until = MAX(covered_until, end);
    }
    for (size_t i = 0; i < count; i++)
        if (!cutter->write(cutter->exporter, cutter->thread, &opening[i]))
            return false;
    return true;
}

static bool next_segment(struct cutter *cutter)
{
    return write_opening(cutter) && enter_segment(cutter, cutter->next_from);
}

/* It has been clipped to the window. */
static bool cut(struct cutter *cutter, struct interval interval)
{
    while (interval.begin >= cutter->next_from)
        if (!next_segment(cutter))
            return false;
    bool is_in_hole = interval.begin >= cutter->segment.to;
    if (!is_in_hole && interval.begin == cutter->segment.from) {
        ARRAY_PUSH(&cutter->opening, interval);
        return true;
    }
    if (!write_opening(cutter))
        return false;
    carry(cutter, &interval);
    if (is_in_hole && interval.end > cutter->next_from)
        return true;
    interval.end = is_in_hole ? interval.begin : MIN(interval.end, cutter->segment.to);
    return cutter->write(cutter->exporter, cutter->thread, &interval);
}

static bool take_intervals(void *context, const struct interval *intervals, size_t count)
{
    struct cutter *cutter = context;
    struct range window = cutter->exporter->selection->window;
    for (size_t i = 0; i < count; i++) {
        struct interval clipped = intervals[i];
        clipped.begin = MAX(clipped.begin, window.from);
        clipped.end = MIN(clipped.end, window.to);
        if (is_selected(cutter, clipped.kind) && !cut(cutter, clipped))
            return false;
    }
    return true;
}

static bool cut_all(struct cutter *cutter)
{
    struct exporter *exporter = cutter->exporter;
    struct scan scan = {.thread = cutter->thread, .window = exporter->selection->window};
    bool ok = enter_segment(cutter, scan.window.from) &&
              scan_where(exporter->request, exporter->reader, &scan, take_intervals, cutter,
                         exporter->err) &&
              !exporter->has_failed;
    while (ok && cutter->next_from != INT64_MAX && cutter->opening.count + cutter->carried.count)
        ok = next_segment(cutter);
    return ok && write_opening(cutter);
}

bool write_cut_intervals(struct exporter *exporter, uint32_t thread, interval_writer *write)
{
    const struct selection *selection = exporter->selection;
    if (!rows_show_thread(exporter->trace, selection->view, selection->rows, thread))
        return true;
    struct cutter cutter = {
        .exporter = exporter, .thread = thread, .write = write, .holes.unread = selection->window};
    if (selection->hidden_states || (selection->rows && selection->view == VIEW_NODE_CPU)) {
        const struct analysis_request *request = exporter->request;
        cutter.holes.reader = store_take_reader(request->store, request->cancel);
    }
    bool ok = cut_all(&cutter);
    store_give_back(cutter.holes.reader);
    free(cutter.holes.batch.items);
    free(cutter.opening.items);
    free(cutter.carried.items);
    return ok;
}
