/* The bands that show intervals, as bars or as shares: a row with what is innermost on it, and a
 * line of a call stack. */
#include "cell_fills.h"
#include "flame.h"
#include "layup/render/visible_bands.h"
#include "render/grid/colour.h"
#include "render/grid/glyphs.h"
#include "stack_lines.h"
#include "timeline.h"

#include <stdio.h>

struct bar_name {
    struct bar bar;
    int line;
};

struct row_picture {
    int height;
    uint32_t flame_thread;   /* whose call stack it shows, or NO_ID */
    struct cell_fill *fills; /* NULL if the row is empty */
    ARRAY(struct bar_name) names;
};

struct rows_picture {
    struct range window;
    enum view view;
    int width;
    struct visible_bands visible;
    struct row_picture rows[];
};

static uint64_t rows_key(const struct scene *scene)
{
    return painter_key(scene, BAND_ROW);
}

static uint64_t stacks_key(const struct scene *scene)
{
    return painter_key(scene, BAND_STACK);
}

static void release_rows(void *value)
{
    struct rows_picture *picture = value;
    for (size_t i = 0; i < picture->visible.count; i++) {
        free(picture->rows[i].fills);
        free(picture->rows[i].names.items);
    }
    free(picture);
}

static int leftmost_first(const void *left, const void *right)
{
    const struct bar *a = left, *b = right;
    if (a->from != b->from)
        return COMPARE(a->from, b->from);
    return a->to != b->to ? COMPARE(b->to, a->to) : COMPARE(a->key, b->key);
}

static bool is_all(const struct cell_fill *fill, uint16_t paint)
{
    return fill->shape == FILL_SOLID && fill->first == paint;
}

/* A name goes on the first cells that are wholly its bar's, so that it hides nothing. */
static void place_names(struct row_picture *row, struct canvas *canvas, int level)
{
    const struct cell_fill *line = &row->fills[level * canvas->width];
    ARRAY_SORT(&canvas->bars, leftmost_first);
    int taken = 0;
    for (size_t i = 0; i < canvas->bars.count; i++) {
        struct bar name = canvas->bars.items[i];
        int end = name.to;
        name.from = MAX(name.from, taken);
        while (name.from < end && !is_all(&line[name.from], name.paint))
            name.from++;
        for (name.to = name.from; name.to < end && is_all(&line[name.to], name.paint);)
            name.to++;
        if (name.to == name.from)
            continue;
        if (taken && taken == name.from) /* or two names could read as one */
            row->names.items[row->names.count - 1].bar.to--;
        ARRAY_PUSH(&row->names, (struct bar_name){name, level});
        taken = name.to;
    }
}

/* Each of the levels takes `lines` lines. */
static void fill_levels(struct row_picture *row, struct canvas *canvases, int levels, int lines)
{
    int width = canvases->width;
    row->fills = xcalloc((size_t)width * (size_t)row->height, sizeof *row->fills);
    for (int i = 0; i < levels; i++) {
        cell_fills_from_canvas(&canvases[i], lines, &row->fills[i * lines * width]);
        place_names(row, &canvases[i], i * lines);
    }
}

static void finish_row(void *context, size_t index, struct canvas *canvas)
{
    struct row_picture *row = &((struct rows_picture *)context)->rows[index];
    fill_levels(row, canvas, 1, row->height);
}

static int count_cells(const struct canvas *canvas, unsigned least_slices)
{
    int count = 0;
    for (int cell = 0; cell < canvas->width; cell++)
        count += canvas->slices[cell].count >= least_slices;
    return count;
}

/* Whether hardly any call is wide enough to have a line under it. */
static bool is_all_short(const struct canvas *canvases)
{
    int crowded = count_cells(&canvases[0], CELL_CROWDED);
    return 2 * crowded > count_cells(&canvases[0], 1) && 8 * count_cells(&canvases[1], 1) < crowded;
}

static bool compute_flame(void *context, unsigned worker, struct store_reader *reader, size_t index,
                          struct error *err)
{
    (void)worker;
    const struct shares_request *request = context;
    struct row_picture *row = &((struct rows_picture *)request->context)->rows[index];
    if (row->flame_thread == NO_ID)
        return true;
    struct canvas *canvases = xcalloc((size_t)row->height, sizeof *canvases);
    for (int i = 0; i < row->height; i++)
        canvas_make(&canvases[i], request->width, request->model->palette->count);
    bool ok = flame_gather(request, reader, row->flame_thread, canvases, row->height, err);

    if (ok && is_all_short(canvases)) {     /* the lines would stay blank, so they show shares */
        if (count_cells(&canvases[1], 1)) { /* the top line has outer calls, not the innermost */
            canvas_free(canvases);
            canvas_make(canvases, request->width, request->model->palette->count);
            ok = flame_gather(request, reader, row->flame_thread, canvases, 1, err);
        }
        fill_levels(row, canvases, 1, MIN(row->height, TALLEST_BAR));
    } else {
        fill_levels(row, canvases, row->height, 1);
    }
    for (int i = 0; i < row->height; i++)
        canvas_free(&canvases[i]);
    free(canvases);
    return ok;
}

static void *compute_picture(const struct scene *scene, enum band_kind kind,
                             const atomic_bool *cancel, struct error *err)
{
    size_t count = scene_visible_bands(scene);
    struct rows_picture *picture = xcalloc(1, sizeof *picture + count * sizeof *picture->rows);
    picture->window = scene->window;
    picture->view = scene->view;
    picture->width = scene->layout.bars.width;

    picture->visible = scene_bands_in_view(scene);

    const struct row *rows[GRID_SIDE_LIMIT];
    for (size_t i = 0; i < count; i++) {
        size_t band = visible_band(picture->visible, i);
        const struct band *about = &scene_band_list(scene)->bands[band];
        int height = scene_band_area(scene, band).height;
        bool is_flame = about->kind == BAND_ROW && about->levels > 1 && height > 1;
        rows[i] = about->kind == BAND_ROW && !is_flame ? scene_row(scene, band) : NULL;
        picture->rows[i].height = height;
        picture->rows[i].flame_thread = is_flame ? scene_row(scene, band)->threads[0] : NO_ID;
    }
    struct shares_request request = {
        .model = scene->model,
        .paint_of_kind = scene->model->palette->on_bars,
        .is_by_thread = scene->model->options.colouring == BY_THREAD,
        .window = scene->window,
        .width = picture->width,
        .rows = rows,
        .row_count = count,
        .cancel = cancel,
        .finish = finish_row,
        .context = picture,
    };
    bool ok = kind == BAND_STACK ? stack_lines_gather(scene, &request, err)
                                 : shares_gather(&request, err) &&
                                       store_run(scene->model->store, scene->model->jobs, cancel,
                                                 count, compute_flame, &request, err);
    if (ok)
        return picture;
    release_rows(picture);
    return NULL;
}

static void *compute_rows(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    return compute_picture(scene, BAND_ROW, cancel, err);
}

static void *compute_stacks(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    return compute_picture(scene, BAND_STACK, cancel, err);
}

/* Whether a picture, perhaps of an earlier window, still belongs where the bars are. */
static bool fits(const struct rows_picture *picture, const struct scene *scene)
{
    return picture && picture->view == scene->view && picture->width == scene->layout.bars.width;
}

struct range rows_shown_window(const struct frame *frame)
{
    const struct band_painter *painter = rows_key(frame->scene) ? &row_painter : &stack_painter;
    const struct rows_picture *picture = results_of(frame->results, &painter->job)->value;
    return fits(picture, frame->scene) ? picture->window : frame->scene->window;
}

static int colour_of(const struct view_model *model, uint16_t paint)
{
    return paint == PAINT_IDLE ? model->theme->roles[ROLE_TEXT].background
                               : model->palette->entries[paint].colour;
}

static struct style text_on(const struct view_model *model, uint16_t paint)
{
    return style_on(colour_of(model, paint), model->caps.depth);
}

/* The terminal's own background can be a glyph's colour only in reverse. */
static struct cell two_colours(uint32_t glyph, int foreground, int background)
{
    if (foreground == DEFAULT_COLOUR)
        return (struct cell){glyph, {background, DEFAULT_COLOUR, STYLE_REVERSE}};
    return (struct cell){glyph, {foreground, background, 0}};
}

static struct cell block_cell(const struct view_model *model, struct cell_fill fill)
{
    int first = colour_of(model, fill.first), second = colour_of(model, fill.second);
    switch (fill.shape) {
    case FILL_STACK:
        return two_colours(glyph_lower(fill.eighths), first, second);
    case FILL_EDGE:
        /* In reverse, a font that leaves the cell's top line empty would draw a hairline. */
        if (first == DEFAULT_COLOUR && fill.eighths > 2)
            return two_colours(fill.eighths > 5 ? GLYPH_RIGHT_EIGHTH : GLYPH_RIGHT_HALF, second,
                               first);
        return two_colours(glyph_left(fill.eighths), first, second);
    case FILL_SEAM:
        return two_colours(glyph_left(1), colour_of(model, PAINT_IDLE), first);
    default:
        return (struct cell){' ', text_on(model, fill.first)};
    }
}

/* A capital where the state has the cell to itself. */
static struct cell letter_cell(const struct view_model *model, struct cell_fill fill)
{
    char letter = model->palette->entries[fill.main].letter;
    if (fill.shape == FILL_SEAM)
        letter = '|';
    else if (fill.shape != FILL_SOLID)
        letter = (char)(letter | 0x20);
    return (struct cell){(uint32_t)letter, text_on(model, fill.main)};
}

/* A whole word, or nothing. Among letters, brackets set it off. */
static void draw_name(struct grid *grid, const struct view_model *model, struct bar_name name,
                      struct rect area)
{
    struct short_text space;
    const char *whole = colour_key_name(model, name.bar.key, &space);
    struct pen pen = pen_in(grid, area, name.line, text_on(model, name.bar.paint));
    pen.x = area.x + name.bar.from + uses_letters(model);
    pen.end = area.x + name.bar.to - uses_letters(model);
    const char *word =
        short_word(&grid->names, whole, pen_space_left(&pen) - 2 * uses_letters(model));
    if (*word)
        pen_printf(&pen, uses_letters(model) ? "[%s]" : "%s", word);
}

static void draw_cursor(const struct frame *frame, const struct view_model *model,
                        const struct cell_fill *fills, struct rect area)
{
    int column = scene_cursor_column(frame->scene);
    for (int line = 0; line < area.height; line++) {
        uint16_t paint = fills ? fills[line * area.width + column].main : PAINT_IDLE;
        struct style style = text_on(model, paint);
        if (paint == PAINT_IDLE)
            style = role_style(frame->scene, ROLE_CURSOR);

        /* It leaves letters readable. */
        struct cell cell = *grid_at(frame->grid, area.x + column, area.y + line);
        bool is_letter = cell.character > ' ' && cell.character < 0x7f;
        style.flags |= is_letter ? STYLE_REVERSE : 0;
        grid_put(frame->grid, area.x + column, area.y + line,
                 is_letter ? cell.character : GLYPH_HEAVY_UPRIGHT, style);
    }
}

static void draw_row(const struct frame *frame, const void *value, size_t band, struct rect area)
{
    const struct scene *scene = frame->scene;
    const struct rows_picture *picture = value;
    size_t place = fits(picture, scene) ? visible_place(picture->visible, band) : NO_BAND;
    if (place == NO_BAND || picture->rows[place].height != area.height)
        return;
    const struct row_picture *row = &picture->rows[place];
    const struct view_model *model = scene->model;
    bool as_letters = uses_letters(scene->model);

    for (int line = 0; row->fills && line < area.height; line++) {
        for (int x = 0; x < area.width; x++) {
            struct cell_fill fill = row->fills[line * area.width + x];
            struct cell cell = as_letters ? letter_cell(model, fill) : block_cell(model, fill);
            grid_put(frame->grid, area.x + x, area.y + line, cell.character, cell.style);
        }
    }
    for (size_t i = 0; i < row->names.count; i++)
        draw_name(frame->grid, model, row->names.items[i], area);
    if (scene->is_interactive && band == scene->cursor_band)
        draw_cursor(frame, model, row->fills, area);
}

/* Depths are counted from 1 here. */
static void draw_stack_label(const struct scene *scene, size_t band, struct pen *pen)
{
    const struct band *line = &scene_band_list(scene)->bands[band];
    bool is_first =
        view_model_open_stack(scene->model, line->thread)->first_line[line->depth] == line->line;
    if (band != scene->cursor_band)
        pen->style = role_style(scene, ROLE_FAINT);
    char text[32];
    snprintf(text, sizeof text, is_first ? "depth %u" : "also %u", line->depth + 1);
    const char *number = strchr(text, ' ') + 1;
    pen_field(pen, (int)strlen(text) <= pen_space_left(pen) ? text : number, pen_space_left(pen),
              TO_RIGHT);
}

const struct band_painter stack_painter = {
    {stacks_key, compute_stacks, release_rows},
    draw_stack_label,
    draw_row,
};

const struct band_painter row_painter = {
    {rows_key, compute_rows, release_rows},
    draw_row_label,
    draw_row,
};
