/* A thread's waits for a cpu, as a shade in the gaps of its own row. */
#include "overlays.h"
#include "render/grid/glyphs.h"
#include "render/scene/at_cursor.h"

/* A cell's time, by what its thread did. */
struct cell_times {
    int64_t waiting, running;
};

struct shading {
    const struct scene *scene;
    size_t width;
    struct cell_times *times;
};

bool scene_shows_cpu_waits(const struct scene *scene)
{
    return (scene->view == VIEW_RANK_THREAD || scene->view == VIEW_NODE_THREAD) &&
           !scene_band_list(scene)->is_fitted && trace_may_have_run_queue(scene->model->trace);
}

struct style cpu_wait_style(const struct scene *scene)
{
    struct style style = role_style(scene, ROLE_FAINT);
    style.background = role_style(scene, ROLE_DIMMED).background;
    return style;
}

static void add_wait(void *context, const struct cpu_wait *wait)
{
    const struct shading *shading = context;
    const struct scene *scene = shading->scene;
    if (wait_is_hidden(scene->model->hidden_states, wait))
        return;
    struct range window = scene->window;
    for (size_t x = (size_t)MAX(column_of(scene, wait->time.from), 0); x < shading->width; x++) {
        int64_t from = range_edge(window, x, shading->width);
        int64_t to = range_edge(window, x + 1, shading->width);
        if (from >= wait->time.to)
            break;
        shading->times[x].waiting += MAX(MIN(to, wait->time.to) - MAX(from, wait->time.from), 0);
    }
}

static bool add_running(void *context, size_t bin, const struct bin_sums *sums, size_t count)
{
    const struct shading *shading = context;
    for (size_t i = 0; i < count; i++)
        shading->times[bin].running += sums[i].exclusive;
    return true;
}

/* A cell is shaded where the thread waited for most of the time that it did not run. One that is
 * shorter than a nanosecond shows the one that it lies in. */
static void settle(const struct shading *shading, bool *line)
{
    struct range window = shading->scene->window;
    bool is_shaded = false;
    for (size_t x = shading->width; x-- > 0;) {
        struct cell_times times = shading->times[x];
        int64_t length =
            range_edge(window, x + 1, shading->width) - range_edge(window, x, shading->width);
        if (length > 0)
            is_shaded = times.waiting > 0 && times.waiting >= (length - times.running) / 2;
        line[x] = is_shaded;
    }
}

static uint64_t shades_key(const struct scene *scene)
{
    bool has_bars = scene->layout.bars.width > 0 && scene_visible_bands(scene) > 0;
    return has_bars && trace_may_have_run_queue(scene->model->trace) ? bands_key(scene) : 0;
}

/* A line of flags for each band in sight. */
static void *compute_shades(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    size_t bands = scene_visible_bands(scene), width = (size_t)scene->layout.bars.width;
    bool *lines = xcalloc(bands, width * sizeof *lines);
    struct shading shading = {scene, width, xcalloc(width, sizeof *shading.times)};
    struct store_reader *reader = store_take_reader(scene->model->store, cancel);
    struct run_queue *queue = run_queue_new(scene->model->store, cancel, err);
    bool ok = queue != NULL;
    for (size_t band = 0; ok && band < bands; band++) {
        uint32_t thread = band_own_thread(scene, band_in_sight(scene, band));
        if (thread == NO_ID || scene->model->trace->threads[thread].cpu_count == 0)
            continue;
        memset(shading.times, 0, width * sizeof *shading.times);
        ok = run_queue_scan(queue, thread, scene->window, add_wait, &shading) &&
             store_bin_sums(reader, thread, scene->window, width, add_running, &shading, err);
        settle(&shading, &lines[band * width]);
    }
    run_queue_free(queue);
    store_give_back(reader);
    free(shading.times);
    if (ok)
        return lines;
    free(lines);
    return NULL;
}

static const struct job shades_job = {shades_key, compute_shades, free};

/* Beside a part of a bar, the rest of the cell gets only the shade's grey. */
static void shade(const struct frame *frame, int x, int y)
{
    const struct scene *scene = frame->scene;
    struct cell cell = *grid_at(frame->grid, x, y);
    int idle = role_style(scene, ROLE_TEXT).background;
    int grey = role_style(scene, ROLE_DIMMED).background;
    bool is_block = cell.character > 0x2580 && cell.character <= 0x259f;
    if (cell.character == ' ' && cell.style.background == idle &&
        !(cell.style.flags & STYLE_REVERSE))
        cell = (struct cell){GLYPH_SHADE, cpu_wait_style(scene)};
    else if (!is_block || grey == DEFAULT_COLOUR)
        return;
    else if (cell.style.flags & STYLE_REVERSE)
        cell.style = (struct style){grey, cell.style.foreground, 0};
    else if (cell.style.background == idle)
        cell.style.background = grey;
    else if (cell.style.foreground == idle)
        cell.style.foreground = grey;
    grid_put(frame->grid, x, y, cell.character, cell.style);
}

static void draw_shades(const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    const struct result *result = frame_result(frame, &shades_job);
    const bool *line = result ? result->value : NULL;
    for (size_t band = 0; line && band < scene_visible_bands(scene); band++) {
        struct rect area = scene_band_area(scene, band_in_sight(scene, band));
        for (int x = 0; x < area.width; x++)
            for (int y = 0; line[x] && y < area.height; y++)
                shade(frame, area.x + x, area.y + y);
        line += scene->layout.bars.width;
    }
}

const struct screen_element cpu_waits_element = {draw_shades, &shades_job};
