#include "pair_actions.h"

#include "mouse.h"
#include "tui/app/view_options.h"

static void act_switch_run(struct app *app, int unused)
{
    (void)unused;
    struct comparison *comparison = &app->pair->comparison;
    if (!comparison->has_pane_focus)
        comparison->focus = !comparison->focus;
    comparison->has_pane_focus = false;
}

static void act_focus_difference(struct app *app, int unused)
{
    (void)unused;
    struct comparison *comparison = &app->pair->comparison;
    comparison->has_pane_focus = !comparison->has_pane_focus;
    if (!comparison->pane.height)
        app_say(app, ROLE_BAR, "The screen is too low for the pane");
}

static void act_show_all_in_both(struct app *app, int unused)
{
    (void)unused;
    app_show_all_states(&app->pair->apps[!app->pair->comparison.focus]);
    app_show_all_states(app);
}

static const struct action stand_ins[] = {
    {"focus", .help = "Focus the other run", .run = act_switch_run},
    {"states", .help = "Scroll the difference", .run = act_focus_difference},
    {"show-all", .help = "Show all states and rows", .run = act_show_all_in_both},
    {0},
};

/* The rest need a pane of their own, or the files. */
static const struct action *const whole_sections[] = {move_actions, find_actions, row_actions,
                                                      theme_actions};
static const char *const single_actions[] = {
    "range",     "goto",          "back",    "forward", "messages", "critical-path",
    "next-step", "previous-step", "step",    "mouse",   "command",  "help",
    "cancel",    "redraw",        "suspend", "quit",
};

const struct action *pair_action(const struct action *action)
{
    for (const struct action *other = stand_ins; other->name; other++)
        if (action == action_named(other->name))
            return other;
    for (size_t i = 0; i < COUNT_OF(whole_sections); i++)
        for (const struct action *other = whole_sections[i]; other->name; other++)
            if (action == other)
                return action;
    for (size_t i = 0; i < COUNT_OF(single_actions); i++)
        if (action == action_named(single_actions[i]))
            return action;
    return NULL;
}

bool pair_acts_in_pane(struct pair *pair, const struct action *action)
{
    struct comparison *comparison = &pair->comparison;
    const int lines[] = {[SCROLL_LINE] = 1,
                         [SCROLL_PAGE] = comparison_pane_rows(comparison),
                         [SCROLL_END] = INT32_MAX};
    if (!comparison->has_pane_focus)
        return false;
    comparison->pane_top += (int64_t)action->argument * lines[action->scroll];
    comparison->has_pane_focus = action != action_named("cancel");
    return action->scroll || !comparison->has_pane_focus;
}

bool pair_aim_mouse(struct pair *pair, struct key *key)
{
    struct comparison *comparison = &pair->comparison;
    if (key->type == MOUSE_PRESS && mouse_is_within(comparison->pane, key)) {
        if (key->button == WHEEL_UP || key->button == WHEEL_DOWN)
            comparison->pane_top += key->button == WHEEL_UP ? -WHEEL_LINES : WHEEL_LINES;
        comparison->has_pane_focus |= key->button == LEFT_BUTTON;
        return false;
    }
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++) {
        if (key->type == MOUSE_PRESS && mouse_is_within(comparison->runs[side], key)) {
            comparison->focus = side;
            comparison->has_pane_focus = false;
        }
    }
    key->y -= comparison->runs[comparison->focus].y;
    return true;
}
