/* A search or the filter's condition on the screen: its matches stay lit, and the rest is dimmed.
 * Names are answered from summaries, at once; jobs that read the attributes and instants follow,
 * and then take their place.
 */
#include "layup/render/find.h"
#include "overlays.h"
#include "render/grid/glyphs.h"
#include "render/model/palette.h"
#include "render/scene/at_cursor.h"

#include <stdio.h>

struct match_cells {
    struct visible_bands visible;
    size_t width;
    struct range window;
    struct search_cell cells[]; /* band by band */
};

static uint64_t cells_key(const struct scene *scene)
{
    if ((!*scene->search && !scene->model->where) || scene_visible_bands(scene) == 0)
        return 0;
    return text_hash(text_of(scene->search), bands_key(scene));
}

static void *compute_cells(const struct scene *scene, enum search_scope scope,
                           const atomic_bool *cancel, struct error *err)
{
    size_t bands = scene_visible_bands(scene), width = (size_t)scene->layout.bars.width;
    struct match_cells *found = xcalloc(1, sizeof *found + bands * width * sizeof *found->cells);
    *found = (struct match_cells){scene_bands_in_view(scene), width, scene->window};
    struct analysis_request request = scene_request(scene, cancel);
    request.selection.window = scene->window;
    struct search *search = search_new(&request, scene->search, scope, err);
    bool ok = search != NULL;
    const struct band_list *band_list = scene_band_list(scene);
    struct track track;
    for (size_t band = 0; !band_list->is_fitted && band < bands; band++)
        for (size_t i = 0; ok && band_track(scene, band_in_sight(scene, band), i, &track); i++)
            ok = search_cells(search, track, &found->cells[band * width], width, err);

    /* A band that stands for many rows has the matches of them all. */
    const struct rows *rows = &scene->model->trace->rows[scene->view];
    for (size_t row = 0; band_list->is_fitted && row < rows->count; row++) {
        size_t band = visible_place(found->visible, band_list->band_of_row[row]);
        for (size_t i = 0; ok && band < bands && i < rows->items[row].thread_count; i++) {
            track =
                (struct track){.thread = rows->items[row].threads[i], .cpu = rows->items[row].cpu};
            ok = search_cells(search, track, &found->cells[band * width], width, err);
        }
    }
    search_free(search);
    if (ok)
        return found;
    free(found);
    return NULL;
}

static void *cells_by_name(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    return compute_cells(scene, SEARCH_NAMES, cancel, err);
}

static void *cells_by_all(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    return compute_cells(scene, SEARCH_ALL, cancel, err);
}

static uint64_t count_key(const struct scene *scene)
{
    return *scene->search ? text_hash(text_of(scene->search), scene->view) : 0;
}

static void *compute_count(const struct scene *scene, enum search_scope scope,
                           const atomic_bool *cancel, struct error *err)
{
    struct analysis_request request = scene_request(scene, cancel);
    uint64_t *count = xcalloc(1, sizeof *count);
    struct search *search = search_new(&request, scene->search, scope, err);
    bool ok = search && search_count(search, count, err);
    search_free(search);
    if (ok)
        return count;
    free(count);
    return NULL;
}

static void *count_by_name(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    return compute_count(scene, SEARCH_NAMES, cancel, err);
}

static void *count_by_all(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    return compute_count(scene, SEARCH_ALL, cancel, err);
}

static const struct job name_cells_job = {cells_key, cells_by_name, free};
static const struct job full_cells_job = {cells_key, cells_by_all, free};
static const struct job name_count_job = {count_key, count_by_name, free};
static const struct job full_count_job = {count_key, count_by_all, free};

static const void *current(const struct frame *frame, const struct job *job)
{
    const struct result *result = frame_result(frame, job);
    return result ? result->value : NULL;
}

enum search_scope scene_search_scope(const struct scene *scene, const struct results *results)
{
    struct frame frame = {scene, results, NULL};
    const uint64_t *named = current(&frame, &name_count_job);
    const uint64_t *all = current(&frame, &full_count_job);
    return named && all && *named == *all ? SEARCH_NAMES : SEARCH_ALL;
}

bool scene_lacks_matches(const struct scene *scene, const struct results *results)
{
    const uint64_t *all = current(&(struct frame){scene, results, NULL}, &full_count_job);
    return all && *all == 0;
}

void draw_match_count(const struct frame *frame, struct pen *pen)
{
    const struct scene *scene = frame->scene;
    const uint64_t *all = current(frame, &full_count_job);
    const uint64_t *count = all ? all : current(frame, &name_count_job);
    if (!*scene->search || !count)
        return;
    char text[80];
    int width = snprintf(text, sizeof text, " %s%s match%s ", format_count(*count).text,
                         all ? "" : "+", all && *all == 1 ? "" : "es");
    if (width >= pen_space_left(pen))
        return;
    struct pen right = *pen;
    right.x = pen->end - width;
    right.style = role_style(scene, ROLE_MATCH);
    pen_text(&right, text);
    pen->end -= width + 1;
}

/* How much of a cell the matches cover, from 0 to 1; negative if there is none. A cell that is
 * shorter than a nanosecond shows the one that it lies in. */
static double share_of(const struct match_cells *found, size_t band, size_t column)
{
    if (column >= found->width)
        return -1;
    int64_t from = range_edge(found->window, column, found->width);
    while (range_edge(found->window, column + 1, found->width) == from)
        column++;
    int64_t length = range_edge(found->window, column + 1, found->width) - from;
    const struct search_cell *cell = &found->cells[band * found->width + column];
    return cell->has_match ? (double)MIN(cell->covered, length) / (double)length : -1;
}

static void dim(const struct frame *frame, int x, int y)
{
    struct cell *cell = &frame->grid->cells[y * frame->grid->width + x];
    struct style style = role_style(frame->scene, ROLE_DIMMED);
    bool is_filled = cell->style.background != DEFAULT_COLOUR;
    bool is_block = cell->character > 0x2580 && cell->character <= 0x259f;
    if (cell->character == ' ' && !is_filled && !(cell->style.flags & STYLE_REVERSE))
        return;
    if (uses_letters(frame->scene->model) || style.background == DEFAULT_COLOUR) {
        grid_put(frame->grid, x, y, '.', style);
    } else if (!is_filled) {
        cell->style = (struct style){style.background, DEFAULT_COLOUR, cell->style.flags};
    } else if (cell->character >= glyph_left(7) && cell->character <= glyph_left(1)) {
        *cell = (struct cell){glyph_left(1), style}; /* bars of one grey still have edges */
    } else {
        cell->character = is_block ? ' ' : cell->character;
        cell->style = style;
    }
}

/* Matches too short to draw are a column as high as their share, and never too low to see. */
static void draw_share(const struct frame *frame, struct rect area, int x, double share)
{
    enum { LEAST_EIGHTHS = 2 };
    const struct scene *scene = frame->scene;
    struct style mark = role_style(scene, ROLE_MATCH), rest = role_style(scene, ROLE_DIMMED);
    int eighths = share < 0 ? 0 : MAX((int)(share * 8 * area.height + 0.5), LEAST_EIGHTHS);
    for (int y = area.y + area.height - 1; y >= area.y; y--, eighths -= 8) {
        if (eighths <= 0)
            dim(frame, x, y);
        else if (uses_letters(scene->model) || mark.background == DEFAULT_COLOUR)
            grid_put(frame->grid, x, y, '|', mark);
        else
            grid_put(frame->grid, x, y, glyph_lower(MIN(eighths, 8)),
                     (struct style){mark.background, rest.background, 0});
    }
}

/* A match that fills a cell stays as it is drawn, and so do its thin ends. */
static void draw_band_matches(const struct frame *frame, const struct match_cells *found,
                              size_t band)
{
    struct rect area = scene_band_area(frame->scene, visible_band(found->visible, band));
    bool is_shared = scene_band_list(frame->scene)->is_fitted; /* the match may be another row's */
    for (size_t column = 0; column < found->width; column++) {
        double share = share_of(found, band, column);
        bool is_lit = share >= 1 || (share >= 0 && (share_of(found, band, column - 1) >= 1 ||
                                                    share_of(found, band, column + 1) >= 1));
        if (!is_lit || is_shared)
            draw_share(frame, area, area.x + (int)column, share);
    }
}

static void draw_matches(const struct frame *frame)
{
    const struct match_cells *found = current(frame, &full_cells_job);
    if (!found)
        found = current(frame, &name_cells_job);
    for (size_t band = 0; found && band < found->visible.count; band++)
        if (!band_is_chart(
                &scene_band_list(frame->scene)->bands[visible_band(found->visible, band)]))
            draw_band_matches(frame, found, band);
}

const struct screen_element matches_element = {draw_matches, &name_cells_job};
const struct screen_element attribute_matches_element = {NULL, &full_cells_job};
const struct screen_element name_count_element = {NULL, &name_count_job};
const struct screen_element full_count_element = {NULL, &full_count_job};
