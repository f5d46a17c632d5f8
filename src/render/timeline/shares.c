#include "shares.h"

#include "layup/base/workers.h"
#include "layup/store/running.h"

enum { GATHER_WORKER_LIMIT = 8, NARROWEST_NAMED_BAR = 3 };
static const double long_piece = 1.5;   /* cells */
static const float least_share = 1e-9F; /* keeps what has no length from vanishing */

/* A thread to walk, and the row that it belongs to; in node:cpu, NO_ID. */
struct visit {
    uint32_t thread, row;
};

struct gathering {
    const struct shares_request *request;
    ARRAY(struct visit) visits;
    unsigned workers;
    struct canvas *canvases; /* for each worker and row; made when first drawn on */
    size_t cpu_count;        /* in node:cpu, the highest cpu of a row, plus 1 */
    uint32_t *row_of_cpu;    /* for each worker and cpu, on the node of the thread in hand */
};

struct walk {
    const struct gathering *gathering;
    const struct kind *kinds;
    const uint16_t *paint_of_kind;
    uint32_t thread;
    uint16_t paint_of_thread; /* PAINT_IDLE unless that is what counts */
    int64_t from;
    double cells_per_ns;
    int width;
    struct canvas *canvases; /* this worker's */
    struct canvas *only;     /* where everything goes, except in node:cpu */
    const uint32_t *row_of_cpu;
    struct piece held; /* waits for the next, which may carry it on */
    bool is_holding;
};

void canvas_free(struct canvas *canvas)
{
    free(canvas->shares);
    free(canvas->slices);
    free(canvas->bars.items);
    *canvas = (struct canvas){0};
}

void canvas_make(struct canvas *canvas, int width, size_t entry_count)
{
    canvas->width = width;
    canvas->entry_count = entry_count;
    canvas->shares = xcalloc((size_t)canvas->width * canvas->entry_count, sizeof(float));
    canvas->slices = xcalloc((size_t)canvas->width, sizeof *canvas->slices);
}

/* NULL where the kind's cpu has no row here. */
static inline struct canvas *canvas_for(struct walk *walk, uint32_t kind)
{
    if (walk->only)
        return walk->only;
    size_t cpu = (size_t)walk->kinds[kind].cpu;
    if (cpu >= walk->gathering->cpu_count || walk->row_of_cpu[cpu] == NO_ID)
        return NULL;
    struct canvas *canvas = &walk->canvases[walk->row_of_cpu[cpu]];
    size_t entry_count = walk->gathering->request->model->palette->count;
    if (!canvas->shares)
        canvas_make(canvas, walk->width, entry_count);
    return canvas;
}

static inline double position(const struct walk *walk, int64_t time)
{
    double cells = (double)(time - walk->from) * walk->cells_per_ns;
    return CLAMP(cells, 0, walk->width);
}

static inline void add_slice(struct slices *slices, struct slice slice)
{
    if (slices->count < CELL_SLICE_LIMIT)
        slices->items[slices->count] = slice;
    slices->count += slices->count < CELL_CROWDED;
}

static inline uint16_t paint_for(const struct walk *walk, uint32_t kind)
{
    uint16_t paint = walk->paint_of_kind[kind];
    return walk->paint_of_thread && paint ? walk->paint_of_thread : paint;
}

void canvas_add(struct canvas *canvas, double from, double to, uint16_t paint, uint32_t key)
{
    static const double slack = 1e-7; /* rounding must not carry an edge into the next cell */
    int first = MIN((int)(from + slack), canvas->width - 1);
    int last = MAX((int)(to - slack), first);

    for (int cell = first; cell <= last; cell++) {
        struct slice slice = {(float)MAX(from - cell, 0), (float)CLAMP(to - cell, 0, 1), paint,
                              to - from >= long_piece, cell == first};
        canvas->shares[(size_t)cell * canvas->entry_count + paint] +=
            slice.to - slice.from + least_share;
        add_slice(&canvas->slices[cell], slice);
    }
    if (last - first + 1 >= NARROWEST_NAMED_BAR)
        ARRAY_PUSH(&canvas->bars, (struct bar){first, last + 1, key, paint});
}

static void add_piece(struct walk *walk, const struct piece *piece)
{
    uint16_t paint = paint_for(walk, piece->kind);
    struct canvas *canvas = paint == PAINT_IDLE ? NULL : canvas_for(walk, piece->kind);
    if (!canvas)
        return;
    uint32_t key = colour_key(walk->gathering->request->model, walk->thread, piece->kind);
    canvas_add(canvas, position(walk, piece->begin), position(walk, piece->end), paint, key);
}

/* Once a cell is crowded only its shares matter, which takes a fraction of the work. Adds the
 * pieces that lie within the cell where the first begins, and gives their number. */
static size_t add_to_crowded_cell(struct walk *walk, const struct piece *pieces, size_t count)
{
    uint32_t known_kind = pieces[0].kind;
    struct canvas *canvas = canvas_for(walk, known_kind);
    int cell = MIN((int)position(walk, pieces[0].begin), walk->width - 1);
    if (!canvas || canvas->slices[cell].count < CELL_CROWDED)
        return 0;

    int64_t cell_end = walk->from + (int64_t)((cell + 1) / walk->cells_per_ns);
    float *shares = &canvas->shares[(size_t)cell * canvas->entry_count];
    float cells_per_ns = (float)walk->cells_per_ns;
    size_t i = 0;
    for (; i < count && pieces[i].end < cell_end; i++) {
        if (!walk->only && walk->kinds[pieces[i].kind].cpu != walk->kinds[known_kind].cpu)
            break;
        shares[paint_for(walk, pieces[i].kind)] +=
            (float)(pieces[i].end - pieces[i].begin) * cells_per_ns + least_share;
    }
    return i;
}

/* The last piece of each call is held back, since a chunk's end may have cut it in two. */
static bool visit_pieces(void *context, const struct piece *pieces, size_t count)
{
    struct walk *walk = context;
    size_t at = 0;
    if (walk->is_holding && pieces[0].index == walk->held.index &&
        pieces[0].begin == walk->held.end)
        walk->held.end = pieces[at++].end;
    if (at == count)
        return true;
    if (walk->is_holding)
        add_piece(walk, &walk->held);
    while (at + 1 < count) {
        size_t added = add_to_crowded_cell(walk, pieces + at, count - 1 - at);
        if (added == 0)
            add_piece(walk, &pieces[at]);
        at += MAX(added, 1);
    }
    walk->held = pieces[count - 1];
    walk->is_holding = true;
    return true;
}

void canvas_add_share(struct canvas *canvas, double from, double to, uint16_t paint, float share)
{
    int cell = MIN((int)from, canvas->width - 1);
    do {
        float weight = (float)(MIN(to, cell + 1) - MAX(from, cell));
        canvas->shares[(size_t)cell * canvas->entry_count + paint] += share * weight + least_share;
        canvas->slices[cell].count = CELL_CROWDED;
    } while (++cell < to);
}

static bool visit_slice_shares(void *context, const struct slice_shares *slice)
{
    struct walk *walk = context;
    double from = position(walk, slice->begin), to = position(walk, slice->end);
    uint16_t mixture = walk->gathering->request->model->palette->mixture;
    struct canvas *canvas = walk->only;
    for (size_t i = 0; i < slice->count; i++) {
        /* The smallest kinds together name no cpu: they go with the kind before them. */
        uint32_t kind = slice->kinds[i];
        if (kind != NO_ID)
            canvas = canvas_for(walk, kind);
        if (canvas)
            canvas_add_share(canvas, from, to, kind == NO_ID ? mixture : paint_for(walk, kind),
                             slice->shares[i]);
    }
    return true;
}

static const uint32_t *map_cpus(const struct gathering *gathering, unsigned worker, uint32_t thread)
{
    const struct shares_request *request = gathering->request;
    uint32_t node = request->model->trace->threads[thread].node;
    uint32_t *row_of_cpu = &gathering->row_of_cpu[worker * gathering->cpu_count];
    for (uint32_t i = 0; i < request->row_count; i++)
        if (request->rows[i])
            row_of_cpu[request->rows[i]->cpu] = NO_ID;
    for (uint32_t i = 0; i < request->row_count; i++)
        if (request->rows[i] && request->rows[i]->node == node)
            row_of_cpu[request->rows[i]->cpu] = i;
    return row_of_cpu;
}

static bool walk_thread(void *context, unsigned worker, struct store_reader *reader, size_t item,
                        struct error *err)
{
    const struct gathering *gathering = context;
    const struct shares_request *request = gathering->request;
    struct visit visit = gathering->visits.items[item];
    int64_t length = range_length(request->window);
    struct walk walk = {
        .gathering = gathering,
        .kinds = request->model->trace->kinds,
        .paint_of_kind = request->paint_of_kind,
        .thread = visit.thread,
        .paint_of_thread = request->is_by_thread
                               ? paint_of_key(request->model->palette, visit.thread)
                               : PAINT_IDLE,
        .from = request->window.from,
        .cells_per_ns = request->width / (double)length,
        .width = request->width,
        .canvases = &gathering->canvases[worker * request->row_count],
    };
    if (visit.row == NO_ID) {
        walk.row_of_cpu = map_cpus(gathering, worker, visit.thread);
    } else {
        walk.only = &walk.canvases[visit.row];
        if (!walk.only->shares)
            canvas_make(walk.only, walk.width, request->model->palette->count);
    }

    struct shape_visitor visitor = {visit_pieces, visit_slice_shares, &walk};
    int64_t grain = length / request->width / 2;
    if (!store_shape_with_running(reader, visit.thread, request->window, grain, &visitor, err))
        return false;
    if (walk.is_holding)
        add_piece(&walk, &walk.held);

    /* A row of one thread is finished while its canvas is in the processor's cache. */
    if (walk.only && request->rows[visit.row]->thread_count == 1) {
        request->finish(request->context, visit.row, walk.only);
        canvas_free(walk.only);
    }
    return true;
}

static void canvas_merge(struct canvas *into, const struct canvas *from)
{
    for (size_t i = 0; i < (size_t)into->width * into->entry_count; i++)
        into->shares[i] += from->shares[i];
    for (int cell = 0; cell < into->width; cell++) {
        const struct slices *slices = &from->slices[cell];
        if (slices->count >= CELL_CROWDED)
            into->slices[cell].count = CELL_CROWDED;
        else
            for (unsigned i = 0; i < slices->count; i++)
                add_slice(&into->slices[cell], slices->items[i]);
    }
    for (size_t i = 0; i < from->bars.count; i++)
        ARRAY_PUSH(&into->bars, from->bars.items[i]);
}

static bool merge_row(void *context, unsigned merger, size_t row, struct error *err)
{
    (void)err;
    (void)merger;
    const struct gathering *gathering = context;
    const struct shares_request *request = gathering->request;
    struct canvas *sum = NULL;
    for (unsigned worker = 0; worker < gathering->workers; worker++) {
        struct canvas *canvas = &gathering->canvases[worker * request->row_count + row];
        if (!canvas->shares)
            continue;
        if (!sum)
            sum = canvas;
        else
            canvas_merge(sum, canvas);
    }
    if (sum)
        request->finish(request->context, row, sum);
    return true;
}

static int by_thread(const void *left, const void *right)
{
    const struct visit *a = left, *b = right;
    return COMPARE(a->thread, b->thread);
}

/* A thread that migrates belongs to many cpus' rows, but is walked once. */
static void drop_repeated_visits(struct gathering *gathering)
{
    ARRAY_SORT(&gathering->visits, by_thread);
    struct visit *visits = gathering->visits.items;
    size_t kept = 0;
    for (size_t i = 0; i < gathering->visits.count; i++)
        if (kept == 0 || visits[i].thread != visits[kept - 1].thread)
            visits[kept++] = visits[i];
    gathering->visits.count = kept;
}

static void plan(struct gathering *gathering)
{
    const struct shares_request *request = gathering->request;
    for (uint32_t i = 0; i < request->row_count; i++) {
        const struct row *row = request->rows[i];
        for (size_t t = 0; row && t < row->thread_count; t++) {
            struct visit visit = {row->threads[t], row->cpu == NO_CPU ? i : NO_ID};
            ARRAY_PUSH(&gathering->visits, visit);
        }
        if (row && row->cpu != NO_CPU)
            gathering->cpu_count = MAX(gathering->cpu_count, (size_t)row->cpu + 1);
    }
    if (gathering->cpu_count)
        drop_repeated_visits(gathering);

    size_t entries = gathering->workers * gathering->cpu_count;
    gathering->row_of_cpu = xcalloc(entries, sizeof *gathering->row_of_cpu);
    gathering->canvases = xcalloc(gathering->workers * request->row_count, sizeof(struct canvas));
    for (size_t i = 0; i < entries; i++)
        gathering->row_of_cpu[i] = NO_ID;
}

bool shares_gather(const struct shares_request *request, struct error *err)
{
    struct gathering gathering = {
        .request = request,
        .workers = MIN(request->model->jobs, GATHER_WORKER_LIMIT),
    };
    plan(&gathering);
    bool ok = store_run(request->model->store, gathering.workers, request->cancel,
                        gathering.visits.count, walk_thread, &gathering, err);
    ok = ok && workers_run(gathering.workers, request->row_count, merge_row, &gathering, err);

    for (size_t i = 0; gathering.canvases && i < gathering.workers * request->row_count; i++)
        canvas_free(&gathering.canvases[i]);
    free(gathering.canvases);
    free(gathering.row_of_cpu);
    free(gathering.visits.items);
    return ok;
}
