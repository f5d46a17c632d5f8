/* Lists the bands of a view, as the view options ask. O(rows + counters + bands). */
#ifndef LAYUP_RENDER_MODEL_BAND_LIST_H
#define LAYUP_RENDER_MODEL_BAND_LIST_H
#include "layup/render/view_model.h"

/* Reads `shown_rows`, leaves the widths alone, and fills in the rest. */
void band_list_make(struct band_list *band_list, const struct view_model *model, enum view view);
#endif
