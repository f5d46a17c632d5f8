/* The list of keys, made from the table of actions. */
#include "actions.h"

enum { KEYS_WIDTH = 14, COLUMN_WIDTH = 38, COLUMN_LIMIT = 3, MARGIN = 2 };

struct help_line {
    const char *heading;         /* or NULL */
    const struct action *action; /* or NULL */
    int column, line;
};

static bool starts_group(size_t index)
{
    return index == 0 || strcmp(action_at(index)->group, action_at(index - 1)->group) != 0;
}

/* Fills columns with whole groups. `lines` has room for two for each action. Gives the height. */
static int arrange(int column_count, struct help_line *lines, size_t *count)
{
    int column = 0, line = 0, height = 0;
    *count = 0;
    for (size_t i = 0; action_at(i); i++) {
        if (starts_group(i)) {
            if (i * (size_t)column_count >= action_count() * (size_t)(column + 1)) {
                column++;
                line = 0;
            }
            line += line > 0;
            lines[(*count)++] = (struct help_line){action_at(i)->group, NULL, column, line++};
        }
        lines[(*count)++] = (struct help_line){NULL, action_at(i), column, line++};
        height = MAX(height, line);
    }
    return height;
}

static void draw_line(struct pen *pen, const struct theme *theme, const struct help_line *line)
{
    if (line->heading) {
        pen->style = theme->roles[ROLE_BAR_WARNING];
        pen_text(pen, line->heading);
        return;
    }
    pen->style = theme->roles[ROLE_BAR_STRONG];
    pen_field(pen, line->action->keys, KEYS_WIDTH, TO_LEFT);
    pen->style = theme->roles[ROLE_BAR];
    pen_text(pen, line->action->help);
}

static void draw_help(struct app *app, struct grid *grid)
{
    const struct theme *theme = app->scene.stage->theme;
    struct help_line *lines = allocate(2 * action_count(), sizeof *lines);
    if (!lines)
        return;
    size_t count;
    int columns = CLAMP((grid->width - 2 * MARGIN) / COLUMN_WIDTH, 1, COLUMN_LIMIT);
    int height = arrange(columns, lines, &count);
    while (columns > 1 && lines[count - 1].column + 1 < columns)
        height = arrange(--columns, lines, &count);

    struct rect box = {.width = MIN(columns * COLUMN_WIDTH + 2 * MARGIN, grid->width),
                       .height = MIN(height + 3, grid->height)};
    box.x = (grid->width - box.width) / 2;
    box.y = (grid->height - box.height) / 2;
    grid_fill(grid, box, ' ', theme->roles[ROLE_BAR]);
    struct rect body = {box.x + MARGIN, box.y + 1, box.width - MARGIN, box.height - 3};
    app->help_scroll = CLAMP(app->help_scroll, 0, height - body.height);

    for (size_t i = 0; i < count; i++) {
        struct pen pen = pen_in(grid, body, lines[i].line - app->help_scroll, PLAIN_STYLE);
        pen.x += lines[i].column * COLUMN_WIDTH;
        draw_line(&pen, theme, &lines[i]);
    }
    struct pen pen = pen_in(grid, box, box.height - 1, theme->roles[ROLE_BAR_FAINT]);
    pen.x += MARGIN;
    pen_text(&pen, height > body.height ? "j/k scroll; any other key closes" : "Any key closes");
    free(lines);
}

static void take_help_key(struct app *app, const struct key *key)
{
    const struct action *action = action_for_key(key->name);
    if (action && (action == action_named("up") || action == action_named("down")))
        app->help_scroll = MAX(app->help_scroll + action->argument, 0);
    else if (action && (action == action_named("page-up") || action == action_named("page-down")))
        app->help_scroll += action->argument * (app->scene.height / 2);
    else if (key->type == PRESSED_KEY)
        app->overlay = NULL;
}

const struct overlay help_overlay = {draw_help, take_help_key};
