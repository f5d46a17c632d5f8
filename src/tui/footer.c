/* The bottom line: what just happened, or else the keys that matter most now. */
#include "actions.h"
#include "layup/render/pane.h"

#include <stdio.h>

struct hint {
    const char *action, *partner; /* shown by their first keys; the partner may be NULL */
    const char *label;
};

static const struct hint hints_for_rows[] = {
    {"zoom-in", "zoom-out", "zoom"}, {"pan-left", "pan-right", "pan"}, {"next-view", NULL, "view"},
    {"focus", NULL, "pane"},         {"next-table", NULL, "tables"},   {"export", NULL, "export"},
    {"chart", NULL, "chart"},        {"fit", "fit-run", "fit"},        {"left", "right", "cursor"},
    {"down", "up", "row"},
};

static const struct hint hints_for_pane[] = {
    {"focus", NULL, "rows"},           {"down", "up", "move"},
    {"left", "right", "columns"},      {"next-table", NULL, "next table"},
    {"enlarge-pane", NULL, "enlarge"}, {"export", NULL, "export"},
    {"zoom-in", "zoom-out", "zoom"},   {"pan-left", "pan-right", "pan"},
};

/* A file of tables has no rows to go back to, so it leaves out the first. */
static const struct hint hints_for_tables[] = {
    {"focus", NULL, "rows"},          {"next-table", NULL, "table"},
    {"chart", NULL, "chart/numbers"}, {"switch-column", NULL, "column off/on"},
    {"export", NULL, "export"},       {"left", "right", "across"},
    {"down", "up", "down"},           {"all-columns", NULL, "all on"},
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
    if (app->reopening) {
        pen.style = theme->roles[ROLE_BAR_WARNING];
        reopen_describe(app, &pen);
        return;
    }
    pen.end -= LASTING_HINTS_WIDTH;
    size_t skipped = app->scene.stage->stored != NULL;
    if (app->scene.focus == FOCUS_PANE && pane_at(app->scene.pane) == &tables_pane)
        draw_hints(&pen, theme, hints_for_tables + skipped, COUNT_OF(hints_for_tables) - skipped);
    else if (app->scene.focus == FOCUS_PANE)
        draw_hints(&pen, theme, hints_for_pane, COUNT_OF(hints_for_pane));
    else
        draw_hints(&pen, theme, hints_for_rows, COUNT_OF(hints_for_rows));
    pen.end += LASTING_HINTS_WIDTH;
    draw_hints(&pen, theme, lasting_hints, COUNT_OF(lasting_hints));
}
