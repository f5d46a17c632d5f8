/* What stands to the left of a row's bars. */
#ifndef LAYUP_RENDER_TIMELINE_LABELS_H
#define LAYUP_RENDER_TIMELINE_LABELS_H
#include "layup/render/scene.h"

/* Sets the widths, from the rows that are shown. O(rows). */
void labels_measure(struct band_list *band_list, const struct trace *trace, enum view view);
int labels_width(const struct scene *scene, int space_left); /* of the whole column */
void draw_row_label(const struct scene *scene, size_t band, struct pen *pen);
#endif
