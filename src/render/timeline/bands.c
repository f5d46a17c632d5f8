/* The timeline's body: the visible bands with their labels, or why there are none. */
#include "layup/render/visible_bands.h"
#include "render/grid/glyphs.h"
#include "timeline.h"

#include <stdio.h>

const struct band_painter *const band_painters[BAND_KIND_COUNT] = {
    [BAND_ROW] = &row_painter,
    [BAND_STACK] = &stack_painter,
    [BAND_COUNTER] = &counter_painter,
    [BAND_DEVICE] = &device_painter,
};

uint64_t painter_key(const struct scene *scene, enum band_kind kind)
{
    const struct layout *layout = &scene->layout;
    size_t count = scene_visible_bands(scene), at = 0;
    while (at < count && scene_band_list(scene)->bands[band_in_sight(scene, at)].kind != kind)
        at++;
    if (at == count || layout->bars.width == 0)
        return 0;
    uint64_t key = hash_number(count, hash_number(scene->first_band, selection_key(scene)));
    key = hash_number((uint64_t)layout->bars.width, key);
    return hash_number((uint64_t)layout->bars.height, key);
}

static const char *why_empty(const struct scene *scene)
{
    const struct trace *trace = scene->model->trace;
    if (trace->interval_count == 0)
        return "This trace holds no intervals, so it has no timeline.";
    if (trace->rows[scene->view].count)
        return "No row of this view matches the filter; & changes it.";
    return "This trace does not say which cpu anything ran on, so node:cpu has no rows. Cpus come "
           "with layup record, scheduler traces (perf sched, ftrace), SLOG-1, and CSV with a "
           "cpu column.";
}

static void draw_notice(const struct frame *frame, const char *text, enum role role)
{
    struct rect area = frame->scene->layout.bars;
    area.width = MIN(area.width - 1, 72);
    draw_paragraph(frame->grid, area, area.height > 4, text, role_style(frame->scene, role));
}

static void draw_sign(const struct scene *scene, const struct band *band, struct pen *pen)
{
    const struct row *row = band_row(scene->model->trace, scene->view, band);
    if (band->kind == BAND_ROW && !band->is_pinned && !band->is_open && scene_blames(scene, row)) {
        pen->style = role_style(scene, ROLE_FINDING);
        pen_glyph(pen, scene->model->caps.has_unicode ? U'▶' : '>', pen->style);
        return;
    }
    if (band->is_far) {
        pen->style = role_style(scene, ROLE_ERROR);
        pen->style.flags |= STYLE_BOLD;
        pen_glyph(pen, '!', pen->style);
        return;
    }
    uint32_t sign = band->has_more_counters ? GLYPH_MORE_RIGHT : ' ';
    pen_glyph(pen, band->is_pinned ? '*' : band->is_open ? GLYPH_POINTER : sign, pen->style);
}

static void draw_band(const struct frame *frame, size_t band)
{
    const struct scene *scene = frame->scene;
    const struct layout *layout = &scene->layout;
    const struct band_painter *painter = band_painters[scene_band_list(scene)->bands[band].kind];

    bool is_selected =
        band == scene->cursor_band && (!scene->stacked.name || scene->stacked.has_focus);
    struct style style = role_style(scene, is_selected ? ROLE_SELECTED : ROLE_TEXT);
    struct rect area = scene_band_area(scene, band);
    int line = area.y - layout->bars.y;
    struct pen pen = pen_in(frame->grid, layout->labels, line, style);
    pen.end--;
    draw_sign(scene, &scene_band_list(scene)->bands[band], &pen);
    if (is_selected)
        pen.style = style;
    painter->draw_label(scene, band, &pen);

    const void *value = results_of(frame->results, &painter->job)->value;
    if (value)
        painter->draw(frame, value, band, area);
}

/* Beside the axis, above the labels. */
static void draw_quiet_count(const struct frame *frame)
{
    const struct layout *layout = &frame->scene->layout;
    struct rect corner = {0, layout->axis.y, layout->axis.x - 1, layout->axis.height};
    struct pen pen = pen_in(frame->grid, corner, 0, role_style(frame->scene, ROLE_FAINT));
    size_t count = scene_band_list(frame->scene)->quiet_count;
    char text[40];
    snprintf(text, sizeof text, "+%zu", count);
    if (count && pen_if_fits(&pen, 0, text) && pen_if_fits(&pen, 1, "quiet") &&
        frame->scene->is_interactive && !frame->scene->stacked.name)
        pen_if_fits(&pen, 0, "; X shows");
}

static void draw_bands(const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    if (scene_band_list(scene)->count == 0)
        draw_notice(frame, why_empty(scene), ROLE_TEXT);
    for (size_t i = 0; i < scene_visible_bands(scene); i++)
        draw_band(frame, band_in_sight(scene, i));
    draw_quiet_count(frame);
    draw_colour_key(frame);

    for (size_t kind = 0; kind < BAND_KIND_COUNT; kind++) {
        const struct result *result = frame_result(frame, &band_painters[kind]->job);
        if (result && !result->value)
            draw_notice(frame, result->failure.message, ROLE_ERROR);
    }
}

const struct screen_element bands_element = {draw_bands, NULL};
