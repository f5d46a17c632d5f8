/* Instants and the ends of arrows, as marks on the bars where they are few enough to read; and the
 * line of the arrow that is being followed. */
#include "overlays.h"
#include "render/grid/colour.h"
#include "render/grid/glyphs.h"
#include "render/model/palette.h"
#include "render/scene/at_cursor.h"
#include "render/widgets/ticks.h"

enum { MARK_TAIL = 1, MARK_HEAD = 2, MARK_INSTANT = 4 };
enum { CELLS_PER_END = 6, CELLS_PER_INSTANT = 3, THREADS_PER_BAND = 256 };
enum { ENDS_TRIED_FOR_A_CPU = 8 }; /* for each that can be shown, as many may lie on other cpus */

struct marking {
    const struct scene *scene;
    struct store_reader *reader;
    uint8_t *line;    /* a byte of marks for each column */
    uint64_t *counts; /* room for as many */
    size_t width;
    int32_t cpu; /* of the band, or NO_CPU */
    size_t ends; /* marked on it */
};

static bool mark_end(void *context, const struct arrow *arrow, bool at_head)
{
    struct marking *marking = context;
    struct arrow_point point = at_head ? arrow->head : arrow->tail;
    if (marking->cpu != NO_CPU &&
        thread_cpu_at(marking->scene->model, point.thread, point.time) != marking->cpu)
        return true;
    marking->ends++;
    int column = column_of(marking->scene, point.time);
    marking->line[CLAMP(column, 0, (int)marking->width - 1)] |= at_head ? MARK_HEAD : MARK_TAIL;
    return true;
}

static bool mark_instants(const struct marking *marking, uint32_t thread, struct error *err)
{
    if (marking->scene->model->trace->threads[thread].instant_count == 0)
        return true;
    if (!store_count_points(marking->reader, thread, POINTS_INSTANTS, marking->scene->window,
                            marking->width, marking->counts, err))
        return false;
    for (size_t i = 0; i < marking->width; i++)
        marking->line[i] |= marking->counts[i] ? MARK_INSTANT : 0;
    return true;
}

static void thin_out_instants(const struct marking *marking)
{
    size_t marked = 0;
    for (size_t i = 0; i < marking->width; i++)
        marked += (marking->line[i] & MARK_INSTANT) != 0;
    for (size_t i = 0; marked > marking->width / CELLS_PER_INSTANT && i < marking->width; i++)
        marking->line[i] &= MARK_TAIL | MARK_HEAD;
}

/* Points belong to threads, so the lines of a call stack have none. A cpu has the ends of arrows of
 * the threads that are on it, but no instants. */
static bool track_with_points(const struct scene *scene, size_t band, size_t index,
                              struct track *track)
{
    return !band_track(scene, band, THREADS_PER_BAND, track) &&
           band_track(scene, band, index, track) && !track->holds;
}

static bool mark_band(struct marking *marking, size_t band, struct error *err)
{
    const struct scene *scene = marking->scene;
    struct track track;
    uint64_t ends = 0;
    for (size_t i = 0; track_with_points(scene, band, i, &track); i++) {
        uint64_t count = 0;
        marking->cpu = track.cpu;
        if ((track.cpu == NO_CPU && !mark_instants(marking, track.thread, err)) ||
            (scene->model->trace->threads[track.thread].arrow_end_count &&
             !store_count_points(marking->reader, track.thread, POINTS_ARROW_ENDS, scene->window, 1,
                                 &count, err)))
            return false;
        ends += count;
    }
    thin_out_instants(marking);
    size_t legible = marking->width / CELLS_PER_END;
    if (ends == 0 || ends > legible * (marking->cpu == NO_CPU ? 1 : ENDS_TRIED_FOR_A_CPU))
        return true;
    marking->ends = 0;
    for (size_t i = 0; track_with_points(scene, band, i, &track); i++)
        if (!store_arrows(marking->reader, track.thread, scene->window, mark_end, marking, err))
            return false;
    for (size_t i = 0; marking->ends > legible && i < marking->width; i++)
        marking->line[i] &= MARK_INSTANT;
    return true;
}

static uint64_t points_key(const struct scene *scene)
{
    const struct trace *trace = scene->model->trace;
    bool has_points = trace->instant_count || trace->arrow_count;
    return has_points && scene->layout.bars.width > 0 ? bands_key(scene) : 0;
}

/* A line of marks for the axis, then one for each band in sight. */
static void *compute_points(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    const struct trace *trace = scene->model->trace;
    size_t bands = scene_visible_bands(scene), width = (size_t)scene->layout.bars.width;
    uint8_t *lines = xcalloc(1, (bands + 1) * width);
    struct marking marking = {scene, store_take_reader(scene->model->store, cancel), lines,
                              xcalloc(1, width * sizeof(uint64_t)), .width = width};
    bool ok = marking.reader && marking.counts;
    for (size_t thread = trace->thread_count; ok && thread < trace->all_thread_count; thread++)
        ok = mark_instants(&marking, (uint32_t)thread, err);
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

static const struct job points_job = {points_key, compute_points, free};

static uint32_t either(const struct scene *scene, uint32_t glyph, char ascii)
{
    return scene->model->caps.has_unicode ? glyph : (uint32_t)ascii;
}

uint32_t instant_glyph(const struct scene *scene)
{
    return either(scene, U'◆', '!');
}

static uint32_t end_glyph(const struct scene *scene, bool is_head)
{
    return is_head ? either(scene, U'•', '*') : either(scene, U'▸', '>');
}

/* Whether a cell is a block on the terminal's own background that leaves most of that in sight. */
static bool is_mostly_empty(const struct cell *cell)
{
    if (cell->style.background != DEFAULT_COLOUR)
        return false;
    for (int eighths = 1; eighths < 8; eighths++)
        if (cell->character == glyph_lower(eighths) || cell->character == glyph_left(eighths))
            return cell->style.flags & STYLE_REVERSE ? eighths > 4 : eighths < 4;
    return false;
}

/* An end keeps the colour of the bar that it stands on, but does not make a sliver fill its cell.
 */
static void draw_mark(const struct frame *frame, int x, int y, unsigned marks)
{
    const struct scene *scene = frame->scene;
    const struct cell *cell = grid_at(frame->grid, x, y);
    if (marks & MARK_INSTANT) {
        grid_put(frame->grid, x, y, instant_glyph(scene), role_style(scene, ROLE_INSTANT));
        return;
    }
    struct style style = role_style(scene, ROLE_TEXT);
    int under = cell->style.background;
    if (cell->character == GLYPH_FULL || (under == DEFAULT_COLOUR && cell->character != ' '))
        under = cell->style.foreground;
    if (is_mostly_empty(cell))
        style.foreground = under;
    else if (under != DEFAULT_COLOUR && !uses_letters(scene->model))
        style = style_on(under, scene->model->caps.depth);
    grid_put(frame->grid, x, y, end_glyph(scene, !(marks & MARK_TAIL)), style);
}

/* The screen's line for an arrow's end: the edge if its band is out of sight; -1 without a band. */
static int line_of(const struct frame *frame, struct arrow_point point, bool *is_in_sight)
{
    const struct scene *scene = frame->scene;
    struct rect bars = scene->layout.bars;
    bool has_row = point.thread < scene->model->trace->thread_count;
    size_t band = has_row ? band_of_moment(scene, point.thread, point.time) : NO_BAND;
    *is_in_sight = visible_place(scene_bands_in_view(scene), band) != NO_BAND;
    if (*is_in_sight)
        return scene_band_area(scene, band).y;
    if (band >= scene_band_list(scene)->count)
        return -1;
    int held = (int)held_bands(scene);
    return band < band_in_sight(scene, (size_t)held) ? bars.y + held * scene->layout.pitch
                                                     : bars.y + bars.height - 1;
}

static void put_on_bars(const struct frame *frame, int column, int y, uint32_t glyph)
{
    struct rect bars = frame->scene->layout.bars;
    if (column >= 0 && column < bars.width)
        grid_put(frame->grid, bars.x + column, y, glyph, role_style(frame->scene, ROLE_ARROW));
}

/* Along the tail's line to the head's time, and then up or down to the head. */
static void draw_followed(const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    const struct arrow *arrow = &scene->followed.arrow;
    bool shows_tail, shows_head;
    int from = column_of(scene, arrow->tail.time), top = line_of(frame, arrow->tail, &shows_tail);
    int to = column_of(scene, arrow->head.time), end = line_of(frame, arrow->head, &shows_head);
    if (top < 0 || end < 0 || (top == end && !shows_tail && !shows_head))
        return;
    for (int column = MIN(from, to); column <= MAX(from, to); column++)
        put_on_bars(frame, column, top, shows_tail ? GLYPH_RULE : either(scene, U'┄', '.'));
    for (int y = MIN(top, end); y <= MAX(top, end); y++)
        put_on_bars(frame, to, y, GLYPH_UPRIGHT);
    static const uint32_t corners[2][2] = {{U'└', U'┌'}, {U'┘', U'┐'}};
    if (from != to)
        put_on_bars(frame, to, top, either(scene, corners[to > from][end > top], '+'));
    if (shows_tail)
        put_on_bars(frame, from, top, end_glyph(scene, false));
    if (shows_head)
        put_on_bars(frame, to, end, end_glyph(scene, true));
}

/* For as long as the cursor stays at the end that it was taken to. */
static bool is_following(const struct scene *scene)
{
    const struct arrow *arrow = &scene->followed.arrow;
    return scene->followed.is_set &&
           (chosen_is_at_cursor(scene) || scene->cursor_time == arrow->tail.time ||
            scene->cursor_time == arrow->head.time);
}

void draw_axis_instants(const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    const struct result *result = frame_result(frame, &points_job);
    const uint8_t *line = result ? result->value : NULL;
    struct rect axis = scene->layout.axis;
    for (int x = 0; line && axis.height && x < axis.width; x++)
        if (line[x] && !(scene->is_interactive && x == scene_cursor_column(scene)))
            draw_on_axis(frame->grid, axis.x + x, axis.y, instant_glyph(scene),
                         role_style(scene, ROLE_INSTANT));
}

static void draw_points(const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    const struct result *result = frame_result(frame, &points_job);
    const uint8_t *line = result ? result->value : NULL;
    draw_axis_instants(frame);
    for (size_t band = 0; line && band < scene_visible_bands(scene); band++) {
        struct rect area = scene_band_area(scene, band_in_sight(scene, band));
        line += scene->layout.bars.width;
        for (int x = 0; area.height && x < area.width; x++)
            if (line[x])
                draw_mark(frame, area.x + x, area.y, line[x]);
    }
    if (is_following(scene) && scene->layout.bars.height)
        draw_followed(frame);
}

const struct screen_element points_element = {draw_points, &points_job};
