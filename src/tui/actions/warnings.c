/* The list of what was skipped, repaired or guessed when the trace was read. */
#include "find_actions.h"

#include "layup/base/wrap.h"

enum { WIDEST_BOX = 100, MARGIN = 2, INDENT = 2 };

/* Draws the warnings from a line on, which may lie above the area. Gives the line after them. */
static int draw_list(const struct app *app, struct grid *grid, struct rect area, int line)
{
    const struct view_model *model = app->scene.model;
    struct rect body = {area.x + INDENT, area.y, MAX(area.width - INDENT, 1), area.height};
    for (size_t i = 0; i < model->trace->warning_count; i++) {
        struct pen pen = pen_in(grid, area, line, model->theme->roles[ROLE_BAR_WARNING]);
        pen_text(&pen, "!");
        for (struct text rest = text_of(model->trace->warnings[i]); rest.size;) {
            pen = pen_in(grid, body, line++, model->theme->roles[ROLE_BAR]);
            struct text part = text_wrap(&rest, body.width, WRAP_TO_FIT);
            pen_printf(&pen, "%.*s", TEXT_ARGS(part));
        }
    }
    return line;
}

static void draw_warnings(struct app *app, struct grid *grid)
{
    const struct style *roles = app->scene.model->theme->roles;
    struct rect box = {.width = MIN(grid->width, WIDEST_BOX)};
    struct rect body = {.width = box.width - 2 * MARGIN};
    int lines = draw_list(app, grid, body, 0);
    box.height = MIN(lines + 4, grid->height);
    box.x = (grid->width - box.width) / 2;
    box.y = (grid->height - box.height) / 2;
    body = (struct rect){box.x + MARGIN, box.y + 2, body.width, MAX(box.height - 4, 0)};
    int *scroll = &app->dialog_scroll;
    *scroll = CLAMP(*scroll, 0, lines - body.height);

    grid_fill(grid, box, ' ', roles[ROLE_BAR]);
    struct pen pen = pen_in(grid, box, 0, roles[ROLE_BAR_STRONG]);
    pen_text(&pen, "  Skipped, repaired or guessed");
    draw_list(app, grid, body, -*scroll);
    pen = pen_in(grid, box, box.height - 1, roles[ROLE_BAR_FAINT]);
    pen_text(&pen, lines > body.height ? "  j/k scroll; any other key closes" : "  Any key closes");
}

void act_warnings(struct app *app, int unused)
{
    (void)unused;
    static const struct dialog dialog = {.draw = draw_warnings, .take_key = dialog_take_key};
    if (app->scene.model->trace->warning_count == 0) {
        app_say(app, ROLE_BAR, "No warnings: nothing was skipped, repaired or guessed");
    } else {
        app->dialog_scroll = 0;
        app->dialog = &dialog;
    }
}
