#include "layup/render/comparison.h"

#include "layup/render/annotations.h"
#include "render/grid/glyphs.h"
#include "render/model/palette.h"
#include "render/model/row_labels.h"
#include "render/scene/screen.h"

#include <stdio.h>

enum { DOCKING_WIDTH = 110, NARROWEST_PANE = 48, WIDEST_PANE = 64, SENTENCE_LINES = 3 };
enum { PANE_HEADINGS = 2, LEAST_HEIGHT_FOR_PANE = 18, NUMBER_WIDTH = 9 };

static int64_t shifted(int64_t time, int64_t by)
{
    const int64_t far = INT64_MAX / 2; /* so that a window's length cannot overflow */
    int64_t sum;
    if (__builtin_add_overflow(time, by, &sum))
        return by < 0 ? -far : far;
    return CLAMP(sum, -far, far - 1);
}

void comparison_start(struct comparison *comparison)
{
    struct scene *const *scenes = comparison->scenes;
    const struct view_model *own = scenes[AFTER]->model;
    scene_set_model(scenes[AFTER], view_model_painted_like(own, scenes[BEFORE]->model));
    view_model_unref(own);

    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++)
        comparison->origins[side] = scenes[side]->window.from;
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++) {
        struct scene *scene = scenes[side];
        int64_t shift = shifted(comparison->origins[side], -comparison->origins[!side]);
        struct range whole = {MIN(shift, 0), shifted(scenes[!side]->model->trace->span, shift)};
        whole.to = MAX(whole.to, MAX(scene->model->trace->span, 1));
        scene->stacked.name = side == BEFORE ? "before" : "after";
        scene->stacked.whole = whole;
    }
    struct range *window = &scenes[BEFORE]->window;
    window->to = MAX(window->to, shifted(window->from, range_length(scenes[AFTER]->window)));
    scenes[BEFORE]->cursor_time = range_edge(*window, 1, 2);
    comparison->focus = BEFORE;
}

static struct buffer heading_of(const struct comparison *comparison)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s%s", comparison->scope, comparison->sentence);
    return text;
}

static void divide_screen(struct comparison *comparison)
{
    int width = comparison->width, height = comparison->height;
    int footer = comparison->is_interactive && height > 2;
    comparison->footer = (struct rect){0, height - footer, width, footer};
    struct buffer heading = heading_of(comparison);
    int lines = paragraph_height(buffer_string(&heading), MAX(width - 2, 1));
    buffer_free(&heading);
    lines = MIN(MIN(lines, SENTENCE_LINES), height / 6);
    comparison->heading = (struct rect){1, 0, MAX(width - 2, 0), lines};

    struct rect rest = {0, lines, width, height - lines - footer};
    if (width >= DOCKING_WIDTH) {
        int pane = CLAMP(width / 3, NARROWEST_PANE, WIDEST_PANE);
        comparison->pane = (struct rect){width - pane, rest.y, pane, rest.height};
        rest.width -= pane + 1;
    } else {
        int pane = height >= LEAST_HEIGHT_FOR_PANE ? rest.height * 3 / 10 : 0;
        rest.height -= pane;
        comparison->pane = (struct rect){0, rest.y + rest.height, width, pane};
    }
    int half = rest.height / 2;
    comparison->runs[BEFORE] = (struct rect){0, rest.y, rest.width, half};
    comparison->runs[AFTER] = (struct rect){0, rest.y + half, rest.width, half};
}

int comparison_pane_rows(const struct comparison *comparison)
{
    return MAX(comparison->pane.height - PANE_HEADINGS, 0);
}

static int64_t count_changes(const struct comparison *comparison)
{
    return comparison->difference ? (int64_t)comparison->difference->row_count : 0;
}

static void follow(struct scene *other, const struct scene *leader, int64_t shift)
{
    if (other->view != leader->view)
        scene_set_view(other, leader->view);
    other->window.from = shifted(leader->window.from, shift);
    other->window.to = MAX(shifted(leader->window.to, shift), other->window.from + 1);
    other->cursor_time = shifted(leader->cursor_time, shift);
    other->range = leader->range;
    other->range.anchor = shifted(leader->range.anchor, shift);
    other->range.end = shifted(leader->range.end, shift);
    memcpy(other->search, leader->search, sizeof other->search);
    other->hides_messages = leader->hides_messages;
    other->shows_path = leader->shows_path;
}

void comparison_settle(struct comparison *comparison)
{
    comparison->width = CLAMP(comparison->width, 1, GRID_SIDE_LIMIT);
    comparison->height = CLAMP(comparison->height, 1, GRID_SIDE_LIMIT);
    divide_screen(comparison);
    int64_t last_top = MAX(count_changes(comparison) - comparison_pane_rows(comparison), 0);
    comparison->pane_top = CLAMP(comparison->pane_top, 0, last_top);
    comparison->has_pane_focus &= comparison->pane.height > 0;

    enum diff_side focus = comparison->focus;
    struct scene *leader = comparison->scenes[focus], *other = comparison->scenes[!focus];
    follow(other, leader, shifted(comparison->origins[!focus], -comparison->origins[focus]));

    int width = comparison->runs[BEFORE].width;
    int labels = MAX(labels_width(scene_band_list(leader), leader->model->trace, width),
                     labels_width(scene_band_list(other), other->model->trace, width));
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++) {
        struct scene *scene = comparison->scenes[side];
        scene->width = width;
        scene->height = comparison->runs[side].height;
        scene->is_interactive = comparison->is_interactive;
        scene->stacked.label_width = labels;
        scene->stacked.footer = comparison->footer;
        scene->stacked.has_focus =
            comparison->is_interactive && side == focus && !comparison->has_pane_focus;
        scene_settle(scene);
    }
}

struct table *comparison_difference(const struct scene *before, const struct scene *after,
                                    const atomic_bool *cancel, struct error *err)
{
    struct analysis_request requests[] = {scene_request(before, cancel),
                                          scene_request(after, cancel)};
    return diff_states(&requests[BEFORE], &requests[AFTER], err);
}

bool comparison_verdict(const struct scene *before, const struct scene *after,
                        const atomic_bool *cancel, struct verdict *verdict, struct error *err)
{
    struct analysis_request requests[] = {scene_request(before, cancel),
                                          scene_request(after, cancel)};
    table_list tables = {0};
    bool ok = diff_compute((struct diff_runs){&requests[BEFORE], 1},
                           (struct diff_runs){&requests[AFTER], 1}, &tables, verdict, err);
    table_list_free(&tables);
    return ok;
}

/* Three digits, so that three times fit beside a name. */
static void pen_time(struct pen *pen, const struct value *value, bool is_signed)
{
    static const char *const units[] = {"ns", "us", "ms", "s", "ks", "Ms", "Gs"};
    struct buffer text = {0};
    double size = (double)llabs(value->integer);
    size_t unit = 0;
    while (size >= 999.5) {
        size /= 1000;
        unit++;
    }
    if (value->type == VALUE_NONE || !value->integer)
        buffer_add_string(&text, value->type == VALUE_NONE ? "n/a" : "0");
    else
        buffer_printf(&text, "%s%.3g %s",
                      value->integer < 0 ? "-"
                      : is_signed        ? "+"
                                         : "",
                      size, units[unit]);
    pen_field(pen, buffer_string(&text), NUMBER_WIDTH, TO_RIGHT);
    buffer_free(&text);
}

static void draw_change(const struct comparison *comparison, size_t row, int name_width,
                        struct pen *pen)
{
    const struct table *table = comparison->difference;
    const struct value *cells = &table->values[row * table->column_count];
    const char *name = table->rows[row].text;
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct view_model *model = comparison->scenes[side]->model;
        uint32_t state = trace_find_state(model->trace, name);
        if (state != NO_ID) {
            pen_swatch(pen, model, state);
            break;
        }
    }
    pen_name_field(pen, name, name_width, TO_LEFT);
    pen_time(pen, &cells[DIFF_TIMES + BEFORE], false);
    pen_time(pen, &cells[DIFF_TIMES + AFTER], false);
    pen_time(pen, &cells[DIFF_CHANGE], true);
}

static void draw_pane_title(const struct comparison *comparison, struct grid *grid)
{
    const struct scene *scene = comparison->scenes[BEFORE];
    bool has_focus = comparison->has_pane_focus;
    struct pen pen = pen_in(grid, comparison->pane, 0,
                            role_style(scene, has_focus ? ROLE_SELECTED : ROLE_HEADING));
    pen_printf(&pen, "%cDifference in the %s", has_focus ? '>' : ' ',
               scene->range.is_set ? "range" : "window");
    pen.style = role_style(scene, ROLE_FAINT);
    long long top = comparison->pane_top, count = count_changes(comparison);
    char place[80];
    snprintf(place, sizeof place, ", %lld–%lld of %lld", top + 1,
             top + comparison_pane_rows(comparison), count);
    if (comparison->is_interactive && count > comparison_pane_rows(comparison))
        pen_if_fits(&pen, 0, place);
    pen_if_fits(&pen, 0, ", over all threads ");
}

static void draw_difference(const struct comparison *comparison, struct grid *grid)
{
    const struct scene *scene = comparison->scenes[BEFORE];
    struct rect area = comparison->pane;
    struct style border = role_style(scene, ROLE_BORDER), faint = role_style(scene, ROLE_FAINT);
    if (area.x)
        grid_fill(grid, (struct rect){area.x - 1, area.y, 1, area.height}, GLYPH_UPRIGHT, border);
    else
        grid_fill(grid, (struct rect){0, area.y, area.width, MIN(area.height, 1)}, GLYPH_RULE,
                  border);
    draw_pane_title(comparison, grid);

    area.x++;
    area.width = MIN(area.width - 2, WIDEST_PANE + NUMBER_WIDTH);
    int name_width = MAX(area.width - 3 * NUMBER_WIDTH - 2, 1);
    struct pen pen = pen_in(grid, area, 1, faint);
    pen_field(&pen, "  state", name_width + 2, TO_LEFT);
    static const char *const headings[] = {"before", "after", "change"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        pen_field(&pen, headings[i], NUMBER_WIDTH, TO_RIGHT);

    int64_t rows = MIN(count_changes(comparison), comparison_pane_rows(comparison));
    for (int line = 0; line < rows; line++) {
        pen = pen_in(grid, area, PANE_HEADINGS + line,
                     comparison->is_difference_stale ? faint : role_style(scene, ROLE_TEXT));
        draw_change(comparison, (size_t)(comparison->pane_top + line), name_width, &pen);
    }
}

void comparison_draw(const struct comparison *comparison, struct grid *grid)
{
    const struct scene *first = comparison->scenes[BEFORE];
    bool has_unicode = first->model->caps.has_unicode;
    grid_reset(grid, comparison->width, comparison->height, has_unicode);
    grid_fill(grid, (struct rect){0, 0, grid->width, grid->height}, ' ',
              role_style(first, ROLE_TEXT));
    struct buffer heading = heading_of(comparison);
    draw_paragraph(grid, comparison->heading, 0, buffer_string(&heading),
                   role_style(first, ROLE_FINDING));
    buffer_free(&heading);

    struct grid part = {0};
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct scene *scene = comparison->scenes[side];
        struct rect area = comparison->runs[side];
        grid_reset(&part, scene->width, scene->height, has_unicode);
        frame_draw(scene, comparison->results[side], &part);
        annotations_draw(scene, comparison->results[side], NULL, 0, &part);
        for (int y = 0; y < area.height; y++)
            memcpy(&grid->cells[(ptrdiff_t)(area.y + y) * grid->width], grid_at(&part, 0, y),
                   (size_t)area.width * sizeof *part.cells);
    }
    grid_free(&part);
    draw_difference(comparison, grid);
}
