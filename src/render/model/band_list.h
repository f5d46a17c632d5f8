/* Puts a view's bands in the order that a stage's arrangement asks for. */
#ifndef LAYUP_RENDER_MODEL_BAND_LIST_H
#define LAYUP_RENDER_MODEL_BAND_LIST_H
#include "layup/render/view_model.h"

/* Fills in all but `shown_rows`, which it follows, and the widths. False without memory. */
bool band_list_make(struct band_list *band_list, const struct view_model *model, enum view view);
#endif
