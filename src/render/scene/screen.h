/* What the elements of the screen share. A new element is a file, and a line in the table in
 * frame.c. */
#ifndef LAYUP_RENDER_SCENE_SCREEN_H
#define LAYUP_RENDER_SCENE_SCREEN_H
#include "layup/render/job.h"
#include "layup/render/visible_bands.h"

struct frame {
    const struct scene *scene;
    const struct results *results;
    struct grid *grid;
};

struct screen_element {
    void (*draw)(const struct frame *frame);
    const struct job *job; /* or NULL */
};

/* The job's result, but NULL unless it is for this frame's scene. */
const struct result *frame_result(const struct frame *frame, const struct job *job);

static inline bool pane_has_cursor(const struct scene *scene)
{
    return scene->is_interactive && scene->focus == FOCUS_PANE;
}

static inline struct style role_style(const struct scene *scene, enum role role)
{
    return scene->model->theme->roles[role];
}

static inline struct style cursor_style(const struct scene *scene, bool is_at_cursor,
                                        enum role otherwise)
{
    return role_style(scene, is_at_cursor && pane_has_cursor(scene) ? ROLE_SELECTED : otherwise);
}
#endif
