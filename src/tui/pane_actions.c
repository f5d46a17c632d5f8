/* Actions on the side pane. On a narrow screen it is open just while it has the focus. */
#include "actions.h"
#include "layup/render/pane.h"

void act_switch_focus(struct app *app, int unused)
{
    (void)unused;
    struct scene *scene = &app->scene;
    if (!require_timeline(app))
        return;
    scene->focus = scene->focus == FOCUS_ROWS ? FOCUS_PANE : FOCUS_ROWS;
    scene->hides_pane = false;
}

void act_choose_pane(struct app *app, int index)
{
    struct scene *scene = &app->scene;
    if (pane_at((size_t)index) != &tables_pane && !require_timeline(app))
        return;
    scene->pane = (size_t)index;
    scene->hides_pane = false;
    if (!scene->layout.can_dock)
        scene->focus = FOCUS_PANE;
}

void act_toggle_pane(struct app *app, int unused)
{
    struct scene *scene = &app->scene;
    if (!scene->layout.can_dock || scene->stage->stored) {
        act_switch_focus(app, unused);
        return;
    }
    scene->hides_pane = !scene->hides_pane;
    scene->focus = FOCUS_ROWS;
}

void act_enlarge_pane(struct app *app, int unused)
{
    (void)unused;
    struct scene *scene = &app->scene;
    if (!require_timeline(app))
        return;
    scene->is_pane_enlarged = !scene->is_pane_enlarged;
    scene->focus = scene->is_pane_enlarged ? FOCUS_PANE : FOCUS_ROWS;
}

/* From a pane that has no tables to choose among, the first press opens the Tables pane. */
void act_change_table(struct app *app, int direction)
{
    struct scene *scene = &app->scene;
    size_t count = pane_count_choices(scene);
    if (count == 0 || scene->layout.tabs.height == 0) {
        act_choose_pane(app, (int)(count ? scene->pane : pane_index(&tables_pane)));
        return;
    }
    struct pane_state *state = &scene->panes[scene->pane];
    *state =
        (struct pane_state){.choice = (state->choice + (direction > 0 ? 1 : count - 1)) % count,
                            .is_chart = state->is_chart};
}

/* Where no table is in sight, it opens one as a chart. */
void act_toggle_chart(struct app *app, int unused)
{
    (void)unused;
    struct scene *scene = &app->scene;
    size_t tables = pane_index(&tables_pane);
    bool is_shown = scene->pane == tables && scene->layout.tabs.height;
    scene->panes[tables].is_chart = !is_shown || !scene->panes[tables].is_chart;
    scene->panes[tables].left = 0;
    act_choose_pane(app, (int)tables);
}

void act_switch_column(struct app *app, int unused)
{
    (void)unused;
    struct scene *scene = &app->scene;
    uint64_t key = pane_column_at_cursor(scene, &app->results);
    if (scene->focus != FOCUS_PANE || key == 0)
        app_say(app, ROLE_BAR, "First put the cursor on a column in the Tables pane");
    else if (!column_set_toggle(&scene->switched_off, key))
        app_say(app, ROLE_BAR_ERROR, "At most %d columns can be off", COLUMN_SET_LIMIT);
}

void act_show_all_columns(struct app *app, int unused)
{
    (void)unused;
    app->scene.switched_off.count = 0;
}
