/* The critical path, lit along the foot of the bands that it runs through. */
#include "layup/analysis/critical_path.h"
#include "overlays.h"
#include "render/scene/at_cursor.h"

static uint64_t path_key(const struct scene *scene)
{
    if (!scene->shows_path || scene_visible_bands(scene) == 0)
        return 0;
    return hash_number((uint64_t)scene->layout.bars.width, selection_key(scene));
}

static void release_path(void *value)
{
    free(((path_stretches *)value)->items);
    free(value);
}

static void *compute_path(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    struct analysis_request request = scene_request(scene, cancel);
    request.selection.window = scene->window;
    int64_t grain = range_length(scene->window) / MAX(2 * scene->layout.bars.width, 1);
    path_stretches *path = xcalloc(1, sizeof *path);
    if (critical_path_find(&request, grain, path, err))
        return path;
    release_path(path);
    return NULL;
}

static const struct job path_job = {path_key, compute_path, release_path};

/* Names on the bars stay legible. */
static void light_stretch(const struct frame *frame, const struct path_stretch *stretch)
{
    const struct scene *scene = frame->scene;
    const struct thread *thread = &scene->model->trace->threads[stretch->thread];
    size_t band =
        scene_band_of(scene, stretch->thread, thread->cpu_count == 1 ? thread->cpus[0] : NO_CPU);
    struct rect area = band == NO_BAND ? (struct rect){0} : scene_band_area(scene, band);
    int last = MIN(column_of(scene, stretch->time.to - 1), area.width - 1);
    for (int x = MAX(column_of(scene, stretch->time.from), 0); area.height && x <= last; x++) {
        struct grid *grid = frame->grid;
        struct cell *cell = &grid->cells[(area.y + area.height - 1) * grid->width + area.x + x];
        if (cell->character == ' ' || (cell->character > 0x2580 && cell->character <= 0x259f))
            cell->character = '=';
        cell->style = role_style(scene, ROLE_PATH);
    }
}

/* An earlier window's path serves until the new one is known, since it is kept by time. */
static void draw_path(const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    const struct result *result = results_of(frame->results, &path_job);
    const path_stretches *path = result->value;
    if (!path_key(scene))
        return;
    for (size_t i = 0; path && i < path->count; i++)
        light_stretch(frame, &path->items[i]);
    if (!frame_result(frame, &path_job) || (path && path->count))
        return;
    struct pen pen = pen_in(frame->grid, scene->layout.bars, scene->layout.bars.height - 1,
                            role_style(scene, ROLE_PATH));
    pen_printf(&pen, " No critical path: %s ",
               path ? "nothing here joins the ranks" : result->failure.message);
}

const struct screen_element path_element = {draw_path, &path_job};
