/* The Reports pane's list: the reports that apply to the trace, narrowed by what was typed. */
#ifndef LAYUP_RENDER_PANES_REPORT_LIST_H
#define LAYUP_RENDER_PANES_REPORT_LIST_H
#include "layup/render/pane.h"

bool report_list_offers(const struct scene *scene, size_t choice); /* whatever was typed */
size_t report_list_length(const struct scene *scene);
void report_list_draw(const struct scene *scene, struct grid *grid, struct rect area);
#endif
