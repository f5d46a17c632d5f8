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

static const struct action program_actions[] = {
    {"connected", "C", "Views", "Join a call's pieces", .run = act_toggle_connected},
    {"reload", "r", "Program", "Reload the trace", .run = act_reload},
    {"export", "e", "Program", "Export window's tables", .run = act_export},
    {"help", "? F1", "Program", "This help", .run = act_help},
    {"cancel", "Esc", "Program", "Cancel; back to rows", .run = act_cancel},
    {"suspend", "Ctrl-z", "Program", "Suspend", .run = act_suspend},
    {"quit", "q Ctrl-c", "Program", "Quit", .run = act_quit},
    {0},
};

/* In the order of the help. */
static const struct action *const sections[] = {
    move_actions, find_actions, row_actions, pane_actions, look_actions, program_actions,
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

const struct action *action_for_key(const char *name)
{
    for (size_t i = 0; action_at(i); i++)
        for (struct text keys = text_of(action_at(i)->keys); keys.size;)
            if (text_is(text_split(&keys, ' '), name))
                return action_at(i);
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
