#include "stack_lines.h"

#include "layup/render/visible_bands.h"

/* The visible lines of one thread's stack. */
struct stack_walk {
    const struct scene *scene;
    const struct stack_plan *plan;
    const struct band *bands;
    size_t count;
    struct canvas *canvases;
};

static bool add_intervals(void *context, const struct interval *intervals, size_t count)
{
    struct stack_walk *walk = context;
    const struct view_model *model = walk->scene->model;
    struct range window = walk->scene->window;
    int width = walk->scene->layout.bars.width;
    double cells_per_ns = width / (double)range_length(window);

    for (const struct interval *at = intervals; at < intervals + count; at++) {
        uint32_t line = stack_plan_line(walk->plan, at) - walk->bands->line;
        uint16_t paint = model->palette->on_bars[at->kind];
        if (line >= walk->count || paint == PAINT_IDLE)
            continue;
        if (model->options.colouring == BY_THREAD)
            paint = paint_of_key(model->palette, walk->plan->thread);
        double from = (double)(at->begin - window.from) * cells_per_ns;
        double to = (double)(at->end - window.from) * cells_per_ns;
        canvas_add(&walk->canvases[line], CLAMP(from, 0, width), CLAMP(to, 0, width), paint,
                   colour_key(model, walk->plan->thread, at->kind));
    }
    return true;
}

static bool gather_thread(const struct scene *scene, const struct shares_request *request,
                          size_t first, size_t count, struct error *err)
{
    const struct view_model *model = scene->model;
    const struct band *bands = &scene_band_list(scene)->bands[band_in_sight(scene, first)];
    struct stack_walk walk = {scene, view_model_open_stack(model, bands->thread), bands, count,
                              .canvases = xcalloc(count, sizeof *walk.canvases)};
    for (size_t i = 0; i < count; i++)
        canvas_make(&walk.canvases[i], scene->layout.bars.width, model->palette->count);

    struct scan scan = {.thread = bands->thread, .window = scene->window};
    struct store_reader *reader = store_take_reader(model->store, request->cancel);
    bool ok = store_scan(reader, &scan, add_intervals, &walk, err);
    store_give_back(reader);
    for (size_t i = 0; i < count; i++) {
        if (ok)
            request->finish(request->context, first + i, &walk.canvases[i]);
        canvas_free(&walk.canvases[i]);
    }
    free(walk.canvases);
    return ok;
}

bool stack_lines_gather(const struct scene *scene, const struct shares_request *request,
                        struct error *err)
{
    const struct band *bands = scene_band_list(scene)->bands;
    struct visible_bands visible = scene_bands_in_view(scene);
    for (size_t first = 0; first < visible.count;) {
        size_t top = visible_band(visible, first), count = 0;
        while (visible_place(visible, top + count) == first + count &&
               bands[top + count].kind == BAND_STACK)
            count++;
        if (count && !gather_thread(scene, request, first, count, err))
            return false;
        first += MAX(count, 1);
    }
    return true;
}
