/* The timeline's body: the visible bands with their labels, or why there are none. */
#include "parts.h"

const struct band_painter *const band_painters[BAND_KIND_COUNT] = {
    [BAND_ROW] = &row_painter,
};

static const char *why_empty(const struct scene *scene)
{
    const struct trace *trace = scene->stage->trace;
    if (trace->interval_count == 0)
        return "This trace holds no intervals, so it has no timeline.";
    if (trace->rows[scene->view].count)
        return "No row of this view matches --rows.";
    return "This trace does not say which cpu anything ran on, so node:cpu has no rows. Cpus come "
           "with scheduler traces (perf sched, ftrace), SLOG-1 files, and CSV files that have a "
           "cpu column.";
}

static void draw_notice(const struct frame *frame, const char *text, enum role role)
{
    struct rect area = frame->scene->layout.bars;
    area.width = MIN(area.width - 1, 72);
    draw_paragraph(frame->grid, area, area.height > 4, text, role_style(frame->scene, role));
}

static void draw_band(const struct frame *frame, size_t band, int top)
{
    const struct scene *scene = frame->scene;
    const struct layout *layout = &scene->layout;
    const struct band_painter *painter = band_painters[scene_lineup(scene)->bands[band].kind];

    struct style style = role_style(scene, band == scene->cursor_band ? ROLE_SELECTED : ROLE_TEXT);
    struct pen pen =
        pen_in(frame->grid, layout->labels, top + (layout->band_height - 1) / 2, style);
    pen.end--;
    pen_text(&pen, " ");
    painter->draw_label(scene, band, &pen);

    struct rect area = layout->bars;
    area.y += top;
    area.height = layout->band_height;
    const void *value = results_of(frame->results, &painter->job)->value;
    if (value)
        painter->draw(frame, value, band, area);
}

static bool starts_group(const struct scene *scene, size_t band)
{
    if (band == 0)
        return false;
    const struct row *row = scene_row(scene, band), *above = scene_row(scene, band - 1);
    return scene->view == VIEW_RANK_THREAD ? row->rank != above->rank : row->node != above->node;
}

/* Spare lines go between the nodes or ranks where that suits their number, else between all bands.
 * Too few to share evenly go above and below. */
static void draw_spaced(const struct frame *frame)
{
    enum { WIDEST_GROUP_GAP = 3, FEW_LINES = 4 };
    const struct scene *scene = frame->scene;
    const struct layout *layout = &scene->layout;
    int count = (int)scene_visible_bands(scene), groups = 0;
    int spare = MAX(layout->bars.height - (count - 1) * layout->pitch - layout->band_height, 0);
    for (int i = 0; spare && i < count; i++)
        groups += starts_group(scene, (size_t)i);
    bool by_group = groups && spare >= groups && spare <= WIDEST_GROUP_GAP * groups;
    int gaps = by_group ? groups : count - 1;
    int margin = gaps ? spare % gaps : spare;
    if (gaps && margin > FEW_LINES)
        margin = 0;

    for (int i = 0, passed = 0; i < count; i++) {
        passed += by_group ? starts_group(scene, (size_t)i) : i > 0;
        int shared = gaps ? ((spare - margin) * passed + gaps / 2) / gaps : 0;
        draw_band(frame, scene->first_band + (size_t)i,
                  (margin + 1) / 2 + i * layout->pitch + shared);
    }
}

static void draw_bands(const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    if (scene_lineup(scene)->count == 0)
        draw_notice(frame, why_empty(scene), ROLE_TEXT);
    draw_spaced(frame);

    for (size_t kind = 0; kind < BAND_KIND_COUNT; kind++) {
        const struct result *result = frame_result(frame, &band_painters[kind]->job);
        if (result && !result->value)
            draw_notice(frame, result->failure.message, ROLE_ERROR);
    }
}

const struct part bands_part = {draw_bands, NULL};
