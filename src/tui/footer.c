/* The bottom line: what just happened, or else the keys that matter most now. */
#include "actions.h"

#include <stdio.h>

struct hint {
    const char *action, *partner; /* shown by their first keys; the partner may be NULL */
    const char *label;
};

static const struct hint hints_for_rows[] = {
    {"zoom-in", "zoom-out", "zoom"}, {"pan-left", "pan-right", "pan"}, {"next-view", NULL, "view"},
    {"focus", NULL, "pane"},         {"next-table", NULL, "tables"},   {"export", NULL, "export"},
    {"fit", "fit-run", "fit"},       {"left", "right", "cursor"},      {"down", "up", "row"},
};

static const struct hint hints_for_pane[] = {
    {"focus", NULL, "rows"},          {"down", "up", "scroll"},
    {"left", "right", "columns"},     {"next-table", NULL, "next table"},
    {"export", NULL, "export"},       {"zoom-in", "zoom-out", "zoom"},
    {"pan-left", "pan-right", "pan"},
};

static const struct hint lasting_hints[] = {{"help", NULL, "help"}, {"quit", NULL, "quit"}};
enum { LASTING_HINTS_WIDTH = 16 };

static struct text first_key(const char *action_name)
{
    struct text keys = text_of(action_name ? action_named(action_name)->keys : "");
    return text_split(&keys, ' ');
}

static void draw_hints(struct pen *pen, const struct theme *theme, const struct hint *hints,
                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct text key = first_key(hints[i].action), partner = first_key(hints[i].partner);
        char keys[80];
        int size = snprintf(keys, sizeof keys, " %.*s%s%.*s ", TEXT_ARGS(key),
                            partner.size ? "/" : "", TEXT_ARGS(partner));
        if (size + (int)strlen(hints[i].label) + 1 > pen_room(pen))
            return;
        pen->style = theme->roles[ROLE_BAR_STRONG];
        pen_text(pen, keys);
        pen->style = theme->roles[ROLE_BAR_FAINT];
        pen_printf(pen, "%s ", hints[i].label);
    }
}

void footer_draw(const struct app *app, struct grid *grid)
{
    const struct theme *theme = app->scene.stage->theme;
    struct rect area = app->scene.layout.footer;
    struct style style = theme->roles[app->status.size ? app->status_role : ROLE_BAR];
    grid_fill(grid, area, ' ', style);
    struct pen pen = pen_in(grid, area, 0, style);
    if (app->status.size) {
        pen_printf(&pen, " %s", buffer_string(&app->status));
        return;
    }
    pen.end -= LASTING_HINTS_WIDTH;
    if (app->scene.focus == FOCUS_PANE)
        draw_hints(&pen, theme, hints_for_pane, COUNT_OF(hints_for_pane));
    else
        draw_hints(&pen, theme, hints_for_rows, COUNT_OF(hints_for_rows));
    pen.end += LASTING_HINTS_WIDTH;
    draw_hints(&pen, theme, lasting_hints, COUNT_OF(lasting_hints));
}
