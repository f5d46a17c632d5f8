/* How the window and the cursor move. */
#include "layup/render/scene.h"

enum { FIT_MARGIN = 10 }; /* parts of the fitted range that are left on either side */

/* How far the window may go: over every event, and wherever it was put at the start. */
static struct range reach(const struct scene *scene)
{
    struct range extent = scene->stage->trace->extent;
    return (struct range){MIN(extent.from, scene->window.from), MAX(extent.to, scene->window.to)};
}

/* a + b, kept between two limits, also where the sum would overflow. */
static int64_t add_within(int64_t a, int64_t b, int64_t low, int64_t high)
{
    int64_t sum;
    if (__builtin_add_overflow(a, b, &sum))
        return b < 0 ? low : high;
    return CLAMP(sum, low, high);
}

/* Makes a window of this length in which `anchor` lies `offset` from the start. */
static void place_window(struct scene *scene, int64_t anchor, int64_t offset, int64_t length)
{
    struct range limits = reach(scene);
    length = MIN(MAX(length, SHORTEST_WINDOW), range_length(limits));
    int64_t from = add_within(anchor, -offset, limits.from, limits.to - length);
    scene->window = (struct range){from, from + length};
}

void scene_zoom(struct scene *scene, bool inward)
{
    struct range run = scene_whole_run(scene);
    int64_t length = range_length(scene->window);
    int64_t wanted = inward ? MAX(length / 2, SHORTEST_WINDOW) : sum_add(length, length);
    if (inward && length <= SHORTEST_WINDOW)
        return;

    /* Halving drops odd nanoseconds, so nearly the whole run means the whole run. */
    if (!inward && length < run.to && wanted >= run.to - run.to / 8) {
        scene->window = run;
    } else {
        int64_t offset = scale_down(scene->cursor_time - scene->window.from, wanted, length);
        place_window(scene, scene->cursor_time, offset, wanted);
    }
    scene_settle(scene);
}

static void slide_window(struct scene *scene, int64_t ns)
{
    struct range limits = reach(scene);
    int64_t length = range_length(scene->window);
    int64_t from = add_within(scene->window.from, ns, limits.from, limits.to - length);
    scene->window = (struct range){from, from + length};
}

void scene_pan(struct scene *scene, int64_t ns)
{
    int64_t offset = scene->cursor_time - scene->window.from;
    slide_window(scene, ns);
    scene->cursor_time = scene->window.from + offset;
    scene_settle(scene);
}

void scene_fit(struct scene *scene, struct range range)
{
    int64_t length = range_length(range);
    int64_t wanted = MAX(sum_add(length, 2 * (length / FIT_MARGIN)), SHORTEST_WINDOW);
    place_window(scene, range.from, (wanted - length) / 2, wanted);
    if (scene->cursor_time < range.from || scene->cursor_time >= range.to)
        scene->cursor_time = range.from;
    scene_settle(scene);
}

void scene_go_to_time(struct scene *scene, int64_t time)
{
    if (time < scene->window.from)
        slide_window(scene, time - scene->window.from);
    else if (time >= scene->window.to)
        slide_window(scene, time - scene->window.to + 1);
    scene->cursor_time = time;
    scene_settle(scene);
}

void scene_step_cursor(struct scene *scene, int columns)
{
    int64_t halves = 2 * (int64_t)MAX(scene->layout.bars.width, 1);
    int64_t length = range_length(scene->window);
    int64_t offset = scene->cursor_time - scene->window.from;

    /* To the middle of a cell, or by a nanosecond where cells are shorter than that. */
    int64_t middle = 2 * ((int64_t)scene_cursor_column(scene) + columns) + 1;
    int64_t step = scale_down(length, CLAMP(middle, -halves, halves + 1), halves) - offset;
    step = columns > 0 ? MAX(step, 1) : MIN(step, -1);

    struct range limits = reach(scene);
    scene_go_to_time(scene, add_within(scene->cursor_time, step, limits.from, limits.to - 1));
}

void scene_step_bands(struct scene *scene, int64_t bands)
{
    int64_t count = (int64_t)scene_lineup(scene)->count;
    scene->cursor_band = (size_t)add_within((int64_t)scene->cursor_band, bands, 0, count);
    scene_settle(scene);
}

/* The first band at or after a row. Bands are in the order of their rows. */
static size_t band_of_row(const struct lineup *lineup, uint32_t row)
{
    size_t low = 0, high = lineup->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (lineup->bands[middle].row < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The row of another view that shows what the cursor is on, or NO_ID. */
static uint32_t row_in_view(const struct scene *scene, enum view view)
{
    const struct trace *trace = scene->stage->trace;
    if (scene_lineup(scene)->count == 0)
        return NO_ID;

    struct pick pick;
    struct error ignored; /* the line under the rows reports it */
    if (scene_pick(scene, NULL, &pick, &ignored) && pick.is_found)
        return trace_row_of(trace, view, pick.thread, trace->kinds[pick.interval.kind].cpu);

    uint32_t id = scene_row(scene, scene->cursor_band)->threads[0];
    const struct thread *thread = &trace->threads[id];
    return trace_row_of(trace, view, id, thread->cpu_count ? thread->cpus[0] : NO_CPU);
}

void scene_set_stage(struct scene *scene, const struct stage *stage)
{
    const char *label =
        scene_lineup(scene)->count ? scene_row(scene, scene->cursor_band)->label : "";
    bool was_whole = scene->window.from == 0 && scene->window.to == scene_whole_run(scene).to;
    scene->stage = stage;
    struct range extent = stage->trace->extent;
    if (was_whole || scene->window.from >= extent.to || scene->window.to <= extent.from)
        scene->window = scene_whole_run(scene);
    for (size_t band = 0; band < scene_lineup(scene)->count; band++)
        if (strcmp(scene_row(scene, band)->label, label) == 0)
            scene->cursor_band = band;
    scene_settle(scene);
}

void scene_set_view(struct scene *scene, enum view view)
{
    uint32_t row = row_in_view(scene, view);
    scene->view = view;
    if (row != NO_ID)
        scene->cursor_band = band_of_row(scene_lineup(scene), row);
    scene_settle(scene);
}
