/* Actions on the side pane. On a narrow screen it is open just while it has the focus. */
#include "actions.h"
#include "layup/render/pane.h"

void act_switch_focus(struct app *app, int unused)
{
    (void)unused;
    struct scene *scene = &app->scene;
    scene->focus = scene->focus == FOCUS_ROWS ? FOCUS_PANE : FOCUS_ROWS;
    scene->hides_pane = false;
}

void act_choose_pane(struct app *app, int index)
{
    struct scene *scene = &app->scene;
    scene->pane = (size_t)index;
    scene->hides_pane = false;
    if (!scene->layout.can_dock)
        scene->focus = FOCUS_PANE;
}

void act_toggle_pane(struct app *app, int unused)
{
    struct scene *scene = &app->scene;
    if (!scene->layout.can_dock) {
        act_switch_focus(app, unused);
        return;
    }
    scene->hides_pane = !scene->hides_pane;
    scene->focus = FOCUS_ROWS;
}

/* From a pane that has no tables to choose among, the first press opens the Tables pane. */
void act_change_table(struct app *app, int direction)
{
    struct scene *scene = &app->scene;
    size_t count = pane_at(scene->pane)->choice_count;
    if (count == 0 || scene->layout.tabs.height == 0) {
        act_choose_pane(app, (int)(count ? scene->pane : pane_index(&tables_pane)));
        return;
    }
    struct pane_state *state = &scene->panes[scene->pane];
    *state =
        (struct pane_state){.choice = (state->choice + (direction > 0 ? 1 : count - 1)) % count};
}
