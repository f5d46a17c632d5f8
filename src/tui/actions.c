#include "actions.h"

static void act_export(struct app *app, int unused)
{
    (void)unused;
    export_ask(app);
}

static void act_help(struct app *app, int unused)
{
    (void)unused;
    app->help_scroll = 0;
    app->overlay = &help_overlay;
}

static void act_cancel(struct app *app, int unused)
{
    (void)unused;
    if (!reopen_cancel(app))
        app->scene.focus = FOCUS_ROWS;
}

static void act_suspend(struct app *app, int unused)
{
    (void)unused;
    app_suspend(app);
}

static void act_quit(struct app *app, int unused)
{
    (void)unused;
    app->is_quitting = true;
}

/* The help shows a group's actions together, so keep them so here. */
const struct action actions[] = {
    {"zoom-in", "w + =", "Time", "Zoom in at the cursor", act_zoom, 1},
    {"zoom-out", "s -", "Time", "Zoom out", act_zoom, -1},
    {"pan-left", "a", "Time", "Pan to earlier", act_pan, -1},
    {"pan-right", "d", "Time", "Pan to later", act_pan, 1},
    {"fit", "f", "Time", "Fit the interval", act_fit_selection, 0},
    {"fit-run", "F", "Time", "Fit the whole run", act_fit_run, 0},
    {"start", "0 Home", "Time", "Go to the start", act_time_end, -1},
    {"end", "$ End", "Time", "Go to the end", act_time_end, 1},

    {"left", "h Left", "Cursor", "Left", act_step_sideways, -1},
    {"right", "l Right", "Cursor", "Right", act_step_sideways, 1},
    {"up", "k Up", "Cursor", "Up", act_step_down, -1},
    {"down", "j Down", "Cursor", "Down", act_step_down, 1},
    {"page-up", "PgUp", "Cursor", "Up a page", act_page, -1},
    {"page-down", "PgDn", "Cursor", "Down a page", act_page, 1},
    {"first-row", "g", "Cursor", "First row", act_row_end, -1},
    {"last-row", "G", "Cursor", "Last row", act_row_end, 1},

    {"next-view", "v", "Views", "Next view", act_change_view, 1},
    {"previous-view", "V", "Views", "Previous view", act_change_view, -1},
    {"connected", "C", "Views", "Join a call's pieces", act_toggle_connected, 0},

    {"focus", "Tab Shift-Tab", "Pane", "Focus the pane or rows", act_switch_focus, 0},
    {"states", "1", "Pane", "States", act_choose_pane, 0},
    {"tables", "2", "Pane", "Tables", act_choose_pane, 1},
    {"next-table", "t", "Pane", "Next table", act_change_table, 1},
    {"previous-table", "T", "Pane", "Previous table", act_change_table, -1},
    {"toggle-pane", "|", "Pane", "Hide or show the pane", act_toggle_pane, 0},
    {"enlarge-pane", "Z", "Pane", "Pane on the whole screen", act_enlarge_pane, 0},
    {"chart", "b", "Pane", "Bar chart or numbers", act_toggle_chart, 0},
    {"switch-column", "i", "Pane", "Column off or on", act_switch_column, 0},
    {"all-columns", "I", "Pane", "All columns on", act_show_all_columns, 0},

    {"reload", "r", "Program", "Reload the trace", act_reload, 0},
    {"export", "e", "Program", "Export window's tables", act_export, 0},
    {"help", "? F1", "Program", "This help", act_help, 0},
    {"cancel", "Esc", "Program", "Cancel; back to rows", act_cancel, 0},
    {"suspend", "Ctrl-z", "Program", "Suspend", act_suspend, 0},
    {"quit", "q Ctrl-c", "Program", "Quit", act_quit, 0},
};

const size_t action_count = COUNT_OF(actions);

const struct action *action_named(const char *name)
{
    for (size_t i = 0; i < action_count; i++)
        if (strcmp(actions[i].name, name) == 0)
            return &actions[i];
    return NULL;
}

const struct action *action_for_key(const char *name)
{
    for (size_t i = 0; i < action_count; i++)
        for (struct text keys = text_of(actions[i].keys); keys.size;)
            if (text_is(text_split(&keys, ' '), name))
                return &actions[i];
    return NULL;
}

void actions_take_key(struct app *app, const struct key *key)
{
    if (key->type != PRESSED_KEY)
        return;
    const struct action *action = action_for_key(key->name);
    if (action)
        action->run(app, action->argument);
    else
        app_say(app, ROLE_BAR, "%s does nothing here; ? lists the keys", key->name);
}
