#include "flame.h"

#include "layup/store/running.h"
#include "render/model/palette.h"
#include "render/model/thread_survey.h"

enum { WIDE_DEPTH_LIMIT = 256, WIDE_LIMIT = 1 << 15 };

/* The bar that each line is in, at a moment that only goes forward. */
struct open_bars {
    const struct interval *of_level[SURVEY_DEPTH_LIMIT];
    size_t next; /* among the wide intervals */
};

struct flame {
    const struct shares_request *request;
    uint32_t thread;
    struct canvas *canvases;
    int levels;
    ARRAY(struct interval) wide; /* by begin; `depth` becomes the line */
    struct open_bars open;
    struct piece held; /* waits for the next, which may carry it on */
    bool is_holding;
};

static uint16_t paint_of(const struct flame *flame, uint32_t kind)
{
    const struct palette *palette = flame->request->model->palette;
    if (kind == NO_ID)
        return palette->mixture;
    uint16_t paint = flame->request->paint_of_kind[kind];
    return paint && flame->request->is_by_thread ? paint_of_key(palette, flame->thread) : paint;
}

static double position(const struct flame *flame, int64_t time)
{
    const struct shares_request *request = flame->request;
    double cells = (double)(time - request->window.from) * request->width /
                   (double)range_length(request->window);
    return CLAMP(cells, 0, request->width);
}

static void add_bar(const struct flame *flame, int level, int64_t begin, int64_t end, uint32_t kind)
{
    if (paint_of(flame, kind) != PAINT_IDLE)
        canvas_add(&flame->canvases[level], position(flame, begin), position(flame, end),
                   paint_of(flame, kind), colour_key(flame->request->model, flame->thread, kind));
}

static bool keep_wide(void *context, const struct interval *intervals, size_t count)
{
    struct flame *flame = context;
    for (const struct interval *at = intervals; at < intervals + count; at++)
        if (at->depth < WIDE_DEPTH_LIMIT && paint_of(flame, at->kind) != PAINT_IDLE)
            ARRAY_PUSH(&flame->wide, *at);
    return flame->wide.count < WIDE_LIMIT;
}

/* Nests the wide intervals among themselves, so that a hidden one leaves no empty line. Returns how
 * many lines they need. */
static uint32_t nest(struct flame *flame)
{
    int64_t ends[WIDE_DEPTH_LIMIT];
    uint32_t depth = 0, deepest = 0;
    for (size_t i = 0; i < flame->wide.count; i++) {
        struct interval *interval = &flame->wide.items[i];
        while (depth && (ends[depth - 1] <= interval->begin || depth == WIDE_DEPTH_LIMIT))
            depth--;
        interval->depth = depth;
        ends[depth++] = interval->end;
        deepest = MAX(deepest, depth);
    }
    return deepest;
}

/* Where lines are short, the outer calls that fill the whole row give way: they say least. */
static void draw_wide(struct flame *flame)
{
    struct range life = flame->request->model->trace->threads[flame->thread].life,
                 window = flame->request->window;
    struct range row = {MAX(life.from, window.from), MIN(life.to, window.to)};
    int64_t slack = range_length(row) / 20;
    uint32_t needed = nest(flame) + 1, dropped = 0;
    for (size_t i = 0; i < flame->wide.count; i++) {
        const struct interval *at = &flame->wide.items[i];
        dropped += at->depth == dropped && needed - dropped > (uint32_t)flame->levels &&
                   at->begin <= row.from + slack && at->end >= row.to - slack;
    }

    size_t kept = 0;
    for (size_t i = 0; i < flame->wide.count; i++) {
        struct interval bar = flame->wide.items[i];
        if (bar.depth < dropped || bar.depth - dropped + 1 >= (uint32_t)flame->levels)
            continue;
        bar.depth -= dropped;
        add_bar(flame, (int)bar.depth, bar.begin, bar.end, bar.kind);
        flame->wide.items[kept++] = bar;
    }
    flame->wide.count = kept;
}

/* Returns the first line under all bars that are open at this moment. */
static int free_level(struct flame *flame, int64_t time)
{
    struct open_bars *open = &flame->open;
    for (; open->next < flame->wide.count && flame->wide.items[open->next].begin <= time;
         open->next++)
        open->of_level[flame->wide.items[open->next].depth] = &flame->wide.items[open->next];
    int level = flame->levels - 1;
    while (level > 0 && !(open->of_level[level - 1] && open->of_level[level - 1]->end > time))
        level--;
    return level;
}

static void add_held(struct flame *flame)
{
    if (!flame->is_holding)
        return;
    int level = free_level(flame, flame->held.begin);
    if (level == 0 || flame->open.of_level[level - 1]->index != flame->held.index)
        add_bar(flame, level, flame->held.begin, flame->held.end, flame->held.kind);
    flame->is_holding = false;
}

static bool add_pieces(void *context, const struct piece *pieces, size_t count)
{
    struct flame *flame = context;
    for (const struct piece *at = pieces; at < pieces + count; at++) {
        if (flame->is_holding && at->index == flame->held.index && at->begin == flame->held.end) {
            flame->held.end = at->end;
            continue;
        }
        add_held(flame);
        flame->held = *at;
        flame->is_holding = true;
    }
    return true;
}

static bool has_bar(const struct flame *flame, uint32_t kind, int64_t after)
{
    for (int level = 0; level + 1 < flame->levels; level++) {
        const struct interval *bar = flame->open.of_level[level];
        if (bar && bar->kind == kind && bar->end > after)
            return true;
    }
    return false;
}

static bool add_slice(void *context, const struct slice_shares *slice)
{
    struct flame *flame = context;
    add_held(flame);
    int64_t middle = slice->begin + (slice->end - slice->begin) / 2;
    struct canvas *canvas = &flame->canvases[free_level(flame, middle)];
    double from = position(flame, slice->begin), to = position(flame, slice->end);
    for (size_t i = 0; i < slice->count; i++)
        if (!has_bar(flame, slice->kinds[i], slice->begin))
            canvas_add_share(canvas, from, to, paint_of(flame, slice->kinds[i]), slice->shares[i]);
    return true;
}

bool flame_gather(const struct shares_request *request, struct store_reader *reader,
                  uint32_t thread, struct canvas *canvases, int levels, struct error *err)
{
    struct flame flame = {request, thread, canvases, .levels = levels};
    int64_t cell = range_length(request->window) / request->width;
    struct scan scan = {thread, request->window, .shortest = MAX(cell, 1)};
    bool ok = store_scan(reader, &scan, keep_wide, &flame, err);
    draw_wide(&flame);
    ok =
        ok && store_shape_with_running(reader, thread, request->window, cell / 2,
                                       &(struct shape_visitor){add_pieces, add_slice, &flame}, err);
    add_held(&flame);
    free(flame.wide.items);
    return ok;
}
