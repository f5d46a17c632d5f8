/* The list of keys, made from the table of actions. */
#include "keymap.h"
#include "layup/tui/key_list.h"

#include <stdio.h>

enum { KEYS_WIDTH = 12, COLUMN_WIDTH = 39, COLUMN_LIMIT = 5, MARGIN = 1 };

/* The help is written on a long sheet, of which `body` shows a part. */
struct sheet {
    struct grid *grid;
    const struct theme *theme;
    struct rect body;
    int scroll, columns;
    int heights[COLUMN_LIMIT];
    int column;        /* being written */
    const char *group; /* likewise */
};

static struct pen next_line(struct sheet *sheet, enum role role)
{
    struct rect column = sheet->body;
    column.x += sheet->column * COLUMN_WIDTH;
    column.width = MIN(column.width, COLUMN_WIDTH - 1);
    int line = sheet->heights[sheet->column]++ - sheet->scroll;
    return pen_in(sheet->grid, column, line, sheet->theme->roles[role]);
}

static void write_heading(struct sheet *sheet, const char *group)
{
    for (int i = sheet->column = 0; i < sheet->columns; i++)
        if (sheet->heights[i] < sheet->heights[sheet->column])
            sheet->column = i;
    sheet->heights[sheet->column] += sheet->heights[sheet->column] > 0;
    struct pen pen = next_line(sheet, ROLE_BAR_WARNING);
    pen_text(&pen, group);
}

static void write_entry(struct sheet *sheet, const char *keys, const char *help)
{
    struct pen pen = next_line(sheet, ROLE_BAR_STRONG);
    int left = pen.x, used = MAX(text_columns(text_of(keys)) + 1, KEYS_WIDTH);
    pen_text(&pen, keys);
    pen.style = sheet->theme->roles[ROLE_BAR];
    for (struct text rest = text_of(help); rest.size;) {
        struct text word = text_split(&rest, ' ');
        if (used + text_columns(word) >= COLUMN_WIDTH) {
            pen = next_line(sheet, ROLE_BAR);
            used = KEYS_WIDTH;
        }
        pen.x = left + used;
        pen_printf(&pen, "%.*s", TEXT_ARGS(word));
        used += text_columns(word) + 1;
    }
}

static void write_key(void *context, const struct key_entry *entry)
{
    struct sheet *sheet = context;
    if (!text_is(text_of(sheet->group), entry->group))
        write_heading(sheet, sheet->group = entry->group);
    const char *keys = entry->action ? keymap_keys(action_named(entry->action)) : entry->keys;
    char command[80];
    if (!*keys && entry->action) {
        snprintf(command, sizeof command, ":%s", entry->action);
        keys = command;
    }
    write_entry(sheet, keys, entry->help);
}

/* Gives the sheet's height. */
static int write_sheet(struct sheet sheet)
{
    key_list_visit(write_key, &sheet);
    int height = 0;
    for (int i = 0; i < sheet.columns; i++)
        height = MAX(height, sheet.heights[i]);
    return height;
}

static void draw_help(struct app *app, struct grid *grid)
{
    const struct theme *theme = app->scene.stage->theme;
    struct sheet sheet = {.grid = grid, .theme = theme};
    sheet.columns = CLAMP((grid->width - 2 * MARGIN) / COLUMN_WIDTH, 1, COLUMN_LIMIT);
    int height = write_sheet(sheet); /* only measures, as the body has no room yet */

    struct rect box = {.width = MIN(sheet.columns * COLUMN_WIDTH + 2 * MARGIN, grid->width),
                       .height = MIN(height + 3, grid->height)};
    box.x = (grid->width - box.width) / 2;
    box.y = (grid->height - box.height) / 2;
    grid_fill(grid, box, ' ', theme->roles[ROLE_BAR]);
    int top = box.height < grid->height;
    sheet.body =
        (struct rect){box.x + MARGIN, box.y + top, box.width - MARGIN, box.height - top - 2};
    sheet.scroll = app->help_scroll = CLAMP(app->help_scroll, 0, height - sheet.body.height);
    write_sheet(sheet);

    struct pen pen = pen_in(grid, box, box.height - 1, theme->roles[ROLE_BAR_FAINT]);
    pen.x += MARGIN;
    if (height > sheet.body.height)
        pen_printf(&pen, "Lines %d–%d of %d. Up, Down and Space scroll; any other key closes",
                   sheet.scroll + 1, sheet.scroll + sheet.body.height, height);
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
    if (action == action_named("up") || action == action_named("down"))
        return action->argument;
    if (action == action_named("page-up") || action == action_named("page-down"))
        return action->argument * page;
    if (action == action_named("first-row") || action == action_named("last-row"))
        return action->argument * GRID_SIDE_LIMIT;
    return 0;
}

static void take_help_key(struct app *app, const struct key *key)
{
    int lines = lines_scrolled(app, key);
    app->help_scroll = CLAMP(app->help_scroll + lines, 0, GRID_SIDE_LIMIT);
    if (!lines && (key->type == PRESSED_KEY || key->type == MOUSE_PRESS))
        app->overlay = NULL;
}

const struct overlay help_overlay = {draw_help, take_help_key};
