#include "links.h"

#include "render/grid/colour.h"
#include "render/grid/glyphs.h"
#include "render/model/palette.h"
#include "render/scene/at_cursor.h"

#include <math.h>

enum { BRAILLE = 0x2800, DOTS_ACROSS = 2, DOTS_DOWN = 4 };

/* In cells, from the corner of the bars. */
struct point {
    double x, y;
    bool is_in_sight;
};

/* A line that stands for many rows is not the row of every message that they exchange. */
static size_t own_band(const struct scene *scene, struct arrow_point point)
{
    const struct trace *trace = scene->model->trace;
    size_t band = point.thread < trace->thread_count
                      ? band_of_moment(scene, point.thread, point.time)
                      : NO_BAND;
    if (band == NO_BAND || !scene_band_list(scene)->is_fitted || scene->view == VIEW_NODE_CPU)
        return band;
    uint32_t row = trace_row_of(trace, scene->view, point.thread, NO_CPU);
    return scene_band_list(scene)->bands[band].row == row ? band : NO_BAND;
}

void links_add(link_list *links, const struct scene *scene, struct arrow_point tail,
               struct arrow_point head, int64_t weight)
{
    struct link link = {
        {tail.time, own_band(scene, tail)}, {head.time, own_band(scene, head)}, weight};
    if (link.tail.band != NO_BAND && link.head.band != NO_BAND)
        ARRAY_PUSH(links, link);
}

static bool is_braille(uint32_t character)
{
    return character >> 8 == BRAILLE >> 8;
}

static bool is_block(uint32_t character)
{
    return character > GLYPH_FULL - 8 && character <= GLYPH_RIGHT_EIGHTH;
}

/* The colour that fills most of a cell. */
static int ground_of(const struct cell *cell)
{
    bool is_reversed = cell->style.flags & STYLE_REVERSE;
    bool is_mostly_glyph = cell->character >= glyph_lower(4) && cell->character <= glyph_left(4);
    if (is_block(cell->character) && cell->character != GLYPH_FULL &&
        cell->style.background == DEFAULT_COLOUR)
        return DEFAULT_COLOUR; /* a part of a cell must not grow to fill it */
    return is_mostly_glyph != is_reversed ? cell->style.foreground : cell->style.background;
}

/* An end lies on the deepest line of its band that shows anything there. */
static struct point point_of(const struct frame *frame, struct link_end end)
{
    const struct scene *scene = frame->scene;
    struct rect bars = scene->layout.bars, area = scene_band_area(scene, end.band);
    double x = ((double)end.time - (double)scene->window.from) * bars.width /
               (double)range_length(scene->window);
    if (area.height == 0)
        return (struct point){
            x, end.band < band_in_sight(scene, held_bands(scene)) ? -1 : bars.height + 1, false};

    int line = area.height - 1, column = (int)CLAMP(x, 0, bars.width - 1);
    for (; line > 0; line--) {
        const struct cell *cell = grid_at(frame->grid, area.x + column, area.y + line);
        bool is_blank = cell->character == ' ' || is_braille(cell->character);
        if (!is_blank || cell->style.background != role_style(scene, ROLE_TEXT).background)
            break;
    }
    return (struct point){x, area.y - bars.y + line + 0.5, x >= 0 && x <= bars.width};
}

static void put(const struct frame *frame, int x, int y, uint32_t glyph, bool is_highlighted)
{
    const struct scene *scene = frame->scene;
    const struct cell *cell = grid_at(frame->grid, x, y);
    int ground = ground_of(cell);
    struct style style = role_style(scene, is_highlighted ? ROLE_CURSOR : ROLE_FAINT);
    if (ground != role_style(scene, ROLE_TEXT).background) {
        style = style_on(ground, scene->model->caps.depth);
        style.flags = is_highlighted ? STYLE_BOLD : 0;
    }
    grid_put(frame->grid, x, y, glyph, style);
}

/* A cell has one glyph, so a dot would change the value that a chart shows. */
static bool is_in_chart(const struct scene *scene, int y)
{
    size_t band = scene_band_at(scene, y);
    return band != NO_BAND && band_is_chart(&scene_band_list(scene)->bands[band]);
}

static void put_dot(const struct frame *frame, double x, double y, uint32_t ascii,
                    bool is_highlighted)
{
    static const uint8_t bits[DOTS_DOWN][DOTS_ACROSS] = {
        {0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
    struct rect bars = frame->scene->layout.bars;
    if (x < 0 || y < 0 || x >= bars.width || y >= bars.height)
        return;
    int across = (int)(x * DOTS_ACROSS), down = (int)(y * DOTS_DOWN);
    int column = bars.x + across / DOTS_ACROSS, line = bars.y + down / DOTS_DOWN;
    uint32_t old = grid_at(frame->grid, column, line)->character;
    if (is_block(old) ? is_in_chart(frame->scene, line) : old != ' ' && !is_braille(old))
        return;
    uint32_t dots =
        (is_braille(old) ? old : BRAILLE) | bits[down % DOTS_DOWN][across % DOTS_ACROSS];
    put(frame, column, line, frame->grid->has_unicode ? dots : ascii, is_highlighted);
}

static uint32_t ascii_stroke(double across, double down)
{
    if (fabs(across) < fabs(down) / 2)
        return '|';
    if (fabs(across) > 3 * fabs(down))
        return '.';
    return (across > 0) == (down > 0) ? '\\' : '/';
}

static void put_head(const struct frame *frame, struct point head, double down, bool is_highlighted)
{
    const struct scene *scene = frame->scene;
    struct rect bars = scene->layout.bars;
    int x = bars.x + MIN((int)head.x, bars.width - 1), y = bars.y + (int)head.y;
    uint32_t old = grid_at(frame->grid, x, y)->character;
    uint32_t glyph = down > 0 ? U'▾' : down < 0 ? U'▴' : U'▸';
    if (!frame->grid->has_unicode)
        glyph = down > 0 ? 'v' : down < 0 ? '^' : '>';
    if (is_highlighted)
        grid_put(frame->grid, x, y, glyph, role_style(scene, ROLE_ARROW));
    else if (old == ' ' || is_block(old) || is_braille(old))
        put(frame, x, y, glyph, false);
}

void link_draw(const struct frame *frame, const struct link *link, bool is_highlighted)
{
    struct point tail = point_of(frame, link->tail), head = point_of(frame, link->head);
    double across = head.x - tail.x, down = head.y - tail.y,
           width = frame->scene->layout.bars.width;

    /* Only the part within the window is walked. */
    double first = 0, last = 1;
    if (across != 0) {
        double left = -tail.x / across, right = (width - tail.x) / across;
        first = MAX(first, MIN(left, right));
        last = MIN(last, MAX(left, right));
    }
    if (first > last)
        return;
    int steps = (int)((last - first) * MAX(fabs(across) * DOTS_ACROSS, fabs(down) * DOTS_DOWN)) + 1;
    for (int i = 0; i <= steps; i++) {
        double along = first + (last - first) * i / steps;
        put_dot(frame, tail.x + along * across, tail.y + along * down, ascii_stroke(across, down),
                is_highlighted);
    }
    if (head.is_in_sight)
        put_head(frame, head, down, is_highlighted);
}
