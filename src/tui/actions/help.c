/* The list of keys, made from the table of actions. */
#include "keymap.h"
#include "layup/tui/key_list.h"
#include "mouse.h"
#include "pair_actions.h"

#include <stdio.h>

enum { KEYS_WIDTH = 12, COLUMN_WIDTH = 39, COLUMN_LIMIT = 5, MARGIN = 1 };

void key_list_visit(key_visitor *visit, void *context)
{
    static const struct key_entry gestures[] = {
        {"Mouse", "wheel", .help = "Zoom; scroll on labels and panes"},
        {"Mouse", "drag", .help = "Pan; on the axis, select a range"},
        {"Mouse", "click", .help = "Choose a place, tab or heading"},
    };
    for (size_t i = 0; action_at(i); i = action_next_by_group(i)) {
        const struct action *action = action_at(i);
        visit(context, &(struct key_entry){action->group, action->keys, action->name, action->usage,
                                           action->help});
    }
    for (size_t i = 0; i < COUNT_OF(gestures); i++)
        visit(context, &gestures[i]);
}

/* The help is written on a long sheet, of which `body` shows a part. */
struct help_layout {
    struct grid *grid;
    const struct theme *theme;
    struct rect body;
    bool is_for_pair;
    int scroll, columns;
    int heights[COLUMN_LIMIT];
    int column;        /* being written */
    const char *group; /* likewise */
};

static struct pen next_line(struct help_layout *layout, enum role role)
{
    struct rect column = layout->body;
    column.x += layout->column * COLUMN_WIDTH;
    column.width = MIN(column.width, COLUMN_WIDTH - 1);
    int line = layout->heights[layout->column]++ - layout->scroll;
    return pen_in(layout->grid, column, line, layout->theme->roles[role]);
}

static void write_heading(struct help_layout *layout, const char *group)
{
    for (int i = layout->column = 0; i < layout->columns; i++)
        if (layout->heights[i] < layout->heights[layout->column])
            layout->column = i;
    layout->heights[layout->column] += layout->heights[layout->column] > 0;
    struct pen pen = next_line(layout, ROLE_BAR_WARNING);
    pen_text(&pen, group);
}

static void write_entry(struct help_layout *layout, const char *keys, const char *help)
{
    struct pen pen = next_line(layout, ROLE_BAR_STRONG);
    int left = pen.x, used = MAX(text_columns(text_of(keys)) + 1, KEYS_WIDTH);
    pen_text(&pen, keys);
    pen.style = layout->theme->roles[ROLE_BAR];
    for (struct text rest = text_of(help); rest.size;) {
        struct text word = text_split(&rest, ' ');
        if (used + text_columns(word) >= COLUMN_WIDTH) {
            pen = next_line(layout, ROLE_BAR);
            used = KEYS_WIDTH;
        }
        pen.x = left + used;
        pen_printf(&pen, "%.*s", TEXT_ARGS(word));
        used += text_columns(word) + 1;
    }
}

static void write_key(void *context, const struct key_entry *entry)
{
    struct help_layout *layout = context;
    const char *help = entry->help;
    if (layout->is_for_pair && entry->action) {
        const struct action *action = pair_action(action_named(entry->action));
        if (!action)
            return;
        help = action->help;
    }
    if (!text_is(text_of(layout->group), entry->group))
        write_heading(layout, layout->group = entry->group);
    const char *keys = entry->action ? keymap_keys(action_named(entry->action)) : entry->keys;
    char command[80];
    if (!*keys && entry->action) {
        snprintf(command, sizeof command, ":%s", entry->action);
        keys = command;
    }
    write_entry(layout, keys, help);
}

/* Gives the sheet's height. */
static int write_help(struct help_layout layout)
{
    key_list_visit(write_key, &layout);
    int height = 0;
    for (int i = 0; i < layout.columns; i++)
        height = MAX(height, layout.heights[i]);
    return height;
}

static void draw_help(struct app *app, struct grid *grid)
{
    const struct theme *theme = app->scene.model->theme;
    struct help_layout layout = {.grid = grid, .theme = theme, .is_for_pair = app->pair != NULL};
    layout.columns = CLAMP((grid->width - 2 * MARGIN) / COLUMN_WIDTH, 1, COLUMN_LIMIT);
    int height = write_help(layout); /* only measures, as the body has no room yet */

    struct rect box = {.width = MIN(layout.columns * COLUMN_WIDTH + 2 * MARGIN, grid->width),
                       .height = MIN(height + 3, grid->height)};
    box.x = (grid->width - box.width) / 2;
    box.y = (grid->height - box.height) / 2;
    grid_fill(grid, box, ' ', theme->roles[ROLE_BAR]);
    int top = box.height < grid->height;
    layout.body =
        (struct rect){box.x + MARGIN, box.y + top, box.width - MARGIN, box.height - top - 2};
    layout.scroll = app->dialog_scroll = CLAMP(app->dialog_scroll, 0, height - layout.body.height);
    write_help(layout);

    struct pen pen = pen_in(grid, box, box.height - 1, theme->roles[ROLE_BAR_FAINT]);
    pen.x += MARGIN;
    if (height > layout.body.height)
        pen_printf(&pen, "Lines %d–%d of %d. Up, Down and Space scroll; any other key closes",
                   layout.scroll + 1, layout.scroll + layout.body.height, height);
    else
        pen_text(&pen, "Any key closes");
}

static int lines_scrolled(const struct app *app, const struct key *key)
{
    const struct action *action = keymap_action(key->name);
    int page = MAX(app->scene.height - 3, 1);
    if (key->type == MOUSE_PRESS && (key->button == WHEEL_UP || key->button == WHEEL_DOWN))
        return key->button == WHEEL_UP ? -WHEEL_LINES : WHEEL_LINES;
    if (key_is(key, "Space"))
        return page;
    const int lines[] = {[SCROLL_LINE] = 1, [SCROLL_PAGE] = page, [SCROLL_END] = GRID_SIDE_LIMIT};
    return action ? action->argument * lines[action->scroll] : 0;
}

void dialog_take_key(struct app *app, const struct key *key)
{
    int lines = lines_scrolled(app, key);
    app->dialog_scroll = CLAMP(app->dialog_scroll + lines, 0, GRID_SIDE_LIMIT);
    if (!lines && (key->type == PRESSED_KEY || key->type == MOUSE_PRESS))
        app->dialog = NULL;
}

const struct dialog help_dialog = {draw_help, dialog_take_key};
