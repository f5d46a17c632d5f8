/* The band above a device's streams: in each cell, the share in which any of them works. */
#include "layup/analysis/concurrency.h"
#include "layup/analysis/context.h"
#include "layup/render/visible_bands.h"
#include "render/grid/glyphs.h"
#include "render/widgets/report_view.h"
#include "timeline.h"

struct devices_picture {
    enum view view;
    int width;
    size_t bins; /* fewer than the cells, where a cell is less than a nanosecond */
    struct visible_bands visible;
    double shares[]; /* band by band */
};

static uint64_t devices_key(const struct scene *scene)
{
    return painter_key(scene, BAND_DEVICE);
}

static uint32_t first_stream(const struct scene *scene, size_t band)
{
    const struct thread *threads = scene->model->trace->threads;
    uint32_t stream = scene_row(scene, band)->threads[0];
    while (stream > 0 && share_device(&threads[stream], &threads[stream - 1]))
        stream--;
    return stream;
}

static void *compute_devices(const struct scene *scene, const atomic_bool *cancel,
                             struct error *err)
{
    struct analysis_request request = scene_request(scene, cancel);
    request.selection.window = scene->window;
    const struct classes *classes = analysis_classes(&request, err);
    size_t count = scene_visible_bands(scene);
    size_t bins = (size_t)MIN(scene->layout.bars.width, range_length(scene->window));
    struct devices_picture *picture =
        xcalloc(1, sizeof *picture + count * bins * sizeof *picture->shares);
    *picture = (struct devices_picture){scene->view, scene->layout.bars.width, bins,
                                        scene_bands_in_view(scene)};
    bool ok = classes != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        size_t band = band_in_sight(scene, i);
        ok = scene_band_list(scene)->bands[band].kind != BAND_DEVICE ||
             device_busy_shares(&request, classes, first_stream(scene, band), bins,
                                &picture->shares[i * bins], err);
    }
    if (ok)
        return picture;
    free(picture);
    return NULL;
}

static void draw_device_label(const struct scene *scene, size_t band, struct pen *pen)
{
    if (band != scene->cursor_band)
        pen->style = role_style(scene, ROLE_FAINT);
    pen_text(pen, " ");
    pen_name(pen, scene->model->trace->threads[first_stream(scene, band)].device);
    pen_if_fits(pen, 1, "busy");
}

static void draw_device(const struct frame *frame, const void *value, size_t band, struct rect area)
{
    const struct scene *scene = frame->scene;
    const struct devices_picture *picture = value;
    size_t place = visible_place(picture->visible, band);
    if (picture->view != scene->view || picture->width != area.width || place == NO_BAND)
        return;
    const double *shares = &picture->shares[place * picture->bins];
    for (int x = 0; picture->bins && x < area.width; x++)
        draw_upright_bar(scene, frame->grid, (struct rect){area.x + x, area.y, 1, area.height},
                         shares[(size_t)x * picture->bins / (size_t)area.width],
                         role_style(scene, ROLE_COUNTER).foreground);
    if (scene->is_interactive && band == scene->cursor_band)
        grid_fill(frame->grid,
                  (struct rect){area.x + scene_cursor_column(scene), area.y, 1, area.height},
                  GLYPH_HEAVY_UPRIGHT, role_style(scene, ROLE_CURSOR));
}

const struct band_painter device_painter = {
    {devices_key, compute_devices, free},
    draw_device_label,
    draw_device,
};
