/* What the panes share with the rest of the screen. */
#ifndef LAYUP_RENDER_PANES_PANES_H
#define LAYUP_RENDER_PANES_PANES_H
#include "layup/render/pane.h"
#include "render/scene/screen.h"

extern const struct screen_element pane_element, legend_element;

/* pane_key(), with the choice of table, its form and its order. */
uint64_t pane_table_key(const struct scene *scene);
struct rect pane_content(const struct scene *scene);
#endif
