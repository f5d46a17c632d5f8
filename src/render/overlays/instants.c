/* Instants, as marks on the bars where they are few enough to read. */
#include "overlays.h"
#include "render/scene/at_cursor.h"
#include "render/widgets/ticks.h"

enum { CELLS_PER_INSTANT = 8, THREADS_PER_BAND = 256 };

struct marking {
    const struct scene *scene;
    struct store_reader *reader;
    uint8_t *line;    /* for each column, whether it has a mark */
    uint64_t *counts; /* space for as many */
    size_t width;
};

static bool mark_thread(const struct marking *marking, uint32_t thread, struct error *err)
{
    if (marking->scene->model->trace->threads[thread].instant_count == 0)
        return true;
    if (!store_count_points(marking->reader, thread, POINTS_INSTANTS, marking->scene->window,
                            marking->width, marking->counts, err))
        return false;
    for (size_t i = 0; i < marking->width; i++)
        marking->line[i] |= marking->counts[i] > 0;
    return true;
}

/* Instants belong to threads, so cpus and the lines of a call stack have none. */
static bool mark_band(const struct marking *marking, size_t band, struct error *err)
{
    struct track track;
    if (band_track(marking->scene, band, THREADS_PER_BAND, &track))
        return true;
    for (size_t i = 0; band_track(marking->scene, band, i, &track); i++)
        if (!track.holds && track.cpu == NO_CPU && !mark_thread(marking, track.thread, err))
            return false;

    size_t marked = 0;
    for (size_t i = 0; i < marking->width; i++)
        marked += marking->line[i];
    if (marked > marking->width / CELLS_PER_INSTANT)
        memset(marking->line, 0, marking->width);
    return true;
}

static uint64_t instants_key(const struct scene *scene)
{
    return scene->model->trace->instant_count && scene->layout.bars.width > 0 ? bands_key(scene)
                                                                              : 0;
}

/* A line of marks for the axis, then one for each band in sight. */
static void *compute_instants(const struct scene *scene, const atomic_bool *cancel,
                              struct error *err)
{
    const struct trace *trace = scene->model->trace;
    size_t bands = scene_visible_bands(scene), width = (size_t)scene->layout.bars.width;
    uint8_t *lines = xcalloc(bands + 1, width);
    struct marking marking = {scene, store_take_reader(scene->model->store, cancel), lines,
                              xcalloc(width, sizeof(uint64_t)), width};
    bool ok = true;
    for (size_t thread = trace->thread_count; ok && thread < trace->all_thread_count; thread++)
        ok = mark_thread(&marking, (uint32_t)thread, err);
    for (size_t band = 0; ok && band < bands; band++) {
        marking.line += width;
        ok = mark_band(&marking, band_in_sight(scene, band), err);
    }
    store_give_back(marking.reader);
    free(marking.counts);
    if (ok)
        return lines;
    free(lines);
    return NULL;
}

static const struct job instants_job = {instants_key, compute_instants, free};

uint32_t instant_glyph(const struct scene *scene)
{
    return scene->model->caps.has_unicode ? U'◆' : '!';
}

void draw_axis_instants(const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    const struct result *result = frame_result(frame, &instants_job);
    const uint8_t *line = result ? result->value : NULL;
    struct rect axis = scene->layout.axis;
    for (int x = 0; line && axis.height && x < axis.width; x++)
        if (line[x] && !(scene->is_interactive && x == scene_cursor_column(scene)))
            draw_on_axis(frame->grid, axis.x + x, axis.y, instant_glyph(scene),
                         role_style(scene, ROLE_INSTANT));
}

static void draw_instants(const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    const struct result *result = frame_result(frame, &instants_job);
    const uint8_t *line = result ? result->value : NULL;
    draw_axis_instants(frame);
    for (size_t band = 0; line && band < scene_visible_bands(scene); band++) {
        struct rect area = scene_band_area(scene, band_in_sight(scene, band));
        line += area.width;
        for (int x = 0; x < area.width; x++)
            if (line[x])
                grid_put(frame->grid, area.x + x, area.y, instant_glyph(scene),
                         role_style(scene, ROLE_INSTANT));
    }
}

const struct screen_element instants_element = {draw_instants, &instants_job};
