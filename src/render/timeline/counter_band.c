/* The band that charts a counter: in each cell its highest value, on the scale of the whole run. */
#include "layup/analysis/counters.h"
#include "layup/render/visible_bands.h"
#include "render/grid/glyphs.h"
#include "render/grid/telling_words.h"
#include "render/model/palette.h"
#include "timeline.h"

#include <math.h>
#include <stdio.h>

struct counters_picture {
    enum view view;
    int width;
    int64_t cursor_time;
    struct visible_bands visible;
    struct counter_bin bins[]; /* for each band, those of its cells and then that of the cursor */
};

static uint64_t counters_key(const struct scene *scene)
{
    uint64_t key = painter_key(scene, BAND_COUNTER);
    return key ? hash_number((uint64_t)scene->cursor_time, key) : 0;
}

static void *compute_counters(const struct scene *scene, const atomic_bool *cancel,
                              struct error *err)
{
    size_t count = scene_visible_bands(scene), width = (size_t)scene->layout.bars.width;
    struct counters_picture *picture =
        xcalloc(1, sizeof *picture + count * (width + 1) * sizeof *picture->bins);
    *picture = (struct counters_picture){scene->view, (int)width, scene->cursor_time,
                                         scene_bands_in_view(scene)};
    struct range moment = {scene->cursor_time, scene->cursor_time + 1};
    struct store_reader *reader = store_take_reader(scene->model->store, cancel);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const struct band *band = &scene_band_list(scene)->bands[band_in_sight(scene, i)];
        struct counter_bin *bins = &picture->bins[i * (width + 1)];
        if (band->kind == BAND_COUNTER)
            ok = store_counter_bins(reader, band->counter, scene->window, width, bins, err) &&
                 store_counter_bins(reader, band->counter, moment, 1, &bins[width], err);
    }
    store_give_back(reader);
    if (ok)
        return picture;
    free(picture);
    return NULL;
}

static const struct counter *counter_of(const struct scene *scene, size_t band)
{
    return &scene->model->trace->counters[scene_band_list(scene)->bands[band].counter];
}

static void draw_counter_label(const struct scene *scene, size_t band, struct pen *pen)
{
    if (band != scene->cursor_band)
        pen->style = role_style(scene, ROLE_FAINT);
    pen_text(pen, " ");
    const struct trace *trace = scene->model->trace;
    pen_telling_words(pen, trace->counters, sizeof *trace->counters, trace->counter_count,
                      scene_band_list(scene)->bands[band].counter);
    pen_field(pen, "", pen_space_left(pen), TO_LEFT);
}

/* From zero, or from the least value if that is below it. What is known is always seen. */
static int eighths_of(const struct counter *counter, struct counter_bin bin, int lines)
{
    double base = MIN(counter->least, 0), share = (bin.most - base) / (counter->most - base);
    if (!bin.is_known)
        return 0;
    return share > 0 ? 1 + (int)(MIN(share, 1) * (8 * lines - 2) + 0.5) : 1;
}

static void draw_column(const struct frame *frame, struct rect area, int x, int eighths)
{
    static const char plain[] = "_..--==#";
    for (int y = area.y + area.height - 1; eighths > 0; y--, eighths -= 8) {
        int part = MIN(eighths, 8);
        uint32_t glyph = frame->grid->has_unicode ? glyph_lower(part) : (uint32_t)plain[part - 1];
        grid_put(frame->grid, area.x + x, y, glyph, role_style(frame->scene, ROLE_COUNTER));
    }
}

/* Beside the cursor, on the side with more room. */
static void draw_value(const struct frame *frame, struct rect area, double value, const char *unit)
{
    const struct scene *scene = frame->scene;
    struct buffer text = {0};
    buffer_add_byte(&text, ' ');
    if (fabs(value) >= 1e6 && fabs(value) < 1e18)
        buffer_printf(&text, "%s%s ", value < 0 ? "-" : "",
                      format_count((uint64_t)llround(fabs(value))).text);
    else
        buffer_printf(&text, "%.7g ", value);

    if (*unit)
        buffer_printf(&text, "%s ", unit);

    int column = scene_cursor_column(scene), width = text_columns(buffer_text(&text));
    struct pen pen = pen_in(frame->grid, area, (area.height - 1) / 2, role_style(scene, ROLE_TEXT));
    pen.x += column + width < area.width ? column + 1 : MAX(column - width, 0);
    pen_if_fits(&pen, 0, buffer_string(&text));
    buffer_free(&text);
}

static void draw_counter(const struct frame *frame, const void *value, size_t band,
                         struct rect area)
{
    const struct scene *scene = frame->scene;
    const struct counters_picture *picture = value;
    size_t place = visible_place(picture->visible, band);
    if (picture->view != scene->view || picture->width != area.width || place == NO_BAND)
        return;
    const struct counter_bin *bins = &picture->bins[place * ((size_t)area.width + 1)];
    for (int x = 0; x < area.width; x++)
        draw_column(frame, area, x, eighths_of(counter_of(scene, band), bins[x], area.height));
    if (!scene->is_interactive)
        return;

    struct rect cursor = {area.x + scene_cursor_column(scene), area.y, 1, area.height};
    grid_fill(frame->grid, cursor, band == scene->cursor_band ? GLYPH_HEAVY_UPRIGHT : GLYPH_UPRIGHT,
              role_style(scene, band == scene->cursor_band ? ROLE_CURSOR : ROLE_FAINT));
    if (picture->cursor_time == scene->cursor_time && bins[area.width].is_known)
        draw_value(frame, area, bins[area.width].last,
                   counter_unit(counter_of(scene, band)->name).text);
}

const struct band_painter counter_painter = {
    {counters_key, compute_counters, free},
    draw_counter_label,
    draw_counter,
};
