#include "table_view.h"

#include "render/grid/colour.h"
#include "render/grid/glyphs.h"
#include "render/grid/telling_words.h"
#include "render/model/palette.h"
#include "render/scene/screen.h"

#include <inttypes.h>
#include <stdio.h>

enum { WIDEST_HEADING = 14, MARK_WIDTH = 1, PADDING = 1 };

uint64_t column_key(const struct table *table, size_t column)
{
    uint64_t seed = text_hash(table_key(table, SIDE_COLUMNS), 0);
    return text_hash(text_of(table->columns[column].text), seed) | 1;
}

double value_magnitude(const struct value *value)
{
    if (value->type == VALUE_TIME || value->type == VALUE_COUNT)
        return value->integer == SUM_OVERFLOW ? 0 : (double)value->integer;
    return value->type == VALUE_SHARE || value->type == VALUE_REAL ? value->real : 0;
}

const char *value_text(const struct table *table, const struct value *value,
                       struct short_text *scratch)
{
    if (value->type == VALUE_TEXT)
        return value->text;
    bool is_integer = value->type == VALUE_TIME || value->type == VALUE_COUNT;
    if (value->type == VALUE_NONE || (is_integer && value->integer == SUM_OVERFLOW))
        return "n/a";

    const char *mark = value->is_estimate ? "~" : "";
    if (value->type == VALUE_TIME)
        snprintf(scratch->text, sizeof scratch->text, "%s%s", mark,
                 format_seconds(value->integer, table->digits).text);
    else if (value->type == VALUE_COUNT)
        snprintf(scratch->text, sizeof scratch->text, "%s%" PRId64, mark, value->integer);
    else if (value->type == VALUE_SHARE)
        snprintf(scratch->text, sizeof scratch->text, "%s%.1f%%", mark, 100 * value->real);
    else
        snprintf(scratch->text, sizeof scratch->text, "%s%.30s", mark,
                 format_real(value->real).text);
    return scratch->text;
}

const char *value_with_unit(const struct table *table, const struct value *value,
                            struct short_text *scratch)
{
    if (value->type != VALUE_TIME || value->integer == SUM_OVERFLOW)
        return value_text(table, value, scratch);
    snprintf(scratch->text, sizeof scratch->text, "%s%.30s", value->is_estimate ? "~" : "",
             value->integer ? format_duration(value->integer).text : "0");
    return scratch->text;
}

const char *table_view_text(const struct table_view *view, size_t row, size_t column,
                            struct short_text *scratch)
{
    return (view->is_list ? value_with_unit
                          : value_text)(view->table, table_at(view->table, row, column), scratch);
}

static int larger_sum_first(const void *left, const void *right, void *context)
{
    const double *sums = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = COMPARE(sums[b], sums[a]);
    return order ? order : COMPARE(a, b);
}

static void measure(struct table_view *view)
{
    double widest = 0;
    enum value_type type = VALUE_NONE;
    const struct table *table = view->table;
    for (size_t row = 0; row < table->row_count; row++) {
        int width = text_columns(text_of(table->rows[row].text));
        view->label_width = MAX(view->label_width, width);
        view->has_swatches |= table->rows[row].state != NO_ID;
        for (size_t column = 0; column < table->column_count; column++) {
            const struct value *value = table_at(table, row, column);
            if (value->type == VALUE_TEXT) {
                width = text_columns(text_of(value->text));
                view->text_widths[column] = MAX(view->text_widths[column], width);
                continue;
            }
            if (value->type != VALUE_NONE) {
                view->has_mixed_types |= type != VALUE_NONE && type != value->type;
                type = value->type;
            }
            double size = value_magnitude(value);
            view->sums[column] += size;
            view->largests[column] = MAX(view->largests[column], size);
            if (!view->is_off[column])
                view->largest = MAX(view->largest, size);
            /* Among times and counts, only a new largest can be wider. */
            if (!view->is_list && size <= widest && size >= 0 && value->type <= VALUE_COUNT &&
                view->value_width && !value->is_estimate && value->type != VALUE_NONE &&
                !view->has_mixed_types)
                continue;
            struct short_text scratch;
            width = text_columns(text_of(table_view_text(view, row, column, &scratch)));
            view->figure_widths[column] = MAX(view->figure_widths[column], width);
            view->value_width = MAX(view->value_width, width);
            widest = MAX(widest, size);
        }
    }
}

static void make(struct table_view *view, struct table *table, const struct column_set *off,
                 bool is_list)
{
    size_t count = table->column_count;
    *view = (struct table_view){
        .table = table,
        .is_list = is_list,
        .figure_widths = xcalloc(count, sizeof *view->figure_widths),
        .columns = xcalloc(count, sizeof *view->columns),
        .sums = xcalloc(count, sizeof *view->sums),
        .is_off = xcalloc(count, sizeof *view->is_off),
        .largests = xcalloc(count, sizeof *view->largests),
        .text_widths = xcalloc(count, sizeof *view->text_widths),
    };
    for (size_t i = 0; i < count; i++) {
        view->columns[i] = i;
        view->is_off[i] = off && column_set_has(off, column_key(table, i));
        int width = text_columns(text_of(table->columns[i].text));
        view->heading_width = MAX(view->heading_width, width);
    }
    measure(view);
    if (count && table->columns[0].state != NO_ID)
        qsort_r(view->columns, count, sizeof *view->columns, larger_sum_first, view->sums);
}

void table_view_make(struct table_view *view, struct table *table, const struct column_set *off)
{
    make(view, table, off, false);
}

void table_view_make_list(struct table_view *view, struct table *table)
{
    make(view, table, NULL, true);
}

void table_view_free(struct table_view *view)
{
    table_free(view->table);
    free(view->columns);
    free(view->sums);
    free(view->is_off);
    free(view->largests);
    free(view->text_widths);
    free(view->figure_widths);
}

static int labels_width(const struct table_view *view, struct rect area)
{
    int width = MIN(view->label_width + (view->has_swatches ? 2 : 0), area.width * 2 / 5);
    return MAX(width, MARK_WIDTH);
}

static int figure_width(const struct table_view *view, size_t column)
{
    return view->is_list ? view->figure_widths[column] : view->value_width;
}

/* With its padding and the space before it. Headings give way in a narrow pane; figures never do.
 */
static int column_width(const struct table_view *view, struct rect area, size_t place)
{
    int heading = text_columns(text_of(view->table->columns[view->columns[place]].text));
    int third = (area.width - labels_width(view, area) - MARK_WIDTH) / 3 - 1;
    int allowed = CLAMP(third, 10, WIDEST_HEADING);
    int text = MIN(view->text_widths[view->columns[place]], area.width * 2 / 5);
    int content = MAX(figure_width(view, view->columns[place]) + !view->is_list * PADDING, text);
    return 1 + MAX(content, MIN(heading, allowed)) + PADDING;
}

bool table_view_click(const struct table_view *view, struct rect area, struct pane_state *scroll,
                      int x, int y)
{
    if (y < area.y || y >= area.y + area.height)
        return false;
    if (y > area.y)
        scroll->row = scroll->top + (size_t)(y - area.y - 1);
    x -= area.x + labels_width(view, area);
    for (size_t place = scroll->left; x >= 0 && place < view->table->column_count; place++) {
        x -= column_width(view, area, place);
        if (x < 0) {
            scroll->column = place;
            return y == area.y;
        }
    }
    return false;
}

void follow_cursor(size_t *cursor, size_t *top, size_t count, int lines)
{
    *cursor = MIN(*cursor, MAX(count, 1) - 1);
    *top = CLAMP(*top, scroll_limit(*cursor + 1, lines), MIN(*cursor, scroll_limit(count, lines)));
}

/* The first place from which all before `end` fit. */
static size_t earliest_place(const struct table_view *view, struct rect area, size_t end)
{
    size_t left = end;
    int space_left = area.width - labels_width(view, area) - MARK_WIDTH;
    while (left > 0) {
        space_left -= column_width(view, area, left - 1);
        if (space_left < 0 && left < end)
            break;
        left--;
    }
    return left;
}

void table_view_limit(const struct table_view *view, struct rect area, struct pane_state *scroll)
{
    size_t count = view->table->column_count;
    scroll->column = MIN(scroll->column, MAX(count, 1) - 1);
    size_t earliest = earliest_place(view, area, MIN(scroll->column + 1, count));
    size_t latest = earliest_place(view, area, count);
    scroll->left = CLAMP(scroll->left, earliest, MIN(latest, scroll->column));
    follow_cursor(&scroll->row, &scroll->top, view->table->row_count, area.height - 1);
}

/* In the hue of the cell's state, or else of its column, by its size against the largest. */
static struct style heat_style(const struct table_view *view, const struct scene *scene, size_t row,
                               size_t column)
{
    static const double thresholds[] = {0.08, 0.6, 0.97};
    const struct view_model *model = scene->model;
    const struct value *value = table_at(view->table, row, column);
    double size = value_magnitude(value);
    if (size <= 0 || view->is_off[column])
        return role_style(scene, value->type == VALUE_TEXT || size < 0 ? ROLE_TEXT : ROLE_FAINT);
    if (view->is_list)
        return role_style(scene, ROLE_TEXT);

    size_t strength = 0;
    double largest = view->has_mixed_types ? view->largests[column] : view->largest;
    while (strength < COUNT_OF(thresholds) && size >= thresholds[strength] * largest)
        strength++;
    if (model->caps.depth != COLOURS_256 || strength == 0)
        return role_style(scene, strength == COUNT_OF(thresholds) ? ROLE_HEADING : ROLE_TEXT);
    uint32_t state = view->table->rows[row].state;
    int hue = state != NO_ID ? paint_of_state(model, state)->colour
                             : paint_of_column(model, view->table, column).colour;
    struct style style = style_on(colour_shade(hue, (int)MIN(strength, 2)), COLOURS_256);
    style.flags = strength == COUNT_OF(thresholds) ? STYLE_BOLD : 0;
    return style;
}

static void draw_column(const struct table_view *view, const struct scene *scene, struct grid *grid,
                        struct rect area, struct pane_state scroll, size_t place)
{
    const struct table *table = view->table;
    size_t column = view->columns[place], row = scroll.top;
    bool has_cursor = place == scroll.column && pane_has_cursor(scene);
    struct pen pen =
        pen_in(grid, area, 0, role_style(scene, has_cursor ? ROLE_HEADING : ROLE_FAINT));
    int width = MIN(MAX(area.width - PADDING, figure_width(view, column)), area.width);
    enum side side = view->text_widths[column] ? TO_LEFT : TO_RIGHT;
    pen_name_field(&pen, table->columns[column].text, width, side);
    if (view->sort_direction && view->sorted_column == column)
        pen_glyph(&pen, view->sort_direction > 0 ? GLYPH_UP : GLYPH_DOWN, pen.style);

    for (int line = 1; line < area.height && row < table->row_count; line++, row++) {
        struct short_text scratch;
        pen = pen_in(grid, area, line, heat_style(view, scene, row, column));
        if (has_cursor && row == scroll.row)
            pen.style = role_style(scene, ROLE_SELECTED);
        if (side == TO_LEFT)
            pen_name_field(&pen, table_view_text(view, row, column, &scratch), width, TO_LEFT);
        else
            pen_field(&pen, table_view_text(view, row, column, &scratch), width, side);
        pen_glyph(&pen, ' ', pen.style);
    }
}

void table_view_label(struct pen *pen, const struct table_view *view, const struct scene *scene,
                      size_t row)
{
    const struct label *label = &view->table->rows[row];
    struct pen swatch = *pen;
    swatch.style = role_style(scene, ROLE_TEXT);
    if (view->has_swatches && label->state != NO_ID)
        pen_swatch(&swatch, scene->model, label->state);
    pen->x = MIN(pen->x + (view->has_swatches ? 2 : 0), pen->end);
    if (view->has_like_labels)
        pen_telling_words(pen, view->table->rows, sizeof *label, view->table->row_count, row);
    else
        pen_name(pen, label->text);
}

static void draw_labels(const struct table_view *view, const struct scene *scene, struct grid *grid,
                        struct rect area, struct pane_state scroll, const char *marked)
{
    const struct table *table = view->table;
    size_t row = scroll.top;
    for (int line = 1; line < area.height && row < table->row_count; line++, row++) {
        const struct label *label = &table->rows[row];
        struct pen pen = pen_in(grid, area, line, role_style(scene, ROLE_TEXT));
        if (marked && strcmp(marked, label->text) == 0)
            pen.style = role_style(scene, ROLE_SELECTED);
        else if (row == scroll.row && pane_has_cursor(scene))
            pen.style = role_style(scene, ROLE_HEADING);
        table_view_label(&pen, view, scene, row);
    }
}

void draw_scroll_marks(const struct scene *scene, struct grid *grid, struct rect area,
                       bool has_above, bool has_below)
{
    int x = area.x + area.width - 1;
    if (has_above && area.height > 0)
        grid_put(grid, x, area.y, GLYPH_UP, role_style(scene, ROLE_FAINT));
    if (has_below && area.height > 0)
        grid_put(grid, x, area.y + area.height - 1, GLYPH_DOWN, role_style(scene, ROLE_FAINT));
}

void table_view_draw(const struct table_view *view, const struct scene *scene, struct grid *grid,
                     struct rect area, struct pane_state scroll, const char *marked)
{
    const struct table *table = view->table;
    struct style faint = role_style(scene, ROLE_FAINT);
    if (table->row_count == 0 || table->column_count == 0) {
        draw_paragraph(grid, area, 0, "Nothing in this window.", faint);
        return;
    }
    if (area.height < 2 || area.width <= MARK_WIDTH)
        return;
    struct rect strip = {area.x, area.y, labels_width(view, area), area.height};
    draw_labels(view, scene, grid, strip, scroll, marked);

    int x = area.x + strip.width, end = area.x + area.width - MARK_WIDTH;
    size_t place = scroll.left;
    for (; place < table->column_count; place++) {
        int width = column_width(view, area, place);
        if (x + width > end && place > scroll.left)
            break;
        strip = (struct rect){x + 1, area.y, MIN(width, end - x) - 1, area.height};
        draw_column(view, scene, grid, strip, scroll, place);
        x += width;
    }

    if (scroll.left)
        grid_put(grid, area.x, area.y, GLYPH_MORE_LEFT, faint);
    if (place < table->column_count)
        grid_put(grid, end, area.y, GLYPH_MORE_RIGHT, faint);
    draw_scroll_marks(scene, grid, (struct rect){area.x, area.y + 1, area.width, area.height - 1},
                      scroll.top > 0, scroll.top < scroll_limit(table->row_count, area.height - 1));
}

void draw_rule(struct pen *pen, const struct scene *scene, const char *title)
{
    struct style border = role_style(scene, ROLE_BORDER);
    pen_glyph(pen, GLYPH_RULE, border);
    pen_printf(pen, " %s ", title);
    while (pen_space_left(pen) > 0)
        pen_glyph(pen, GLYPH_RULE, border);
}
