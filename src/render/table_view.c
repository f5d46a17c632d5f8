#include "table_view.h"

#include "colour.h"
#include "glyphs.h"
#include "palette.h"
#include "parts.h"

#include <inttypes.h>
#include <stdio.h>

enum { WIDEST_HEADING = 14, MARK_WIDTH = 1 };

static double magnitude(const struct value *value)
{
    if (value->type == VALUE_TIME || value->type == VALUE_COUNT)
        return (double)value->integer;
    return value->type == VALUE_SHARE || value->type == VALUE_REAL ? value->real : 0;
}

static const char *value_text(const struct table *table, const struct value *value,
                              struct short_text *room)
{
    if (value->type == VALUE_TEXT)
        return value->text;
    bool is_integer = value->type == VALUE_TIME || value->type == VALUE_COUNT;
    if (value->type == VALUE_NONE || (is_integer && value->integer == SUM_OVERFLOW))
        return "n/a";

    const char *mark = value->is_estimate ? "~" : "";
    if (value->type == VALUE_TIME)
        snprintf(room->text, sizeof room->text, "%s%s", mark,
                 format_seconds(value->integer, table->digits).text);
    else if (value->type == VALUE_COUNT)
        snprintf(room->text, sizeof room->text, "%s%" PRId64, mark, value->integer);
    else if (value->type == VALUE_SHARE)
        snprintf(room->text, sizeof room->text, "%s%.1f%%", mark, 100 * value->real);
    else
        snprintf(room->text, sizeof room->text, "%s%.6g", mark, value->real);
    return room->text;
}

static int larger_sum_first(const void *left, const void *right, void *context)
{
    const double *sums = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = COMPARE(sums[b], sums[a]);
    return order ? order : COMPARE(a, b);
}

static void measure(struct table_view *view, double *sums)
{
    const struct table *table = view->table;
    for (size_t row = 0; row < table->row_count; row++) {
        int width = text_columns(text_of(table->rows[row].text));
        view->label_width = MAX(view->label_width, width);
        for (size_t column = 0; column < table->column_count; column++) {
            const struct value *value = table_at(table, row, column);
            double size = magnitude(value);
            sums[column] += size;
            /* Among times and counts, only a new largest can be wider. */
            if (size <= view->largest && size >= 0 && value->type <= VALUE_COUNT &&
                view->value_width && !value->is_estimate)
                continue;
            struct short_text room;
            width = text_columns(text_of(value_text(table, value, &room)));
            view->value_width = MAX(view->value_width, width);
            view->largest = MAX(view->largest, size);
        }
    }
}

bool table_view_make(struct table_view *view, struct table *table, struct error *err)
{
    size_t count = table->column_count;
    *view = (struct table_view){.table = table, .columns = allocate(count, sizeof(size_t))};
    double *sums = allocate(count, sizeof *sums);
    if (!view->columns || !sums) {
        free(sums);
        return fail_memory(err);
    }
    measure(view, sums);
    for (size_t i = 0; i < count; i++)
        view->columns[i] = i;
    if (count && table->columns[0].state != NO_ID)
        qsort_r(view->columns, count, sizeof *view->columns, larger_sum_first, sums);
    free(sums);
    return true;
}

void table_view_free(struct table_view *view)
{
    table_free(view->table);
    free(view->columns);
}

static int labels_width(const struct table_view *view, struct rect area)
{
    bool has_swatches = view->table->row_count && view->table->rows[0].state != NO_ID;
    int width = MIN(view->label_width + (has_swatches ? 2 : 0), area.width * 2 / 5);
    return MAX(width, MARK_WIDTH);
}

/* With the space before it. Headings give way in a narrow pane; figures never do. */
static int column_width(const struct table_view *view, struct rect area, size_t place)
{
    int heading = text_columns(text_of(view->table->columns[view->columns[place]].text));
    int third = (area.width - labels_width(view, area) - MARK_WIDTH) / 3 - 1;
    int allowed = CLAMP(third, 10, WIDEST_HEADING);
    return 1 + MAX(view->value_width, MIN(heading, allowed));
}

void table_view_limit(const struct table_view *view, struct rect area, struct pane_state *scroll)
{
    size_t count = view->table->column_count, left = count;
    int room = area.width - labels_width(view, area) - MARK_WIDTH;
    while (left > 0) {
        room -= column_width(view, area, left - 1);
        if (room < 0 && left < count)
            break;
        left--;
    }
    scroll->left = MIN(scroll->left, left);
    scroll->top = MIN(scroll->top, scroll_limit(view->table->row_count, area.height - 1));
}

static struct style heat_style(const struct table_view *view, const struct scene *scene,
                               const struct value *value)
{
    const struct theme *theme = scene->stage->theme;
    double size = magnitude(value);
    if (size <= 0)
        return theme->roles[value->type == VALUE_TEXT ? ROLE_TEXT : ROLE_FAINT];

    size_t levels = theme->heat.count;
    size_t level = (size_t)(size / view->largest * (double)levels + 0.5);
    if (theme->depth != COLOURS_256)
        return theme->roles[level == levels ? ROLE_SELECTED : ROLE_TEXT];
    return level ? style_on(theme->heat.items[level - 1], theme->depth) : theme->roles[ROLE_TEXT];
}

static void draw_column(const struct table_view *view, const struct scene *scene, struct grid *grid,
                        struct rect area, size_t top, size_t column)
{
    const struct table *table = view->table;
    const struct label *heading = &table->columns[column];
    struct pen pen = pen_in(grid, area, 0, role_style(scene, ROLE_FAINT));
    pen_field(&pen, heading->text, area.width, TO_RIGHT);

    for (int line = 1; line < area.height && top < table->row_count; line++, top++) {
        const struct value *value = table_at(table, top, column);
        struct short_text room;
        pen = pen_in(grid, area, line, heat_style(view, scene, value));
        pen_field(&pen, value_text(table, value, &room), area.width, TO_RIGHT);
    }
}

static void draw_labels(const struct table *table, const struct scene *scene, struct grid *grid,
                        struct rect area, size_t top, const char *marked)
{
    for (int line = 1; line < area.height && top < table->row_count; line++, top++) {
        const struct label *label = &table->rows[top];
        bool is_marked = marked && strcmp(marked, label->text) == 0;
        struct pen pen =
            pen_in(grid, area, line, role_style(scene, is_marked ? ROLE_SELECTED : ROLE_TEXT));
        if (label->state != NO_ID)
            pen_swatch(&pen, scene->stage, label->state);
        pen_text(&pen, label->text);
    }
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
    draw_labels(table, scene, grid, strip, scroll.top, marked);

    int x = area.x + strip.width, end = area.x + area.width - MARK_WIDTH;
    size_t place = scroll.left;
    for (; place < table->column_count; place++) {
        int width = column_width(view, area, place);
        if (x + width > end && place > scroll.left)
            break;
        strip = (struct rect){x + 1, area.y, MIN(width, end - x) - 1, area.height};
        draw_column(view, scene, grid, strip, scroll.top, view->columns[place]);
        x += width;
    }

    if (scroll.left)
        grid_put(grid, area.x, area.y, GLYPH_MORE_LEFT, faint);
    if (place < table->column_count)
        grid_put(grid, end, area.y, GLYPH_MORE_RIGHT, faint);
    if (scroll.top)
        grid_put(grid, end, area.y + 1, GLYPH_UP, faint);
    if (scroll.top < scroll_limit(table->row_count, area.height - 1))
        grid_put(grid, end, area.y + area.height - 1, GLYPH_DOWN, faint);
}

void draw_rule(struct pen *pen, const struct scene *scene, const char *title)
{
    struct style border = role_style(scene, ROLE_BORDER);
    pen_glyph(pen, GLYPH_RULE, border);
    pen_printf(pen, " %s ", title);
    while (pen_room(pen) > 0)
        pen_glyph(pen, GLYPH_RULE, border);
}
