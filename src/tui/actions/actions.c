#include "actions.h"

#include "export.h"
#include "keymap.h"
#include "mouse.h"
#include "pair_actions.h"
#include "pane_actions.h"
#include "reopen.h"
#include "tail.h"
#include "tui/term/terminal.h"

static void act_command(struct app *app, int unused)
{
    (void)unused;
    command_ask(app, NULL);
}

static void act_copy(struct app *app, int unused)
{
    (void)unused;
    export_copy(app);
}

static void act_toggle_mouse(struct app *app, int unused)
{
    (void)unused;
    bool is_on = !terminal_has_mouse(app->terminal);
    terminal_set_mouse(app->terminal, is_on);
    app_say(app, ROLE_BAR, "The mouse is %s",
            is_on ? "on" : "off, so the terminal can select text");
}

static void act_export(struct app *app, int unused)
{
    (void)unused;
    export_ask(app);
}

static void act_help(struct app *app, int unused)
{
    (void)unused;
    app->dialog_scroll = 0;
    app->dialog = &help_dialog;
}

static void act_cancel(struct app *app, int unused)
{
    (void)unused;
    struct scene *scene = &app->scene;
    if (reopen_cancel(app) || export_cancel(app) || query_cancel(app))
        return;
    if (scene->focus == FOCUS_PANE)
        scene->focus = FOCUS_ROWS;
    else if (scene->bucket_walk.is_set)
        scene->bucket_walk.is_set = false;
    else if (scene->range.is_set)
        scene->range.is_set = scene->range.is_growing = false;
    else
        *scene->search = 0;
}

static void act_redraw(struct app *app, int unused)
{
    (void)unused;
    terminal_redraw(app->terminal);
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

static const struct action program_actions[] = {
    {"connected", "C", "Views", "Join a call's pieces", .run = act_toggle_connected},
    {"reload", "r", "Program", "Reload the trace", .run = act_reload},
    {"follow", "W", "Program", "Follow growing files", .run = act_toggle_tail},
    {"export", "e", "Program", "Save the window to a file", .run = act_export, .usage = "FILE",
     .run_with = export_to, .complete = complete_path},
    {"copy", "y", "Program", "Copy a report", .run = act_copy},
    {"mouse", "M", "Program", "Mouse off or on", .run = act_toggle_mouse},
    {"command", ":", "Program", "Type a command", .run = act_command},
    {"help", "? F1", "Program", "This help", .run = act_help},
    {"cancel", "Esc", "Program", "Cancel, leave or clear", .run = act_cancel},
    {"redraw", "Ctrl-l", "Program", "Redraw the screen", .run = act_redraw},
    {"suspend", "Ctrl-z", "Program", "Suspend", .run = act_suspend},
    {"quit", "q Ctrl-c", "Program", "Quit", .run = act_quit},
    {0},
};

/* In the order of the help. */
static const struct action *const sections[] = {
    move_actions, place_actions,    find_actions,  row_actions,
    pane_actions, analysis_actions, theme_actions, program_actions,
};

const struct action *action_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        for (const struct action *action = sections[i]; action->name; action++)
            if (index-- == 0)
                return action;
    return NULL;
}

size_t action_count(void)
{
    size_t count = 0;
    while (action_at(count))
        count++;
    return count;
}

const struct action *action_named(const char *name)
{
    for (size_t i = 0; action_at(i); i++)
        if (strcmp(action_at(i)->name, name) == 0)
            return action_at(i);
    return NULL;
}

static size_t next_in_group(const char *group, size_t from)
{
    while (action_at(from) && strcmp(action_at(from)->group, group) != 0)
        from++;
    return from;
}

size_t action_next_by_group(size_t index)
{
    const char *group = action_at(index)->group;
    size_t next = next_in_group(group, index + 1);
    if (action_at(next))
        return next;
    next = next_in_group(group, 0) + 1;
    while (action_at(next) && next_in_group(action_at(next)->group, 0) != next)
        next++;
    return next;
}

void action_run(struct app *app, const struct action *action, const char *words)
{
    if (app->pair && !pair_action(action)) {
        app_say(app, ROLE_BAR, "'%s' does nothing in a comparison; open one run for that",
                action->name);
        return;
    }
    if (app->pair && pair_acts_in_pane(app->pair, action))
        return;
    action = app->pair ? pair_action(action) : action;
    if (*words && action->run_with)
        action->run_with(app, words);
    else if (*words)
        app_say(app, ROLE_BAR_ERROR, "Nothing may follow '%s'", action->name);
    else if (!action->run)
        command_ask(app, action);
    else if (action->run_in_pane && app->scene.focus == FOCUS_PANE)
        action->run_in_pane(app);
    else
        action->run(app, action->argument);
}

void actions_take_key(struct app *app, const struct key *key)
{
    if (key->type != PRESSED_KEY) {
        mouse_take(app, key);
        return;
    }
    if (report_list_take_key(app, key))
        return;
    const struct action *action = keymap_action(key->name);
    if (action)
        action_run(app, action, keymap_words(key->name));
    else if (!app->pair && !key->name[1] && key->name[0] >= '1' && key->name[0] < '1' + PANE_COUNT)
        pane_open(app, (enum pane_id)(key->name[0] - '1'));
    else
        app_say(app, ROLE_BAR, "%s does nothing here; ? lists the keys", key->name);
}
