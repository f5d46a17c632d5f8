/* The whole run in one line, with the window marked. Each cell has the colour of the state with
 * the most time in it, over all threads, and a height that follows that time. */
#include "render/grid/colour.h"
#include "render/grid/glyphs.h"
#include "shares.h"
#include "timeline.h"

struct strip_cell {
    uint16_t paint;
    float time;
};

struct strip {
    float busiest; /* the largest time among the cells */
    struct strip_cell cells[];
};

static uint64_t strip_key(const struct scene *scene)
{
    return scene->layout.strip.height ? (uint64_t)scene->layout.strip.width : 0;
}

static void finish_strip(void *context, size_t row, struct canvas *canvas)
{
    (void)row;
    struct strip *strip = context;
    for (int cell = 0; cell < canvas->width; cell++) {
        const float *shares = &canvas->shares[(size_t)cell * canvas->entry_count];
        for (size_t paint = PAINT_IDLE + 1; paint < canvas->entry_count; paint++) {
            if (shares[paint] > strip->cells[cell].time)
                strip->cells[cell] = (struct strip_cell){(uint16_t)paint, shares[paint]};
        }
        strip->busiest = MAX(strip->busiest, strip->cells[cell].time);
    }
}

static void *compute_strip(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    const struct trace *trace = scene->model->trace;
    const bool *drawn = scene->model->band_lists[VIEW_RANK_THREAD].drawn_rows;
    size_t count = 0;
    int width = scene->layout.strip.width;
    struct strip *strip = xcalloc(1, sizeof *strip + (size_t)width * sizeof *strip->cells);
    uint32_t *threads = xcalloc(trace->thread_count, sizeof *threads);
    for (uint32_t i = 0; i < trace->thread_count; i++)
        if (!drawn || drawn[i])
            threads[count++] = i;

    const struct row *all = &(struct row){.cpu = NO_CPU, .threads = threads, .thread_count = count};
    struct shares_request request = {
        .model = scene->model,
        .paint_of_kind = scene->model->palette->of_kind,
        .window = scene_whole_run(scene),
        .width = width,
        .rows = &all,
        .row_count = 1,
        .cancel = cancel,
        .finish = finish_strip,
        .context = strip,
    };
    bool ok = shares_gather(&request, err);
    free(threads);
    if (ok)
        return strip;
    free(strip);
    return NULL;
}

static const struct job strip_job = {strip_key, compute_strip, free};

static int column_of(const struct scene *scene, int64_t time)
{
    int64_t span = scene_whole_run(scene).to;
    return (int)scale_down(CLAMP(time, 0, span - 1), scene->layout.strip.width, span);
}

static void draw_strip(const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    const struct view_model *model = scene->model;
    struct rect area = scene->layout.strip;
    const struct result *result = frame_result(frame, &strip_job);
    const struct strip *strip = result ? result->value : NULL;

    struct pen pen = pen_in(frame->grid, (struct rect){0, area.y, area.x, area.height}, 0,
                            role_style(scene, ROLE_FAINT));
    pen_if_fits(&pen, 1, "run");

    pen = pen_in(frame->grid, area, 0, PLAIN_STYLE);
    int first = column_of(scene, scene->window.from), last = column_of(scene, scene->window.to - 1);
    for (int x = 0; x < area.width; x++) {
        bool is_in_window = x >= first && x <= last;
        struct style style = role_style(scene, is_in_window ? ROLE_STRIP_WINDOW : ROLE_STRIP);
        uint32_t glyph = ' ';
        if (model->caps.depth != COLOURS_256) {
            glyph = is_in_window ? '=' : GLYPH_RULE;
        } else if (strip && strip->cells[x].paint != PAINT_IDLE) {
            int eighths = (int)(7 * strip->cells[x].time / strip->busiest + 0.5F);
            glyph = glyph_lower(MAX(eighths, 1));
            int colour = model->palette->entries[strip->cells[x].paint].colour;
            if (is_in_window)
                style.foreground = colour;
        }
        if (x == first - 1 || x == last + 1) {
            glyph = x < first ? '[' : ']';
            style = role_style(scene, ROLE_CURSOR);
        }
        pen_glyph(&pen, glyph, style);
    }
}

const struct screen_element strip_element = {draw_strip, &strip_job};
